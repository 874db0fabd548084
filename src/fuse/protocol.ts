// The kernel's FUSE protocol, from include/uapi/linux/fuse.h. All supported hosts are little-endian.

export const OPCODE = {
  LOOKUP: 1,
  FORGET: 2,
  GETATTR: 3,
  SETATTR: 4,
  SYMLINK: 6,
  MKNOD: 8,
  MKDIR: 9,
  UNLINK: 10,
  RMDIR: 11,
  RENAME: 12,
  LINK: 13,
  OPEN: 14,
  READ: 15,
  WRITE: 16,
  STATFS: 17,
  RELEASE: 18,
  FSYNC: 20,
  SETXATTR: 21,
  GETXATTR: 22,
  LISTXATTR: 23,
  REMOVEXATTR: 24,
  FLUSH: 25,
  INIT: 26,
  READDIR: 28,
  INTERRUPT: 36,
  IOCTL: 39,
  BATCH_FORGET: 42,
  FALLOCATE: 43,
  READDIRPLUS: 44,
  RENAME2: 45,
} as const;

export const NOTIFY = { INVAL_INODE: 2, INVAL_ENTRY: 3, RESEND: 7 } as const;

export const FOPEN = { KEEP_CACHE: 1 << 1, NOFLUSH: 1 << 5, PASSTHROUGH: 1 << 7 } as const;

export const IOCTL = { CLONE: 0x8004e500, BACKING_OPEN: 0x4010e501, BACKING_CLOSE: 0x4004e502 } as const;

/** The largest body of a WRITE request. */
export const MAX_WRITE = 128 * 1024;
/** Identifies the thread that raises inotify events, in `/proc`. */
export const NOTIFIER_THREAD_NAME = 'midfs-notifier';

export const IN_HEADER_SIZE = 40;
export const OUT_HEADER_SIZE = 16;

const UINT32_RANGE = 2 ** 32;

/** Exact up to 2^53, which exceeds every size, offset and id in use. Much faster than a `bigint`. */
export const getU64 = (view: DataView, offset: number) =>
  view.getUint32(offset, true) + view.getUint32(offset + 4, true) * UINT32_RANGE;

/** A negative value is written in two's complement. */
export function setU64(view: DataView, offset: number, value: number): void {
  view.setUint32(offset, value >>> 0, true);
  view.setUint32(offset + 4, Math.floor(value / UINT32_RANGE), true);
}

export const toDataView = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
