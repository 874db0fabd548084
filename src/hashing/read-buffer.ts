/**
 * malloc returns a large block at page offset 16. AMD Zen processors copy from the page cache to that offset
 * five times more slowly (`rep movsb`), so this padding moves the buffer to page offset 2048.
 */
const PADDING_BYTES = 2048 - 16;

/** Allocates an uninitialized buffer for file reads. */
export const allocateReadBuffer = (size: number): Buffer =>
  Buffer.allocUnsafe(PADDING_BYTES + size).subarray(PADDING_BYTES);

export const allocateSharedReadBuffer = (size: number): Uint8Array =>
  new Uint8Array(new SharedArrayBuffer(PADDING_BYTES + size), PADDING_BYTES);
