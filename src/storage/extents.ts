// Reads a member of a stored RAR set from byte ranges of its volumes.
import { readSync } from 'node:fs';
import type { SyncReader } from '../hashing/reader.js';
import type { Extent } from '../model/archive.js';

/** An extent whose volume is open. `start` is its position in the member. */
export interface OpenExtent extends Extent {
  fd: number;
  start: number;
}

/** `fds` has the volume of each extent. */
export function attachDescriptors(extents: Extent[], fds: number[]): OpenExtent[] {
  let end = 0;
  return extents.map((extent, index) => {
    end += extent.length;
    return { ...extent, fd: fds[index] as number, start: end - extent.length };
  });
}

/** Returns the extent that contains `position`, which must be within the member. */
export function findExtent<Found extends OpenExtent>(extents: Found[], position: number): Found {
  let [low, high] = [0, extents.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((extents[middle] as Found).start <= position) low = middle;
    else high = middle - 1;
  }
  return extents[low] as Found;
}

/** Returns the extents that cover a range within the member, cut to that range. */
export function sliceExtents<Found extends OpenExtent>(
  extents: Found[],
  position: number,
  length: number,
): Found[] {
  const slices: Found[] = [];
  for (let start = position; start < position + length;) {
    const extent = findExtent(extents, start);
    const end = Math.min(position + length, extent.start + extent.length);
    if (end <= start) throw new RangeError(`position ${start} is past the end of the member`);
    slices.push({ ...extent, start, offset: extent.offset + start - extent.start, length: end - start });
    start = end;
  }
  return slices;
}

/** `extents` must be contiguous. Positions are those in the member. */
export function createExtentReader(extents: OpenExtent[]): SyncReader {
  const last = extents.at(-1);
  return {
    size: last ? last.start + last.length : 0,
    read(into, position) {
      const { fd, start, offset, length } = findExtent(extents, position);
      const byteCount = Math.min(into.length, start + length - position);
      return byteCount > 0 ? readSync(fd, into, 0, byteCount, offset + position - start) : 0;
    },
  };
}
