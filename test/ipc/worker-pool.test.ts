import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { WorkerPool } from '../../dist/ipc/worker-pool.js';

const SCRIPT = new URL('pool-worker.js', import.meta.url);

function createPool(options = {}, script = SCRIPT) {
  const pool = new WorkerPool(script, { maxWorkers: 1, ...options });
  onTestFinished(() => pool.close());
  return pool;
}

const createCells = () => new Int32Array(new SharedArrayBuffer(8));

/** The shared memory of the `block` task. */
function createGate() {
  const cells = createCells();
  const release = () => void Atomics.store(cells, 0, 1);
  onTestFinished(release);
  const waitUntilBlocked = (taskCount = 1) => expect.poll(() => Atomics.load(cells, 1)).toBe(taskCount);
  return { cells, release, waitUntilBlocked };
}

test('a task writes straight into a view of shared memory', async () => {
  const bytes = new Uint8Array(new SharedArrayBuffer(4));
  await createPool().runTask('fill', [bytes.subarray(1, 3), 7]);
  expect([...bytes]).toEqual([0, 7, 7, 0]);
});

test('a worker runs its tasks one at a time and in order, asynchronous ones included', async () => {
  const pool = createPool({ maxTasksPerWorker: 4 });
  const counter = createCells();
  const names = ['incrementLater', 'increment', 'incrementLater', 'increment', 'increment'];
  expect(await Promise.all(names.map((name) => pool.runTask(name, [counter])))).toEqual([0, 1, 2, 3, 4]);
});

test('an eager pool starts a worker for each waiting task, up to maxWorkers', async () => {
  const pool = createPool({ maxWorkers: 3, growEagerly: true });
  const gate = createGate();
  for (let count = 0; count < 3; count++) pool.postTask('block', [gate.cells]);
  const threadIds = Promise.all(Array.from({ length: 20 }, () => pool.runTask('getThreadId', [])));
  await gate.waitUntilBlocked(3);
  gate.release();
  expect(new Set(await threadIds).size).toBeLessThanOrEqual(3);
});

test('a signal cancels a running, a sent and a queued task, and no other', async () => {
  const pool = createPool({ maxTasksPerWorker: 3 });
  const [gate, counter, controller] = [createGate(), createCells(), new AbortController()];
  const { signal } = controller;
  const results = Promise.allSettled([
    pool.runTask('block', [gate.cells], { signal }),
    pool.runTask('increment', [counter], { signal }),
    pool.runTask('increment', [counter]),
    pool.runTask('increment', [counter], { signal }),
    pool.runTask('increment', [counter]),
  ]);
  await gate.waitUntilBlocked();
  controller.abort('enough');
  const cancelled = { reason: 'enough' };
  expect(await results).toMatchObject([cancelled, cancelled, { value: 0 }, cancelled, { value: 1 }]);
});

test('a stuck worker times out its task and the queue, but posted tasks run once it recovers', async () => {
  const pool = createPool({ timeoutSeconds: 1 });
  const [gate, counter, lateResult] = [createGate(), createCells(), Promise.withResolvers()];
  // A slow start must not count as the timeout.
  await expect.poll(() => pool.runTask('getThreadId', [])).toBeGreaterThan(0);
  const results = Promise.allSettled([
    pool.runTask('block', [gate.cells], { onLateResult: lateResult.resolve }),
    pool.runTask('increment', [counter]),
  ]);
  pool.postTask('increment', [counter]);
  expect(await results).toMatchObject([{ reason: { code: 'timeout' } }, { reason: { code: 'timeout' } }]);
  expect(pool.isStuck).toBe(true);
  gate.release();
  expect(await lateResult.promise).toBe('released');
  expect(await pool.runTask('increment', [counter])).toBe(1);
  expect(pool.isStuck).toBe(false);
});

test('heartbeats keep a task running beyond the timeout', async () => {
  const gate = createGate();
  setTimeout(gate.release, 3500);
  const result = createPool({ timeoutSeconds: 1 }).runTask('block', [gate.cells, { hasHeartbeat: true }]);
  expect(await result).toBe('released');
});

test('close rejects running and queued tasks', async () => {
  const [pool, gate] = [createPool(), createGate()];
  const results = Promise.allSettled([pool.runTask('block', [gate.cells]), pool.runTask('getThreadId', [])]);
  await gate.waitUntilBlocked();
  pool.close();
  expect(await results).toMatchObject([{ reason: { code: 'cancelled' } }, { reason: { code: 'cancelled' } }]);
});

test('a worker that exits fails its own task, and another takes over the queue', async () => {
  const pool = createPool();
  expect(
    await Promise.allSettled([pool.runTask('exit', []), pool.runTask('increment', [createCells()])]),
  ).toMatchObject([{ reason: { code: 'disconnected' } }, { value: 0 }]);
});

test('a missing script rejects each task', async () => {
  const pool = createPool({}, new URL('absent.js', import.meta.url));
  await expect(pool.runTask('getThreadId', [])).rejects.toMatchObject({ code: 'ENOENT' });
  await expect(pool.runTask('getThreadId', [])).rejects.toMatchObject({ code: 'ENOENT' });
});

test('a process waits for a running task, but not for an idle worker', () => {
  const program = `
    import { WorkerPool } from '${new URL('../../dist/ipc/worker-pool.js', import.meta.url)}';
    const pool = new WorkerPool(new URL('${SCRIPT}'), { maxWorkers: 1 });
    const counter = new Int32Array(new SharedArrayBuffer(4));
    await pool.runTask('increment', [counter]);
    console.log(await pool.runTask('incrementLater', [counter]));`;
  // An idle worker is stopped only after 20 s.
  const options = { encoding: 'utf8', timeout: 15_000 } as const;
  expect(execFileSync(process.execPath, ['--input-type=module', '-e', program], options).trim()).toBe('1');
});
