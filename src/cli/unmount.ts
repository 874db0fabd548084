import { setTimeout as sleep } from 'node:timers/promises';
import { isStateDirectoryLocked } from '../config/state-directory-lock.js';
import { forceUnmount, unmountIfIdle } from '../fuse/mount.js';
import { isDeadMount, resolveMountPoint } from '../fuse/mount-point.js';
import { UserError } from '../util/errors.js';
import { getMountStateDirectory } from './shared/request-supervisor.js';

const DAEMON_EXIT_TIMEOUT_MS = 10_000;
const POLL_INTERVAL_MS = 25;

/** `midfs unmount`: waits for the daemon to exit, so that a script can mount again immediately. */
export async function runCommand(mountpoint: string): Promise<void> {
  const resolvedPath = resolveMountPoint(mountpoint);
  const stateDirectory = getMountStateDirectory(resolvedPath);
  if (!unmountIfIdle(resolvedPath)) {
    if (!(await isDeadMount(resolvedPath)))
      throw new UserError(
        `${resolvedPath} is in use; stop the processes that "fuser -vm ${resolvedPath}" lists, or stop the daemon`,
      );
    forceUnmount(resolvedPath);
  }
  const deadline = performance.now() + DAEMON_EXIT_TIMEOUT_MS;
  while (performance.now() < deadline && isStateDirectoryLocked(stateDirectory))
    await sleep(POLL_INTERVAL_MS);
}
