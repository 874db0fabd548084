import type { Catalog } from '../catalog/catalog.js';
import type { NewFile } from '../contracts/file-info.js';
import { ROOT_INODE } from '../model/entry.js';
import { iterateListedFiles } from './file-listing.js';

/** Yields the files at or under any of `inodes` that were added at `since` or later, newest first. */
export function* iterateNewFiles(catalog: Catalog, inodes: Set<number>, since: number): Generator<NewFile> {
  const isSelected = (inode: number | undefined): boolean =>
    inode !== undefined && (inodes.has(inode) || isSelected(catalog.entries.findParentInode(inode)));
  const viewIds = new Set([...inodes].flatMap((inode) => catalog.views.listViewIdsAt(inode)));
  const arrivals = [...viewIds].flatMap((viewId) => catalog.arrivals.listAddedSince(since, viewId));
  for (const { inode, addedAt } of arrivals.sort((left, right) => right.addedAt - left.addedAt))
    if (inodes.has(ROOT_INODE) || isSelected(inode))
      for (const file of iterateListedFiles(catalog, inode))
        yield { ...file, added: new Date(addedAt).toISOString() };
}
