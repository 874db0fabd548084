// The worker thread's side of a `WorkerPool`.
import { isMainThread, type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { MidfsError } from '../util/errors.js';
import { type Handlers, RpcChannel } from './rpc-channel.js';
import { getKernelThreadId } from './thread-state.js';
import { createThreadTransport } from './transports.js';

/** Indexes into the `Int32Array` that a worker shares with its pool. A blocked thread gets no messages. */
export const SHARED_INDEX = { heartbeatCount: 0, stopRequested: 1, cancelledTasks: 2 };

/** Returns the index at which the pool stores `taskNumber` to cancel it. Each pending task has its own. */
export function getCancellationIndex(sharedState: Int32Array, taskNumber: number): number {
  return SHARED_INDEX.cancelledTasks + (taskNumber % (sharedState.length - SHARED_INDEX.cancelledTasks));
}

export interface PoolEvents {
  ready(kernelThreadId: number): void;
}

export interface WorkerEvents {
  stop(): void;
}

/** Counts the tasks that this worker has started. */
let currentTaskNumber = 0;

/** Restarts the pool's timeout for the current task. Does nothing on the main thread. */
export function sendHeartbeat(): void {
  if (!isMainThread) Atomics.add(workerData as Int32Array, SHARED_INDEX.heartbeatCount, 1);
}

/** Throws if the `AbortSignal` of the current task has aborted. */
export function throwIfCancelled(): void {
  const sharedState: Int32Array = workerData;
  if (Atomics.load(sharedState, getCancellationIndex(sharedState, currentTaskNumber)) === currentTaskNumber)
    throw new MidfsError('cancelled', 'cancelled');
}

function exitIfStopRequested(): void {
  // In a worker, this ends only the thread.
  if (Atomics.load(workerData as Int32Array, SHARED_INDEX.stopRequested)) process.exit();
}

type Task = (...args: never[]) => unknown;

function runTask(task: Task, args: never[]): unknown {
  exitIfStopRequested();
  currentTaskNumber++;
  throwIfCancelled();
  return task(...args);
}

/** Runs the tasks that the pool sends, one at a time and in order. */
export function registerTasks<Tasks extends Handlers<Tasks>>(tasks: Tasks): void {
  /** The last queued task, while any is asynchronous. A synchronous task costs no promise. */
  let lastTask: Promise<unknown> | undefined;

  const runInOrder = (task: Task, args: never[]) => {
    const result = lastTask ? lastTask.then(() => runTask(task, args)) : runTask(task, args);
    if (!(result instanceof Promise)) return result;
    const clearLastTask = () => {
      if (lastTask === settled) lastTask = undefined;
    };
    const settled: Promise<void> = result.then(clearLastTask, clearLastTask);
    lastTask = settled;
    return result;
  };

  const methods = Object.fromEntries(
    Object.entries<Task>(tasks).map(([name, task]) => [name, (...args: never[]) => runInOrder(task, args)]),
  );
  const events: WorkerEvents = { stop: () => void Promise.resolve(lastTask).then(exitIfStopRequested) };
  const transport = createThreadTransport(parentPort as MessagePort);
  new RpcChannel<object, PoolEvents>(transport, { methods, events }).notify('ready', getKernelThreadId());
}
