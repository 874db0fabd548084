import { readdirSync } from 'node:fs';
import { getPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { isWithinHours } from '../../dist/analysis/throttle-policy.js';
import { generateFileSet, listOpenFiles, MIB, measureSeconds } from '../support/index.ts';
import { ANALYSIS_SETTINGS } from '../support/indexer.ts';
import { AUTO_POLICY, setUpAnalysis } from './fixtures.ts';

const NO_ACTIVITY = { scanningSourceIds: [], playingSourceIds: [] };

test('no job runs before the first wake call, and jobs then run at idle priority', async () => {
  const { env, scheduler, events } = await setUpAnalysis({ 'a.mkv': 9 });
  scheduler.configure(ANALYSIS_SETTINGS);
  await sleep(300);
  expect(events).toEqual([]);
  scheduler.notifyWorkAvailable();
  await expect.poll(() => events).toEqual(['hashed a.mkv']);
  const backgroundThreadIds = readdirSync('/proc/self/task').filter(
    (threadId) => getPriority(Number(threadId)) === 19,
  );
  const ioClasses = await Promise.all(
    backgroundThreadIds.map((threadId) => env.runCommand(['ionice', '-p', threadId])),
  );
  expect(ioClasses).toEqual(['idle']);
});

test('pausing interrupts the current file and closes it', async () => {
  const { env, scheduler, events } = await setUpAnalysis({ 'a.mkv': 30 * MIB }, { maxBytesPerSecond: MIB });
  scheduler.notifyWorkAvailable();
  await expect.poll(() => listOpenFiles(process.pid, env.sourceDirectory).length > 0).toBe(true);
  scheduler.setPaused(true);
  await expect.poll(() => listOpenFiles(process.pid, env.sourceDirectory).length > 0).toBe(false);
  scheduler.configure(ANALYSIS_SETTINGS);
  await sleep(300);
  expect([events, scheduler.getProgress()]).toMatchObject([
    [],
    { state: 'paused', files: 1, bytes: 30 * MIB },
  ]);
  scheduler.setPaused(false);
  await expect.poll(() => events).toEqual(['hashed a.mkv']);
});

test('the rate limit applies to the sum of all readers of a disk', async () => {
  const { scheduler } = await setUpAnalysis(
    generateFileSet(2, (index) => `${index}.mkv`, 20 * MIB),
    { maxBytesPerSecond: 20 * MIB },
  );
  const seconds = measureSeconds(() => scheduler.drainQueue([1], AUTO_POLICY));
  await expect.poll(() => scheduler.getProgress().bytes).toBeLessThan(30 * MIB);
  expect(scheduler.getProgress()).toMatchObject({ state: 'working', secondsLeft: expect.any(Number) });
  expect(await seconds).toBeGreaterThan(1.8);
});

test.each([
  [60, 360, [false, true, true, false, false]],
  [1380, 360, [true, true, true, false, true]],
  [60, 60, [true, true, true, true, true]],
])('isWithinHours handles the range from minute %i to minute %i', (from, to, expected) => {
  const times = ['00:59', '01:00', '05:59', '06:00', '23:00'].map((time) => new Date(`2020-01-01T${time}`));
  expect(times.map((time) => isWithinHours({ from, to }, time))).toEqual(expected);
});

test('outside the configured hours, or while paused, only drain runs jobs', async () => {
  const currentMinute = new Date().getHours() * 60;
  const { scheduler, events } = await setUpAnalysis(
    { 'a.mkv': 9 },
    { hours: { from: (currentMinute + 180) % 1440, to: (currentMinute + 240) % 1440 } },
  );
  scheduler.notifyWorkAvailable();
  await sleep(300);
  expect([events, scheduler.getProgress().state]).toEqual([[], 'outside hours']);
  scheduler.setPaused(true);
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(events).toEqual(['hashed a.mkv']);
});

test('hashing is suspended during a scan, and resumes at the same offset', async () => {
  const { scheduler, events } = await setUpAnalysis({ 'a.mkv': 16 * MIB }, { maxBytesPerSecond: 4 * MIB });
  scheduler.notifyWorkAvailable();
  await expect.poll(() => scheduler.getProgress().bytes).toBeLessThan(16 * MIB);
  scheduler.setSourceActivity({ ...NO_ACTIVITY, scanningSourceIds: [1] });
  scheduler.configure(ANALYSIS_SETTINGS);
  await sleep(500);
  expect([events, scheduler.getProgress().state]).toEqual([[], 'yielding']);
  expect(scheduler.getProgress().bytes).toBeLessThan(16 * MIB);
  scheduler.setSourceActivity(NO_ACTIVITY);
  await expect.poll(() => events).toEqual(['hashed a.mkv']);
});

test('hashing is throttled during playback', async () => {
  const { scheduler, events } = await setUpAnalysis({ 'a.mkv': 30 * MIB });
  scheduler.setSourceActivity({ ...NO_ACTIVITY, playingSourceIds: [1] });
  scheduler.notifyWorkAvailable();
  await expect.poll(() => scheduler.getProgress().bytes).toBeLessThan(28 * MIB);
  expect([events, scheduler.getProgress().state]).toEqual([[], 'yielding']);
  scheduler.setSourceActivity(NO_ACTIVITY);
  await expect.poll(() => events).toEqual(['hashed a.mkv']);
});

test('drain does not wait for background jobs outside its request', async () => {
  const { scheduler, events } = await setUpAnalysis({ 'a.mkv': 8 * MIB }, { maxBytesPerSecond: 1000 });
  scheduler.notifyWorkAvailable();
  await expect.poll(() => scheduler.getProgress().bytes).toBeLessThan(8 * MIB);
  await scheduler.drainQueue([1], { fullHash: 'never' });
  expect(events).toEqual([]);
});
