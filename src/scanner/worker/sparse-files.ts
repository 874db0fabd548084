import type { BigIntStats } from 'node:fs';
import { MIB } from '../../hashing/sampling.js';
import { countUnwrittenBytes } from '../../linux/extents.js';
import { bindUncheckedCall } from '../../linux/libc.js';
import { getExtension, getFileType } from '../../parser/file-type.js';
import type { BytePath } from '../../util/byte-path.js';
import { canCompressZeros, hasExactBlockCounts } from '../file-system-types.js';

const lseek = bindUncheckedCall('int64_t lseek(int, int64_t, int)');
const SEEK_DATA = 3;
const SEEK_HOLE = 4;

/** The size of a small torrent piece. Padding that `cp --sparse` converts to holes is smaller. */
const MIN_HOLE_BYTES = 256 * 1024;
const MIN_HOLE_RATIO = 0.05;
const UNCOMPRESSED_AUDIO_EXTENSIONS = new Set(['wav', 'aif', 'aifc', 'aiff', 'dff', 'dsf']);

const isDiscImage = (path: BytePath) => getExtension(path) === 'iso' || getFileType(path) === 'disc';

/** Returns true if a complete file of this format may contain a MiB of consecutive zeros. */
export const canContainZeroRuns = (path: BytePath) =>
  isDiscImage(path) || UNCOMPRESSED_AUDIO_EXTENSIONS.has(getExtension(path));

/** Returns the total hole size at which a file counts as incomplete. */
function getHoleThresholdBytes(path: BytePath, size: number, fileSystemType: string): number {
  if (size <= MIB) return Number.POSITIVE_INFINITY;
  const mayHaveHoles = canCompressZeros(fileSystemType) || canContainZeroRuns(path);
  return Math.max(MIN_HOLE_BYTES, mayHaveHoles ? size * MIN_HOLE_RATIO : 0);
}

export function hasExcessiveHoles(fd: number, path: BytePath, size: number, fileSystemType: string): boolean {
  const thresholdBytes = getHoleThresholdBytes(path, size, fileSystemType);
  if (thresholdBytes > size) return false;
  // `SEEK_HOLE` reports preallocated space as data once it has been read into the page cache.
  if ([false, true].every((flush) => countUnwrittenBytes(fd, size, flush) >= thresholdBytes)) return true;
  let remainingBytes = thresholdBytes;
  for (let position = 0; position < size && remainingBytes > 0;) {
    const holeOffset = lseek(fd, position, SEEK_HOLE);
    if (holeOffset < position || holeOffset >= size) break;
    const dataOffset = lseek(fd, holeOffset, SEEK_DATA);
    position = dataOffset > holeOffset ? dataOffset : size;
    remainingBytes -= position - holeOffset;
  }
  return remainingBytes <= 0;
}

/** Needs no open file. True implies `hasExcessiveHoles`; false is inconclusive. */
export function isSparseByBlockCount(stats: BigIntStats, path: BytePath, fileSystemType: string): boolean {
  const size = Number(stats.size);
  const holeBytes = size - Number(stats.blocks) * 512;
  return (
    holeBytes >= MIN_HOLE_BYTES &&
    hasExactBlockCounts(fileSystemType) &&
    holeBytes >= getHoleThresholdBytes(path, size, fileSystemType)
  );
}
