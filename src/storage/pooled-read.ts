import { allocateSharedReadBuffer } from '../hashing/read-buffer.js';
import type { ContentReader } from './content-reader.js';

const MIN_BUFFER_BYTES = 128 * 1024;
const MAX_POOLED_BUFFERS = 8;
const bufferPool: Uint8Array[] = [];

function acquireSharedBuffer(size: number): Uint8Array {
  const pooled = bufferPool.pop();
  return pooled && pooled.length >= size
    ? pooled
    : allocateSharedReadBuffer(Math.max(size, MIN_BUFFER_BYTES));
}

/** Reads a range into shared memory that is valid only during the call of `consume`. */
export async function readIntoPooledBuffer(
  reader: ContentReader,
  position: number,
  length: number,
  consume: (bytes: Uint8Array) => void,
): Promise<void> {
  const buffer = acquireSharedBuffer(length);
  const bytes = buffer.subarray(0, length);
  await reader.read(bytes, position);
  consume(bytes);
  // Pooled only after a success, because a worker that timed out may still write to the buffer.
  if (bufferPool.length < MAX_POOLED_BUFFERS) bufferPool.push(buffer);
}
