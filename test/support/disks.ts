// File systems to use as sources. The environment unmounts them on disposal.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import type { TestEnvironment } from './environment.ts';
import { type FileSet, writeFixtures } from './files.ts';
import { isMounted } from './mounts.ts';
import { waitUntil } from './timing.ts';

const MOUNT_OPTIONS = { timeout: 20_000, killSignal: 'SIGKILL' } as const;

/** Creates `mountPoint` and runs mount(8) with `args`. */
export function mountFileSystem(mountPoint: string, ...args: string[]): string {
  mkdirSync(mountPoint, { recursive: true });
  execFileSync('mount', [...args, mountPoint], MOUNT_OPTIONS);
  return mountPoint;
}

export const mountTmpfs = (mountPoint: string, ...args: string[]) =>
  mountFileSystem(mountPoint, '-t', 'tmpfs', ...args, 'tmpfs');

/**
 * Mounts a disk that keeps its `files` while it is detached. Its methods are synchronous, so that a test can
 * detach it between two events of an in-process scan.
 */
export function mountRemovableDisk(env: TestEnvironment, mountPoint: string, files: FileSet) {
  const backingDirectory = writeFixtures(mountTmpfs(mkdtempSync(env.resolvePath('disk-'))), files);
  const disk = {
    attach: () => mountFileSystem(mountPoint, '--bind', backingDirectory),
    detach: () => execFileSync('umount', ['--lazy', '--no-canonicalize', mountPoint], MOUNT_OPTIONS),
  };
  disk.attach();
  return disk;
}

/** Starts a FUSE server that stays in the foreground, with `mountPoint` as its last argument. */
export async function mountFuse(env: TestEnvironment, mountPoint: string, command: string[]) {
  mkdirSync(mountPoint, { recursive: true });
  const server = env.startProcess([...command, mountPoint]);
  await waitUntil(() => isMounted(mountPoint), {
    describe: () => `${command[0]} to mount ${mountPoint}; its output:\n${server.output}`,
  });
  return server;
}
