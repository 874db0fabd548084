// File system calls that return at once, with no result, instead of waiting for a disk or a network.
import { constants, readFileSync } from 'node:fs';
import koffi from 'koffi';
import type { BytePath } from '../util/byte-path.js';
import { AT_FDCWD, bindUncheckedCall, close, O_CLOEXEC, O_PATH, statx, toCString } from './libc.js';

// Older C libraries lack these calls. The first two have the same number on every architecture.
const [SYS_OPENAT2, SYS_CACHESTAT] = [437, 451];
const PREADV2_BY_ARCH: Record<string, number> = { x64: 327, arm64: 286, riscv64: 286, loong64: 286 };
const SYS_PREADV2 = PREADV2_BY_ARCH[process.arch];

const openat2 = bindUncheckedCall('long syscall(long, long, const void *, const void *, size_t)');
const cachestat = bindUncheckedCall('long syscall(long, long, const void *, void *, long)');
const preadv2 = bindUncheckedCall('long syscall(long, long, const void *, long, long, long, long)');
const getpagesize = bindUncheckedCall('int getpagesize()');

const [RESOLVE_NO_SYMLINKS, RESOLVE_CACHED] = [0x04, 0x20];
const [AT_EMPTY_PATH, AT_STATX_DONT_SYNC] = [0x1000, 0x4000];
/** The basic fields, the birth time, and the mount id, which from Linux 6.8 is never reused. */
const STATX_FIELDS = 0x7ff | 0x800 | 0x1000 | 0x4000;
const RWF_NOWAIT = 8;

/** Returns a function that opens a path below a directory descriptor with these flags, or returns -1. */
function bindOpen(flags: number, resolveFlags: number) {
  const openHow = Uint32Array.of(flags | O_CLOEXEC, 0, 0, 0, resolveFlags, 0);
  return (directoryFd: number, path: BytePath) =>
    openat2(SYS_OPENAT2, directoryFd, toCString(path), openHow, openHow.byteLength);
}

// With `O_PATH`, the file system itself is not asked to open anything.
const resolveWithSymlinks = bindOpen(O_PATH, RESOLVE_CACHED);
const resolveWithoutSymlinks = bindOpen(O_PATH, RESOLVE_CACHED | RESOLVE_NO_SYMLINKS);
const openForReading = bindOpen(constants.O_RDONLY | constants.O_NONBLOCK, 0);

const statxResult = new DataView(new ArrayBuffer(256));
const cacheRange = new BigUint64Array(new ArrayBuffer(16));
const cacheCounts = new BigUint64Array(new ArrayBuffer(40));
const ioVector = new BigUint64Array(new ArrayBuffer(16));
let pageSize: number | undefined;

/**
 * Returns an `O_PATH` descriptor for `path` below `root`, or -1 if a component is not in the dentry cache
 * (Linux 5.12). Only `root` may contain symbolic links.
 */
export function tryResolvePath(root: BytePath, path: BytePath): number {
  const rootFd = resolveWithSymlinks(AT_FDCWD, root);
  if (rootFd < 0) return -1;
  const fd = resolveWithoutSymlinks(rootFd, path);
  close(rootFd);
  return fd;
}

/** Opens the inode of an `O_PATH` descriptor for reading, or returns -1. Only for local file systems. */
export const tryReopenForReading = (pathFd: number) =>
  openForReading(AT_FDCWD, `/proc/self/fd/${pathFd}` as BytePath);

export interface CachedStat {
  mountId: number;
  ino: bigint;
  size: bigint;
  atimeNs: bigint;
  birthtimeNs: bigint;
  ctimeNs: bigint;
  mtimeNs: bigint;
}

const readTimestamp = (offset: number) =>
  statxResult.getBigInt64(offset, true) * 1_000_000_000n + BigInt(statxResult.getUint32(offset + 8, true));

/** The attributes that the kernel has in memory. On a local file system they are always current. */
export function tryStat(fd: number): CachedStat | undefined {
  if (statx(fd, '', AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_FIELDS, statxResult.buffer) < 0)
    return undefined;
  return {
    mountId: Number(statxResult.getBigUint64(144, true)),
    ino: statxResult.getBigUint64(32, true),
    size: statxResult.getBigUint64(40, true),
    atimeNs: readTimestamp(64),
    birthtimeNs: readTimestamp(80),
    ctimeNs: readTimestamp(96),
    mtimeNs: readTimestamp(112),
  };
}

/** Undefined if the kernel does not say: before Linux 6.5, or for a file that this user may not write. */
export function isRangeCached(fd: number, position: number, length: number): boolean | undefined {
  cacheRange[0] = BigInt(position);
  cacheRange[1] = BigInt(length);
  if (cachestat(SYS_CACHESTAT, fd, cacheRange, cacheCounts, 0) < 0) return undefined;
  pageSize ??= getpagesize();
  return (
    Number(cacheCounts[0]) >= Math.ceil((position + length) / pageSize) - Math.floor(position / pageSize)
  );
}

/**
 * Fills `target` from the page cache, or returns false. It never waits for file data, but recent kernels
 * start the readahead for missing pages, which can wait for the block map or for a full request queue.
 */
export function tryRead(fd: number, target: Uint8Array, position: number): boolean {
  if (SYS_PREADV2 === undefined) return false;
  ioVector[0] = koffi.address(target);
  ioVector[1] = BigInt(target.length);
  return preadv2(SYS_PREADV2, fd, ioVector, 1, position, 0, RWF_NOWAIT) === target.length;
}

/**
 * If the main thread of process `pid` is asleep in one of this file's opens or reads, returns a value that
 * stays the same for as long as that sleep lasts. Node itself makes neither call on the main thread.
 */
export function identifyBlockedCall(pid: number): string | undefined {
  try {
    const call = readFileSync(`/proc/${pid}/syscall`, 'latin1');
    if (![SYS_OPENAT2, SYS_PREADV2].includes(Number.parseInt(call, 10))) return undefined;
    return call + /voluntary_ctxt_switches.*/.exec(readFileSync(`/proc/${pid}/status`, 'latin1'));
  } catch {
    return undefined;
  }
}
