// Compares `midfs scan` with lower bounds on its cost, on files in the page cache.

import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, renameSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { TestEnvironment } from '../test/support/environment.ts';
import { MIB, writeFixture } from '../test/support/files.ts';
import { unmountAll } from '../test/support/mounts.ts';
import { measureSeconds, waitUntil } from '../test/support/timing.ts';
import { mountSlowDisk } from './file-systems.ts';
import {
  computePercentile,
  createBenchmarkEnvironment,
  formatPercent,
  measureMinimums,
  roundMetrics,
} from './measure.ts';
import { generateTitle } from './shapes.ts';

const LATENCY_MS = 20;
const SAMPLED_SIZE = 1.25 * MIB;

/** A worker that only computes the quick hashes of the files that it receives. */
const HASH_WORKER_SCRIPT = `
  const { openSync, fstatSync, closeSync } = require('node:fs');
  const { parentPort, workerData } = require('node:worker_threads');
  Promise.all(['quick-digests', 'reader'].map((name) => import(workerData + name + '.js'))).then(([quick, reader]) => {
    parentPort.postMessage('ready');
    parentPort.once('message', (files) => {
      for (const file of files) {
        const fd = openSync(file);
        quick.computeQuickDigestsSync(reader.descriptorReader(fd, fstatSync(fd).size));
        closeSync(fd);
      }
      parentPort.postMessage('done');
    });
  });`;

/** 10 episodes per season, 5 seasons per series. */
function getEpisodePath(index: number): string {
  const series = generateTitle(Math.floor(index / 50));
  const [season, episode] = [(Math.floor(index / 10) % 5) + 1, String((index % 10) + 1).padStart(2, '0')];
  return `${series}/Season ${season}/${series}.S0${season}E${episode}.1080p.WEB-DL.mkv`;
}

function writeLibrary(source: string, fileCount: number, size: number): string[] {
  const bytes = randomBytes(size);
  const files = Array.from({ length: fileCount }, (_, index) => {
    bytes.writeUInt32LE(index, size / 2);
    return writeFixture(join(source, getEpisodePath(index)), bytes);
  });
  // Flush now, so that writeback does not compete for CPU during a measurement.
  execFileSync('sync', ['--file-system', source]);
  return files;
}

const timeScan = (env: TestEnvironment, source = env.sourceDirectory, stateDirectory = env.stateDirectory) =>
  measureSeconds(() => env.runCli('scan', '--state', stateDirectory, source));

async function timeQuickHashes(files: string[], threadCount: number): Promise<number> {
  const workerData = new URL('../dist/hashing/', import.meta.url).href;
  const workers = Array.from(
    { length: threadCount },
    () => new Worker(HASH_WORKER_SCRIPT, { eval: true, workerData, execArgv: [] }),
  );
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  return measureSeconds(() => {
    for (const [workerIndex, worker] of workers.entries())
      worker.postMessage(files.filter((_, index) => index % threadCount === workerIndex));
    return Promise.all(workers.map((worker) => once(worker, 'message')));
  });
}

const formatRow = (
  midfsSeconds: number,
  peer: string,
  peerSeconds: number,
  result: string,
  target: string,
) => ({
  ...roundMetrics({ 'midfs, s': midfsSeconds, 'peer, s': peerSeconds }),
  peer,
  result,
  target,
});

async function measureFirstScan(fileCount: number) {
  await using env = createBenchmarkEnvironment();
  const files = writeLibrary(env.sourceDirectory, fileCount, SAMPLED_SIZE);
  const [hashSeconds, scanSeconds] = await measureMinimums(
    3,
    () => timeQuickHashes(files, availableParallelism()),
    (round) => timeScan(env, env.sourceDirectory, env.resolvePath(`state-${round}`)),
  );
  return formatRow(
    scanSeconds,
    'reading and hashing alone',
    hashSeconds,
    formatPercent(hashSeconds / scanSeconds),
    '75%',
  );
}

async function measureHighLatencyScan(fileCount: number) {
  await using env = createBenchmarkEnvironment();
  const files = writeLibrary(env.sourceDirectory, fileCount, SAMPLED_SIZE);
  const slowSource = env.resolvePath('slow');
  await mountSlowDisk(env, env.sourceDirectory, slowSource, LATENCY_MS);
  const sampleFiles = files.slice(0, 10).map((file) => file.replace(env.sourceDirectory, slowSource));
  const serialSeconds = ((await timeQuickHashes(sampleFiles, 1)) * fileCount) / sampleFiles.length;
  const scanSeconds = await timeScan(env, slowSource);
  // strace ignores SIGTERM, but exits with bindfs.
  await unmountAll(slowSource);
  return formatRow(
    scanSeconds,
    'one at a time, from 10 files',
    serialSeconds,
    `${(serialSeconds / scanSeconds).toFixed(1)}x`,
    '10x',
  );
}

async function measureRescan(env: TestEnvironment) {
  const [scanSeconds, findSeconds] = await measureMinimums(
    5,
    () => timeScan(env),
    () => measureSeconds(() => env.runCommand(['find', env.sourceDirectory, '-printf', '%s'])),
  );
  return formatRow(
    scanSeconds,
    "find -printf '%s'",
    findSeconds,
    `${(scanSeconds / findSeconds).toFixed(1)}x as long`,
    '4x',
  );
}

/** Measures the time from moving a file into the source until it is visible in the mount. */
async function measureVisibilityLatency(env: TestEnvironment) {
  await env.mountAndScan(['--full-hash', 'never']);
  const latencies: number[] = [];
  for (let index = 0; index < 20; index++) {
    const movie = `${generateTitle(index)} (2001)`;
    const entryPath = env.resolveMountPath(`Movies/${movie}/${movie}.mkv`);
    const download = env.writeFile('download', SAMPLED_SIZE);
    await sleep(1000);
    renameSync(download, env.resolveSourcePath(`${movie}.mkv`));
    latencies.push(await measureSeconds(() => waitUntil(() => existsSync(entryPath), { intervalMs: 2 })));
  }
  return { result: `${computePercentile(latencies, 0.95).toFixed(2)} s`, target: '0.5 s' };
}

export async function benchScan(): Promise<void> {
  console.log(`Scanning on ${availableParallelism()} cores; each scan is a separate process`);
  const firstScans = {
    'first scan, 2,000 files over 1 MiB': await measureFirstScan(2000),
    'first scan, 10,000 files over 1 MiB': await measureFirstScan(10_000),
    [`first scan, 600 files, ${LATENCY_MS} ms of latency`]: await measureHighLatencyScan(600),
  };
  await using env = createBenchmarkEnvironment();
  writeLibrary(env.sourceDirectory, 100_000, 64);
  await timeScan(env);
  console.table({
    ...firstScans,
    'rescan, 100,000 unchanged files': await measureRescan(env),
    'a moved-in file is visible among them, 95th percentile': await measureVisibilityLatency(env),
  });
}
