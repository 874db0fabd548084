import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { type ListedCandidate, PROVIDER_DISPLAY_NAMES, PROVIDER_NOTICES } from '../contracts/metadata.js';
import { resolveCorrectionTargets } from '../reports/correction-targets.js';
import { logMessage } from '../util/log.js';
import { callCommand } from './shared/call-command.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { printItems } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

/** `midfs identify TARGET [QUERY...]`: lists what the providers have for a movie or series. */
export async function runCommand(targetText: string, queryWords: string[], flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  const { copyIds } = await withCatalogSnapshot(settings, (catalog) =>
    resolveCorrectionTargets(catalog, parseTargetArguments([targetText])),
  );
  const candidates = await callCommand(settings, 'identify', {
    copyIds,
    queryText: queryWords.join(' ').trim(),
  });
  await printItems(candidates, flags, formatCandidate);
  if (candidates.length === 0) logMessage('no provider has a result; give another title after the target');
  if (!flags.json)
    for (const name of new Set(candidates.map(({ provider }) => provider)))
      logMessage(PROVIDER_NOTICES[name]);
}

function formatCandidate(candidate: ListedCandidate): string {
  const { set, title, year, originalTitle, kind, countries, provider, url, matched } = candidate;
  const details = [
    kind === 'movie' ? 'movie' : 'series',
    ...countries,
    originalTitle !== title && originalTitle,
    url ?? PROVIDER_DISPLAY_NAMES[provider],
    matched && 'the current match',
  ];
  return `${(set ?? '(no id)').padEnd(16)} ${title}${year ? ` (${year})` : ''}: ${details.filter(Boolean).join(', ')}`;
}
