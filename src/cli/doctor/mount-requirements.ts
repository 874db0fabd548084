import { closeSync, realpathSync, statSync } from 'node:fs';
import { release } from 'node:os';
import type { DiagnosticResult } from '../../contracts/command-output.js';
import type { Status } from '../../contracts/status.js';
import { openFuseDevice } from '../../fuse/device.js';
import {
  FUSERMOUNT_MISSING_ERROR,
  FUSERMOUNT_PROGRAMS,
  findAllowOtherError,
  findPrivilegeError,
} from '../../fuse/fusermount.js';
import { hasCapability } from '../../linux/capabilities.js';
import type { Settings } from '../../model/settings.js';
import { findExecutable } from '../../util/find-executable.js';
import { createFault, createOkResult, createWarning, describeError } from './diagnostic-result.js';

const SETUID = 0o4000;
const CAPABILITY_REMEDY = 'run midfs from its system unit, which grants CAP_SYS_ADMIN, or as root';

function checkDevice(): DiagnosticResult {
  try {
    closeSync(openFuseDevice());
    return createOkResult('device', '/dev/fuse can be opened');
  } catch (error) {
    return createFault('device', ...describeError(error));
  }
}

function checkFusermount(): DiagnosticResult {
  const pathMatch = FUSERMOUNT_PROGRAMS.map(findExecutable).find(Boolean);
  if (!pathMatch) return createFault('fusermount', ...describeError(FUSERMOUNT_MISSING_ERROR));
  const realPath = realpathSync(pathMatch);
  const { mode, uid } = statSync(realPath);
  return mode & SETUID && uid === 0
    ? createOkResult('fusermount', `${realPath} is setuid root`)
    : createFault(
        'fusermount',
        `${realPath} is not setuid root`,
        `as root, run "chown root ${realPath} && chmod u+s ${realPath}"`,
      );
}

/** Checks the requirements for mounting through fusermount3. */
function* checkUnprivilegedMount({ mount }: Settings): Generator<DiagnosticResult> {
  yield checkFusermount();
  const privilegeError = findPrivilegeError();
  yield privilegeError
    ? createFault('privileges', ...describeError(privilegeError))
    : createOkResult('privileges', 'fusermount3 can gain root privileges');
  const allowOtherError = findAllowOtherError();
  if (allowOtherError)
    yield (mount?.allowOther ? createFault : createWarning)('allow-other', ...describeError(allowOtherError));
  else yield createOkResult('allow-other', 'allow-other is permitted');
}

export function checkKernel(version: string): DiagnosticResult {
  return version.localeCompare('6.9', 'en', { numeric: true }) >= 0
    ? createOkResult('kernel', `Linux ${version} supports passthrough, and resending requests after a crash`)
    : createWarning(
        'kernel',
        `Linux ${version} has no passthrough, raises no inotify events on the mount, and fails requests that a crash interrupts`,
        'upgrade to 6.9 or later',
      );
}

function checkPassthrough({ mount }: Settings, mountStatus: Status | undefined): DiagnosticResult {
  if (mountStatus?.passthrough) return createOkResult('passthrough', 'enabled on the mount');
  if (mount && (!mount.passthrough || mount.driver !== 'kernel'))
    return createOkResult('passthrough', 'disabled in the config');
  if (mountStatus)
    return createWarning(
      'passthrough',
      `reads are copied: ${mountStatus.copyingBecause}`,
      `for native read speed, use the default driver on Linux 6.9 or later, and ${CAPABILITY_REMEDY}`,
    );
  return hasCapability('SYS_ADMIN')
    ? createOkResult('passthrough', 'this process has CAP_SYS_ADMIN')
    : createWarning(
        'passthrough',
        'without CAP_SYS_ADMIN, reads are copied and the mount raises no inotify events',
        CAPABILITY_REMEDY,
      );
}

/** Skips the privilege checks if a daemon has mounted: it may have privileges that this process lacks. */
export function* checkMountRequirements(
  settings: Settings,
  status: Status | undefined,
): Generator<DiagnosticResult> {
  const mountStatus = status?.mountpoint ? status : undefined;
  if (!mountStatus) {
    yield checkDevice();
    if (hasCapability('SYS_ADMIN'))
      yield createOkResult('privileges', 'with CAP_SYS_ADMIN, fusermount3 is not needed');
    else yield* checkUnprivilegedMount(settings);
  }
  yield checkKernel(release());
  yield checkPassthrough(settings, mountStatus);
}
