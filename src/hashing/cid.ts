import { base16 } from 'multiformats/bases/base16';
import { CID } from 'multiformats/cid';
import { create as createMultihash } from 'multiformats/hashes/digest';
import { FULL_ALGORITHMS, type FullAlgorithm } from '../contracts/algorithms.js';

export interface ParsedCid {
  algorithm: 'midhash' | FullAlgorithm;
  digest: Uint8Array;
}

const RAW_CODEC = 0x55;

const MULTIHASHES: Record<ParsedCid['algorithm'], { code: number; digestLength: number }> = {
  midhash: { code: 0x1000, digestLength: 32 },
  sha256: { code: 0x12, digestLength: 32 },
  sha1: { code: 0x11, digestLength: 20 },
  md5: { code: 0xd5, digestLength: 16 },
  crc32: { code: 0x0132, digestLength: 4 },
  blake3: { code: 0x1e, digestLength: 32 },
  'sha3-256': { code: 0x16, digestLength: 32 },
  'sha3-384': { code: 0x15, digestLength: 48 },
  'bt2-root': { code: 0xb702, digestLength: 32 },
};

const ALGORITHM_BY_CODE = new Map(
  (['midhash', ...FULL_ALGORITHMS] as const).map((name) => [MULTIHASHES[name].code, name]),
);

/** Exceeds the length of every supported CID. The limit matters because base58 decoding is quadratic. */
const MAX_CID_LENGTH = 128;

/**
 * Encodes a digest (bytes or hex) as a base32 CIDv1. The codec is raw, except for `midhash`, which uses its
 * multihash code as the codec.
 */
export function cidOf(
  algorithm: 'midhash' | 'midhash-raw' | FullAlgorithm,
  value: Uint8Array | string,
): string {
  const { code, digestLength } = MULTIHASHES[algorithm === 'midhash-raw' ? 'midhash' : algorithm];
  const digest = typeof value === 'string' ? base16.baseDecode(value.toLowerCase()) : value;
  if (digest.length !== digestLength)
    throw new RangeError(`a ${algorithm} digest has ${digestLength} bytes, got ${digest.length}`);
  return CID.createV1(algorithm === 'midhash' ? code : RAW_CODEC, createMultihash(code, digest)).toString();
}

/**
 * Returns the algorithm and digest of a CID, based on its multihash code; the codec is ignored. Returns
 * undefined if `text` is not a CID of a supported algorithm.
 */
export function parseCid(text: string): ParsedCid | undefined {
  if (text.length > MAX_CID_LENGTH) return undefined;
  try {
    // Base32 (prefix b) and base36 (prefix k) are case-insensitive; base58 is case-sensitive.
    const { code, digest } = CID.parse(/^[bk]/i.test(text) ? text.toLowerCase() : text).multihash;
    const algorithm = ALGORITHM_BY_CODE.get(code);
    const isSupported = algorithm && digest.length === MULTIHASHES[algorithm].digestLength;
    return isSupported ? { algorithm, digest } : undefined;
  } catch {
    return undefined;
  }
}
