import type { Catalog } from '../catalog/catalog.js';
import type { ScanSettings } from '../model/settings.js';
import { getStemKey } from '../parser/file-type.js';
import { type BytePath, decodePath, getBaseName, getParentPath, getRelativePath } from '../util/byte-path.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { WatchListener } from './directory-watches.js';
import type { ScanScope, SourceScanner } from './source-scanner.js';

/** Events arrive in bursts, and both events of a rename should be handled in one scan. */
const DEBOUNCE_MS = 50;
const RETRY_DELAY_MS = 5000;
/** With a settle time of 0, a file that is being written would otherwise be reread in a busy loop. */
const MIN_SETTLE_DELAY_MS = 250;
const MAX_TIMER_MS = 2 ** 31 - 1;

type TimerKind = ScanScope | 'unavailable';

/** Decides when to scan one source, and with which scope. */
export class ScanScheduler implements WatchListener {
  private readonly timers = new Map<TimerKind, { timer: NodeJS.Timeout; deadline: number }>();
  /** Scans that are queued and have not started. */
  private readonly pendingScopes = new Set<ScanScope>();
  private isRunning = false;
  /** The number of running scans that a command requested. These rescan their own unsettled files. */
  private requestedScanCount = 0;
  /** The serialized configuration of the last full scan. */
  private configKey = '';

  constructor(
    private readonly catalog: Catalog,
    private readonly scanner: SourceScanner,
    private settings: ScanSettings,
  ) {}

  /** Starts a full scan on the first call, and whenever the source's configuration has changed. */
  configure(settings: ScanSettings, nestedRoots: BytePath[]): void {
    const { root, options } = this.catalog.sources.getById(this.scanner.sourceId);
    const configKey = JSON.stringify([root, options, nestedRoots, settings]);
    this.settings = settings;
    this.scanner.watchListener = settings.watch ? this : undefined;
    if (configKey !== this.configKey) this.enqueueScan('full');
    this.configKey = configKey;
  }

  /** True if only a periodic scan would find a file that has just moved into the source. */
  get isWaitingForPoll(): boolean {
    const { scanner, settings } = this;
    if (!scanner.needsPolling || scanner.isScanning || settings.pollIntervalSeconds === 0) return false;
    return !this.catalog.sources.getById(scanner.sourceId).offline;
  }

  onPathChanged(path: BytePath, isWrite: boolean): void {
    if (isWrite && this.scanner.passRunner.unsettledFiles.has(path)) return;
    this.scanner.dirtyDirectories.addPath(path);
    this.debounceScan('dirty');
  }

  onTextFileChanged(path: BytePath, isWrite: boolean): void {
    const directory = this.catalog.directories.findByPath(this.scanner.sourceId, getParentPath(path));
    const stem = getStemKey(decodePath(getBaseName(path)));
    if (directory && this.catalog.relations.findMediaByStem(directory.id, stem))
      this.onPathChanged(path, isWrite);
  }

  onDirectoryChanged(path: BytePath): void {
    this.scanner.dirtyDirectories.addDirectory(path);
    this.debounceScan('dirty');
  }

  onAttributesChanged(path: BytePath): void {
    this.scanner.reportPermissionChange(path);
  }

  onRescanNeeded(): void {
    this.debounceScan('full');
  }

  onMountChanged(mountPoint: BytePath): void {
    const { realRoot, root } = this.catalog.sources.getById(this.scanner.sourceId);
    const relativePath = getRelativePath(realRoot ?? root, mountPoint);
    if (relativePath) this.onPathChanged(relativePath, false);
    else if (getRelativePath(mountPoint, realRoot ?? root) !== undefined) this.onRescanNeeded();
  }

  /** Awaits a scan that a command started, then schedules the next scans from its result. */
  async trackRequestedScan<Result>(scan: Promise<Result>): Promise<Result> {
    this.requestedScanCount++;
    try {
      return await scan;
    } finally {
      this.requestedScanCount--;
      this.scheduleNextScans();
    }
  }

  close(): void {
    for (const timerKind of this.timers.keys()) this.clearTimer(timerKind);
    this.pendingScopes.clear();
  }

  private debounceScan(scope: ScanScope): void {
    this.setTimer(scope, DEBOUNCE_MS);
    if (!this.scanner.isScanning && !this.catalog.sources.getById(this.scanner.sourceId).offline)
      this.scanner.beginScan();
  }

  private enqueueScan(scope: ScanScope): void {
    this.pendingScopes.add(scope);
    if (!this.isRunning) void this.runPendingScans();
  }

  private async runPendingScans(): Promise<void> {
    this.isRunning = true;
    while (this.pendingScopes.size > 0) {
      // Each scope includes the following ones.
      const scope =
        (['full', 'unsettled'] as const).find((candidate) => this.pendingScopes.has(candidate)) ?? 'dirty';
      this.pendingScopes.clear();
      if (scope === 'dirty' && this.scanner.dirtyDirectories.size === 0 && !this.scanner.isScanning) continue;
      if (scope === 'full') this.clearTimer('full');
      try {
        await this.scanner.enqueueScan(scope, this.settings);
      } catch (error) {
        if (this.scanner.isClosed) return;
        logMessage(
          `scan of source ${this.scanner.sourceId} failed, retrying in ${RETRY_DELAY_MS} ms: ${getErrorMessage(error)}`,
        );
        this.setTimer('full', RETRY_DELAY_MS);
      }
      this.scheduleNextScans();
    }
    this.isRunning = false;
  }

  private scheduleNextScans(): void {
    const { scanner, settings } = this;
    if (scanner.isClosed) return;
    const { offline, kind } = this.catalog.sources.getById(scanner.sourceId);
    const isPolled = scanner.needsPolling || kind === 'remote';
    const intervalSeconds = isPolled ? settings.pollIntervalSeconds : settings.rescanIntervalSeconds;
    const { unsettledFiles, directoryErrors } = scanner.passRunner;
    if (offline) this.setTimer('full', RETRY_DELAY_MS);
    else if (intervalSeconds > 0) this.setTimer('full', intervalSeconds * 1000);
    if (offline) return;
    if (scanner.dirtyDirectories.size > 0) this.debounceScan('dirty');
    if (directoryErrors.listUnavailablePaths().length > 0) this.setTimer('unavailable', RETRY_DELAY_MS);
    if (unsettledFiles.size > 0 && this.requestedScanCount === 0)
      this.setTimer('unsettled', Math.max(MIN_SETTLE_DELAY_MS, unsettledFiles.getSettleDelayMs()));
  }

  private handleTimer(timerKind: TimerKind): void {
    this.timers.delete(timerKind);
    if (timerKind === 'unavailable')
      for (const path of this.scanner.passRunner.directoryErrors.listUnavailablePaths())
        this.scanner.dirtyDirectories.addPath(path);
    this.enqueueScan(timerKind === 'unavailable' ? 'dirty' : timerKind);
  }

  /** Keeps an existing timer of the same kind if it fires earlier. */
  private setTimer(timerKind: TimerKind, delayMs: number): void {
    const deadline = performance.now() + delayMs;
    if ((this.timers.get(timerKind)?.deadline ?? Number.POSITIVE_INFINITY) <= deadline) return;
    this.clearTimer(timerKind);
    this.timers.set(timerKind, {
      deadline,
      timer: setTimeout(() => this.handleTimer(timerKind), Math.min(delayMs, MAX_TIMER_MS)),
    });
  }

  private clearTimer(timerKind: TimerKind): void {
    clearTimeout(this.timers.get(timerKind)?.timer);
    this.timers.delete(timerKind);
  }
}
