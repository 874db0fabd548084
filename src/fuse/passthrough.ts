import { ioctl, tryIoctl } from '../linux/libc.js';
import { getErrorMessage, getSystemErrorCode } from '../util/errors.js';
import { IOCTL } from './protocol.js';

/** Backing ids increase monotonically, so one that was registered but not yet recorded is among the newest. */
const MAX_UNRECORDED_IDS = 64;

const REASON_BY_ERROR_CODE: Record<string, string> = {
  EPERM: 'passthrough needs root or CAP_SYS_ADMIN',
  ELOOP: 'the file is on a stacked file system, such as overlayfs',
  EOPNOTSUPP: 'this kernel was built without passthrough',
};

/** Manages backing ids: registered file descriptors that the kernel reads directly, without READ requests. */
export class Passthrough {
  isAvailable: boolean;
  /** Why passthrough is unavailable, or else why the last failed registration failed. */
  fallbackReason: string | null;
  private readonly ioctlArgument = new Int32Array(4);

  /** A non-null `disabledReason` disables passthrough. */
  constructor(
    private readonly device: number,
    disabledReason: string | null,
  ) {
    this.isAvailable = disabledReason === null;
    this.fallbackReason = disabledReason;
  }

  /** Returns the new backing id, or 0 if `fd` cannot use passthrough. */
  registerFile(fd: number): number {
    if (!this.isAvailable) return 0;
    try {
      this.ioctlArgument[0] = fd;
      return ioctl(this.device, IOCTL.BACKING_OPEN, this.ioctlArgument);
    } catch (error) {
      this.fallbackReason =
        REASON_BY_ERROR_CODE[getSystemErrorCode(error) ?? ''] ??
        `the kernel refused passthrough: ${getErrorMessage(error)}`;
      return 0;
    }
  }

  /** Ignores a `backingId` that is already closed. */
  releaseBackingId(backingId: number): void {
    this.ioctlArgument[0] = backingId;
    if (backingId > 0) tryIoctl(this.device, IOCTL.BACKING_CLOSE, this.ioctlArgument);
  }

  /**
   * Detects passthrough support by registering `probeFd`. Also closes the backing ids that the previous FUSE
   * server may have leaked, which would prevent their disks from being unmounted.
   */
  start(probeFd: number, releasedIds: Iterable<number>, activeIds: Set<number>): void {
    const newestId = this.registerFile(probeFd);
    this.isAvailable = newestId !== 0;
    const recentIds = Array.from({ length: MAX_UNRECORDED_IDS + 1 }, (_, age) => newestId - age);
    for (const backingId of [...releasedIds, ...recentIds])
      if (!activeIds.has(backingId)) this.releaseBackingId(backingId);
  }
}
