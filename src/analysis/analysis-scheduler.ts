import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import type { Catalog } from '../catalog/catalog.js';
import type { FullAlgorithm, HexDigests } from '../contracts/algorithms.js';
import type { Copy } from '../model/copy.js';
import type { AnalysisEventSink } from '../model/scan-events.js';
import type { AnalysisSettings } from '../model/settings.js';
import type { Source } from '../model/source.js';
import type { AnalysisProgress } from '../model/status.js';
import { getMonotonicTime } from '../util/clock.js';
import { getErrorMessage, MidfsError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { deserializeError, isSerializedError } from '../util/serialized-error.js';
import { type AnalysisJob, DiskWorkers, getDiskName } from './disk-workers.js';
import { type AnalysisBatch, type AnalysisRequest, JobSelector } from './job-selector.js';
import { ProgressTracker } from './progress-tracker.js';
import { reportAnalysisResults } from './report-results.js';
import { setThrottle } from './throttle.js';
import { type SourceActivity, ThrottlePolicy } from './throttle-policy.js';
import type { AnalysisTask } from './worker/index.js';

interface DrainOptions extends Pick<AnalysisSettings, 'fullHash'> {
  /** Cancels the jobs that only this drain needs. */
  signal?: AbortSignal;
}

interface PendingDrain {
  sourceIds: number[];
  fullHash: AnalysisSettings['fullHash'];
  resolve(): void;
  reject(error: unknown): void;
}

/** Catalog commits arrive in bursts. */
const DEBOUNCE_MS = 20;
/** While jobs run, the scheduler checks the allowed hours and samples throughput at this interval. */
const TICK_INTERVAL_MS = 1000;
const MINUTE_MS = 60_000;

const createCancelledError = () => new MidfsError('cancelled', 'the analysis was cancelled');

/** Schedules the background reads that follow a scan: full hashes, sampled hashes and ffprobe. */
export class AnalysisScheduler {
  private readonly jobSelector: JobSelector;
  private readonly throttlePolicy: ThrottlePolicy;
  private readonly progressTracker: ProgressTracker;
  private readonly disks = new Map<string, DiskWorkers>();
  private readonly drains = new Set<PendingDrain>();
  private wakeup: { timer: NodeJS.Timeout; deadline: number } | undefined;
  private isStarted = false;
  private isClosed = false;

  /** `onStale` is called for each copy that may no longer match the catalog. */
  constructor(
    private readonly catalog: Catalog,
    private readonly events: AnalysisEventSink,
    settings: AnalysisSettings,
    private readonly onStale: (copy: Copy) => void,
  ) {
    this.jobSelector = new JobSelector(catalog);
    this.throttlePolicy = new ThrottlePolicy(settings);
    this.progressTracker = new ProgressTracker(this.jobSelector);
  }

  /** Cheap enough to call on every commit. No background job runs before the first call. */
  notifyWorkAvailable(): void {
    this.isStarted = true;
    this.scheduleDispatch(DEBOUNCE_MS);
  }

  configure(settings: AnalysisSettings): void {
    this.throttlePolicy.settings = settings;
    this.dispatchJobs();
  }

  setPaused(isPaused: boolean): void {
    this.throttlePolicy.isPaused = isPaused;
    this.dispatchJobs();
  }

  /** Background jobs pause on a disk that is being scanned, and slow down on one that serves playback. */
  setSourceActivity(activity: SourceActivity): void {
    if (JSON.stringify(activity) === JSON.stringify(this.throttlePolicy.activity)) return;
    this.throttlePolicy.activity = structuredClone(activity);
    this.scheduleDispatch(0);
  }

  getSourceActivity(): SourceActivity {
    return this.throttlePolicy.activity;
  }

  /** Runs the jobs that `fullHash` requires in the foreground, until each is done, failing or offline. */
  async drainQueue(sourceIds: number[], { fullHash, signal }: DrainOptions): Promise<void> {
    if (this.isClosed || signal?.aborted) throw createCancelledError();
    if (fullHash !== 'never') for (const sourceId of sourceIds) this.jobSelector.resetProbeCursor(sourceId);
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const drain = { sourceIds, fullHash, resolve, reject };
    using _abortListener =
      signal &&
      addAbortListener(signal, () => {
        this.drains.delete(drain);
        reject(createCancelledError());
        this.dispatchJobs();
      });
    this.drains.add(drain);
    this.dispatchJobs();
    await promise;
  }

  /** Hashes a copy, bypassing the page cache, for verification. Emits no event. */
  async rehashCopy(
    copy: Copy,
    algorithms: FullAlgorithm[],
    signal?: AbortSignal,
  ): Promise<HexDigests & { sha256: string }> {
    if (this.isClosed) throw createCancelledError();
    const threadCount = availableParallelism();
    const task: AnalysisTask = { kind: 'hash', algorithms, threadCount, bypassCache: true };
    const disk = this.getDiskWorkers(this.catalog.sources.getById(copy.sourceId));
    const pendingResult = disk.runVerification(
      task,
      copy,
      this.throttlePolicy.settings.maxBytesPerSecond,
      signal,
    );
    this.scheduleDispatch(0);
    const result = await pendingResult;
    this.scheduleDispatch(DEBOUNCE_MS);
    if (result && 'digests' in result) return result.digests;
    throw result && isSerializedError(result) ? deserializeError(result) : createCancelledError();
  }

  getProgress(): AnalysisProgress {
    const sources = this.catalog.sources.listActive();
    const requests = [
      ...[...this.drains].flatMap((drain) => this.getDrainRequests(drain, sources)),
      ...this.getBackgroundRequests(sources),
    ];
    const jobs = this.listJobs();
    const progress = this.progressTracker.getProgress(requests, jobs);
    const hasPendingWork = progress.files > progress.failing || jobs.length > 0;
    const stopReason = this.drains.size > 0 ? undefined : this.throttlePolicy.getStopReason();
    if (stopReason === 'paused') return { ...progress, state: stopReason };
    if (!hasPendingWork) return { ...progress, state: 'idle' };
    const isAtFullSpeed = this.drains.size > 0 || jobs.some((job) => !job.isYielding);
    const isYielding = !isAtFullSpeed && (jobs.length > 0 || this.throttlePolicy.hasActivity());
    return { ...progress, state: stopReason ?? (isYielding ? 'yielding' : 'working') };
  }

  /** Emits no further events. */
  close(): void {
    this.isClosed = true;
    clearTimeout(this.wakeup?.timer);
    for (const disk of this.disks.values()) disk.close();
    this.rejectDrains(createCancelledError());
  }

  private listJobs(): AnalysisJob[] {
    return [...this.disks.values()].flatMap((disk) => [...disk.jobs]);
  }

  private getDiskWorkers(source: Source): DiskWorkers {
    return this.disks.getOrInsertComputed(getDiskName(source), () => new DiskWorkers());
  }

  private getBackgroundRequests(sources: Source[]): AnalysisRequest[] {
    const { fullHash, probe } = this.throttlePolicy.settings;
    return sources.filter((source) => !source.offline).map((source) => ({ source, fullHash, probe }));
  }

  private getDrainRequests({ sourceIds, fullHash }: PendingDrain, sources: Source[]): AnalysisRequest[] {
    const background = this.getBackgroundRequests(sources.filter(({ id }) => sourceIds.includes(id)));
    const allowsProbe = fullHash !== 'never';
    return background.map(({ source, probe }) => ({ source, fullHash, probe: probe && allowsProbe }));
  }

  private scheduleDispatch(delayMs: number): void {
    const deadline = performance.now() + delayMs;
    if (this.isClosed || (this.wakeup && this.wakeup.deadline <= deadline)) return;
    clearTimeout(this.wakeup?.timer);
    const handleTimer = () => {
      this.wakeup = undefined;
      this.dispatchJobs();
    };
    this.wakeup = { deadline, timer: setTimeout(handleTimer, delayMs).unref() };
  }

  private dispatchJobs(): void {
    if (this.isClosed) return;
    const sources = this.catalog.sources.listActive();
    const foreground = [...this.drains].flatMap((drain) => this.updateDrain(drain, sources));
    const background =
      this.isStarted && !this.throttlePolicy.getStopReason() ? this.getBackgroundRequests(sources) : [];
    for (const source of sources) this.getDiskWorkers(source);
    for (const [name, disk] of this.disks) {
      const isOnDisk = ({ source }: AnalysisRequest) => getDiskName(source) === name;
      const diskSources = sources.filter((source) => getDiskName(source) === name);
      this.dispatchDiskJobs(disk, diskSources, foreground.filter(isOnDisk), background.filter(isOnDisk));
    }

    const jobs = this.listJobs();
    this.progressTracker.recordSample(jobs);
    if (jobs.length > 0) this.scheduleDispatch(TICK_INTERVAL_MS);
    else if (this.isStarted && this.throttlePolicy.getStopReason() === 'outside hours')
      this.scheduleDispatch(MINUTE_MS - (Date.now() % MINUTE_MS));
    else if (background.length > 0) this.scheduleRetry();
  }

  private scheduleRetry(): void {
    const now = getMonotonicTime();
    const retryAt = this.catalog.analysisJobs.findNextRetryTime(now);
    if (retryAt !== undefined) this.scheduleDispatch(Math.min(retryAt - now, 60 * MINUTE_MS));
  }

  /** Returns the drain's requests that still have work, and resolves the drain if there are none. */
  private updateDrain(drain: PendingDrain, sources: Source[]): AnalysisRequest[] {
    const pendingRequests = this.getDrainRequests(drain, sources).filter(
      (request) =>
        this.listJobs().some((job) => this.jobSelector.matchesRequest(job.batch, request)) ||
        this.jobSelector.selectBatch([request], []),
    );
    if (pendingRequests.length === 0 && this.drains.delete(drain)) drain.resolve();
    return pendingRequests;
  }

  /** Foreground requests have exclusive use of the disk: background jobs on it are cancelled. */
  private dispatchDiskJobs(
    disk: DiskWorkers,
    sources: Source[],
    foreground: AnalysisRequest[],
    background: AnalysisRequest[],
  ): void {
    const isForeground = foreground.length > 0;
    const requests = isForeground ? foreground : background;
    const state = this.throttlePolicy.getThrottleState(sources, isForeground, disk.isVerifying);
    for (const job of disk.jobs) {
      job.isCancelled ||= !requests.some((request) => this.jobSelector.matchesRequest(job.batch, request));
      job.isYielding = state.isYielding;
      setThrottle(job.throttle, job.isCancelled ? { ...state, command: 'cancel' } : state);
    }

    const maxJobs = sources.some((source) => source.spinning) ? 1 : availableParallelism();
    const listActiveCopies = () => this.listJobs().flatMap((job) => job.batch.copies);
    while (state.command === 'run' && disk.jobs.size < maxJobs) {
      const batch = this.jobSelector.selectBatch(requests, listActiveCopies());
      if (!batch) return;
      this.jobSelector.markDispatched(batch);
      const isOnlyJob = () =>
        disk.jobs.size === 0 &&
        (maxJobs === 1 || !this.jobSelector.selectBatch(requests, [...listActiveCopies(), ...batch.copies]));
      void this.finishJob(disk, disk.startJob(this.buildTask(batch, isOnlyJob), batch, state, isForeground));
    }
  }

  private buildTask({ kind }: AnalysisBatch, isOnlyJob: () => boolean): AnalysisTask {
    if (kind === 'sample') return { kind };
    if (kind === 'probe') return { kind, program: this.jobSelector.ffprobePath ?? 'ffprobe' };
    const threadCount = isOnlyJob() ? availableParallelism() : 1;
    return { kind, algorithms: this.throttlePolicy.settings.algorithms, threadCount };
  }

  private async finishJob(disk: DiskWorkers, job: AnalysisJob): Promise<void> {
    const results = await job.results;
    if (this.isClosed) return;
    disk.jobs.delete(job);
    this.progressTracker.recordFinishedJob(job);
    const firstSkippedCopy = job.batch.copies[results.length];
    if (firstSkippedCopy && job.batch.kind === 'probe')
      this.jobSelector.resetProbeCursor(firstSkippedCopy.sourceId);
    try {
      reportAnalysisResults(job.batch, results, this.events, this.onStale);
      this.dispatchJobs();
    } catch (error) {
      logMessage(`cannot store analysis results in the catalog: ${getErrorMessage(error)}`);
      this.rejectDrains(error);
      this.scheduleDispatch(MINUTE_MS);
    }
  }

  private rejectDrains(error: unknown): void {
    for (const drain of this.drains) drain.reject(error);
    this.drains.clear();
  }
}
