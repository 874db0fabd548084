// Kills the FUSE server and the indexer, or restarts the whole daemon, under concurrent readers, in both read modes.

import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { mountTmpfs } from '../test/support/disks.ts';
import type { TestEnvironment } from '../test/support/environment.ts';
import { MIB } from '../test/support/files.ts';
import { buildReaderProbe, killChild, runUnderLoad } from '../test/support/mount-load.ts';
import { measureSeconds } from '../test/support/timing.ts';
import { computeMedian, createBenchmarkEnvironment, roundMetrics } from './measure.ts';

/** A child that lives this long is restarted without backoff, which would count as latency. */
const MIN_LIFETIME_MS = 1050;
const LIFETIME_JITTER_MS = 300;
const CHANGE_INTERVAL_MS = 50;
const SETTLE_MS = 2000;

/** Adds and removes episodes, so that some kills occur during commits and notifications. Returns a stop function. */
function startChurn(env: TestEnvironment): () => void {
  let count = 0;
  const getEpisodePath = (number: number) => `src/Show.S02E${1 + (number % 20)}.mkv`;
  const timer = setInterval(() => {
    env.writeFile(getEpisodePath(count), 100);
    rmSync(env.resolvePath(getEpisodePath(count++ + 10)), { force: true });
  }, CHANGE_INTERVAL_MS);
  return () => clearInterval(timer);
}

type Disruption = (env: TestEnvironment, count: number) => Promise<unknown>;

async function killChildren(env: TestEnvironment, killCount: number): Promise<unknown> {
  const supervisorPid = await env.getPid('keeper');
  return Promise.all(
    (['server', 'librarian'] as const).map(async (role) => {
      for (let killIndex = 0; killIndex < killCount / 2; killIndex++)
        await killChild(supervisorPid, role, MIN_LIFETIME_MS + Math.random() * LIFETIME_JITTER_MS);
    }),
  );
}

async function restartDaemon(env: TestEnvironment, restartCount: number): Promise<void> {
  for (let restartIndex = 0; restartIndex < restartCount; restartIndex++) await env.runCli('restart');
}

async function runSoak(flags: string[], disruptDaemon: Disruption, count: number) {
  await using env = createBenchmarkEnvironment('settle = 0');
  mountTmpfs(env.sourceDirectory);
  const movies = ['One', 'Two', 'Three', 'Four'].map((title) =>
    env.writeSourceFile(`${title}.2000.mkv`, 8 * MIB),
  );
  env.writeSourceFile('Show.S01E01.mkv', 100);
  const daemon = await env.mountAndScan(flags);
  await env.startProcess(['inotifywait', '-mr', '-e', 'create', env.mountPoint]).waitForOutput('established');

  const { operationCount, failures, maxLatencySeconds } = await runUnderLoad(
    env,
    buildReaderProbe(env, movies),
    async () => {
      const stopChurn = startChurn(env);
      await disruptDaemon(env, count)
        .catch((cause) => Promise.reject(new Error(`the daemon failed:\n${daemon.output}`, { cause })))
        .finally(stopChurn);
    },
  );

  await sleep(SETTLE_MS);
  await env.runCli('scan', '--full');
  const { handles, backingIds, files } = await env.getStatus();
  const listedCount = (await env.runCommand(['find', env.mountPoint, '-type', 'f'])).split('\n').length;
  if (listedCount !== files) failures.push(`the mount lists ${listedCount} files of ${files}`);
  if (handles + backingIds > 0) failures.push(`${handles} handles and ${backingIds} backing ids leaked`);
  if ((await env.tryCommand(['umount', env.sourceDirectory])).status !== 0)
    failures.push('the source cannot be unmounted');
  return {
    count,
    operations: operationCount,
    'max latency, ms': Math.round(maxLatencySeconds * 1000),
    failures,
  };
}

/** Measures how long a system call waits for a restarted FUSE server on an idle machine. */
export async function benchRestart(): Promise<void> {
  await using env = createBenchmarkEnvironment('settle = 0');
  env.writeSourceFile('Heat.1995.mkv', 100);
  await env.mountAndScan();
  const supervisorPid = await env.getPid('keeper');
  const latenciesMs: number[] = [];
  for (let killIndex = 0; killIndex < 20; killIndex++) {
    await killChild(supervisorPid, 'server', MIN_LIFETIME_MS);
    // The kernel never caches statfs.
    latenciesMs.push(
      1000 * (await measureSeconds(() => env.runCommand(['stat', '--file-system', env.mountPoint]))),
    );
  }
  const metrics = roundMetrics({
    'median, ms': computeMedian(latenciesMs),
    'worst, ms': Math.max(...latenciesMs),
  });
  console.table({ 'a call after a kill': { ...metrics, target: 300 } });
}

/** Throws if a reader received an error or wrong bytes, or if a resource leaked. */
async function runSoakInBothModes(disruptDaemon: Disruption, count: number): Promise<void> {
  const results = {
    passthrough: await runSoak([], disruptDaemon, count),
    copying: await runSoak(['--no-passthrough'], disruptDaemon, count),
  };
  console.table(results);
  const failures = Object.values(results).flatMap((result) => result.failures);
  if (failures.length > 0) throw new Error(`the soak test failed:\n${failures.join('\n')}`);
}

export const benchSoak = (killCount = 100) => runSoakInBothModes(killChildren, killCount);

/** The target is a maximum latency of 1 s. */
export const benchUpgrade = (restartCount = 100) => runSoakInBothModes(restartDaemon, restartCount);
