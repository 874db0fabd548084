import { readSync } from 'node:fs';
import { ChangedError } from '../util/errors.js';

/** A random-access byte source of known size. */
export interface SyncReader {
  size: number;
  /** Reads into the start of `into`. Returns the byte count, which may be short; 0 means end of input. */
  read(into: Uint8Array, position: number): number;
}

/** A `SyncReader` whose `read` may be asynchronous. Reads are never concurrent. */
export interface Reader {
  size: number;
  read(into: Uint8Array, position: number): number | Promise<number>;
}

/** Creates a reader that calls `pread` on `fd`. The caller must close `fd`. */
export function descriptorReader(fd: number, size: number): SyncReader {
  return { size, read: (into, position) => readSync(fd, into, 0, into.length, position) };
}

export function bytesReader(bytes: Uint8Array): SyncReader {
  return {
    size: bytes.length,
    read(into, position) {
      const part = bytes.subarray(position, position + into.length);
      into.set(part);
      return part.length;
    },
  };
}

/**
 * A computation that yields each read request, so that one implementation works with both synchronous readers
 * (`runReadsSync`) and asynchronous readers (`runReads`).
 */
export type ReadGenerator<Result> = Generator<[into: Uint8Array, position: number], Result, void>;

export function runReadsSync<Result>(reader: SyncReader, generator: ReadGenerator<Result>): Result {
  checkReaderSize(reader);
  let step = generator.next();
  while (!step.done) {
    try {
      readFullySync(reader, ...step.value);
    } catch (error) {
      // Rethrown inside the generator, so that its `finally` blocks run.
      generator.throw(error);
    }
    step = generator.next();
  }
  return step.value;
}

export async function runReads<Result>(reader: Reader, generator: ReadGenerator<Result>): Promise<Result> {
  checkReaderSize(reader);
  let step = generator.next();
  while (!step.done) {
    await readFully(reader, ...step.value).catch((error) => generator.throw(error));
    step = generator.next();
  }
  return step.value;
}

/** Fills `into` completely. Throws a `ChangedError` if the input ends first. */
export function readFullySync(reader: SyncReader, into: Uint8Array, position: number): void {
  for (let offset = 0; offset < into.length;) {
    const bytesRead = reader.read(into.subarray(offset), position + offset);
    offset += checkReadCount(bytesRead, position + offset, reader);
  }
}

async function readFully(reader: Reader, into: Uint8Array, position: number): Promise<void> {
  for (let offset = 0; offset < into.length;) {
    const bytesRead = await reader.read(into.subarray(offset), position + offset);
    offset += checkReadCount(bytesRead, position + offset, reader);
  }
}

function checkReaderSize({ size }: Reader): void {
  if (!Number.isSafeInteger(size) || size < 0)
    throw new RangeError(`reader.size must be a non-negative integer, got ${size}`);
}

function checkReadCount(bytesRead: number, position: number, { size }: Reader): number {
  if (bytesRead > 0) return bytesRead;
  if (bytesRead !== 0)
    throw new TypeError(`reader.read must return the number of bytes read, got ${bytesRead}`);
  throw new ChangedError(`ended at byte ${position} of ${size}; retry when no process is writing to it`);
}
