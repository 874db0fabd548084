import { constants } from 'node:fs';
import { write } from '../linux/libc.js';
import { getNodeId } from '../model/node-id.js';
import type { VfsNode } from '../vfs/vfs.js';
import { BLOCK_SIZE, type FileSystemUsage, getBlockCount, getFileMode, NAME_MAX } from './attributes.js';
import { NOTIFY, OUT_HEADER_SIZE, setU64, toDataView } from './protocol.js';
import type { RequestId } from './request.js';

const ENTRY_SIZE = 128;
const DIRENT_SIZE = 24;
const MAX_BODY_BYTES = 128 * 1024;
/** Every change invalidates the kernel's cache, so this only limits the effect of a lost notification. */
const CACHE_TTL_SECONDS = 24 * 3600;

const alignTo8Bytes = (size: number) => (size + 7) & ~7;

/** Returns the maximum number of directory entries that fit in `maxBytes`. */
export const getMaxEntryCount = (maxBytes: number, isReaddirPlus: boolean) =>
  Math.floor(Math.min(maxBytes, MAX_BODY_BYTES) / ((isReaddirPlus ? ENTRY_SIZE : 0) + DIRENT_SIZE + 8));

/** Returns the header of a successful reply whose body a worker thread appends. */
export function encodeReplyHeader([low, high]: RequestId, bodyLength: number): number[] {
  return Array.from(new Uint8Array(Uint32Array.of(OUT_HEADER_SIZE + bodyLength, 0, low, high).buffer));
}

/** Builds one message for the kernel at a time, in a reused buffer. Build and send with no `await` between. */
export class Reply {
  private readonly bytes = Buffer.alloc(OUT_HEADER_SIZE + MAX_BODY_BYTES);
  private readonly view = toDataView(this.bytes);
  private writeOffset = OUT_HEADER_SIZE;

  /** NFS file handles include `generation`, so handles from a different catalog become stale. */
  constructor(
    private readonly device: number,
    private readonly generation = 0,
  ) {}

  /** Returns false if the request is no longer pending. */
  send(requestId: RequestId): boolean {
    return this.writeMessage(0, requestId);
  }

  /** Discards the body and sends `errno`. */
  sendError(requestId: RequestId, errno: number): void {
    this.writeOffset = OUT_HEADER_SIZE;
    this.writeMessage(-errno, requestId);
  }

  /** Returns false if the kernel has no cached inode or entry that matches the notification. */
  sendNotification(code: number): boolean {
    return this.writeMessage(code, [0, 0]);
  }

  /** Drops the attributes of `inode`, and its pages from `pageOffset` on. Only a negative offset never blocks. */
  sendInodeInvalidation(inode: number, pageOffset: number): boolean {
    return this.writeU64(inode).writeU64(pageOffset).writeU64(0).sendNotification(NOTIFY.INVAL_INODE);
  }

  writeU32(value: number): this {
    this.view.setUint32(this.writeOffset, value, true);
    this.writeOffset += 4;
    return this;
  }

  writeU64(value: number): this {
    setU64(this.view, this.writeOffset, value);
    this.writeOffset += 8;
    return this;
  }

  writeZeros(count: number): this {
    for (const end = this.writeOffset + count; this.writeOffset < end; this.writeOffset++)
      this.bytes[this.writeOffset] = 0;
    return this;
  }

  writeString(value: string): this {
    this.writeOffset += this.bytes.write(value, this.writeOffset);
    return this;
  }

  /**
   * `fuse_entry_out`. If `isNameCacheable` is false, the kernel repeats the lookup on every use of the name.
   */
  encodeEntry(node: VfsNode, isNameCacheable: boolean): this {
    // The kernel requires generation 0 for the root.
    this.writeU64(getNodeId(node)).writeU64(node.inode === 1 ? 0 : this.generation);
    this.writeU64(isNameCacheable ? CACHE_TTL_SECONDS : 0).writeU64(CACHE_TTL_SECONDS);
    return this.writeU64(0).writeAttr(node);
  }

  /** `fuse_entry_out` with inode 0, which the kernel caches as a negative entry. */
  encodeNegativeEntry(): this {
    return this.writeZeros(16)
      .writeU64(CACHE_TTL_SECONDS)
      .writeZeros(ENTRY_SIZE - 24);
  }

  /** `fuse_attr_out` */
  encodeAttributes(node: VfsNode, isCacheable = true): this {
    return this.writeU64(isCacheable ? CACHE_TTL_SECONDS : 0)
      .writeU64(0)
      .writeAttr(node);
  }

  /** `fuse_open_out` */
  encodeOpenResult(handle: number, flags: number, backingId: number): this {
    return this.writeU64(handle).writeU32(flags).writeU32(backingId);
  }

  /** `fuse_statfs_out`. Each free block also counts as a free inode. */
  encodeStatfs({ blockCount, fileCount }: FileSystemUsage, freeBytes = 0): this {
    const freeCount = Math.floor(freeBytes / BLOCK_SIZE);
    this.writeU64(blockCount + freeCount)
      .writeU64(freeCount)
      .writeU64(freeCount);
    this.writeU64(fileCount + freeCount).writeU64(freeCount);
    return this.writeU32(BLOCK_SIZE).writeU32(NAME_MAX).writeU32(BLOCK_SIZE).writeZeros(28);
  }

  /**
   * Appends a directory entry, or returns false if it exceeds `maxBytes`. `cookie` is the next entry's
   * offset.
   */
  tryEncodeDirent(
    node: VfsNode,
    cookie: number,
    maxBytes: number,
    isReaddirPlus: boolean,
    isNameCacheable = true,
  ): boolean {
    const nameLength = Buffer.byteLength(node.name);
    const size = (isReaddirPlus ? ENTRY_SIZE : 0) + DIRENT_SIZE + alignTo8Bytes(nameLength);
    if (this.writeOffset - OUT_HEADER_SIZE + size > Math.min(maxBytes, MAX_BODY_BYTES)) return false;
    if (isReaddirPlus) this.encodeEntry(node, isNameCacheable);
    const type = (node.size === null ? constants.S_IFDIR : constants.S_IFREG) >> 12;
    this.writeU64(node.inode).writeU64(cookie).writeU32(nameLength).writeU32(type);
    this.writeString(node.name).writeZeros(alignTo8Bytes(nameLength) - nameLength);
    return true;
  }

  /**
   * Ends a listing without letting the kernel cache it. Only an empty reply completes the cached listing, and
   * a truncated entry is ignored (fuse_readdir_uncached, fs/fuse/readdir.c).
   */
  encodeUncachedListingEnd(): this {
    return this.writeZeros(8);
  }

  /** `fuse_attr`. A link count of 1 on a directory stops `find` from inferring its number of subdirectories. */
  private writeAttr(node: VfsNode): this {
    const seconds = Math.floor(node.mtime / 1e6);
    const nanoseconds = (node.mtime - seconds * 1e6) * 1000;
    this.writeU64(node.inode)
      .writeU64(node.size ?? 0)
      .writeU64(getBlockCount(node));
    this.writeU64(seconds)
      .writeU64(seconds)
      .writeU64(seconds)
      .writeU32(nanoseconds)
      .writeU32(nanoseconds)
      .writeU32(nanoseconds);
    return this.writeU32(getFileMode(node))
      .writeU32(1)
      .writeU32(node.access.uid)
      .writeU32(node.access.gid)
      .writeU32(0)
      .writeU64(0);
  }

  private writeMessage(error: number, requestId: RequestId): boolean {
    const length = this.writeOffset;
    this.writeOffset = 0;
    this.writeU32(length).writeU32(error).writeU32(requestId[0]).writeU32(requestId[1]);
    return write(this.device, this.bytes, length) === length;
  }
}
