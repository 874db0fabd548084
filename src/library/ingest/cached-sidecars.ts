import type { CacheEventSink } from '../../model/scan-events.js';
import { type BytePath, getBaseName, getParentPath } from '../../util/byte-path.js';
import type { Batch } from '../batch.js';
import type { Context } from '../context.js';

export function createCacheEventSink({ catalog, scans }: Context<'scans'>, batch: Batch): CacheEventSink {
  const { cachedSidecars } = catalog;
  return {
    getForcedEvictionCount: () => scans.evictedSidecarCount,
    recordCachedCopy: (copy, blob) => batch.applyEvent(() => cachedSidecars.saveBlob(copy, blob)),
    recordEvictedCopy: (copyId) => batch.applyEvent(() => cachedSidecars.deleteByCopy(copyId)),
    recordEvictedBlob: (sha256) => batch.applyEvent(() => cachedSidecars.deleteByBlob(sha256)),
  };
}

/** A cached sidecar is opened with its cataloged permissions, so this evicts those at or under `path`. */
export function recordDeniedPath(
  { catalog, scans }: Context<'scans'>,
  sourceId: number,
  path: BytePath,
): void {
  const directory = catalog.directories.findByPath(sourceId, path);
  const parent = catalog.directories.findByPath(sourceId, getParentPath(path));
  if (directory) scans.evictedSidecarCount += catalog.cachedSidecars.deleteInSubtree(directory.id);
  else if (parent)
    scans.evictedSidecarCount += catalog.cachedSidecars.deleteByName(parent.id, getBaseName(path));
}
