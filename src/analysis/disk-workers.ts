import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import { WorkerPool } from '../ipc/worker-pool.js';
import type { Copy } from '../model/copy.js';
import { pickFileStat } from '../model/file-stat.js';
import type { Source } from '../model/source.js';
import { serializeError } from '../util/serialized-error.js';
import type { AnalysisBatch } from './job-selector.js';
import {
  createRateLimitClock,
  createSharedThrottle,
  type SharedThrottle,
  setThrottle,
  type ThrottleState,
} from './throttle.js';
import type { AnalysisResult, AnalysisTask, AnalysisWorkerTasks } from './worker/index.js';

/** A disk may take 30 s to spin up. */
const TIMEOUT_SECONDS = 40;

export interface AnalysisJob {
  batch: AnalysisBatch;
  throttle: SharedThrottle;
  /** Never rejects. */
  results: Promise<AnalysisResult[]>;
  isYielding?: boolean;
  isCancelled?: boolean;
}

export const getDiskName = ({ disk, id }: Source) => disk ?? `source ${id}`;

function cancelJob(throttle: SharedThrottle): void {
  setThrottle(throttle, { command: 'cancel', bytesPerSecond: undefined, keepCached: true });
}

function createPool(): WorkerPool<AnalysisWorkerTasks> {
  // One extra worker is reserved for verification.
  const maxWorkers = availableParallelism() + 1;
  return new WorkerPool(new URL('./worker/index.js', import.meta.url), {
    maxWorkers,
    timeoutSeconds: TIMEOUT_SECONDS,
  });
}

/** The worker pools and running jobs of one disk. */
export class DiskWorkers {
  readonly jobs = new Set<AnalysisJob>();
  /** A thread cannot raise its priority after lowering it, so foreground jobs need their own pool. */
  private readonly pools = { background: createPool(), foreground: createPool() };
  private readonly clock = createRateLimitClock();
  private verificationQueue: Promise<unknown> = Promise.resolve();
  private verificationCount = 0;
  private readonly verificationThrottle = createSharedThrottle(this.clock);
  private isClosed = false;

  get isVerifying(): boolean {
    return this.verificationCount > 0;
  }

  /** The job stays in `jobs` until the caller removes it. */
  startJob(task: AnalysisTask, batch: AnalysisBatch, state: ThrottleState, isForeground: boolean) {
    const throttle = createSharedThrottle(this.clock);
    setThrottle(throttle, state);
    const results = this.runTask(task, batch.copies, throttle, isForeground);
    const job: AnalysisJob = { batch, throttle, results, isYielding: state.isYielding };
    this.jobs.add(job);
    return job;
  }

  /** Verifications on one disk run one at a time. Resolves to undefined if cancelled. */
  runVerification(task: AnalysisTask, copy: Copy, bytesPerSecond: number | undefined, signal?: AbortSignal) {
    this.verificationCount++;
    const pendingResult = this.verificationQueue.then(async () => {
      using _abortListener = signal && addAbortListener(signal, () => cancelJob(this.verificationThrottle));
      if (!this.isClosed)
        setThrottle(this.verificationThrottle, { command: 'run', bytesPerSecond, keepCached: false });
      const [result] = await this.runTask(task, [copy], this.verificationThrottle, true);
      this.verificationCount--;
      return result;
    });
    this.verificationQueue = pendingResult;
    return pendingResult;
  }

  close(): void {
    this.isClosed = true;
    const throttles = [this.verificationThrottle, ...[...this.jobs].map((job) => job.throttle)];
    for (const throttle of throttles) cancelJob(throttle);
    this.pools.background.close();
    this.pools.foreground.close();
  }

  /** Never rejects. */
  private async runTask(task: AnalysisTask, copies: Copy[], throttle: SharedThrottle, isForeground: boolean) {
    if (this.isClosed) return [];
    const files = copies.map((copy) => {
      const { root, path, name, storage } = copy;
      return { root, path, name, storage, stat: pickFileStat(copy) };
    });
    const pool = isForeground ? this.pools.foreground : this.pools.background;
    return pool
      .runTask('analyzeFiles', [task, files, throttle, !isForeground])
      .catch((error) => copies.map(() => serializeError(error)));
  }
}
