import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DiagnosticResult } from '../../contracts/command-output.js';
import { findMount, isStateDirectoryMount } from '../../fuse/mount.js';
import { isDeadMount, isEmptyDirectory, resolveMountPoint } from '../../fuse/mount-point.js';
import { hasCapability } from '../../linux/capabilities.js';
import { MIDFS_MOUNT_TYPE, type MountInfo, MountTable } from '../../linux/mount-table.js';
import { decodePath } from '../../util/byte-path.js';
import { getSystemErrorCode } from '../../util/errors.js';
import { createFault, createOkResult, createWarning } from './diagnostic-result.js';
import { withCheckTimeout } from './timeout.js';

const CHECK_NAME = 'mountpoint';

/** Throws unless this user can write to `directory`, or create it. */
function assertWritable(directory: string): void {
  if (existsSync(directory)) accessSync(directory, constants.W_OK);
  else assertWritable(dirname(directory));
}

function checkMountDirectory(mountPoint: string): DiagnosticResult {
  try {
    const exists = existsSync(mountPoint);
    if (exists && !isEmptyDirectory(mountPoint))
      return createFault(CHECK_NAME, `${mountPoint} is not empty`, 'choose an empty or new directory');
    // fusermount3 mounts only where its caller may write.
    if (!exists || !hasCapability('SYS_ADMIN')) assertWritable(mountPoint);
    const outcome = exists ? 'is an empty directory' : 'will be created';
    return createOkResult(CHECK_NAME, `${mountPoint} ${outcome}`);
  } catch (error) {
    return createFault(
      CHECK_NAME,
      `${mountPoint} cannot be used (${getSystemErrorCode(error)})`,
      'choose an empty directory that you own',
    );
  }
}

/** A dead mount is a fault if `isRequested`, and otherwise a warning. */
async function checkMount(mount: MountInfo, isRequested: boolean): Promise<DiagnosticResult[]> {
  const mountPoint = decodePath(mount.mountPoint);
  const isDisconnected = await withCheckTimeout(isDeadMount(mountPoint));
  if (isDisconnected === false) {
    const detail = `${mountPoint} is served from state directory ${decodePath(mount.source)}`;
    return isRequested ? [createOkResult(CHECK_NAME, detail)] : [];
  }
  const createResult = isRequested ? createFault : createWarning;
  if (isDisconnected === 'timeout')
    return [
      createResult('dead-mount', `${mountPoint} does not respond`, 'restart the daemon that serves it'),
    ];
  const fix = `run "midfs unmount ${mountPoint}", or start midfs on it again`;
  return [createResult('dead-mount', `${mountPoint} is a dead mount`, fix)];
}

/** Checks the mount point, and every midfs mount that is visible to this process. */
export async function checkMounts(
  requestedPath: string | undefined,
  stateDirectory: string,
): Promise<DiagnosticResult[]> {
  const mountPoint = requestedPath && resolveMountPoint(requestedPath);
  const mounts = new MountTable().listMounts().filter(({ type }) => type === MIDFS_MOUNT_TYPE);
  const isRequestedMount = (mount: MountInfo) =>
    decodePath(mount.mountPoint) === mountPoint || isStateDirectoryMount(stateDirectory, mount);
  const results = (
    await Promise.all(mounts.map((mount) => checkMount(mount, isRequestedMount(mount))))
  ).flat();
  const type = mountPoint && findMount(mountPoint)?.type;
  if (!mountPoint || type === MIDFS_MOUNT_TYPE) return results;
  if (!type || !/^fuse(\.|$)/.test(type)) return [checkMountDirectory(mountPoint), ...results];
  const detail = `${mountPoint} has a ${type} mount`;
  return [createFault(CHECK_NAME, detail, 'unmount it, or choose another directory'), ...results];
}
