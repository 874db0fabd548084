// The memory that the reading thread shares with the digest workers: a ring buffer and progress counters.
import type { MessagePort } from 'node:worker_threads';
import type { FullAlgorithm } from '../../contracts/algorithms.js';
import { type FileRange, MIB } from '../sampling.js';

export const CHUNK_BYTES = MIB;
/** Large enough for reading to continue while a digest worker starts. */
export const RING_BYTES = 16 * CHUNK_BYTES;

export const getRingSlot = (ring: Uint8Array, { position, length }: FileRange): Uint8Array =>
  ring.subarray(position % RING_BYTES).subarray(0, length);

/** A chunk count that one thread writes and other threads wait on. */
export type SharedCounter = Int32Array;

export const NOT_STARTED = -1;
/** The final counter value: the reading thread has stopped, or a digest worker has posted its reply. */
export const ENDED = 2 ** 31 - 1;

export const createCounter = (): SharedCounter => new Int32Array(new SharedArrayBuffer(4)).fill(NOT_STARTED);

export function setCounter(counter: SharedCounter, count: number): void {
  Atomics.store(counter, 0, count);
  Atomics.notify(counter, 0);
}

/** Blocks until the counter reaches `minCount` or is unchanged for `timeoutMs`. Returns its value. */
export function waitForCounter(counter: SharedCounter, minCount: number, timeoutMs?: number): number {
  for (;;) {
    const count = Atomics.load(counter, 0);
    if (count >= minCount) return count;
    if (Atomics.wait(counter, 0, count, timeoutMs) === 'timed-out') return Atomics.load(counter, 0);
  }
}

export interface DigestTask {
  algorithms: FullAlgorithm[];
  size: number;
  ring: Uint8Array;
  readCounter: SharedCounter;
  digestedCounter: SharedCounter;
  replyPort: MessagePort;
}

export type DigestReply = { digests: Record<string, Uint8Array> } | { error: unknown };
