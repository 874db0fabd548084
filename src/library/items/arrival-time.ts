import { type Copy, isLocalCopy } from '../../model/copy.js';
import type { Context } from '../context.js';

/**
 * Returns when `copy` counts as added to the library, in milliseconds. The first scan of a source uses the
 * ctime, so that an old collection is not all new. The mtime may come from an archive or from a wrong clock.
 */
export function getArrivalTime({ sources }: Context<'sources'>, copy: Copy): number {
  const now = Date.now();
  const isFirstScan = isLocalCopy(copy) && sources.getSource(copy.sourceId).scannedAt === null;
  return isFirstScan && copy.ctime > 0 ? Math.min(now, Math.floor(copy.ctime / 1000)) : now;
}
