import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TestEnvironment } from './environment.ts';
import { buildProbeCommand, getMoviePath } from './mount-fixtures.ts';
import { waitUntil } from './timing.ts';

export interface LoadReport {
  operationCount: number;
  failures: string[];
  maxLatencySeconds: number;
}

/** Runs `action` while the `probe` command puts load on the mount, and returns the report of the probe. */
export async function runUnderLoad(
  env: TestEnvironment,
  probe: string[],
  action: () => Promise<void>,
): Promise<LoadReport> {
  const load = await env.startProcess(probe).waitForOutput('busy\n');
  await action();
  load.process.stdin.end();
  await load.waitForOutput('}\n');
  await load.exited;
  return JSON.parse(load.output.slice(load.output.indexOf('{')));
}

/** Returns a probe command that lists the mount, and compares the movies in it with `sources`. */
export function buildReaderProbe(env: TestEnvironment, sources: string[]): string[] {
  const pairs = sources.flatMap((source) => [getMoviePath(env, source), source]);
  return buildProbeCommand(env, 'read_continuously', `${env.mountPoint}/Movies`, ...pairs);
}

const readProcFile = (path: string) => {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
};

export const listChildPids = (pid: number) =>
  readProcFile(`${pid}/task/${pid}/children`).split(' ').filter(Boolean).map(Number);

/**
 * Kills the supervisor's child `role`, `delayMs` after it appears. The pid is read from /proc, because
 * `midfs status` takes longer than a restart.
 */
export async function killChild(
  supervisorPid: number,
  role: 'server' | 'librarian',
  delayMs: number,
): Promise<void> {
  const title = role === 'server' ? 'midfs FUSE server' : 'midfs indexer';
  const isRunning = (pid: number) => readProcFile(`${pid}/cmdline`).includes(title);
  const childPid = await waitUntil(() => listChildPids(supervisorPid).find(isRunning), {
    describe: () => `the supervisor to start its child "${role}"`,
  });
  await sleep(delayMs);
  process.kill(childPid, 'SIGKILL');
  await waitUntil(() => !isRunning(childPid), { intervalMs: 1 });
}
