import type { ScannedDirectory } from '../../model/scan-events.js';
import type { Context } from '../context.js';

/** Inserts or updates a directory, and marks it as open. Returns its id. */
export function enterDirectory(
  { catalog, dirty, scans }: Context<'dirty' | 'scans'>,
  directory: ScannedDirectory,
): number {
  const { sourceId, path, mountPoint, device, traversePermission, hasSingleMovie } = directory;
  const existing = catalog.directories.findByPath(sourceId, path);
  const id = existing?.id ?? catalog.directories.insertDirectory({ missing: 0, ...directory });
  scans.openDirectories.set(id, sourceId);
  scans.blockedCopyCounts.set(id, 0);
  if (directory.parentId !== null) releaseBlockedCopies({ catalog, scans }, directory.parentId);
  if (!existing) return id;
  if (
    existing.missing ||
    existing.mountPoint !== mountPoint ||
    existing.device !== device ||
    existing.traversePermission !== traversePermission ||
    existing.isPrivate !== directory.isPrivate ||
    existing.hasSingleMovie !== hasSingleMovie
  )
    catalog.directories.updateDirectory(id, { ...directory, missing: 0 });
  if (existing.device !== device) catalog.copies.setDevice(id, device);
  if (existing.traversePermission !== traversePermission) markSubtreeDirty({ catalog, dirty }, id);
  if (hasSingleMovie && !existing.hasSingleMovie)
    catalog.classificationQueue.enqueueUnclassifiedInSubtree(id);
  return id;
}

/** Stops blocking the media in a directory, because the siblings that are evidence for them are recorded. */
export function releaseBlockedCopies({ catalog, scans }: Context<'scans'>, directoryId: number): void {
  if (scans.blockedCopyCounts.get(directoryId)) catalog.classificationQueue.unblockDirectory(directoryId);
  scans.blockedCopyCounts.delete(directoryId);
}

export function closeDirectory({ catalog, scans }: Context<'scans'>, directoryId: number): void {
  scans.openDirectories.delete(directoryId);
  scans.blockedCopyCounts.delete(directoryId);
  catalog.classificationQueue.unblockDirectory(directoryId);
}

/** Closes the open directories of the matching sources. `isComplete`: all their files have been reported. */
export function closeDirectories(
  context: Context<'scans'>,
  matchesSource: (sourceId: number) => boolean,
  isComplete: boolean,
): void {
  const { openDirectories } = context.scans;
  for (const [directoryId, sourceId] of openDirectories)
    if (matchesSource(sourceId)) closeDirectory(context, directoryId);
  // An earlier process may have exited while copies were blocked.
  if (isComplete && openDirectories.size === 0) context.catalog.classificationQueue.unblockAllCopies();
}

export function markSubtreeDirty({ catalog, dirty }: Context<'dirty'>, directoryId: number): void {
  for (const contentId of catalog.copies.listContentIdsInSubtree(directoryId)) dirty.markContent(contentId);
}
