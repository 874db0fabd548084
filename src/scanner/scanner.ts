import type { Catalog } from '../catalog/catalog.js';
import { getDirectoryPath } from '../model/archive.js';
import type { Copy } from '../model/copy.js';
import type { ScanEventSink } from '../model/scan-events.js';
import type { ScanProgress, ScanReport } from '../model/scan-report.js';
import type { ScanSettings } from '../model/settings.js';
import { isSidecar } from '../parser/file-type.js';
import { type BytePath, getRelativePath } from '../util/byte-path.js';
import type { SerializedError } from '../util/serialized-error.js';
import { watchMountChanges } from './mount-changes.js';
import { MountWorkers } from './mount-workers.js';
import { ScanScheduler } from './scan-scheduler.js';
import { resolveStateDirectory } from './source-mounts.js';
import { SourceScanner } from './source-scanner.js';
import type { SourceRoot } from './worker/resolve-root.js';

/** Reports the sources' files as events. Scans of one source are serialized; sources run concurrently. */
export class Scanner {
  private readonly scanners = new Map<number, SourceScanner>();
  private readonly schedulers = new Map<number, ScanScheduler>();
  /** By root, the workers that `resolveNewRoot` has started, until the source's first scan takes them over. */
  private readonly newRootWorkers = new Map<BytePath, MountWorkers>();
  /** By source id, the missing copies that the polled sources were last scanned for. */
  private readonly searchedCopyIds = new Map<number, Set<number>>();
  private readonly stateDirectory: BytePath;
  private mountWatcher: { close(): void } | undefined;

  /** `stateDirectory` is excluded from every scan. */
  constructor(
    private readonly catalog: Catalog,
    private readonly events: ScanEventSink,
    private settings: ScanSettings,
    stateDirectory: string,
  ) {
    this.stateDirectory = resolveStateDirectory(stateDirectory);
  }

  /**
   * Runs a full scan that starts after this call. Source errors are returned in the report. Rejects only if
   * the event sink throws, the source is removed or the scanner is closed. `acceptEmptySource` treats the
   * files of an empty or missing root as deleted. `settings` apply to this scan only.
   */
  scanSource(
    sourceId: number,
    { acceptEmptySource = false, settings = this.settings } = {},
  ): Promise<ScanReport> {
    const scan = this.getSourceScanner(sourceId).scanAndSettle(settings, acceptEmptySource);
    return this.schedulers.get(sourceId)?.trackRequestedScan(scan) ?? scan;
  }

  /** Resolves the root of a source that is not stored yet, on workers of its own because it may hang. */
  resolveNewRoot(root: BytePath): Promise<SourceRoot | SerializedError> {
    const workers = this.newRootWorkers.getOrInsertComputed(root, () => new MountWorkers());
    return workers.rootBatcher.submitRequest(root);
  }

  /** Watches the active sources and removes the others. Call again when the sources or `settings` change. */
  watchSources(settings: ScanSettings): void {
    this.settings = settings;
    this.mountWatcher ??= watchMountChanges((mountPoint) => {
      for (const scheduler of this.schedulers.values()) scheduler.onMountChanged(mountPoint);
    });
    const activeSources = this.catalog.sources.listActive();
    for (const id of this.scanners.keys())
      if (!activeSources.some((activeSource) => activeSource.id === id)) this.removeSource(id);
    const roots = activeSources.map(({ root }) => root);
    for (const { id, root } of activeSources) {
      const createScheduler = () => new ScanScheduler(this.catalog, this.getSourceScanner(id), settings);
      const nestedRoots = roots.filter((otherRoot) => getRelativePath(root, otherRoot));
      this.schedulers.getOrInsertComputed(id, createScheduler).configure(settings, nestedRoots);
    }
  }

  /** Schedules a rescan of the directory of a copy that no longer matches the catalog. */
  recheckCopy(copy: Copy): void {
    this.schedulers.get(copy.sourceId)?.onDirectoryChanged(getDirectoryPath(copy));
  }

  getProgress(): ScanProgress[] {
    return [...this.scanners.values()].map(
      ({ sourceId, isScanning, counters, passRunner, watches, lastReport }): ScanProgress => ({
        sourceId,
        isScanning,
        fileCount: counters.fileCount,
        readCount: counters.readCount,
        unsettledCount: passRunner.unsettledFiles.size,
        watchCount: watches?.size ?? 0,
        lastReport,
      }),
    );
  }

  /** Emits no further events, not even the end of a running scan. */
  close(): void {
    for (const scheduler of this.schedulers.values()) scheduler.close();
    for (const scanner of this.scanners.values()) scanner.close();
    for (const workers of this.newRootWorkers.values()) workers.close();
    this.schedulers.clear();
    this.mountWatcher?.close();
    this.mountWatcher = undefined;
  }

  private getSourceScanner(sourceId: number): SourceScanner {
    return this.scanners.getOrInsertComputed(sourceId, () => {
      const { root } = this.catalog.sources.getById(sourceId);
      const workers = this.newRootWorkers.get(root);
      this.newRootWorkers.delete(root);
      const scanner = new SourceScanner(this.catalog, this.events, sourceId, this.stateDirectory, workers);
      scanner.onBeforeScanEnd = () => this.searchPolledSources(sourceId);
      return scanner;
    });
  }

  /** Scans the polled sources if media files have left `sourceId`, because a move there raises no event. */
  private searchPolledSources(sourceId: number): void {
    const schedulers = [...this.schedulers.values()].filter(({ isWaitingForPoll }) => isWaitingForPoll);
    if (schedulers.length === 0) return;
    const missingIds = this.catalog.copies
      .listMissing(sourceId)
      .flatMap(({ id, type, hasMoved }) => (hasMoved || isSidecar(type) ? [] : [id]));
    // A deletion can stay pending over many scans, and each must start only one search.
    const searchedIds = this.searchedCopyIds.get(sourceId);
    this.searchedCopyIds.set(sourceId, new Set(missingIds));
    if (missingIds.some((id) => !searchedIds?.has(id)))
      for (const scheduler of schedulers) scheduler.onRescanNeeded();
  }

  private removeSource(sourceId: number): void {
    const scanner = this.getSourceScanner(sourceId);
    this.schedulers.get(sourceId)?.close();
    scanner.close();
    this.schedulers.delete(sourceId);
    this.scanners.delete(sourceId);
    if (scanner.isScanning) this.events.endScan(sourceId, false);
  }
}
