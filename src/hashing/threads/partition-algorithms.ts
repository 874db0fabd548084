import type { FullAlgorithm } from '../../contracts/algorithms.js';

/** Microseconds per MiB on a recent x86 core. Only the ratios matter. */
const COSTS: Record<FullAlgorithm, number> = {
  blake3: 150,
  crc32: 240,
  sha1: 620,
  sha256: 660,
  'bt2-root': 850,
  md5: 1560,
  'sha3-256': 2450,
  'sha3-384': 3040,
};
const READ_COST = 130;

/**
 * Partitions `algorithms` among at most `maxThreads` threads. It minimizes the highest cost per thread, then
 * the thread count. The first partition is for the reading thread.
 */
export function partitionAlgorithms(
  algorithms: readonly FullAlgorithm[],
  maxThreads: number,
): FullAlgorithm[][] {
  const sorted = [...new Set(algorithms)].sort((left, right) => COSTS[right] - COSTS[left]);
  let best = assignGreedily(sorted, 1);
  for (let threadCount = 2; threadCount <= Math.min(maxThreads, sorted.length); threadCount++) {
    const assignment = assignGreedily(sorted, threadCount);
    if (assignment.maxCost < best.maxCost) best = assignment;
  }
  return best.partitions;
}

/** Assigns each algorithm to the least loaded thread. `sortedAlgorithms` is in descending order of cost. */
function assignGreedily(sortedAlgorithms: FullAlgorithm[], threadCount: number) {
  const threads = Array.from({ length: threadCount }, (_, index) => ({
    algorithms: [] as FullAlgorithm[],
    cost: index === 0 ? READ_COST : 0,
  }));
  for (const algorithm of sortedAlgorithms) {
    const leastLoaded = threads.reduce((left, right) => (right.cost < left.cost ? right : left));
    leastLoaded.algorithms.push(algorithm);
    leastLoaded.cost += COSTS[algorithm];
  }
  return {
    partitions: threads.map(({ algorithms }) => algorithms),
    maxCost: Math.max(...threads.map(({ cost }) => cost)),
  };
}
