import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { getLibraryPath, resolveCorrectionTargets } from '../reports/correction-targets.js';
import { logMessage } from '../util/log.js';
import { callCommand } from './shared/call-command.js';
import { callJournalCommand } from './shared/call-journal-command.js';
import { withCatalogSnapshot } from './shared/catalog-snapshot.js';
import { printMoves } from './shared/output.js';
import { parseTargetArguments } from './shared/paths.js';

export async function runCommand(allTargets: string[], flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags);
  const { rule: isRule, dryRun } = flags;
  // Undefined if nothing can have been changed through a writable mount.
  const libraryPaths = await withCatalogSnapshot(settings, (catalog) =>
    !isRule && (!catalog.writtenFiles.isEmpty() || catalog.rules.hasContentRules())
      ? allTargets
          .flatMap((text) => parseTargetArguments([text]))
          .map((path) => getLibraryPath(catalog, path))
      : undefined,
  );
  const restored =
    libraryPaths && (await callCommand(settings, 'restoreOriginals', { paths: libraryPaths, dryRun }));
  await printMoves(restored?.moves ?? [], flags);
  const targets = allTargets.filter((_, index) => !restored?.paths.includes(libraryPaths?.[index] ?? ''));
  if (targets.length === 0) return;

  const resolved = await withCatalogSnapshot(settings, (catalog) => {
    const ruleIds = targets.filter((text) => catalog.rules.findById(text));
    const paths = parseTargetArguments(targets.filter((text) => !ruleIds.includes(text)));
    return { ...resolveCorrectionTargets(catalog, paths), ruleIds };
  });
  let result = await callJournalCommand(settings, 'unset', { ...resolved, isRule, dryRun });
  if (result?.count === 0 && libraryPaths)
    result = await callCommand(settings, 'restoreOriginals', { copyIds: resolved.copyIds, dryRun });
  if (result?.count === 0) logMessage(`the targets have no ${isRule ? 'rule' : 'correction'} to remove`);
  await printMoves(result?.moves ?? [], flags);
}
