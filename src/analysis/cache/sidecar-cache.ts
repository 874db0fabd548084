import { EventEmitter, once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Catalog } from '../../catalog/catalog.js';
import { MAX_FULLY_HASHED_SIZE } from '../../hashing/sampling.js';
import type { Copy } from '../../model/copy.js';
import type { CacheEventSink } from '../../model/scan-events.js';
import type { BlobStore } from '../../storage/blob-store.js';
import { getErrorMessage, MidfsError } from '../../util/errors.js';
import { logMessage } from '../../util/log.js';
import { getDiskName } from '../disk-workers.js';
import type { SourceActivity } from '../throttle-policy.js';
import { CacheSpace } from './cache-space.js';
import { SourceFetcher } from './source-fetcher.js';

export interface CacheHost {
  /** The setting `cache-size`, which a reload may change. */
  getMaxBytes(): number;
  getActivity(): SourceActivity;
  /** Called for each copy that may no longer match the catalog. */
  onStale(copy: Copy): void;
}

const DEBOUNCE_MS = 100;
const COPY_IDS_PER_QUERY = 5000;

/**
 * Copies the listed sidecars into the blob store. It follows the change log, and compares the whole catalog with
 * the store after each full scan. So it adds no work to a scan, and reads a source while that is still awake.
 */
export class SidecarCache {
  private readonly space: CacheSpace;
  private readonly fetchers = new Map<number, SourceFetcher>();
  private readonly runExclusive = pLimit(1);
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  /** The result of `getState` at the last full comparison. */
  private comparedState = '';
  private changeNumber = 0;
  /** The source ids of each running `drainQueue`. */
  private readonly drains = new Set<number[]>();
  private updateTimer?: NodeJS.Timeout;
  private lastErrorMessage?: string;
  private isClosed = false;

  constructor(
    private readonly catalog: Catalog,
    private readonly events: CacheEventSink,
    store: BlobStore,
    private readonly host: CacheHost,
  ) {
    this.space = new CacheSpace(catalog, events, store, host.getMaxBytes);
  }

  /** Cheap enough to call on every commit. No background work is done before the first call. */
  notifyCommit(): void {
    this.updateTimer ??= setTimeout(async () => {
      await this.runUpdate(async () => {
        this.updateTimer = undefined;
        await this.findWork();
      });
      this.startFetching();
    }, DEBOUNCE_MS).unref();
  }

  /** Verifies every blob, and resolves once each sidecar of `sourceIds` is cached, has failed or does not fit. */
  async drainQueue(sourceIds: number[], signal?: AbortSignal): Promise<void> {
    const drain = [...sourceIds];
    this.drains.add(drain);
    try {
      await this.runUpdate(() => this.compareAll());
      for (const blob of this.catalog.cachedSidecars.listBlobs()) {
        signal?.throwIfAborted();
        await this.runUpdate(async () => this.enqueueCopies(await this.space.verifyBlob(blob)));
      }
      this.startFetching();
      while (!this.isClosed && sourceIds.some((id) => this.fetchers.get(id)?.isIdle === false))
        await once(this.emitter, 'idle', { signal });
    } catch (error) {
      if (!signal?.aborted && !this.isClosed) throw error;
    } finally {
      this.drains.delete(drain);
    }
    if (this.isClosed || signal?.aborted) throw new MidfsError('cancelled', 'caching sidecars was cancelled');
  }

  /** Fetches a copy again if its blob is missing or damaged. */
  async recheckCopy(copyId: number): Promise<void> {
    await this.runUpdate(async () => {
      const blob = this.catalog.cachedSidecars.findBlob(copyId);
      if (blob) this.enqueueCopies(await this.space.verifyBlob(blob));
    });
    this.startFetching();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.updateTimer);
    for (const fetcher of this.fetchers.values()) fetcher.close();
    this.emitter.emit('idle');
  }

  /** Runs `update` after all earlier ones. Never rejects, because the source can still serve each file. */
  private runUpdate(update: () => Promise<void>): Promise<void> {
    return this.runExclusive(() => (this.isClosed ? undefined : update())).catch((error) => {
      // A system error ends with the path of one blob.
      const [message] = getErrorMessage(error).split(', ');
      if (!this.isClosed && message !== this.lastErrorMessage)
        logMessage(`cannot cache sidecars: ${message}`);
      this.lastErrorMessage = message;
    });
  }

  /** Returns the values whose changes the change log does not reflect. */
  private getState(): string {
    const sources = this.catalog.sources.listActive();
    const sourceStates = sources.map(({ id, offline, problem, scannedAt }) => [
      id,
      offline,
      problem,
      scannedAt,
    ]);
    return JSON.stringify([this.host.getMaxBytes(), this.events.getForcedEvictionCount(), sourceStates]);
  }

  private async findWork(): Promise<void> {
    const { cachedSidecars, changes } = this.catalog;
    // The end of a first scan is followed by a full comparison.
    if (this.isFirstScanRunning()) return;
    if (this.comparedState !== this.getState() || changes.getEarliestNumber() > this.changeNumber + 1)
      return this.compareAll();
    const copyIds = [
      ...cachedSidecars.listChangedCopyIds(this.changeNumber),
      // A large file is outdated by any change of its `stat`, which the change log may not show.
      ...cachedSidecars.listOutdatedCopyIds(MAX_FULLY_HASHED_SIZE),
    ];
    this.changeNumber = changes.getLatestNumber();
    for (const copyId of copyIds) if (cachedSidecars.isOutdated(copyId)) await this.space.removeCopy(copyId);
    await this.space.enforceLimit();
    this.enqueueCopies(copyIds);
  }

  private async compareAll(): Promise<void> {
    const { arrivals, cachedSidecars, changes } = this.catalog;
    this.comparedState = this.getState();
    this.changeNumber = changes.getLatestNumber();
    await this.space.reconcileFiles();
    for (const copyId of cachedSidecars.listOutdatedCopyIds(0)) await this.space.removeCopy(copyId);
    await this.space.enforceLimit();
    const lastId = this.host.getMaxBytes() > 0 ? arrivals.getLastIds().copyId : 0;
    for (let firstId = 1; firstId <= lastId && !this.isClosed; firstId += COPY_IDS_PER_QUERY) {
      this.enqueueRange(firstId, firstId + COPY_IDS_PER_QUERY - 1);
      await setImmediate();
    }
  }

  private enqueueCopies(copyIds: number[]): void {
    if (this.host.getMaxBytes() > 0) for (const copyId of copyIds) this.enqueueRange(copyId, copyId);
  }

  private enqueueRange(firstId: number, lastId: number): void {
    for (const [copyId, sourceId] of this.catalog.cachedSidecars.listUncachedCopies(firstId, lastId))
      this.fetchers
        .getOrInsertComputed(sourceId, () => this.createFetcher(sourceId))
        .pendingCopyIds.add(copyId);
  }

  private startFetching(): void {
    if (!this.isClosed) for (const fetcher of this.fetchers.values()) fetcher.startFetching();
  }

  private createFetcher(sourceId: number): SourceFetcher {
    return new SourceFetcher(this.catalog, sourceId, {
      getPace: () => this.getPace(sourceId),
      shouldFetch: ({ id, size }) => !this.catalog.cachedSidecars.findBlob(id) && this.space.mayFit(size),
      onFetched: (copy, bytes) => this.runUpdate(() => this.space.addCopy(copy, bytes)),
      onStale: this.host.onStale,
      onIdle: () => this.emitter.emit('idle'),
    });
  }

  private getPace(sourceId: number): 'run' | 'yield' | 'wait' {
    if (this.isClosed) return 'wait';
    if (this.drains.values().some((sourceIds) => sourceIds.includes(sourceId))) return 'run';
    const { sources, state } = this.catalog;
    const { scanningSourceIds, playingSourceIds } = this.host.getActivity();
    const diskNames = new Map(sources.listActive().map((source) => [source.id, getDiskName(source)]));
    const hasSameDisk = (otherId: number) => diskNames.get(otherId) === diskNames.get(sourceId);
    if (state.getValue('paused') || scanningSourceIds.some(hasSameDisk)) return 'wait';
    return playingSourceIds.some(hasSameDisk) ? 'yield' : 'run';
  }

  private isFirstScanRunning(): boolean {
    const { scanningSourceIds } = this.host.getActivity();
    return this.catalog.sources
      .listActive()
      .some(({ id, offline, scannedAt }) => !offline && scannedAt === null && scanningSourceIds.includes(id));
  }
}
