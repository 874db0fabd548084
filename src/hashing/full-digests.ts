import type { FullAlgorithm } from '../contracts/algorithms.js';
import { type FullDigests, MultiDigester } from './digesters.js';
import { allocateReadBuffer } from './read-buffer.js';
import { type ReadGenerator, runReadsSync, type SyncReader } from './reader.js';
import { MIB, splitRange } from './sampling.js';
import { ParallelDigester } from './threads/parallel-digester.js';
import { partitionAlgorithms } from './threads/partition-algorithms.js';
import { CHUNK_BYTES } from './threads/ring-buffer.js';

export interface FullHashOptions {
  /** The maximum number of threads that compute digests, including the calling thread. Default: 1. */
  threads?: number;
  /** Called on the calling thread after each read. It may block, or throw to cancel. */
  onChunk?: (position: number, length: number) => void;
}

/** In bytes. A smaller file is hashed in less time than a worker thread takes to start. */
export const MIN_PARALLEL_FILE_BYTES = 32 * MIB;

type ChunkDigester = Pick<ParallelDigester, keyof ParallelDigester>;

function createDigester(size: number, algorithms: readonly FullAlgorithm[], threads: number): ChunkDigester {
  const partitions = partitionAlgorithms(algorithms, size < MIN_PARALLEL_FILE_BYTES ? 1 : threads);
  if (partitions.length > 1) return new ParallelDigester(size, partitions);
  const digester = new MultiDigester(algorithms);
  const buffer = allocateReadBuffer(Math.min(CHUNK_BYTES, size));
  return {
    acquireBuffer: ({ length }) => buffer.subarray(0, length),
    update: (chunk) => digester.update(chunk),
    finalizeDigests: () => digester.finalizeDigests(),
    close() {},
  };
}

/** Reads the input once, sequentially. The chunk passed to `onBytes` is valid only during that call. */
export function* computeFullDigests(
  size: number,
  algorithms: readonly FullAlgorithm[],
  { threads = 1, onChunk }: FullHashOptions,
  onBytes?: (chunk: Uint8Array, position: number) => void,
): ReadGenerator<FullDigests> {
  const digester = createDigester(size, algorithms, threads);
  try {
    for (const range of splitRange({ position: 0, length: size }, CHUNK_BYTES)) {
      const chunk = digester.acquireBuffer(range);
      yield [chunk, range.position];
      onChunk?.(range.position, range.length);
      onBytes?.(chunk, range.position);
      digester.update(chunk);
    }
    return digester.finalizeDigests();
  } finally {
    digester.close();
  }
}

/** Reads every byte once, in order, on the calling thread, regardless of `options.threads`. */
export function computeFullDigestsSync(
  reader: SyncReader,
  algorithms: readonly FullAlgorithm[],
  options: FullHashOptions = {},
): FullDigests {
  return runReadsSync(reader, computeFullDigests(reader.size, algorithms, options));
}
