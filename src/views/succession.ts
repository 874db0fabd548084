import type { Copy } from '../model/copy.js';
import type { Entry } from '../model/entry.js';
import type { Item } from '../model/item.js';
import { getFileType, getStemKey } from '../parser/file-type.js';
import { findPreferredPath, listItemPaths } from './candidate-paths.js';
import type { Placement } from './placement.js';
import type { TreeWriter } from './tree-writer.js';

// How a name passes between the versions of a movie, episode or track when one is deleted or returns.

/** A version that was added at most this long ago counts as the replacement of a deleted one. */
const REPLACEMENT_WINDOW_MS = 24 * 60 * 60_000;

/** Gives the name of `deletedEntry` to the version that replaces it. Returns the id of the item that moved. */
export function promoteSuccessor(
  tree: TreeWriter,
  deletedItem: Item,
  deletedEntry: Entry,
  returnedItemIds: Set<number>,
): number | undefined {
  const item = findSuccessor(tree, deletedItem, deletedEntry, returnedItemIds);
  const copy = item && tree.catalog.copies.findById(item.copyId);
  const promotion = copy && findPromotion(tree, item, copy, deletedEntry.name);
  if (!promotion || !moveEntry(tree, promotion.entry, promotion.newPath)) return undefined;
  tree.catalog.entries.setFormerName(promotion.entry.inode, promotion.entry.name);
  return item.id;
}

/** Returns the entry of `item` and its path with the stem of `name`, if it prefers that to its current path. */
function findPromotion(
  { catalog, view }: TreeWriter,
  item: Item,
  copy: Copy,
  name: string,
): { entry: Entry; newPath: string[] } | undefined {
  const entry = catalog.entries.findByItem(item.id, view.id);
  if (!entry || copy.type === 'disc') return undefined;

  const getStem = (path: string[]) => getStemKey(path.at(-1) ?? '');
  const stems = [getStemKey(name), getStemKey(entry.name)];
  const candidates = listItemPaths(catalog, view.id, item, copy);
  const newPath = findPreferredPath(candidates, (path) => stems.includes(getStem(path)));
  return newPath && getStem(newPath) === stems[0] ? { entry, newPath } : undefined;
}

/** Returns a version that had the name before, or else one whose file arrived recently, after the deleted one. */
function findSuccessor(
  { catalog }: TreeWriter,
  deletedItem: Item,
  { parentInode, name }: Entry,
  returnedItemIds: Set<number>,
): Item | undefined {
  const formerHolder = catalog.entries.findFormerHolder(parentInode, deletedItem.itemKey, name);
  if (formerHolder) return formerHolder;
  const since = Math.max(Date.now() - REPLACEMENT_WINDOW_MS, deletedItem.visibleSince);
  const item = catalog.entries.findNewestVersion(parentInode, deletedItem.itemKey, since);
  // An older item has only returned, and one from the future was listed before the clock was set back.
  const isNewer = item && item.id > deletedItem.id && item.visibleSince <= Date.now();
  const copy = isNewer && !returnedItemIds.has(item.id) && catalog.copies.findById(item.copyId);
  // Two files that one scan has found are both older than either item. A peer's copy has no ctime.
  return copy && (copy.recordId !== null || copy.ctime / 1000 > deletedItem.visibleSince) ? item : undefined;
}

/** Undoes the promotion of a version to the name of `returningEntry`. Returns the id of the item that moved. */
export function demoteSuccessor(tree: TreeWriter, returningEntry: Entry): number | undefined {
  const { entries } = tree.catalog;
  const { parentInode, name } = returningEntry;
  const stem = getStemKey(name);
  for (const holderName of entries.listNamesByStem(parentInode, stem)) {
    const [inode] =
      (getStemKey(holderName) === stem && entries.findStatByName(parentInode, holderName)) || [];
    const formerName = inode && entries.findFormerName(inode);
    if (!inode || !formerName) continue;
    const holder = entries.findByInode(inode) as Entry;
    if (!moveEntry(tree, holder, [...entries.getPathInView(parentInode), formerName])) continue;
    entries.setFormerName(inode, holderName);
    return holder.itemId ?? undefined;
  }
  return undefined;
}

/** For an entry whose file still exists. No version may later move back to its name. */
export function releaseName({ catalog, view }: TreeWriter, item: Item, { parentInode, name }: Entry): void {
  const formerHolder = catalog.entries.findFormerHolder(parentInode, item.itemKey, name);
  const entry = formerHolder && catalog.entries.findByItem(formerHolder.id, view.id);
  if (entry) catalog.entries.setFormerName(entry.inode, null);
}

/**
 * For an entry that returns to a free name. A version that had that name has stayed under another while it was
 * free, and so must not be promoted to it when the entry is removed again.
 */
export function cancelPromotions(tree: TreeWriter, { item, copy }: Placement, entry: Entry): void {
  const { copies, entries } = tree.catalog;
  for (const holder of entries.listFormerHolders(entry.parentInode, item.itemKey, entry.name)) {
    // An absent version has no copy, and `copy` gives the same order of stems.
    const promotion = findPromotion(tree, holder, copies.findById(holder.copyId) ?? copy, entry.name);
    if (promotion) entries.setFormerName(promotion.entry.inode, null);
  }
}

/** Returns false, and changes nothing, if `path` is taken. */
function moveEntry(tree: TreeWriter, entry: Entry, path: string[]): boolean {
  const oldPath = tree.catalog.entries.getPathInView(entry.inode);
  tree.hideEntry(entry);
  const uniqueStem = getFileType(entry.name) === 'video';
  const newLocation = tree.findFreeLocation([path], { uniqueStem });
  const location = newLocation ?? tree.findFreeLocation([oldPath]);
  if (location) tree.showEntry(entry, location);
  return newLocation !== undefined;
}
