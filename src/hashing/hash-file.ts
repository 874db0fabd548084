import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import type { Algorithm } from '../contracts/algorithms.js';
import { ChangedError, UserError } from '../util/errors.js';
import { wrapFileError } from '../util/file-error.js';
import { type Hashes, type HashOptions, hashReaderSync } from './hash-reader.js';
import { descriptorReader, type SyncReader } from './reader.js';

/** A `Buffer` allows a path that is not valid UTF-8. */
export type FilePath = string | Buffer;

/** Without O_NONBLOCK, opening a FIFO blocks until it has a writer. */
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;

/**
 * Opens a regular file and passes a reader to the synchronous callback `use`. Throws a `UserError` that names
 * `path` if the file cannot be read, and a `ChangedError` if its size or mtime changes during the call.
 */
export function withFileSync<Result>(path: FilePath, use: (reader: SyncReader) => Result): Result {
  try {
    const fd = openSync(path, OPEN_FLAGS);
    try {
      return withUnchangedFile(fd, use);
    } finally {
      closeSync(fd);
    }
  } catch (error) {
    throw wrapFileError(path, error);
  }
}

function withUnchangedFile<Result>(fd: number, use: (reader: SyncReader) => Result): Result {
  const statBefore = fstatSync(fd, { bigint: true });
  if (statBefore.isDirectory()) throw new UserError('is a directory; pass the files in it instead');
  if (!statBefore.isFile())
    throw new UserError('is a pipe or a device; copy its content to a regular file first');
  const reader = descriptorReader(fd, Number(statBefore.size));
  const result = use(reader);
  const statAfter = fstatSync(fd, { bigint: true });
  if (statAfter.size !== statBefore.size || statAfter.mtimeNs !== statBefore.mtimeNs)
    throw new ChangedError('changed while it was being read; retry when no process is writing to it');
  // Files in /proc report a size of 0 although they have content.
  if (reader.size === 0 && reader.read(new Uint8Array(1), 0) > 0)
    throw new UserError('reports size 0 but is not empty; copy it to a regular file first');
  return result;
}

export function hashFileSync<Name extends Algorithm>(
  path: FilePath,
  algorithms: readonly Name[],
  options?: HashOptions,
): Hashes<Name> {
  return withFileSync(path, (reader) => hashReaderSync(reader, algorithms, options));
}
