// Worker entry point of the hash pool.
import { registerTasks, throwIfCancelled } from '../../ipc/worker.js';
import { type HashBatch, hashBatchSync } from '../hash-batch.js';

const tasks = { hashBatch: (batch: HashBatch) => hashBatchSync(batch, throwIfCancelled) };
export type HashTasks = typeof tasks;
registerTasks(tasks);
