import { execFile } from 'node:child_process';
import { mkdirSync, opendirSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { MIDFS_MOUNT_TYPE } from '../linux/mount-table.js';
import { decodePath } from '../util/byte-path.js';
import { getSystemErrorCode, UserError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { findMount, forceUnmount, isStateDirectoryMount } from './mount.js';

const MAX_SYMLINK_DEPTH = 40;
const PROBE_TIMEOUT_MS = 2000;

/** Returns the path as the mount table lists it. Never accesses a mount there, which may be dead or hung. */
export function resolveMountPoint(inputPath: string): string {
  let path = resolve(inputPath);
  try {
    for (let depth = 0; depth < MAX_SYMLINK_DEPTH; depth++) {
      path = join(realpathSync(dirname(path)), basename(path));
      if (findMount(path)) break;
      path = resolve(dirname(path), readlinkSync(path));
    }
  } catch {
    // `path` is not a symbolic link or does not exist, so it is fully resolved.
  }
  return path;
}

/** Returns true if a FUSE mount has no server. Uses a child process, because a hung mount blocks the caller. */
export function isDeadMount(mountPoint: string): Promise<boolean> {
  const options = { timeout: PROBE_TIMEOUT_MS, env: { ...process.env, LC_ALL: 'C' } };
  return new Promise((resolveResult) =>
    execFile('stat', ['-f', mountPoint], options, (_error, _stdout, stderr) =>
      resolveResult(/not connected/.test(stderr)),
    ),
  );
}

async function removeDeadMounts(mountPoint: string, stateDirectory: string): Promise<void> {
  for (let mount = findMount(mountPoint); mount?.type === MIDFS_MOUNT_TYPE; mount = findMount(mountPoint)) {
    const ownerStateDirectory = decodePath(mount.source);
    // The caller holds the state directory's lock, so no daemon can be serving a mount of that directory.
    if (!isStateDirectoryMount(stateDirectory, mount) && !(await isDeadMount(mountPoint)))
      throw new UserError(
        `${mountPoint} is served by another midfs (state directory ${ownerStateDirectory}); run "midfs unmount ${mountPoint}" first`,
      );
    forceUnmount(mountPoint);
    logMessage(`cleared a dead mount at ${mountPoint}`);
  }
}

export function isEmptyDirectory(directory: string): boolean {
  using listing = opendirSync(directory);
  return listing.readSync() === null;
}

/**
 * Creates the mount point if it is missing, checks that it is an empty directory, and returns its real path.
 */
export async function prepareMountPoint(inputPath: string, stateDirectory: string): Promise<string> {
  const mountPoint = resolveMountPoint(inputPath);
  await removeDeadMounts(mountPoint, stateDirectory);
  const mountType = findMount(mountPoint)?.type;
  if (mountType === 'fuse' || mountType?.startsWith('fuse.'))
    throw new UserError(
      `${mountPoint} already has a ${mountType} mount; unmount it, or choose another directory`,
    );
  try {
    mkdirSync(mountPoint, { recursive: true });
    if (isEmptyDirectory(mountPoint)) return realpathSync(mountPoint);
  } catch (error) {
    const problem =
      getSystemErrorCode(error) === 'EEXIST'
        ? 'is not a directory'
        : `cannot be used (${getSystemErrorCode(error)})`;
    throw new UserError(`the mount point ${mountPoint} ${problem}; choose an empty directory that you own`, {
      cause: error,
    });
  }
  throw new UserError(`the mount point ${mountPoint} is not empty; choose an empty or new directory`);
}
