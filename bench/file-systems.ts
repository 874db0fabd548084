// midfs and its peers, each mounting the environment's source directory with its caches on.

import { join } from 'node:path';
import { mountFuse } from '../test/support/disks.ts';
import type { TestEnvironment } from '../test/support/environment.ts';
import { waitUntil } from '../test/support/timing.ts';

/** Mounts at `mountPoint`, and returns an object that unmounts on disposal. */
export type MountFunction = (env: TestEnvironment, mountPoint: string) => Promise<AsyncDisposable>;

const CACHE_SECONDS = 3600;

export function defineMidfs(flags: string[] = [], checkoutDirectory?: string): MountFunction {
  return async (env, mountPoint) => {
    const midfs = [env.nodePath, join(checkoutDirectory ?? env.checkoutDirectory, 'bin/midfs.js')];
    const state = `--state=${mountPoint}.state`;
    const mountArgs = ['mount', state, '--full-hash=never', ...flags, env.sourceDirectory, mountPoint];
    const daemon = await env.startProcess([...midfs, ...mountArgs]).waitForOutput('midfs: serving');
    await env.runCommand([...midfs, 'scan', state]);
    return { [Symbol.asyncDispose]: async () => void (await daemon.stop()) };
  };
}

function definePeer(program: string, options: string): MountFunction {
  return async (env, mountPoint) => {
    await env.runCommand(['mkdir', '-p', mountPoint]);
    const server = env.startProcess([
      ...program.split(' '),
      env.sourceDirectory,
      mountPoint,
      ...options.split(' '),
    ]);
    // The mount may be in a namespace that only the environment's commands enter.
    const isMounted = async () => (await env.tryCommand(['mountpoint', '-q', mountPoint])).status === 0;
    await waitUntil(isMounted, { describe: () => `${program} to mount; its output:\n${server.output}` });
    return { [Symbol.asyncDispose]: async () => void (await server.stop()) };
  };
}

export const PEERS = {
  bindfs: definePeer(
    'bindfs',
    `-f --no-allow-other -o kernel_cache,attr_timeout=${CACHE_SECONDS},entry_timeout=${CACHE_SECONDS}`,
  ),
  mergerfs: definePeer(
    'mergerfs',
    `-f -o cache.files=auto-full,cache.readdir=true,cache.attr=${CACHE_SECONDS},cache.entry=${CACHE_SECONDS}`,
  ),
  rclone: definePeer('rclone mount', '--read-only --dir-cache-time 1h --attr-timeout 1h'),
};

/** With `$MIDFS_BASELINE` set to another built checkout, that build is measured in the same run. */
export function defineBaseline(name: string, flags: string[] = []): Record<string, MountFunction> {
  const checkoutDirectory = process.env.MIDFS_BASELINE;
  return checkoutDirectory ? { [`baseline, ${name}`]: defineMidfs(flags, checkoutDirectory) } : {};
}

/** Mounts `directory` through bindfs, in which strace delays every open, read and listing by `latencyMs`. */
export function mountSlowDisk(
  env: TestEnvironment,
  directory: string,
  mountPoint: string,
  latencyMs: number,
) {
  const calls = 'openat,pread64,getdents64';
  const strace = `strace -f --seccomp-bpf -o /dev/null -e trace=${calls} -e inject=${calls}:delay_enter=${latencyMs}ms`;
  const bindfs = ['bindfs', '-f', '--multithreaded', '-o', 'direct_io', directory];
  return mountFuse(env, mountPoint, [...strace.split(' '), ...bindfs]);
}
