import type { Copy } from '../../model/copy.js';
import type { Context } from '../context.js';

/** Returns true if a file that has left its path may be one that is still unsettled elsewhere. */
export type MoveDetector = (copy: Pick<Copy, 'id' | 'size'>) => boolean;

/**
 * A move between disks is a copy and a deletion, and the new file is not read before it has settled. An
 * unsettled file can be the destination if it has the same size, or if its size was read before the deletion.
 */
export function createMoveDetector({ scans, catalog }: Context<'scans'>): MoveDetector {
  const summaries = catalog.sources
    .listActive()
    .flatMap(({ id, offline }) => (offline ? [] : (scans.unsettledFiles.get(id) ?? [])))
    .filter(({ sizes }) => sizes.size > 0);
  const previousTimes = scans.removalDelayTimes;
  scans.removalDelayTimes = new Map();
  const now = performance.now();
  return ({ id, size }) => {
    const delayedAt = previousTimes.get(id) ?? now;
    const isDelayed = summaries.some(({ sizes, checkedAt }) => sizes.has(size) || checkedAt < delayedAt);
    if (isDelayed) scans.removalDelayTimes.set(id, delayedAt);
    return isDelayed;
  };
}
