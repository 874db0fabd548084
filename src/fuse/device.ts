import { openSync } from 'node:fs';
import { getSystemErrorCode, UserError } from '../util/errors.js';

const DEVICE_PATH = '/dev/fuse';

const PROBLEM_BY_CODE: Record<string, [problem: string, remedy: string]> = {
  ENOENT: ['is missing', 'run "modprobe fuse", or give the container "--device /dev/fuse"'],
  ENODEV: ['has no kernel driver', 'run "modprobe fuse"'],
  EACCES: ['is not accessible to this user', 'run "chmod 666 /dev/fuse" as root to restore its default mode'],
  EPERM: ['is blocked by a device policy', 'allow the device in the container or the systemd unit'],
};

export function openFuseDevice(): number {
  try {
    return openSync(DEVICE_PATH, 'r+');
  } catch (error) {
    const code = getSystemErrorCode(error) ?? '';
    const [problem, remedy] = PROBLEM_BY_CODE[code] ?? [`cannot be opened (${code})`];
    throw new UserError(`${DEVICE_PATH} ${problem}`, { remedy, cause: error });
  }
}
