// The browser entry point. It uses neither Node.js APIs nor WebCrypto, which is unavailable over plain HTTP.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { cidOf } from './hashing/cid.js';
import {
  encodeFingerprintPrefix,
  encodeMidhashPrefix,
  type FileRange,
  getFingerprintRanges,
  getMidhashRange,
} from './hashing/sampling.js';

export { cidOf, type ParsedCid, parseCid } from './hashing/cid.js';

/** The subset of `Blob` that hashing uses. */
export interface BlobLike {
  readonly size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

async function hashRanges(blob: BlobLike, prefix: Uint8Array, ranges: FileRange[]): Promise<Uint8Array> {
  const hash = sha256.create().update(prefix);
  for (const { position, length } of ranges) {
    const bytes = new Uint8Array(await blob.slice(position, position + length).arrayBuffer());
    if (bytes.length !== length)
      throw new RangeError(`expected ${length} bytes at offset ${position}, got ${bytes.length}`);
    hash.update(bytes);
  }
  return hash.digest();
}

/** Returns the midhash CID. Reads at most 1 MiB of `blob`. */
export async function midhash(
  blob: BlobLike,
  algorithm: 'midhash' | 'midhash-raw' = 'midhash',
): Promise<string> {
  return cidOf(
    algorithm,
    await hashRanges(blob, encodeMidhashPrefix(blob.size), [getMidhashRange(blob.size)]),
  );
}

/** Returns the fingerprint in hex. Reads at most 128 KiB of `blob`. */
export async function fingerprint(blob: BlobLike): Promise<string> {
  return bytesToHex(
    await hashRanges(blob, encodeFingerprintPrefix(blob.size), getFingerprintRanges(blob.size)),
  );
}
