import { readFileSync } from 'node:fs';
import type { DiagnosticResult } from '../../contracts/command-output.js';
import type { Status } from '../../contracts/status.js';
import { resolveMountPoint } from '../../fuse/mount-point.js';
import { MountTable } from '../../linux/mount-table.js';
import { toBytePath } from '../../util/byte-path.js';
import { getSystemErrorCode } from '../../util/errors.js';
import { createFault, createOkResult, createWarning } from './diagnostic-result.js';

const REMEDY =
  'remove PrivateTmp, PrivateMounts, ProtectSystem, ProtectHome, ProtectKernel* and similar options from its unit, or start it outside this sandbox';

/** `mountinfo` is world-readable, unlike `/proc/{pid}/ns/mnt`. */
const readMountinfo = (pid: number | 'self') => readFileSync(`/proc/${pid}/mountinfo`, 'latin1');

/** Each line starts with a mount id, which is unique to one namespace. */
const getFirstMountId = (mountinfo: string) => Number.parseInt(mountinfo, 10);

/** Returns true if a mount by `pid` at `mountPoint` is, or would be, visible to PID 1. */
function isVisibleToHost(pid: number | 'self', mountPoint: string): boolean {
  const [processMountinfo, hostMountinfo] = [readMountinfo(pid), readMountinfo(1)];
  if (getFirstMountId(processMountinfo) === getFirstMountId(hostMountinfo)) return true;
  const { propagation } = new MountTable(processMountinfo).findContainingMount(toBytePath(mountPoint));
  const peerGroup = propagation.find((tag) => tag.startsWith('shared:'));
  return (
    peerGroup !== undefined &&
    new MountTable(hostMountinfo).listMounts().some((mount) => mount.propagation.includes(peerGroup))
  );
}

/** Checks the namespace of the daemon if it has a mount, and otherwise that of this process. */
export function checkNamespace(mountPoint: string | undefined, status: Status | undefined): DiagnosticResult {
  const supervisorPid = status?.mountpoint ? status.pids.keeper : null;
  const subject = supervisorPid ? `the daemon (process ${supervisorPid})` : 'this process';
  try {
    const path = status?.mountpoint ?? resolveMountPoint(mountPoint ?? '/');
    if (isVisibleToHost(supervisorPid ?? 'self', path))
      return createOkResult('namespace', `mounts by ${subject} are visible to the host`);
    const detail = `${subject} has a private mount namespace, which hides its mount from the host`;
    return createFault('namespace', detail, REMEDY);
  } catch (error) {
    return createWarning(
      'namespace',
      `cannot determine whether mounts by ${subject} are visible to the host (${getSystemErrorCode(error)})`,
      'run doctor as root',
    );
  }
}
