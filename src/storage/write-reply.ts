import { writevSync } from 'node:fs';
import { getSystemErrorCode } from '../util/errors.js';

/** Writes a READ reply in one system call, as the FUSE device requires. */
export function writeReply(outputFd: number, parts: Uint8Array[]): void {
  try {
    writevSync(outputFd, parts);
  } catch (error) {
    // ENOENT means that the request is no longer pending, which is not an error of the copy.
    if (getSystemErrorCode(error) !== 'ENOENT') throw error;
  }
}
