import { loadSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { ScanInput } from '../indexer/commands/scan.js';
import { formatScanSummary } from '../reports/scan-summary.js';
import { logMessage } from '../util/log.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { callCommand } from './shared/call-command.js';
import { formatCount, printItems } from './shared/output.js';
import { toAbsolutePaths } from './shared/paths.js';

/** `midfs scan`: fails if a source is offline, or if a requested full hash could not be computed. */
export async function runCommand(sources: string[], flags: CliFlags): Promise<void> {
  const settings = await loadSettings(flags, { sources: toAbsolutePaths(sources) });
  // `--full` computes full hashes even if the config disables them in the background.
  const fullHashPolicy = flags.fullHash ?? (settings.analysis.fullHash === 'always' ? 'always' : 'auto');
  const input: ScanInput = {
    sources: settings.sources,
    layout: settings.layout,
    views: settings.views,
    overrides: omitUndefined<ScanInput['overrides']>({
      settleSeconds: flags.settle,
      includeIncomplete: flags.includeIncomplete,
    }),
    fullHash: flags.full && !flags.dryRun ? fullHashPolicy : 'never',
    cachesSidecars: flags.full && !flags.dryRun,
  };
  if (flags.dryRun) return (await import('./scan/dry-run.js')).previewScan(settings, input, flags);

  const progressBar = process.stderr.isTTY
    ? (await import('./shared/progress.js')).startScanProgressBar()
    : undefined;
  const result = await callCommand(settings, 'scanSources', input, progressBar?.update).finally(
    progressBar?.stop,
  );
  for (const message of [...result.journalMessages, ...result.providerProblems]) logMessage(message);
  await printItems(result.summaries, flags, formatScanSummary);
  if (result.unhashedCount > 0)
    logMessage(
      `${formatCount(result.unhashedCount, 'file')} could not be read in full; "midfs verify" lists them`,
    );
  if (result.unhashedCount > 0 || result.summaries.some(({ offline }) => offline)) process.exitCode = 1;
}
