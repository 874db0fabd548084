import { createHash } from 'node:crypto';
import { readFullySync, type SyncReader } from '../../hashing/reader.js';
import { encodeMidhashPrefix, getMidhashRange } from '../../hashing/sampling.js';
import type { Content } from '../../model/content.js';

export type PreviousContent = Pick<Content, 'id' | 'size' | 'midhash' | 'anchor'>;

const ANCHOR_BYTES = 24;
/** Unrelated files share padding, silence and text, which have fewer distinct byte values. */
const MIN_DISTINCT_BYTES = 20;
const MAX_ANCHOR_ATTEMPTS = 64;

/** Returns, as hex, the first high-entropy block in the second half of the midhash `sample`. */
export function selectAnchor(sample: Buffer): string | null {
  const middle = sample.length >> 1;
  const stride = Math.max(ANCHOR_BYTES, Math.floor(middle / MAX_ANCHOR_ATTEMPTS));
  for (let offset = middle; offset + ANCHOR_BYTES <= sample.length; offset += stride) {
    const block = sample.subarray(offset, offset + ANCHOR_BYTES);
    if (new Set(block).size >= MIN_DISTINCT_BYTES) return block.toString('hex');
  }
  return null;
}

/**
 * Returns true if the file still has data from the middle of `previous`. Tags at the end of a file leave that
 * data at its offset, and tags at the start shift it by the change in size.
 */
export function hasSharedData(reader: SyncReader, { size, midhash, anchor }: PreviousContent): boolean {
  const { position, length } = getMidhashRange(size);
  return [...new Set([position, position + reader.size - size])].some((offset) => {
    const [start, end] = [Math.max(0, offset), Math.min(reader.size, offset + length)];
    if (start >= end) return false;
    const sample = Buffer.allocUnsafe(end - start);
    readFullySync(reader, sample, start);
    if (anchor !== null) return sample.includes(anchor, 0, 'hex');
    return createHash('sha256').update(encodeMidhashPrefix(size)).update(sample).digest('hex') === midhash;
  });
}
