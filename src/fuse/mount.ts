import { writeFileSync } from 'node:fs';
import { hasCapability } from '../linux/capabilities.js';
import { bindCheckedCall } from '../linux/libc.js';
import { MIDFS_MOUNT_TYPE, type MountInfo, MountTable } from '../linux/mount-table.js';
import { toBytePath } from '../util/byte-path.js';
import { getErrorMessage, getSystemErrorCode, UserError } from '../util/errors.js';
import { type MountRequest, type MountResult, mountDirectly } from './direct-mount.js';
import { mountWithFusermount, runFusermount } from './fusermount.js';

const umount = bindCheckedCall('int umount2(const char *, int)');
const [MNT_FORCE, MNT_DETACH, UMOUNT_NOFOLLOW] = [1, 2, 8];
const READ_AHEAD_KIB = 1024;

export const findMount = (mountPoint: string) => new MountTable().getMount(toBytePath(mountPoint));

export const isStateDirectoryMount = (
  stateDirectory: string,
  mount: MountInfo | undefined,
): mount is MountInfo => mount?.type === MIDFS_MOUNT_TYPE && mount.source === toBytePath(stateDirectory);

/** Writes an optional kernel setting. Errors are ignored, because not every user may write it. */
function tryWriteSysfs(file: string, value: number): void {
  try {
    writeFileSync(file, String(value), { flag: 'r+' });
  } catch {}
}

export function mountFileSystem(request: MountRequest): MountResult {
  let mounted: MountResult;
  try {
    mounted = hasCapability('SYS_ADMIN') ? mountDirectly(request) : mountWithFusermount(request);
  } catch (error) {
    if (error instanceof UserError) throw error;
    const remedy = 'in a container, allow mounts in its seccomp and AppArmor profiles';
    throw new UserError(`cannot mount on ${request.mountPoint}: ${getErrorMessage(error)}; ${remedy}`, {
      cause: error,
    });
  }
  // INIT can only lower the readahead size, and reads without passthrough are faster in large requests.
  tryWriteSysfs(`/sys/class/bdi/${findMount(request.mountPoint)?.device}/read_ahead_kb`, READ_AHEAD_KIB);
  return mounted;
}

/** Returns false, without unmounting, if the mount is busy. */
export function unmountIfIdle(mountPoint: string): boolean {
  return unmount(mountPoint, UMOUNT_NOFOLLOW, '-u');
}

/** Unmounts even if the mount is busy, and fails all pending requests. */
export function forceUnmount(mountPoint: string): void {
  const connectionId = findMount(mountPoint)?.device.split(':')[1];
  // fusermount cannot force an unmount. Without the abort, a process blocked on a hung source is unkillable.
  tryWriteSysfs(`/sys/fs/fuse/connections/${connectionId}/abort`, 1);
  unmount(mountPoint, UMOUNT_NOFOLLOW | MNT_FORCE | MNT_DETACH, '-uz');
}

function unmount(mountPoint: string, flags: number, fusermountFlags: string): boolean {
  let errorMessage: string | undefined;
  if (!hasCapability('SYS_ADMIN')) errorMessage = runFusermount([fusermountFlags, '--', mountPoint]);
  else
    try {
      umount(mountPoint, flags);
    } catch (error) {
      errorMessage = getSystemErrorCode(error) === 'EBUSY' ? 'resource busy' : getErrorMessage(error);
    }
  if (errorMessage === undefined || !findMount(mountPoint)) return true;
  if (errorMessage.endsWith('resource busy')) return false;
  throw new UserError(
    `cannot unmount ${mountPoint} (${errorMessage}); try as the user who mounted it, or as root`,
  );
}
