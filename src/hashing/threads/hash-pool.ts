import { availableParallelism } from 'node:os';
import { type Algorithm, parseAlgorithm } from '../../contracts/algorithms.js';
import { WorkerPool } from '../../ipc/worker-pool.js';
import { deserializeError, isSerializedError } from '../../util/serialized-error.js';
import type { HashBatch, HashResult } from '../hash-batch.js';
import type { FilePath } from '../hash-file.js';
import type { Hashes, HashOptions } from '../hash-reader.js';
import type { HashTasks } from './hash-worker.js';

export interface HashFileOptions extends Pick<HashOptions, 'threads'> {
  signal?: AbortSignal;
}

const pool = new WorkerPool<HashTasks>(new URL('./hash-worker.js', import.meta.url), {
  maxWorkers: availableParallelism(),
  growEagerly: true,
});

/** Hashes `batch` on a worker thread. Batches start in call order, at most one per core at a time. */
export function hashBatch<Name extends Algorithm>(
  batch: HashBatch<Name>,
  signal?: AbortSignal,
): Promise<HashResult<Name>[]> {
  // Copied, because posting a view to a thread clones its whole underlying buffer.
  const paths = batch.paths.map((path) => (typeof path === 'string' ? path : new Uint8Array(path)));
  return pool.runTask('hashBatch', [{ ...batch, paths }], { signal });
}

/** Runs `hashFileSync` on a worker thread. Concurrent calls run in parallel, up to one per core. */
export async function hashFile<Name extends Algorithm>(
  path: FilePath,
  algorithms: readonly Name[],
  { threads, signal }: HashFileOptions = {},
): Promise<Hashes<Name>> {
  algorithms.forEach(parseAlgorithm);
  const [result] = await hashBatch({ paths: [path], algorithms, threads }, signal);
  if (!result) throw new Error(`hashBatch returned no result for ${path}`);
  if (isSerializedError(result)) throw deserializeError(result);
  return result.hashes;
}
