import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { HookDispatcher, type HookTarget } from '../../src/hooks/hook-dispatcher.js';

const logLines = vi.hoisted((): string[] => []);
vi.mock('../../src/util/log.js', () => ({ logMessage: (line: string) => logLines.push(line) }));

// Vitest's fake timers do not cover this module.
vi.mock('node:timers/promises', () => ({
  setTimeout: (delay: number, _: unknown, { signal }: { signal: AbortSignal }) =>
    new Promise((resolve, reject) => {
      setTimeout(resolve, delay);
      signal.onabort = reject;
    }),
}));

beforeEach(() => {
  vi.useFakeTimers();
  logLines.length = 0;
});
afterEach(() => vi.useRealTimers());

const advanceSeconds = (seconds: number) => vi.advanceTimersByTimeAsync(seconds * 1000);

/** `attempts` and `deliveries` record times in seconds since this call. */
function createDispatcher(deliver: HookTarget['deliverChanges'] = async () => {}) {
  const startTime = Date.now();
  const getElapsedSeconds = () => (Date.now() - startTime) / 1000;
  const attempts: number[] = [];
  const deliveries: number[] = [];
  const dispatcher = new HookDispatcher({
    name: 'x',
    timing: { debounce: 10, 'longest-wait': 25, timeout: 60 },
    collectChanges: async () => ({ lastChangeNumber: 1 }),
    deliverChanges(...args) {
      attempts.push(getElapsedSeconds());
      return deliver(...args);
    },
    onDelivered: () => deliveries.push(getElapsedSeconds()),
  });
  onTestFinished(() => dispatcher.close());
  return { dispatcher, attempts, deliveries };
}

const hangUntilAborted: HookTarget['deliverChanges'] = (_, signal) =>
  new Promise((_, reject) => signal.addEventListener('abort', reject));

test('changes are delivered after the debounce interval, or after longest-wait if they keep arriving', async () => {
  const { dispatcher, deliveries } = createDispatcher();
  for (let second = 0; second <= 32; second += 4) {
    dispatcher.scheduleDelivery();
    await advanceSeconds(4);
  }
  await advanceSeconds(1000);
  expect(deliveries).toEqual([25, 42]);
});

test('a failed delivery is retried with capped exponential backoff, and logged once', async () => {
  const { dispatcher, attempts, deliveries } = createDispatcher(async () => {
    if (attempts.length < 12) throw new Error('down');
  });
  dispatcher.scheduleDelivery();
  await advanceSeconds(5000);
  const retryDelays = attempts.slice(1).map((time, index) => time - (attempts[index] ?? 0));
  expect(retryDelays).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
  expect(deliveries).toEqual(attempts.slice(-1));
  expect(logLines).toEqual(['the hook x failed and will be retried: down', 'the hook x has recovered']);
});

test('a hung attempt is aborted at the timeout or on close, and does not count as delivered', async () => {
  const { dispatcher, attempts, deliveries } = createDispatcher(hangUntilAborted);
  dispatcher.scheduleDelivery();
  await advanceSeconds(80);
  await dispatcher.close();
  expect({ attempts, deliveries }).toEqual({ attempts: [10, 71], deliveries: [] });
  expect(logLines).toEqual([expect.stringContaining('timeout of 60 s')]);
});

test('the time that a busy target is waited for does not count against the timeout', async () => {
  const { dispatcher, attempts } = createDispatcher(async (batch, signal, suspendTimeout) => {
    await suspendTimeout(() => new Promise((resolve) => setTimeout(resolve, 500_000)));
    await hangUntilAborted(batch, signal, suspendTimeout);
  });
  dispatcher.scheduleDelivery();
  await advanceSeconds(570.5);
  expect(attempts).toEqual([10]);
  expect(logLines).toEqual([expect.stringContaining('timeout of 60 s')]);
});

test('a change during a delivery triggers another delivery', async () => {
  const { dispatcher, deliveries } = createDispatcher(async () => {
    if (deliveries.length === 0) dispatcher.scheduleDelivery();
  });
  dispatcher.scheduleDelivery();
  await advanceSeconds(100);
  expect(deliveries).toEqual([10, 20]);
});
