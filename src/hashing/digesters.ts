import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import type { FullAlgorithm } from '../contracts/algorithms.js';
import { createBlake3Digester } from './blake3.js';
import { PiecesRootDigester } from './pieces-root.js';

export interface Digester {
  update(chunk: Uint8Array): void;
  digest(): Buffer;
}

/** Raw digests by algorithm. An empty file has no `bt2-root`. */
export type FullDigests = Partial<Record<FullAlgorithm, Buffer>>;

function createCrc32Digester(): Digester {
  let checksum = 0;
  return {
    update(chunk) {
      checksum = crc32(chunk, checksum);
    },
    digest() {
      const digest = Buffer.alloc(4);
      digest.writeUInt32BE(checksum);
      return digest;
    },
  };
}

function createDigester(algorithm: FullAlgorithm): Digester {
  if (algorithm === 'crc32') return createCrc32Digester();
  if (algorithm === 'blake3') return createBlake3Digester();
  if (algorithm === 'bt2-root') return new PiecesRootDigester();
  return createHash(algorithm);
}

/** Computes several digests of the same input. */
export class MultiDigester {
  readonly #digesters: [FullAlgorithm, Digester][];

  constructor(algorithms: readonly FullAlgorithm[]) {
    this.#digesters = [...new Set(algorithms)].map((algorithm) => [algorithm, createDigester(algorithm)]);
  }

  update(chunk: Uint8Array): void {
    // An empty view may have a null data pointer, for which zlib's `crc32` returns the initial value.
    if (chunk.length === 0) return;
    for (const [, digester] of this.#digesters) digester.update(chunk);
  }

  finalizeDigests(): FullDigests {
    const digests = this.#digesters.map(([algorithm, digester]) => [algorithm, digester.digest()] as const);
    return Object.fromEntries(digests.filter(([, digest]) => digest.length > 0));
  }
}
