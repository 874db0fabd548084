// Measures each command, and the daemon's startup time and memory, at several library sizes.

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TestEnvironment } from '../test/support/environment.ts';
import { MIB } from '../test/support/files.ts';
import { measureSeconds } from '../test/support/timing.ts';
import {
  BENCHMARK_TIMEOUT_MS,
  createBenchmarkEnvironment,
  measureMinimums,
  roundMetrics,
} from './measure.ts';
import { SHAPES, type ShapeName, writeShape } from './shapes.ts';

type Metrics = Record<string, number>;

const CONFIG = 'probe = false';
/** Workers exit after 20 idle seconds. */
const IDLE_AFTER_MS = 30_000;
const IDLE_SAMPLE_MS = 20_000;
const TICKS_PER_SECOND = 100;

const runDiscardingOutput = (env: TestEnvironment, command: string[]) =>
  env.runCommand(['sh', '-c', '"$@" >/dev/null', 'sh', ...command]);
const timeCli = (env: TestEnvironment, ...args: string[]) =>
  measureSeconds(() => runDiscardingOutput(env, env.buildCliCommand(...args)));

async function createLibrary(shape: ShapeName, fileCount: number): Promise<TestEnvironment> {
  const env = createBenchmarkEnvironment(CONFIG);
  writeShape(env.sourceDirectory, shape, fileCount);
  await env.runCommand(['sync']);
  return env;
}

/** Returns the proportional set size in MB, excluding mapped files. */
function readMemoryMb(pids: number[]): number {
  const readKilobytes = (pid: number, field: string) =>
    Number(
      new RegExp(`^${field}: +(\\d+)`, 'm').exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1],
    );
  return (
    pids.reduce((sum, pid) => sum + readKilobytes(pid, 'Pss') - readKilobytes(pid, 'Pss_File'), 0) / 1000
  );
}

function readCpuSeconds(pids: number[]): number {
  const readTicks = (pid: number) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11, 13).map(Number) ?? [];
  return pids.flatMap(readTicks).reduce((sum, count) => sum + count, 0) / TICKS_PER_SECOND;
}

async function readFirstEntryName(directory: string): Promise<string | undefined> {
  const listing = await opendir(directory).catch(() => undefined);
  const entry = await listing?.read();
  await listing?.close();
  return entry?.name;
}

const listDaemonPids = async (env: TestEnvironment) =>
  Object.values((await env.getStatus()).pids).filter((pid) => pid !== null);

/** Measures a mount with an empty catalog, from its start to the end of its scan. */
async function measureFirstMount(env: TestEnvironment): Promise<Metrics> {
  const startTime = performance.now();
  const daemon = env.startProcess(
    env.buildCliCommand('mount', env.sourceDirectory, env.mountPoint, '--full-hash', 'never'),
  );
  while (!(await readFirstEntryName(env.mountPoint))) await sleep(5);
  const firstFileSeconds = (performance.now() - startTime) / 1000;
  const pids = await listDaemonPids(env);
  let peakMb = 0;
  for (; !daemon.output.includes(' filed, '); await sleep(250)) peakMb = Math.max(peakMb, readMemoryMb(pids));
  const scan = (performance.now() - startTime) / 1000;
  peakMb = Math.max(peakMb, readMemoryMb(pids));
  await daemon.stop();
  return {
    'new mount: first file, s': firstFileSeconds,
    'new mount: all files, s': scan,
    'new mount: peak memory, MB': peakMb,
  };
}

async function measureIndexedMount(env: TestEnvironment): Promise<Metrics> {
  const startTime = performance.now();
  const daemon = await env.startMount();
  await readFirstEntryName(join(env.mountPoint, 'Movies'));
  const readySeconds = (performance.now() - startTime) / 1000;
  await daemon.waitForOutput(' filed, ', BENCHMARK_TIMEOUT_MS);
  const walkSeconds = await measureSeconds(() =>
    runDiscardingOutput(env, ['find', env.mountPoint, '-printf', '%s']),
  );
  const [status] = await measureMinimums(3, () => timeCli(env, 'status'));
  const pids = await listDaemonPids(env);
  await sleep(IDLE_AFTER_MS);
  const cpuSecondsBefore = readCpuSeconds(pids);
  await sleep(IDLE_SAMPLE_MS);
  const metrics = {
    'indexed mount: served, s': readySeconds,
    'indexed mount: first walk, s': walkSeconds,
    'indexed mount: status, s': status,
    'indexed mount: idle memory, MB': readMemoryMb(pids),
    'indexed mount: idle, % of a core':
      ((readCpuSeconds(pids) - cpuSecondsBefore) / IDLE_SAMPLE_MS) * 100_000,
  };
  await daemon.stop();
  return metrics;
}

async function measureCommands(env: TestEnvironment): Promise<Metrics> {
  const file = join(env.sourceDirectory, SHAPES.ordinary(0)[0]);
  await env.runCommand(['mktorrent', '-o', env.resolvePath('one.torrent'), file]);
  const argsByLabel: Record<string, string[]> = {
    'scan, nothing changed': ['scan'],
    'scan --dry-run': ['scan', '--dry-run'],
    'scan --full': ['scan', '--full'],
    'ls --json': ['ls', '--json'],
    status: ['status'],
    info: ['info', file],
    set: ['set', file, 'year=2001'],
    export: ['export'],
    unset: ['unset', file],
    relayout: ['relayout', '--preset', 'plex'],
    duplicates: ['duplicates'],
    'duplicates --only-on': ['duplicates', '--only-on', env.sourceDirectory],
    checksums: ['checksums'],
    'verify --oldest 1%': ['verify', '--oldest', '1%'],
    match: ['match', env.resolvePath('one.torrent')],
    forget: ['forget'],
  };
  const measureFind = () =>
    measureSeconds(() => runDiscardingOutput(env, ['find', env.sourceDirectory, '-printf', '%s']));
  const metrics: Metrics = { "find -printf '%s', s": (await measureMinimums(2, measureFind))[0] };
  for (const [name, args] of Object.entries(argsByLabel)) metrics[`${name}, s`] = await timeCli(env, ...args);
  return metrics;
}

async function measureShape(env: TestEnvironment): Promise<Metrics> {
  const scan = await timeCli(env, 'scan', env.sourceDirectory);
  const rescan = await timeCli(env, 'scan');
  const full = await timeCli(env, 'scan', '--full');
  const ls = await timeCli(env, 'ls', '--json');
  await env.runCommand(['sync']);
  writeFileSync('/proc/sys/vm/drop_caches', '3');
  return {
    'first scan, s': scan,
    'rescan, s': rescan,
    'scan --full, s': full,
    'ls --json, s': ls,
    'cold rescan, s': await timeCli(env, 'scan'),
  };
}

export async function benchScale(sizes = [1000, 100_000, 1_000_000]): Promise<void> {
  const table: Record<string, Metrics> = {};
  for (const size of sizes) {
    await using env = await createLibrary('ordinary', size);
    const metrics = {
      ...(await measureFirstMount(env)),
      ...(await measureCommands(env)),
      ...(await measureIndexedMount(env)),
    };
    for (const [name, value] of Object.entries(roundMetrics(metrics)))
      table[name] = { ...table[name], [`${size} files`]: value };
  }
  console.table(table);
}

export async function benchShapes(sizes = [10_000, 100_000]): Promise<void> {
  const table: Record<string, Metrics> = {};
  for (const shape of Object.keys(SHAPES) as ShapeName[])
    for (const size of sizes) {
      await using env = await createLibrary(shape, size);
      table[`${shape}, ${size} files`] = roundMetrics(await measureShape(env));
    }
  console.table(table);
}

/** Measures the startup overhead of the fastest commands over bare Node.js. */
export async function benchStart(): Promise<void> {
  await using env = await createLibrary('ordinary', 1000);
  const createTimer = (command: string[]) => () => measureSeconds(() => env.runCommand(command));
  const measureOverhead = async (...args: string[]) => {
    const [midfsSeconds, nodeSeconds] = await measureMinimums(
      20,
      createTimer(env.buildCliCommand(...args)),
      createTimer([env.nodePath, '-e', '']),
    );
    return { 'ms beyond bare node': Math.round((midfsSeconds - nodeSeconds) * 1000), target: 80 };
  };
  await env.runCli('scan', env.sourceDirectory);
  // Loading a config file takes time, and a new installation has none.
  rmSync(env.configFile);
  const table = {
    '--help': await measureOverhead('--help'),
    'hash of one file': await measureOverhead('hash', env.writeFile('movie.mkv', 3 * MIB)),
    'status, no daemon': await measureOverhead('status'),
  };
  env.writeConfig(CONFIG);
  await env.mountAndScan(['--full-hash', 'never']);
  const withConfig = await measureOverhead('status');
  rmSync(env.configFile);
  console.table({ ...table, status: await measureOverhead('status'), 'status, with a config': withConfig });
}
