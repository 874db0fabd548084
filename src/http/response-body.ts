import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';

/** The row count of one query of a streamed response. */
export const ROWS_PER_CHUNK = 500;

const CHUNK_LENGTH = 64 * 1024;

/** Joins `parts` until the text has `CHUNK_LENGTH` characters. A shorter result is the last one. */
function readChunk(parts: Iterator<string>): string {
  let chunk = '';
  while (chunk.length < CHUNK_LENGTH) {
    const { done, value } = parts.next();
    if (done) break;
    chunk += value;
  }
  return chunk;
}

/**
 * Returns a short body as a string, and a long one as a stream that respects backpressure and yields to the
 * event loop between chunks. Each of `parts` must be at most one row, so that a chunk stays small.
 */
export function createResponseBody(parts: Generator<string>): string | Readable {
  let chunk = readChunk(parts);
  if (chunk.length < CHUNK_LENGTH) return chunk;
  async function* generateChunks() {
    for (; chunk !== ''; chunk = readChunk(parts)) {
      yield chunk;
      await setImmediate();
    }
  }
  return Readable.from(generateChunks(), { objectMode: false });
}
