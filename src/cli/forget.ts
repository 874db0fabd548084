import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { resolveSourceArgument } from '../reports/targets.js';
import { UsageError } from '../util/errors.js';
import { callCommand } from './shared/call-command.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { formatCount, printItems } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

/** `midfs forget`: never removes corrections. */
export async function runCommand(sourceArguments: string[], flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  if (flags.host !== undefined) {
    if (sourceArguments.length > 0) throw new UsageError('give either sources or --host, not both');
    return printItems(
      [await callCommand(settings, 'forgetHost', { hostName: flags.host, cluster: settings.cluster })],
      flags,
      ({ host, files }) => `retired ${host}, which held ${formatCount(files, 'file')}`,
    );
  }
  const sourceIds = await withCatalogSnapshot(settings, (catalog) =>
    parseTargetArguments(sourceArguments).map((argument) => resolveSourceArgument(catalog, argument).id),
  );
  await printItems(
    [await callCommand(settings, 'forgetFiles', { sourceIds: [...new Set(sourceIds)] })],
    flags,
    ({ confirmed, purged }) =>
      `confirmed ${formatCount(confirmed, 'deletion')}, and forgot ${formatCount(purged, 'file')}`,
  );
}
