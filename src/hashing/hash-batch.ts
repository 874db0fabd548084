import type { Algorithm } from '../contracts/algorithms.js';
import { UserError } from '../util/errors.js';
import { type SerializedError, serializeError } from '../util/serialized-error.js';
import { hashFileSync } from './hash-file.js';
import type { Hashes } from './hash-reader.js';

/** Files to hash sequentially. A batch and its results are plain data, so they can be posted to a thread. */
export interface HashBatch<Name extends Algorithm = Algorithm> {
  paths: (string | Uint8Array)[];
  algorithms: readonly Name[];
  threads?: number;
}

export type HashResult<Name extends Algorithm = Algorithm> = { hashes: Hashes<Name> } | SerializedError;

/** Returns one result per path, in order. A `UserError` becomes a result; any other error is thrown. */
export function hashBatchSync({ paths, algorithms, threads }: HashBatch, onChunk?: () => void): HashResult[] {
  return paths.map((path) => {
    try {
      const filePath = typeof path === 'string' ? path : Buffer.from(path);
      return { hashes: hashFileSync(filePath, algorithms, { threads, onChunk }) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return serializeError(error);
    }
  });
}
