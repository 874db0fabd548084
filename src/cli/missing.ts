import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { MissingEpisodes } from '../contracts/missing-episodes.js';
import { listMissingEpisodes } from '../reports/missing-episodes.js';
import { resolveTarget } from '../reports/targets.js';
import { UsageError } from '../util/errors.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { printItems } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

/** `midfs missing`: lists the gaps in the seasons under a directory of the library, or in all of them. */
export async function runCommand(targetText: string | undefined, flags: CliFlags): Promise<void> {
  await withCatalogSnapshot(await loadSettings(flags), (catalog) => {
    const [argument] = parseTargetArguments(targetText === undefined ? [] : [targetText]);
    const target = argument && resolveTarget(catalog, argument);
    if (target && !('entry' in target && target.entry.size === null))
      throw new UsageError(`${targetText} is not a directory in the library`, {
        remedy: 'give a show or a season, such as Shows/Title',
      });
    return printItems(listMissingEpisodes(catalog, target?.entry.inode), flags, formatMissingEpisodes);
  });
}

function formatMissingEpisodes({ path, season, episodes }: MissingEpisodes): string {
  const pad = (number: number) => String(number).padStart(2, '0');
  const formatEpisode = (episode: number, index: number) => {
    if (episodes[index - 1] !== episode - 1) return ` S${pad(season)}E${pad(episode)}`;
    return episodes[index + 1] === episode + 1 ? '' : `-E${pad(episode)}`;
  };
  return `${path}:${episodes.map(formatEpisode).join('')}`;
}
