import { registerTasks, sendHeartbeat } from '../../ipc/worker.js';
import { type SerializedError, serializeError } from '../../util/serialized-error.js';
import { identifyFile } from './identify-file.js';
import { listDirectory } from './list-directory.js';
import { readArchive } from './read-archive.js';
import { resolveSourceRoot } from './resolve-root.js';
import { statFile } from './stat-file.js';

export interface BatchResponse<Result> {
  results: (Result | SerializedError)[];
  elapsedMs: number;
}

function createBatchTask<Request, Result>(task: (request: Request) => Result | Promise<Result>) {
  return async (requests: Request[]): Promise<BatchResponse<Result>> => {
    const startedAt = performance.now();
    const results: (Result | SerializedError)[] = [];
    for (const request of requests) {
      try {
        results.push(await task(request));
      } catch (error) {
        results.push(serializeError(error));
      }
      sendHeartbeat();
    }
    return { results, elapsedMs: performance.now() - startedAt };
  };
}

const tasks = {
  resolveRoot: createBatchTask(resolveSourceRoot),
  listDirectory: createBatchTask(listDirectory),
  statFile: createBatchTask(statFile),
  identifyFile: createBatchTask(identifyFile),
  readArchive: createBatchTask(readArchive),
};
export type ScannerTasks = typeof tasks;
registerTasks(tasks);
