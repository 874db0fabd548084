// Benchmarks import this file too, so it must not import vitest.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { mountFuse } from './disks.ts';
import type { TestEnvironment } from './environment.ts';

export const READ_MODES = [
  { mode: 'passthrough', flags: [] },
  { mode: 'copying', flags: ['--no-passthrough'] },
];

/** Returns the path in the mount of a movie whose source is named like `Heat.1995.mkv`. */
export function getMoviePath(env: TestEnvironment, sourcePath: string): string {
  const [title, year, extension] = basename(sourcePath).split('.');
  return env.resolveMountPath(`Movies/${title} (${year})/${title} (${year}).${extension}`);
}

/** Returns the command that runs a function of `probes.py`, for system calls that Node.js cannot make. */
export function buildProbeCommand(env: TestEnvironment, functionName: string, ...args: string[]): string[] {
  // The script is copied, because the user who runs it may have no access to the project directory.
  const script = env.resolvePath('probes.py');
  if (!existsSync(script)) env.writeFile('probes.py', readFileSync(join(import.meta.dirname, 'probes.py')));
  return ['python3', script, functionName, ...args];
}

/** Mounts `directory` at `mountPoint` through uncached bindfs. SIGSTOP on the result simulates a hung disk. */
export const mountSuspendableDisk = (env: TestEnvironment, directory: string, mountPoint: string) =>
  mountFuse(env, mountPoint, ['bindfs', '-f', '-o', 'attr_timeout=0,entry_timeout=0,direct_io', directory]);

export const hasSameContent = async (env: TestEnvironment, left: string, right: string) =>
  (await env.tryCommand(['cmp', left, right])).status === 0;

export const isServedCorrectly = (env: TestEnvironment, sourcePath: string) =>
  hasSameContent(env, getMoviePath(env, sourcePath), sourcePath);

/** Opens and reads `path`, and returns `ok` or the name of the errno. */
export const tryReadFile = (env: TestEnvironment, path: string, commandPrefix: string[] = []) =>
  env.runCommand([...commandPrefix, ...buildProbeCommand(env, 'try_read', path)], { timeoutMs: 60_000 });

/** Opens `path` in a child process. The returned function reads it, and returns its SHA-256 or the errno. */
export async function holdFileOpen(env: TestEnvironment, path: string): Promise<() => Promise<string>> {
  const reader = await env.startProcess(buildProbeCommand(env, 'hold_open', path)).waitForOutput('open\n');
  return async () => {
    reader.process.stdin.end('\n');
    await reader.waitForOutput('done\n', 60_000);
    return reader.output.split('\n')[1] ?? '';
  };
}

export const computeSha256 = async (env: TestEnvironment, path: string) =>
  (await env.runCommand(['sha256sum', path])).slice(0, 64);
