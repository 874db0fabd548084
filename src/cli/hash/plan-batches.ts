import { statSync } from 'node:fs';
import { type Algorithm, isFullAlgorithm } from '../../contracts/algorithms.js';
import type { HashBatch } from '../../hashing/hash-batch.js';
import type { FilePath } from '../../hashing/hash-file.js';
import { getSampleRanges } from '../../hashing/hash-reader.js';
import { KIB, MIB } from '../../hashing/sampling.js';

// A cost is measured in bytes to hash.
const OPEN_COST_BYTES = 64 * KIB;
/** Large enough to amortize a worker message, and small enough for steady output. */
const MAX_BATCH_COST_BYTES = 8 * MIB;
/** A smaller job finishes before a thread pool has started. */
const MIN_POOL_COST_BYTES = 64 * MIB;

export interface PlannedBatch extends HashBatch {
  paths: FilePath[];
}

/** Splits `paths` into batches, in order, and decides whether a thread pool is worthwhile. */
export function planBatches(
  paths: FilePath[],
  algorithms: readonly Algorithm[],
  coreCount: number,
): { batches: PlannedBatch[]; shouldUsePool: boolean } {
  const groups: { paths: FilePath[]; cost: number }[] = [];
  for (const path of paths) {
    const cost = OPEN_COST_BYTES + countBytesToRead(getFileSize(path), algorithms);
    const lastGroup = groups.at(-1);
    if (lastGroup && lastGroup.cost + cost <= MAX_BATCH_COST_BYTES) {
      lastGroup.paths.push(path);
      lastGroup.cost += cost;
    } else groups.push({ paths: [path], cost });
  }

  const totalCost = groups.reduce((sum, { cost }) => sum + cost, 0);
  let remainingCost = totalCost;
  const batches = groups.map(({ paths, cost }) => {
    remainingCost -= cost;
    // One file per core is cheapest. Use several threads only if later batches cannot occupy the other cores.
    return { paths, algorithms, threads: remainingCost < 2 * (coreCount - 1) * cost ? coreCount : 1 };
  });
  return { batches, shouldUsePool: coreCount > 1 && batches.length > 1 && totalCost >= MIN_POOL_COST_BYTES };
}

function countBytesToRead(size: number, algorithms: readonly Algorithm[]): number {
  if (algorithms.some(isFullAlgorithm)) return size;
  return getSampleRanges(size, algorithms).reduce((sum, { length }) => sum + length, 0);
}

function getFileSize(path: FilePath): number {
  try {
    return statSync(path).size;
  } catch {
    // Hashing reports the error, in output order.
    return 0;
  }
}
