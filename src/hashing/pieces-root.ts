import { createHash, hash } from 'node:crypto';
import type { Digester } from './digesters.js';
import { KIB } from './sampling.js';

const BLOCK_BYTES = 16 * KIB;

const hashNodePair = (left: Buffer, right: Buffer) => hash('sha256', Buffer.concat([left, right]), 'buffer');

/** The BEP 52 `pieces root`: a SHA-256 Merkle tree over 16 KiB blocks, built in logarithmic memory. */
export class PiecesRootDigester implements Digester {
  /** Indexed by height: the root of a complete subtree that has no right sibling yet. */
  readonly #pendingRoots: (Buffer | undefined)[] = [];
  #blockHash = createHash('sha256');
  #blockLength = 0;

  update(chunk: Uint8Array): void {
    for (let offset = 0; offset < chunk.length;) {
      const part = chunk.subarray(offset, offset + BLOCK_BYTES - this.#blockLength);
      offset += part.length;
      if (part.length === BLOCK_BYTES) {
        this.#addNode(hash('sha256', part, 'buffer'), 0);
        continue;
      }
      this.#blockHash.update(part);
      this.#blockLength += part.length;
      if (this.#blockLength === BLOCK_BYTES) this.#finishBlock();
    }
  }

  /** Returns an empty buffer for empty input, which has no root. */
  digest(): Buffer {
    // The last block is not padded. A missing leaf is 32 zero bytes, not the hash of a zero-filled block.
    if (this.#blockLength > 0) this.#finishBlock();
    let padding: Buffer = Buffer.alloc(32);
    for (let height = 0; height < this.#pendingRoots.length - 1; height++) {
      if (this.#pendingRoots[height]) this.#addNode(padding, height);
      padding = hashNodePair(padding, padding);
    }
    return this.#pendingRoots.at(-1) ?? Buffer.alloc(0);
  }

  #finishBlock(): void {
    this.#addNode(this.#blockHash.digest(), 0);
    this.#blockHash = createHash('sha256');
    this.#blockLength = 0;
  }

  #addNode(node: Buffer, height: number): void {
    const left = this.#pendingRoots[height];
    this.#pendingRoots[height] = left ? undefined : node;
    if (left) this.#addNode(hashNodePair(left, node), height + 1);
  }
}
