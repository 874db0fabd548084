import { availableParallelism } from 'node:os';
import { performance } from 'node:perf_hooks';
import type { Worker } from 'node:worker_threads';
import { MidfsError } from '../util/errors.js';
import { startWorker } from './package-snapshot.js';
import { type CallResult, type Handlers, RpcChannel } from './rpc-channel.js';
import { isThreadBlocked } from './thread-state.js';
import { createThreadTransport } from './transports.js';
import { getCancellationIndex, type PoolEvents, SHARED_INDEX, type WorkerEvents } from './worker.js';

export interface WorkerPoolOptions {
  /** May be changed while the pool runs. */
  maxWorkers: number;
  /** A task fails with code `timeout` after this long with no result or heartbeat. Default: never. */
  timeoutSeconds?: number;
  /** Tasks sent to a worker at once, so that it stays busy while this thread is. Default: 1. */
  maxTasksPerWorker?: number;
  /** Starts a worker for each waiting task at once. By default the pool grows only if a backlog lasts. */
  growEagerly?: boolean;
}

interface TaskOptions<Result> {
  /** Rejects the task at once. If it is running, it ends at its next `throwIfCancelled`. */
  signal?: AbortSignal;
  /** Receives a result that arrives after a timeout or cancellation, to release its resources. */
  onLateResult?(result: Result): void;
}

interface Task extends Pick<TaskOptions<never>, 'onLateResult'> {
  name: string;
  args: unknown[];
  resolve(result: never): void;
  reject(error: unknown): void;
  /** Stays queued for as long as every worker is stuck. */
  hasNoTimeout?: boolean;
  /** The caller has had a timeout or cancellation error. */
  isAbandoned?: boolean;
  /** Its position, from 1, among all tasks sent to its worker. */
  sequenceNumber?: number;
}

interface PooledWorker {
  thread: Worker;
  channel: RpcChannel<Record<string, (...args: unknown[]) => unknown>, WorkerEvents>;
  sharedState: Int32Array;
  state: 'starting' | 'ready' | 'stuck';
  kernelThreadId: number;
  tasks: Set<Task>;
  sentTaskCount: number;
  lastHeartbeatCount: number;
  /** Counted in timer ticks, since a clock would also count the time that the process is suspended. */
  idleSeconds: number;
}

const MAX_IDLE_SECONDS = 20;
const GROWTH_DELAY_MS = 15;
const MIN_BLOCKED_FRACTION = 0.7;
/** A worker retains little, and by default each would accumulate 48 MB of garbage. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 4 };

export function createTimeoutError(timeoutSeconds: number): MidfsError {
  return new MidfsError('timeout', `no answer for ${timeoutSeconds} s`);
}

function abandonTask(task: Task, error: unknown): void {
  task.isAbandoned = true;
  task.reject(error);
}

/**
 * Worker threads that run the blocking tasks of `script`, which calls `registerTasks`. With a pool per disk,
 * a hung disk blocks only its own workers; on libuv's pool, four stuck calls would stop all file I/O in the
 * process. An idle pool does not keep the process alive.
 */
export class WorkerPool<Tasks extends Handlers<Tasks>> {
  private readonly workers = new Set<PooledWorker>();
  private queue: Task[] = [];
  private livenessTimer?: NodeJS.Timeout;
  private growthTimer?: NodeJS.Timeout;

  constructor(
    private readonly script: URL,
    private readonly options: WorkerPoolOptions,
  ) {}

  /** True while a task that has timed out is still running. */
  get isStuck(): boolean {
    for (const worker of this.workers) if (worker.state === 'stuck') return true;
    return false;
  }

  /** Tasks start in the order of the calls. Pass large buffers as views of a `SharedArrayBuffer`. */
  runTask<Name extends keyof Tasks & string>(
    name: Name,
    args: Parameters<Tasks[Name]>,
    { signal, onLateResult }: TaskOptions<CallResult<Tasks[Name]>> = {},
  ): Promise<CallResult<Tasks[Name]>> {
    if (signal?.aborted) return Promise.reject(signal.reason);
    const { promise, resolve, reject } = Promise.withResolvers<CallResult<Tasks[Name]>>();
    const task: Task = { name, args, resolve, reject, onLateResult };
    this.enqueueTask(task);
    if (!signal) return promise;
    const cancelTask = () => this.cancelTask(task, signal.reason);
    signal.addEventListener('abort', cancelTask);
    return promise.finally(() => signal.removeEventListener('abort', cancelTask));
  }

  /** For clean-up: the task runs however long it has to wait, and its outcome is discarded. */
  postTask<Name extends keyof Tasks & string>(
    name: Name,
    args: Parameters<Tasks[Name]>,
    onSettled = () => {},
  ): void {
    this.enqueueTask({
      name,
      args,
      resolve: onSettled,
      reject: onSettled,
      onLateResult: onSettled,
      hasNoTimeout: true,
    });
  }

  /** Stops every worker. Unfinished tasks fail with code `cancelled`. */
  close(): void {
    const error = new MidfsError('cancelled', 'cancelled');
    this.rejectQueuedTasks(error);
    for (const worker of this.workers) this.removeWorker(worker, error);
  }

  private enqueueTask(task: Task): void {
    this.queue.push(task);
    if (this.workers.size === 0) this.addWorker();
    this.dispatchTasks();
  }

  private rejectQueuedTasks(error: unknown): void {
    for (const task of this.queue.splice(0)) task.reject(error);
  }

  private cancelTask(task: Task, reason: unknown): void {
    abandonTask(task, reason);
    const { sequenceNumber = 0 } = task;
    for (const { tasks, sharedState } of this.workers)
      if (tasks.has(task))
        Atomics.store(sharedState, getCancellationIndex(sharedState, sequenceNumber), sequenceNumber);
  }

  private dispatchTasks(): void {
    while (this.queue.length > 0) {
      const worker = this.findLeastBusyWorker();
      if (!worker || worker.tasks.size > 0) this.scheduleGrowth();
      if (!worker || worker.tasks.size >= (this.options.maxTasksPerWorker ?? 1)) return;
      const task = this.queue.shift();
      if (task && !task.isAbandoned) this.sendTask(worker, task);
    }
  }

  private findLeastBusyWorker(): PooledWorker | undefined {
    let leastBusy: PooledWorker | undefined;
    for (const worker of this.workers)
      if (worker.state === 'ready' && (!leastBusy || worker.tasks.size < leastBusy.tasks.size))
        leastBusy = worker;
    return leastBusy;
  }

  private sendTask(worker: PooledWorker, task: Task): void {
    if (worker.tasks.add(task).size === 1) {
      worker.idleSeconds = 0;
      worker.thread.ref();
    }
    task.sequenceNumber = ++worker.sentTaskCount;
    worker.channel.startCall(task.name, task.args, {
      resolve: (result) => {
        this.markReady(worker, task);
        if (task.isAbandoned) task.onLateResult?.(result);
        else task.resolve(result);
      },
      reject: (error) => {
        this.markReady(worker, task);
        task.reject(error);
      },
    });
  }

  private markReady(worker: PooledWorker, finishedTask?: Task): void {
    if (!this.workers.has(worker)) return;
    if (finishedTask) worker.tasks.delete(finishedTask);
    worker.state = 'ready';
    worker.idleSeconds = 0;
    this.dispatchTasks();
    if (worker.tasks.size === 0) worker.thread.unref();
  }

  /** Grows to one worker per core under any lasting backlog, and further only while workers wait for I/O. */
  private scheduleGrowth(): void {
    if (this.growthTimer || this.workers.size >= this.options.maxWorkers) return;
    const countStartingWorkers = () => [...this.workers].filter(({ state }) => state === 'starting').length;
    if (this.options.growEagerly) {
      if (this.queue.length > countStartingWorkers()) this.addWorker();
      return;
    }
    const [startCpu, startLoop] = [process.cpuUsage(), performance.eventLoopUtilization()];
    const startTime = performance.now();
    this.growthTimer = setTimeout(() => {
      this.growthTimer = undefined;
      const workers = [...this.workers];
      if (this.queue.length === 0 && workers.every(({ tasks }) => tasks.size <= 1)) return;
      // A backlog behind a starting worker says nothing about the disk, and another start would slow it.
      if (countStartingWorkers() > 0) return this.scheduleGrowth();
      const { user, system } = process.cpuUsage(startCpu);
      // On a loaded machine, threads that compute also get little CPU time, so the kernel is asked too.
      const isIoBound =
        performance.eventLoopUtilization(startLoop).utilization < 0.5 &&
        (user + system) / 1000 < (performance.now() - startTime) / 2 &&
        workers.filter(({ kernelThreadId }) => isThreadBlocked(kernelThreadId)).length >
          workers.length * MIN_BLOCKED_FRACTION;
      if (isIoBound) for (let count = 0; count < workers.length; count++) this.addWorker();
      else if (workers.length < availableParallelism()) this.addWorker();
      this.scheduleGrowth();
    }, GROWTH_DELAY_MS).unref();
  }

  private addWorker(): void {
    if (this.workers.size >= this.options.maxWorkers) return;
    try {
      this.workers.add(this.createWorker());
      this.livenessTimer ??= setInterval(() => this.checkLiveness(), 1000).unref();
    } catch (error) {
      this.rejectQueuedTasks(error);
    }
  }

  private createWorker(): PooledWorker {
    const cellCount = SHARED_INDEX.cancelledTasks + (this.options.maxTasksPerWorker ?? 1);
    const sharedState = new Int32Array(new SharedArrayBuffer(cellCount * Int32Array.BYTES_PER_ELEMENT));
    // Descriptors that a worker opens outlive it, so Node must not close them when it exits.
    const options = { workerData: sharedState, trackUnmanagedFds: false, resourceLimits: RESOURCE_LIMITS };
    const thread = startWorker(this.script, options);
    const events: PoolEvents = {
      ready: (kernelThreadId) => {
        worker.kernelThreadId = kernelThreadId;
        this.markReady(worker);
      },
    };
    const onClose = (error: Error) => {
      if (!this.workers.has(worker)) return;
      // A script that cannot start would fail again for each queued task.
      if (worker.state === 'starting') this.rejectQueuedTasks(error);
      this.removeWorker(worker, error);
      if (this.queue.length > 0) this.addWorker();
    };
    const worker: PooledWorker = {
      thread: thread.on('error', onClose),
      channel: new RpcChannel(createThreadTransport(thread), { events, onClose }),
      sharedState,
      state: 'starting',
      kernelThreadId: 0,
      tasks: new Set(),
      sentTaskCount: 0,
      lastHeartbeatCount: 0,
      idleSeconds: 0,
    };
    return worker;
  }

  private checkLiveness(): void {
    const { timeoutSeconds = Number.POSITIVE_INFINITY, maxWorkers } = this.options;
    for (const worker of this.workers) {
      const heartbeatCount = Atomics.load(worker.sharedState, SHARED_INDEX.heartbeatCount);
      worker.idleSeconds = heartbeatCount === worker.lastHeartbeatCount ? worker.idleSeconds + 1 : 0;
      worker.lastHeartbeatCount = heartbeatCount;
      if (worker.tasks.size > 0 && worker.idleSeconds > timeoutSeconds) {
        worker.state = 'stuck';
        for (const task of worker.tasks) abandonTask(task, createTimeoutError(timeoutSeconds));
      } else if (worker.state === 'ready' && worker.tasks.size === 0 && worker.idleSeconds > MAX_IDLE_SECONDS)
        this.removeWorker(worker);
    }
    if (this.workers.size < maxWorkers || [...this.workers].some(({ state }) => state !== 'stuck')) return;
    for (const task of this.queue) if (!task.hasNoTimeout) task.reject(createTimeoutError(timeoutSeconds));
    this.queue = this.queue.filter((task) => task.hasNoTimeout);
  }

  private removeWorker(worker: PooledWorker, error?: Error): void {
    this.workers.delete(worker);
    // Not `terminate`: interrupting a native addon, as while it loads, aborts the whole process.
    Atomics.store(worker.sharedState, SHARED_INDEX.stopRequested, 1);
    worker.channel.notify('stop');
    worker.channel.close(error);
    // Node's exit would block on a thread that is stuck, and then no timer could force the exit.
    worker.thread.ref();
    if (this.workers.size > 0) return;
    clearInterval(this.livenessTimer);
    this.livenessTimer = undefined;
  }
}
