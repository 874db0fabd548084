// The byte ranges of each sampled hash. Browsers load this module, so it must not use Node.js APIs.

export const KIB = 1024;
export const MIB = 1024 * KIB;

export interface FileRange {
  position: number;
  length: number;
}

export const MIDHASH_SAMPLE_BYTES = MIB;
/** Up to this size the midhash covers every byte. */
export const MAX_FULLY_HASHED_SIZE = MIDHASH_SAMPLE_BYTES;
export const FINGERPRINT_SAMPLE_BYTES = 64 * KIB;

/** Returns the middle 1 MiB, or the whole file if it is smaller. */
export function getMidhashRange(size: number): FileRange {
  const length = Math.min(size, MIDHASH_SAMPLE_BYTES);
  return { position: Math.floor((size - length) / 2), length };
}

/** Returns the bytes hashed before the midhash sample: `size` as a big-endian 64-bit integer. */
export function encodeMidhashPrefix(size: number): Uint8Array {
  const prefix = new Uint8Array(8);
  new DataView(prefix.buffer).setBigUint64(0, BigInt(size));
  return prefix;
}

/** Returns the bytes hashed before the head and the tail: `size` in decimal, then a colon. */
export const encodeFingerprintPrefix = (size: number): Uint8Array => new TextEncoder().encode(`${size}:`);

/** Returns the first and last 64 KiB. Under 128 KiB the tail is shortened, so that they never overlap. */
export function getFingerprintRanges(size: number): [head: FileRange, tail: FileRange] {
  const headLength = Math.min(size, FINGERPRINT_SAMPLE_BYTES);
  const tailLength = Math.min(size - headLength, FINGERPRINT_SAMPLE_BYTES);
  return [
    { position: 0, length: headLength },
    { position: size - tailLength, length: tailLength },
  ];
}

/** Returns the sampled BLAKE3 ranges, which may overlap, in hashing order, and their `hash_version`. */
export function getSampledBlake3Ranges(size: number): { ranges: FileRange[]; version: 1 | 2 } {
  if (size <= 40 * MIB) return { ranges: [{ position: 0, length: size }], version: 1 };
  const ranges = [
    { position: 0, length: 20 * MIB },
    { position: size - 20 * MIB, length: 20 * MIB },
    { position: Math.floor(size / 2), length: 5 * MIB },
  ];
  return { ranges, version: 2 };
}

/** Splits a range into consecutive ranges of at most `maxLength` bytes. */
export function* splitRange({ position, length }: FileRange, maxLength: number): Generator<FileRange> {
  for (let offset = 0; offset < length; offset += maxLength)
    yield { position: position + offset, length: Math.min(maxLength, length - offset) };
}
