import type { Catalog } from '../catalog/catalog.js';
import type { MetadataEventSink, SidecarJob } from '../model/lookup.js';
import { getSystemErrorCode } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { Dispatcher } from './dispatcher.js';
import type { SidecarGenerator } from './sidecar-generator.js';

const MAX_CONCURRENT_JOBS = 4;
const RETRY_DELAY_MS = 5 * 60 * 1000;

/** Runs the queued sidecar jobs. */
export class SidecarScheduler {
  readonly dispatcher: Dispatcher;
  private readonly runningWorkIds = new Set<number>();
  private loggedErrorCode?: string;

  constructor(
    private readonly catalog: Catalog,
    private readonly sink: MetadataEventSink,
    private readonly generator: SidecarGenerator,
    private readonly signal: AbortSignal,
  ) {
    this.dispatcher = new Dispatcher((now) => this.dispatchJobs(now), signal);
  }

  /** Resolves when each job that is due has finished or failed. */
  drainQueue(signal: AbortSignal): Promise<void> {
    return this.dispatcher.waitUntil(() => this.catalog.sidecarJobs.listDue(0, 1).length === 0, signal);
  }

  private dispatchJobs(now: number): (number | undefined)[] {
    const { sidecarJobs } = this.catalog;
    for (const job of sidecarJobs.listDue(now, MAX_CONCURRENT_JOBS))
      if (!this.runningWorkIds.has(job.workId) && this.runningWorkIds.size < MAX_CONCURRENT_JOBS)
        void this.runJob(job);
    return [sidecarJobs.findNextDueTime(now)];
  }

  private async runJob(job: SidecarJob): Promise<void> {
    this.runningWorkIds.add(job.workId);
    const { changes, isComplete } = await this.generator.prepareChanges(job).catch((error) => {
      const code = getSystemErrorCode(error);
      if (!code && !this.signal.aborted) throw error;
      if (!this.signal.aborted && code !== this.loggedErrorCode)
        logMessage(`cannot write generated files to the state directory (${code}); they are retried later`);
      this.loggedErrorCode = code;
      return { changes: [], isComplete: false };
    });
    this.runningWorkIds.delete(job.workId);
    if (this.signal.aborted) return;
    this.sink.recordSidecars(job, changes, isComplete ? undefined : Date.now() + RETRY_DELAY_MS);
    this.dispatcher.notifyWorkAvailable();
  }
}
