import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { close, prctl } from '../linux/libc.js';
import { createSocketPair, receiveDescriptor } from '../linux/unix-socket.js';
import { getSystemErrorCode, UserError } from '../util/errors.js';
import { buildAccessOptions, type MountRequest, type MountResult } from './direct-mount.js';
import { negotiateInit } from './handshake.js';

// Mounts as an unprivileged user, through libfuse's setuid program.

const PR_GET_NO_NEW_PRIVS = 39;
const FUSERMOUNT_TIMEOUT_MS = 10_000;

/** Hosts with only FUSE 2 have the second name. */
export const FUSERMOUNT_PROGRAMS = ['fusermount3', 'fusermount'];
export const FUSERMOUNT_MISSING_ERROR = new UserError('fusermount3 is not installed', {
  remedy: 'install the fuse3 package',
});

/** Returns fusermount's error message, or undefined on success. */
export function runFusermount(args: string[], socket?: number): string | undefined {
  for (const program of FUSERMOUNT_PROGRAMS) {
    const { status, stderr, error } = spawnSync(program, args, {
      stdio: ['ignore', 'ignore', 'pipe', socket ?? 'ignore'],
      env: { ...process.env, LC_ALL: 'C', _FUSE_COMMFD: '3' },
      encoding: 'utf8',
      timeout: FUSERMOUNT_TIMEOUT_MS,
      killSignal: 'SIGKILL',
    });
    if (getSystemErrorCode(error) === 'ENOENT') continue;
    return status === 0 ? undefined : (error?.message ?? stderr.trim().replaceAll('\n', '; '));
  }
  return FUSERMOUNT_MISSING_ERROR.message;
}

/** Returns the mount options that both libfuse and fusermount accept. */
export function buildLibfuseOptions({ stateDirectory, allowOther, isWritable }: MountRequest): string[] {
  return [
    isWritable ? 'rw' : 'ro',
    'subtype=midfs',
    `fsname=${stateDirectory.replace(/[\\,]/g, '\\$&')}`,
    ...buildAccessOptions(allowOther),
  ];
}

function isUserAllowOtherEnabled(): boolean {
  try {
    return /^\s*user_allow_other\s*(#.*)?$/m.test(readFileSync('/etc/fuse.conf', 'utf8'));
  } catch {
    return false;
  }
}

const isUnprivilegedUser = () => process.geteuid?.() !== 0;

/** Returns an error if fusermount's setuid bit would have no effect. */
export function findPrivilegeError(): UserError | undefined {
  if (!isUnprivilegedUser() || !prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)) return undefined;
  return new UserError('NoNewPrivileges is set, so fusermount3 cannot gain root privileges', {
    remedy: 'remove it, and the systemd settings that imply it, or grant CAP_SYS_ADMIN',
  });
}

/** Returns an error if fusermount would reject `allow_other`. */
export function findAllowOtherError(): UserError | undefined {
  if (!isUnprivilegedUser() || isUserAllowOtherEnabled()) return undefined;
  return new UserError('--allow-other needs the line "user_allow_other" in /etc/fuse.conf', {
    remedy: 'add that line as root',
  });
}

/** Builds the error for a failed mount. fusermount's own message omits the most common causes. */
export function createFusermountError({ mountPoint, allowOther }: MountRequest, errorMessage: string) {
  const hint = errorMessage.includes('not permitted') ? '; in a container, add "--cap-add SYS_ADMIN"' : '';
  const knownCause = findPrivilegeError() ?? (allowOther ? findAllowOtherError() : undefined);
  return new UserError(`cannot mount on ${mountPoint}: ${knownCause?.message ?? errorMessage + hint}`);
}

export function mountWithFusermount(request: MountRequest): MountResult {
  const [parentSocket, childSocket] = createSocketPair();
  try {
    const errorMessage = runFusermount(
      ['-o', buildLibfuseOptions(request).join(), '--', request.mountPoint],
      childSocket,
    );
    const device = errorMessage === undefined ? receiveDescriptor(parentSocket) : undefined;
    if (device === undefined)
      throw createFusermountError(request, errorMessage ?? 'fusermount3 sent no file descriptor');
    return { device, features: negotiateInit(device, request.passthrough) };
  } finally {
    close(parentSocket);
    close(childSocket);
  }
}
