import { setTimeout as sleep } from 'node:timers/promises';
import { loadSettings } from '../../config/load-settings.js';
import { isStateDirectoryLocked } from '../../config/state-directory-lock.js';
import type { CliFlags } from '../../contracts/cli-flags.js';
import { type SupervisorRequest, sendRequest } from '../../daemon/supervisor-socket.js';
import { findMount } from '../../fuse/mount.js';
import { resolveMountPoint } from '../../fuse/mount-point.js';
import { MIDFS_MOUNT_TYPE } from '../../linux/mount-table.js';
import { decodePath } from '../../util/byte-path.js';
import { UserError } from '../../util/errors.js';

/** Long enough for a daemon to start or restart. */
const CONNECT_TIMEOUT_MS = 20_000;
const RETRY_DELAY_MS = 50;

/** Returns the state directory of the midfs mount at the resolved `mountPoint`. */
export function getMountStateDirectory(mountPoint: string): string {
  const mount = findMount(mountPoint);
  if (mount?.type === MIDFS_MOUNT_TYPE) return decodePath(mount.source);
  throw new UserError(
    `${mountPoint} is not a midfs mount; "findmnt -t ${MIDFS_MOUNT_TYPE}" lists the midfs mounts`,
  );
}

/** Selects a daemon by its mount point if there is one, and otherwise as every other command does. */
export async function selectStateDirectory(mountpoint: string | undefined, flags: CliFlags): Promise<string> {
  return mountpoint === undefined
    ? (await loadSettings(flags)).stateDirectory
    : getMountStateDirectory(resolveMountPoint(mountpoint));
}

export async function requestSupervisor(
  stateDirectory: string,
  request: SupervisorRequest,
): Promise<string[]> {
  const wasRunning = isStateDirectoryLocked(stateDirectory);
  const deadline = performance.now() + CONNECT_TIMEOUT_MS;
  while (performance.now() < deadline) {
    const messages = await sendRequest(stateDirectory, request);
    if (messages) return messages;
    if (!wasRunning)
      throw new UserError(`no daemon is running on the state directory ${stateDirectory}`, {
        remedy: 'give its mount point, or its --state',
      });
    if (!isStateDirectoryLocked(stateDirectory))
      throw new UserError(`the daemon exited before it completed "${request}"`, { remedy: 'see its log' });
    await sleep(RETRY_DELAY_MS);
  }
  throw new UserError(
    `the process that locks the state directory ${stateDirectory} has not answered "${request}"`,
    {
      remedy: 'see its log; midfs 0.1.0 must be stopped and started instead',
    },
  );
}
