import { tryIoctl } from './libc.js';

// From linux/fiemap.h.
const FS_IOC_FIEMAP = 0xc020660b;
const FIEMAP_FLAG_SYNC = 1;
const FIEMAP_EXTENT_UNWRITTEN = 0x800;
const HEADER_BYTES = 32;
const EXTENT_BYTES = 56;
const EXTENTS_PER_CALL = 256;

const fiemap = Buffer.alloc(HEADER_BYTES + EXTENTS_PER_CALL * EXTENT_BYTES);

/**
 * Returns how many of the first `size` bytes are allocated but not written, or 0 if the file system does not
 * say. Data that is only in the page cache counts as unwritten, unless `flush` writes it back first.
 */
export function countUnwrittenBytes(fd: number, size: number, flush: boolean): number {
  let unwrittenBytes = 0;
  for (
    let position = 0, extentCount = EXTENTS_PER_CALL;
    extentCount === EXTENTS_PER_CALL && position < size;
  ) {
    fiemap.writeBigUInt64LE(BigInt(position), 0);
    fiemap.writeBigUInt64LE(BigInt(size - position), 8);
    fiemap.writeUInt32LE(flush ? FIEMAP_FLAG_SYNC : 0, 16);
    fiemap.writeUInt32LE(EXTENTS_PER_CALL, 24);
    extentCount = tryIoctl(fd, FS_IOC_FIEMAP, fiemap) < 0 ? 0 : fiemap.readUInt32LE(20);
    for (let index = 0; index < extentCount; index++) {
      const offset = HEADER_BYTES + index * EXTENT_BYTES;
      const start = Number(fiemap.readBigUInt64LE(offset));
      position = Math.min(size, start + Number(fiemap.readBigUInt64LE(offset + 16)));
      if (fiemap.readUInt32LE(offset + 40) & FIEMAP_EXTENT_UNWRITTEN) unwrittenBytes += position - start;
    }
  }
  return unwrittenBytes;
}
