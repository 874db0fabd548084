import type { ServerResponse } from 'node:http';
import { allocateSharedReadBuffer } from '../hashing/read-buffer.js';
import type { OpenFile } from '../storage/open-file.js';
import type { ByteRange } from './conditional-requests.js';

const CHUNK_BYTES = 512 * 1024;
/** For the first read, because a seeking player disconnects after a few packets, and under memory pressure. */
const SMALL_CHUNK_BYTES = 64 * 1024;
/** While this many large buffers are in use, chunks are small, so that slow clients hold little memory. */
const MAX_LARGE_BUFFERS = 64;
const BUFFER_DATA_OFFSET = allocateSharedReadBuffer(0).byteOffset;

/** Shared memory is freed only after garbage collection in every worker that used it, so it is pooled. */
const smallBuffers: ArrayBufferLike[] = [];
const largeBuffers: ArrayBufferLike[] = [];
let largeChunkCount = 0;

const getBufferPool = (length: number) => (length > SMALL_CHUNK_BYTES ? largeBuffers : smallBuffers);

function acquireBuffer(length: number): Uint8Array {
  const capacity = length > SMALL_CHUNK_BYTES ? CHUNK_BYTES : SMALL_CHUNK_BYTES;
  return new Uint8Array(
    getBufferPool(length).pop() ?? allocateSharedReadBuffer(capacity).buffer,
    BUFFER_DATA_OFFSET,
  );
}

/** Pass the result to `releaseChunk` once it has been written. */
async function readChunk(file: OpenFile, position: number, length: number): Promise<Uint8Array> {
  const isLarge = length > SMALL_CHUNK_BYTES;
  if (isLarge) largeChunkCount++;
  try {
    return await file.readIntoSharedBuffer(position, length, () => acquireBuffer(length));
  } catch (error) {
    if (isLarge) largeChunkCount--;
    throw error;
  }
}

function releaseChunk({ buffer, length }: Uint8Array): void {
  if (length > SMALL_CHUNK_BYTES) largeChunkCount--;
  getBufferPool(length).push(buffer);
}

/** Resolves when `bytes` can be reused: with true if written, or false if the client disconnected. */
function writeChunk(response: ServerResponse, bytes: Uint8Array): Promise<boolean> {
  return new Promise((resolve) => {
    // A pipelined response that is still queued gets no `close` event, so listen on the socket.
    const { socket } = response.req;
    if (socket.destroyed) return resolve(false);
    const onClose = () => resolve(false);
    socket.once('close', onClose);
    response.write(bytes, (error) => {
      socket.off('close', onClose);
      resolve(!error);
    });
  });
}

/**
 * Streams a byte range, reading each chunk while the previous one is written, so a slow client uses at most
 * two buffers. Calls `writeHead` only after the first read, so that an error in that read can still set the
 * status.
 */
export async function streamFile(
  file: OpenFile,
  { start, end }: ByteRange,
  writeHead: () => ServerResponse,
): Promise<void> {
  let response: ServerResponse | undefined;
  let pendingWrite = Promise.resolve(true);
  for (let position = start; position <= end;) {
    const maxLength = response && largeChunkCount < MAX_LARGE_BUFFERS ? CHUNK_BYTES : SMALL_CHUNK_BYTES;
    const length = Math.min(maxLength, end + 1 - position);
    const bytes = await readChunk(file, position, length);
    if (!(await pendingWrite)) return releaseChunk(bytes);
    response ??= writeHead();
    pendingWrite = writeChunk(response, bytes).finally(() => releaseChunk(bytes));
    position += length;
  }
  (response ?? writeHead()).end();
}
