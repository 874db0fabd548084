import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../catalog/catalog.js';
import type { ScanEventSink } from '../model/scan-events.js';
import {
  addSkipCounts,
  createScanCounters,
  type ScanCounters,
  type ScanReport,
} from '../model/scan-report.js';
import type { ScanSettings } from '../model/settings.js';
import { type BytePath, joinPath } from '../util/byte-path.js';
import { DirectoryWatches, type WatchListener } from './directory-watches.js';
import { type DirtyDirectory, DirtyDirectorySet } from './dirty-directory-set.js';
import { MountWorkers } from './mount-workers.js';
import { type PassRequest, PassRunner } from './pass-runner.js';

/** `full`: every directory. `unsettled`: unsettled files and dirty directories. `dirty`: only the latter. */
export type ScanScope = 'full' | 'unsettled' | 'dirty';

/** A scan must end even if the source changes continuously, or deletions would never be applied. */
const MAX_EXTRA_PASSES = 2;

/** Serializes the scans of one source. A scan is one pass, plus extra passes for changes and errors. */
export class SourceScanner {
  readonly dirtyDirectories = new DirtyDirectorySet();
  readonly passRunner: PassRunner;
  /** The counters of the latest full scan, which may be in progress. */
  counters = createScanCounters();
  lastReport: ScanReport | null = null;
  /** True if some changes in the source raise no inotify event. */
  needsPolling = false;
  /** True between the events that begin and end a scan. */
  isScanning = false;
  watches: DirectoryWatches | undefined;
  /** A change takes effect with the next scan. */
  watchListener: WatchListener | undefined;
  /** Called before a scan ends, so that its deletions wait for any scan that the listener begins. */
  onBeforeScanEnd: (() => void) | undefined;
  /** When the last scan that checked every unsettled file began. */
  private unsettledCheckedAt = 0;
  private isFullScanRunning = false;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly abortController = new AbortController();

  constructor(
    private readonly catalog: Catalog,
    private readonly events: ScanEventSink,
    readonly sourceId: number,
    stateDirectory: BytePath,
    rootWorkers = new MountWorkers(),
  ) {
    this.passRunner = new PassRunner(catalog, events, sourceId, stateDirectory, rootWorkers);
  }

  get isClosed(): boolean {
    return this.abortController.signal.aborted;
  }

  /** May be called before the scan starts, since another source may see the other half of a move first. */
  beginScan(): void {
    if (this.isScanning || this.isClosed) return;
    this.isScanning = true;
    this.events.beginScan(this.sourceId);
  }

  /** Runs a full scan, waits for the unsettled files to settle, and rescans them once. */
  async scanAndSettle(settings: ScanSettings, acceptEmptySource: boolean): Promise<ScanReport> {
    const counters = await this.enqueueScan('full', settings, acceptEmptySource);
    const { unsettledFiles } = this.passRunner;
    if (unsettledFiles.size > 0) {
      await sleep(unsettledFiles.getSettleDelayMs(), undefined, { signal: this.abortController.signal });
      const rescanCounters = await this.enqueueScan('unsettled', settings);
      counters.readCount += rescanCounters.readCount;
      addSkipCounts(counters.skipCounts, rescanCounters.skipCounts);
    }
    this.lastReport = this.buildReport(counters);
    return this.lastReport;
  }

  /** The catalog learns new permissions only after a running full scan, which may take minutes. */
  reportPermissionChange(path: BytePath): void {
    if (this.isFullScanRunning) this.events.recordDeniedPath(this.sourceId, path);
  }

  enqueueScan(scope: ScanScope, settings: ScanSettings, acceptEmptySource = false): Promise<ScanCounters> {
    const scan = this.queue.then(() => this.runScan(scope, settings, acceptEmptySource));
    this.queue = scan.catch(() => {});
    return scan;
  }

  close(): void {
    this.abortController.abort();
    this.passRunner.close();
    this.watches?.close();
    this.watches = undefined;
  }

  private async runScan(scope: ScanScope, settings: ScanSettings, acceptEmptySource: boolean) {
    this.abortController.signal.throwIfAborted();
    // Polling an offline source must not delay the deletions in other sources.
    if (!this.catalog.sources.getById(this.sourceId).offline) this.beginScan();
    this.updateWatches();
    const { unsettledFiles } = this.passRunner;
    const counters = createScanCounters();
    if (scope === 'full') this.counters = counters;
    if (scope !== 'dirty' || unsettledFiles.size === 0) this.unsettledCheckedAt = performance.now();
    const unsettledPaths = scope === 'dirty' ? [] : unsettledFiles.markAllUnseen();
    for (const path of unsettledPaths) this.dirtyDirectories.addPath(path);

    let isFull = false;
    this.isFullScanRunning = scope === 'full';
    try {
      const dirtyDirectories = this.dirtyDirectories.takeAll();
      const request = { settings, acceptEmptySource, counters, onSourceAvailable: () => this.beginScan() };
      isFull = await this.runPasses(request, scope === 'full' ? undefined : dirtyDirectories);
      unsettledFiles.removeUnseen();
      if (scope === 'full') this.lastReport = this.buildReport(counters);
      return counters;
    } finally {
      this.isFullScanRunning = false;
      if (this.isScanning && !this.isClosed) {
        this.onBeforeScanEnd?.();
        this.isScanning = false;
        this.events.recordUnsettledFiles(this.sourceId, {
          sizes: unsettledFiles.getSizes(),
          checkedAt: this.watchListener ? this.unsettledCheckedAt : Number.POSITIVE_INFINITY,
        });
        this.events.endScan(this.sourceId, isFull);
      }
    }
  }

  /** Returns true if any pass covered the whole source. */
  private async runPasses(request: Omit<PassRequest, 'watches'>, initialDirectories?: DirtyDirectory[]) {
    const recheckedKeys = new Set<string>();
    let [dirtyDirectories, counters, isFull] = [initialDirectories, request.counters, false];
    for (let extraPassCount = 0; ; extraPassCount++) {
      const { passRunner, watches } = this;
      const outcome = await passRunner.runPass({ ...request, dirtyDirectories, watches, counters });
      if (counters !== request.counters) request.counters.readCount += counters.readCount;
      isFull ||= outcome.isFull;
      this.needsPolling = outcome.needsPolling || (this.needsPolling && !outcome.isFull);
      this.watches?.remove(outcome.missingDirectories);
      if (this.catalog.sources.getById(this.sourceId).offline) return outcome.isFull;

      // A file that moved during the pass may have been missed at both its old and its new path.
      const nextDirectories = new DirtyDirectorySet();
      if (extraPassCount < MAX_EXTRA_PASSES)
        for (const directory of this.dirtyDirectories.takeAll()) nextDirectories.add(directory);
      for (const directory of outcome.pathsToRecheck.takeAll()) {
        const { path, changedNames } = directory;
        const keys = [path, ...changedNames.values().map((name) => `${joinPath(path, name)}/`)];
        if (keys.some((key) => !recheckedKeys.has(key))) nextDirectories.add(directory);
        for (const key of keys) recheckedKeys.add(key);
      }
      if (nextDirectories.size === 0) return isFull;
      [dirtyDirectories, counters] = [nextDirectories.takeAll(), createScanCounters()];
    }
  }

  private updateWatches(): void {
    if (this.watchListener) {
      try {
        this.watches ??= new DirectoryWatches(this.watchListener);
      } catch {
        // The inotify instance limit is reached. Without watches, the source is polled.
      }
      return;
    }
    this.watches?.close();
    this.watches = undefined;
  }

  private buildReport(counters: ScanCounters): ScanReport {
    const { problem } = this.catalog.sources.getById(this.sourceId);
    const unsettledCount = this.passRunner.unsettledFiles.size;
    return { sourceId: this.sourceId, ...counters, unsettledCount, problem };
  }
}
