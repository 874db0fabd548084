import { availableParallelism } from 'node:os';
import { createTimeoutError, WorkerPool, type WorkerPoolOptions } from '../ipc/worker-pool.js';
import type { FoundFile } from '../model/scan-events.js';
import type { BytePath } from '../util/byte-path.js';
import { MidfsError } from '../util/errors.js';
import type { SerializedError } from '../util/serialized-error.js';
import { RequestBatcher } from './request-batcher.js';
import type { IdentifyRequest } from './worker/identify-file.js';
import type { ScannerTasks } from './worker/index.js';
import type { DirectoryContents, ListRequest } from './worker/list-directory.js';
import type { ArchiveContents, ArchiveRequest } from './worker/read-archive.js';
import type { SourceRoot } from './worker/resolve-root.js';
import type { StatRequest, StatResult } from './worker/stat-file.js';

/** A disk may take 30 s to spin up. */
const TIMEOUT_SECONDS = 40;
/** The pool grows this large only while workers are blocked on I/O, as on a network file system. */
const MAX_WORKERS = 24;

/** The worker pool for one mount of a source, so that a hung nested mount does not block the others. */
export class MountWorkers {
  private readonly options: WorkerPoolOptions = {
    maxWorkers: MAX_WORKERS,
    timeoutSeconds: TIMEOUT_SECONDS,
    maxTasksPerWorker: 4,
  };
  private readonly pool = new WorkerPool<ScannerTasks>(
    new URL('./worker/index.js', import.meta.url),
    this.options,
  );
  private isClosed = false;

  readonly rootBatcher = new RequestBatcher<BytePath, SourceRoot>(1, async (requests) =>
    this.getUsablePool().runTask('resolveRoot', [requests]),
  );
  readonly listBatcher = new RequestBatcher<ListRequest, DirectoryContents | SerializedError>(
    32,
    async (requests) => this.getUsablePool().runTask('listDirectory', [requests]),
  );
  readonly statBatcher = new RequestBatcher<StatRequest, StatResult | SerializedError>(
    256,
    async (requests) => this.getUsablePool().runTask('statFile', [requests]),
  );
  readonly identifyBatcher = new RequestBatcher<IdentifyRequest, FoundFile>(16, async (requests) =>
    this.getUsablePool().runTask('identifyFile', [requests]),
  );
  readonly archiveBatcher = new RequestBatcher<ArchiveRequest, ArchiveContents>(1, async (requests) =>
    this.getUsablePool().runTask('readArchive', [requests]),
  );

  /** Limits the workers on a rotational disk, where more concurrency only adds seeks. */
  setRotational(isRotational: boolean): void {
    this.options.maxWorkers = isRotational ? Math.min(availableParallelism(), MAX_WORKERS) : MAX_WORKERS;
  }

  close(): void {
    this.isClosed = true;
    this.pool.close();
  }

  /** Throws while a worker is blocked, because another request would only block another thread. */
  private getUsablePool(): WorkerPool<ScannerTasks> {
    if (this.isClosed) throw new MidfsError('cancelled', 'the scan was cancelled');
    if (this.pool.isStuck) throw createTimeoutError(TIMEOUT_SECONDS);
    return this.pool;
  }
}
