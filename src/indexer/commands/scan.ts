import type { ScanSummary } from '../../contracts/scan-output.js';
import type { CallContext } from '../../ipc/rpc-channel.js';
import type { AnalysisSettings, ScanSettings, Settings } from '../../model/settings.js';
import { buildScanSummary } from '../../reports/scan-summary.js';
import { UsageError } from '../../util/errors.js';
import type { Indexer } from '../indexer.js';
import { getLookupScheduler } from '../metadata.js';

export interface ScanInput extends Pick<Settings, 'sources' | 'layout' | 'views'> {
  /** Command-line options, which override the settings of the process that runs the scan. */
  overrides: Partial<ScanSettings>;
  fullHash: AnalysisSettings['fullHash'];
  /** Waits until the sidecars are cached. */
  cachesSidecars?: boolean;
}

export type ScanCommandProgress = { files: number } | { bytesLeft: number };

export interface ScanResult {
  summaries: ScanSummary[];
  /** The number of files whose full hash failed. */
  unhashedCount: number;
  /** The journal repairs that a daemon made, and reported only in its own log. */
  journalMessages: string[];
  /** Why metadata lookups failed, for each provider that has a problem. */
  providerProblems: string[];
}

const PROGRESS_INTERVAL_MS = 200;

export async function scanSources(
  indexer: Indexer,
  input: ScanInput,
  context: CallContext<ScanCommandProgress>,
): Promise<ScanResult> {
  const { catalog, library, scanner, analysisScheduler } = indexer;
  const journalMessages = indexer.daemon ? await library.repairJournal() : [];
  // A daemon's views are those of its own config.
  const views = indexer.daemon ? undefined : input.views;
  const sourceIds = await indexer.registerSources(input.sources, {
    exclusive: false,
    layout: input.layout,
    views,
  });
  if (sourceIds.length === 0)
    throw new UsageError('there is no source yet; give a media directory: midfs scan ~/Videos');
  await library.views.waitUntilComplete();
  const settings = { ...indexer.settings.scan, ...input.overrides };
  const countScannedFiles = () =>
    scanner
      .getProgress()
      .reduce((sum, { sourceId, fileCount }) => sum + (sourceIds.includes(sourceId) ? fileCount : 0), 0);

  const isFull = input.fullHash !== 'never';
  const lookupScheduler = await getLookupScheduler(indexer);
  using hold = new DisposableStack();
  if (isFull) hold.use(lookupScheduler?.holdCopies());

  let getProgress = (): ScanCommandProgress => ({ files: countScannedFiles() });
  const progressTimer = setInterval(() => context.report(getProgress()), PROGRESS_INTERVAL_MS);
  try {
    const scans = sourceIds.map((id) => scanner.scanSource(id, { settings }));
    if (indexer.daemon) scanner.watchSources(indexer.settings.scan);
    const reports = await Promise.all(scans);
    library.commitEvents();
    await lookupScheduler?.waitUntilReleased(context.signal);
    hold.dispose();
    getProgress = () => ({ bytesLeft: analysisScheduler.getProgress().bytes });
    if (isFull) library.clearRetryDelays();
    if (input.cachesSidecars) await indexer.sidecarCache.drainQueue(sourceIds, context.signal);
    await analysisScheduler.drainQueue(sourceIds, { fullHash: input.fullHash, signal: context.signal });
    // This follows the probes, because a duration can break a tie.
    if (isFull) await indexer.metadataService?.drainQueues(context.signal);
    else await indexer.metadataService?.waitForSidecars();
    library.commitEvents();
    const unhashedCount =
      input.fullHash === 'never'
        ? 0
        : sourceIds.reduce((sum, id) => sum + catalog.analysisJobs.countFailing(id), 0);
    return {
      summaries: reports.map((report) => buildScanSummary(catalog, report)),
      unhashedCount,
      journalMessages,
      providerProblems: Object.values(indexer.metadataService?.getProblems() ?? {}).filter(
        (problem) => problem !== null,
      ),
    };
  } finally {
    clearInterval(progressTimer);
  }
}
