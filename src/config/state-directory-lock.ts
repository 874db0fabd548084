import { closeSync, mkdirSync, openSync } from 'node:fs';
import { bindCheckedCall } from '../linux/libc.js';
import { getSystemErrorCode } from '../util/errors.js';
import { createStateDirectoryError, getLockPath } from './state-directory.js';

const flock = bindCheckedCall('int flock(int, int)');
const LOCK_EX = 2;
const LOCK_NB = 4;

export interface FileLock {
  fd: number;
  release(): void;
}

/** Returns undefined if another process holds the lock. The kernel releases a lock when its holder exits. */
function tryLockFile(lockPath: string): FileLock | undefined {
  const fd = openSync(lockPath, 'a', 0o600);
  try {
    flock(fd, LOCK_EX | LOCK_NB);
    return { fd, release: () => closeSync(fd) };
  } catch (error) {
    closeSync(fd);
    if (getSystemErrorCode(error) === 'EAGAIN') return undefined;
    throw error;
  }
}

export function isStateDirectoryLocked(stateDirectory: string): boolean {
  try {
    const lock = tryLockFile(getLockPath(stateDirectory));
    lock?.release();
    return lock === undefined;
  } catch {
    return false;
  }
}

/** Creates and locks the state directory. Returns undefined if another process holds the lock. */
export function tryLockStateDirectory(stateDirectory: string): FileLock | undefined {
  try {
    // The mode is 0700 because the catalog lists every file, and the control socket accepts any command.
    mkdirSync(stateDirectory, { recursive: true, mode: 0o700 });
    return tryLockFile(getLockPath(stateDirectory));
  } catch (error) {
    throw createStateDirectoryError(stateDirectory, error);
  }
}
