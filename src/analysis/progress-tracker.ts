import type { AnalysisProgress, Backlog } from '../model/status.js';
import type { AnalysisJob } from './disk-workers.js';
import type { AnalysisRequest, JobSelector } from './job-selector.js';
import { getBytesRead } from './throttle.js';

const RATE_WINDOW_MS = 15_000;
const MIN_SAMPLE_INTERVAL_MS = 200;
/** A backlog query slower than this is cached for `CACHE_TTL_FACTOR` times its duration. */
const SLOW_QUERY_MS = 10;
const CACHE_TTL_FACTOR = 20;

const sumBytesRead = (jobs: AnalysisJob[]) => jobs.reduce((sum, job) => sum + getBytesRead(job.throttle), 0);

/** Measures the hashing backlog and throughput. */
export class ProgressTracker {
  private finishedBytes = 0;
  private samples: { time: number; totalBytes: number }[] = [];
  private cachedBacklog: { backlog: Backlog; expiresAt: number } | undefined;

  constructor(private readonly jobSelector: JobSelector) {}

  recordFinishedJob(job: AnalysisJob): void {
    this.finishedBytes += getBytesRead(job.throttle);
  }

  recordSample(runningJobs: AnalysisJob[]): void {
    const time = performance.now();
    this.samples =
      runningJobs.length > 0 ? this.samples.filter((sample) => time - sample.time < RATE_WINDOW_MS) : [];
    const last = this.samples.at(-1);
    if (runningJobs.length === 0 || (last && time - last.time < MIN_SAMPLE_INTERVAL_MS)) return;
    this.samples.push({ time, totalBytes: this.finishedBytes + sumBytesRead(runningJobs) });
  }

  /** If several `requests` have the same source, only the first is counted. */
  getProgress(requests: AnalysisRequest[], runningJobs: AnalysisJob[]): Omit<AnalysisProgress, 'state'> {
    const { files, failing, bytes: queuedBytes } = this.countBacklog(requests);
    const hashJobs = runningJobs.filter(({ batch }) => batch.kind === 'hash');
    const bytes = Math.max(0, queuedBytes - sumBytesRead(hashJobs));
    const [first] = this.samples;
    const totalBytes = this.finishedBytes + sumBytesRead(runningJobs);
    const bytesPerSecond = first
      ? Math.round(((totalBytes - first.totalBytes) * 1000) / (performance.now() - first.time))
      : 0;
    const secondsLeft = bytesPerSecond > 0 ? Math.ceil(bytes / bytesPerSecond) : null;
    return { files, bytes, failing, bytesPerSecond, secondsLeft };
  }

  private countBacklog(requests: AnalysisRequest[]): Backlog {
    const startedAt = performance.now();
    if (this.cachedBacklog && startedAt < this.cachedBacklog.expiresAt) return this.cachedBacklog.backlog;
    const backlog: Backlog = { files: 0, bytes: 0, failing: 0 };
    const requestsBySourceId = new Map(requests.toReversed().map((request) => [request.source.id, request]));
    for (const request of requestsBySourceId.values()) {
      const sourceBacklog = this.jobSelector.countBacklog(request);
      for (const key of ['files', 'bytes', 'failing'] as const) backlog[key] += sourceBacklog[key];
    }
    const elapsedMs = performance.now() - startedAt;
    const expiresAt = startedAt + elapsedMs * CACHE_TTL_FACTOR;
    this.cachedBacklog = elapsedMs > SLOW_QUERY_MS ? { backlog, expiresAt } : undefined;
    return backlog;
  }
}
