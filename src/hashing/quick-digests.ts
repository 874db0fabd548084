import { createHash } from 'node:crypto';
import { createBlake3Digester } from './blake3.js';
import { allocateReadBuffer } from './read-buffer.js';
import { type ReadGenerator, runReadsSync, type SyncReader } from './reader.js';
import {
  encodeFingerprintPrefix,
  encodeMidhashPrefix,
  FINGERPRINT_SAMPLE_BYTES,
  getFingerprintRanges,
  getMidhashRange,
  getSampledBlake3Ranges,
  MIDHASH_SAMPLE_BYTES,
  splitRange,
} from './sampling.js';

interface QuickDigests {
  midhash: Buffer;
  fingerprint: Buffer;
  /** True if the head or the midhash sample is all zeros, as in an incomplete download. */
  isZeroFilled: boolean;
  /** The midhash sample and the first 64 KiB. The next call on this thread overwrites them. */
  sample: Buffer;
  head: Buffer;
}

interface SampledDigest {
  digest: Buffer;
  /** 1 if the whole file was hashed, 2 for three samples. Digests are comparable only within one version. */
  version: 1 | 2;
}

const SCRATCH_BUFFER_BYTES = MIDHASH_SAMPLE_BYTES + 2 * FINGERPRINT_SAMPLE_BYTES;

/** Reused between calls. It is undefined while in use, so a concurrent call allocates its own buffer. */
let cachedScratchBuffer: Buffer | undefined;

/** Compares each byte with the next in one memcmp, which returns early on non-zero data. False if empty. */
const isAllZeros = (bytes: Buffer) => bytes[0] === 0 && bytes.subarray(1).equals(bytes.subarray(0, -1));

function acquireScratchBuffer(): Buffer {
  const scratch = cachedScratchBuffer ?? allocateReadBuffer(SCRATCH_BUFFER_BYTES);
  cachedScratchBuffer = undefined;
  return scratch;
}

export function* computeQuickDigests(size: number): ReadGenerator<QuickDigests> {
  const scratch = acquireScratchBuffer();
  const middleRange = getMidhashRange(size);
  const [headRange, tailRange] = getFingerprintRanges(size);
  const sample = scratch.subarray(0, middleRange.length);
  const isWholeFile = middleRange.length === size;
  const headOffset = isWholeFile ? headRange.position : MIDHASH_SAMPLE_BYTES;
  const tailOffset = isWholeFile ? tailRange.position : -FINGERPRINT_SAMPLE_BYTES;
  const head = scratch.subarray(headOffset).subarray(0, headRange.length);
  const tail = scratch.subarray(tailOffset).subarray(0, tailRange.length);

  // Ascending offsets minimize disk seeks.
  if (!isWholeFile) yield [head, headRange.position];
  yield [sample, middleRange.position];
  if (!isWholeFile) yield [tail, tailRange.position];

  const fingerprintHash = createHash('sha256').update(encodeFingerprintPrefix(size));
  const digests: QuickDigests = {
    midhash: createHash('sha256').update(encodeMidhashPrefix(size)).update(sample).digest(),
    fingerprint: fingerprintHash.update(head).update(tail).digest(),
    isZeroFilled: isAllZeros(head) || isAllZeros(sample),
    sample,
    head,
  };
  cachedScratchBuffer = scratch;
  return digests;
}

export function* computeSampledBlake3(size: number): ReadGenerator<SampledDigest> {
  const scratch = acquireScratchBuffer();
  const { ranges, version } = getSampledBlake3Ranges(size);
  const hasher = createBlake3Digester();
  const chunkRanges = ranges.flatMap((range) => [...splitRange(range, MIDHASH_SAMPLE_BYTES)]);
  for (const { position, length } of chunkRanges) {
    const chunk = scratch.subarray(0, length);
    yield [chunk, position];
    hasher.update(chunk);
  }
  cachedScratchBuffer = scratch;
  return { digest: hasher.digest(), version };
}

/** Computes the midhash and the fingerprint, with one read for a file of up to 1 MiB and three otherwise. */
export const computeQuickDigestsSync = (reader: SyncReader): QuickDigests =>
  runReadsSync(reader, computeQuickDigests(reader.size));

export const computeSampledBlake3Sync = (reader: SyncReader): SampledDigest =>
  runReadsSync(reader, computeSampledBlake3(reader.size));
