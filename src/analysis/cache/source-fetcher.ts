import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../../catalog/catalog.js';
import { WorkerPool } from '../../ipc/worker-pool.js';
import type { Copy } from '../../model/copy.js';
import { SOURCE_TIMEOUT_SECONDS } from '../../storage/source-io.js';
import { getErrorCode } from '../../util/errors.js';
import type { AnalysisWorkerTasks } from '../worker/index.js';

export interface FetchListener {
  /** `run` at full speed, `yield` to playback, or `wait` until `startFetching` is called again. */
  getPace(): 'run' | 'yield' | 'wait';
  shouldFetch(copy: Copy): boolean;
  /** Must not reject. */
  onFetched(copy: Copy, bytes: Uint8Array): Promise<void>;
  /** The copy may no longer match the catalog. */
  onStale(copy: Copy): void;
  onIdle(): void;
}

const MAX_CONCURRENT_READS = 8;
/** The pause after each file while the same disk serves playback. */
const YIELD_DELAY_MS = 250;

/** Reads the sidecars of one source, on its own workers, so that a hung source delays no other. */
export class SourceFetcher {
  readonly pendingCopyIds = new Set<number>();
  private readonly activeCopyIds = new Set<number>();
  private readerCount = 0;
  private readonly pool = new WorkerPool<AnalysisWorkerTasks>(
    new URL('../worker/index.js', import.meta.url),
    {
      maxWorkers: MAX_CONCURRENT_READS,
      timeoutSeconds: SOURCE_TIMEOUT_SECONDS,
    },
  );

  constructor(
    private readonly catalog: Catalog,
    private readonly sourceId: number,
    private readonly listener: FetchListener,
  ) {}

  get isIdle(): boolean {
    return this.pendingCopyIds.size + this.readerCount === 0;
  }

  startFetching(): void {
    if (this.pendingCopyIds.size === 0 || this.listener.getPace() === 'wait') return;
    const maxReaders = this.catalog.sources.getById(this.sourceId).spinning ? 1 : MAX_CONCURRENT_READS;
    for (let count = this.readerCount; count < maxReaders; count++) void this.runReader();
  }

  close(): void {
    this.pendingCopyIds.clear();
    this.pool.close();
  }

  private async runReader(): Promise<void> {
    this.readerCount++;
    for (const copyId of this.pendingCopyIds) {
      const pace = this.listener.getPace();
      if (pace === 'wait' || (pace === 'yield' && this.readerCount > 1)) break;
      // Its current reader takes it again afterwards, in case it has changed.
      if (this.activeCopyIds.has(copyId)) continue;
      this.pendingCopyIds.delete(copyId);
      this.activeCopyIds.add(copyId);
      await this.fetchCopy(copyId);
      this.activeCopyIds.delete(copyId);
      if (pace === 'yield') await sleep(YIELD_DELAY_MS);
    }
    if (--this.readerCount === 0) this.listener.onIdle();
  }

  /** A copy that fails is tried again after the next full scan. */
  private async fetchCopy(copyId: number): Promise<void> {
    const copy = this.catalog.copies.findById(copyId);
    if (!copy?.active || copy.offline || !this.listener.shouldFetch(copy)) return setImmediate();
    const { midhash, sha256 } = this.catalog.contents.getById(copy.contentId);
    try {
      const bytes = await this.pool.runTask('readSidecar', [
        copy,
        { midhash, sha256: copy.verifiedAt ? sha256 : null },
      ]);
      await this.listener.onFetched(copy, bytes);
    } catch (error) {
      const code = getErrorCode(error);
      // Each of the others would take as long to fail.
      if (code === 'timeout') this.pendingCopyIds.clear();
      if (code === 'changed') this.listener.onStale(copy);
    }
  }
}
