import type { Entry } from '../model/entry.js';
import type { Item } from '../model/item.js';
import { type Placement, placeItem, refreshEntry } from './placement.js';
import { cancelPromotions, demoteSuccessor, promoteSuccessor, releaseName } from './succession.js';
import type { TreeWriter } from './tree-writer.js';

/** The changes that the library has made to items, which every view must follow. */
export interface ItemUpdate {
  /** Items that were deactivated or reclassified, as they were before. `isDeleted`: the file no longer exists. */
  removals: { item: Item; isDeleted: boolean }[];
  /** Earlier placements get the better paths. */
  placements: Placement[];
}

/** Frees all names before it assigns any. Returns the ids of the other items that moved as a result. */
export function applyUpdate(tree: TreeWriter, { removals, placements }: ItemUpdate): number[] {
  const { entries } = tree.catalog;
  const deletions = new Map<string, [Item, Entry]>();
  for (const { item, isDeleted } of removals) {
    const entry = entries.findByItem(item.id, tree.view.id);
    if (!entry?.visible) continue;
    tree.hideEntry(entry);
    if (item.workId === null) continue;
    if (isDeleted) deletions.set(getReplacementKey(item), [item, entry]);
    else releaseName(tree, item, entry);
  }
  const unplaced = placements.filter(
    (placement) => placement.state !== 'retained' || !refreshEntry(tree, placement),
  );
  const movedItemIds: number[] = [];
  const others: Placement[] = [];
  for (const placement of unplaced) {
    const { item, state } = placement;
    if (state === 'returned' && item.workId !== null)
      movedItemIds.push(...placeReturnedItem(tree, placement));
    else others.push(placement);
  }
  const newcomers = others.filter((placement) => {
    const key = deletions.size > 0 ? getReplacementKey(placement.item) : '';
    const [, replacedEntry] = deletions.get(key) ?? [];
    if (!replacedEntry) return true;
    deletions.delete(key);
    placeItem(tree, placement, entries.getPathInView(replacedEntry.inode));
    return false;
  });
  const returnedItemIds = new Set(
    unplaced.filter(({ state }) => state === 'returned').map(({ item }) => item.id),
  );
  for (const [item, entry] of deletions.values()) {
    const promotedItemId = promoteSuccessor(tree, item, entry, returnedItemIds);
    if (promotedItemId !== undefined) movedItemIds.push(promotedItemId);
  }
  // A new sidecar must not take the path of an identical one that is only being reclassified.
  const isNewSidecar = ({ item, state }: Placement) =>
    Number(item.ownerItemId !== null && state === 'created');
  newcomers.sort((left, right) => isNewSidecar(left) - isNewSidecar(right));
  for (const placement of newcomers) placeItem(tree, placement);
  return movedItemIds;
}

/** Equal for a file and the one that has replaced it at its source path, if they are classified the same. */
const getReplacementKey = ({ copyId, itemKey }: Item) => `${copyId}|${itemKey}`;

/** Restores the item's old name, or else remembers it. Returns the id of a version that gave the name back. */
function placeReturnedItem(tree: TreeWriter, placement: Placement): number[] {
  const { entries } = tree.catalog;
  const oldEntry = entries.findByItem(placement.item.id, tree.view.id);
  const demotedItemId = oldEntry && demoteSuccessor(tree, oldEntry);
  placeItem(tree, placement);
  const newEntry = oldEntry && entries.findByInode(oldEntry.inode);
  if (newEntry && newEntry.parentInode === oldEntry.parentInode && newEntry.name !== oldEntry.name)
    entries.setFormerName(oldEntry.inode, oldEntry.name);
  else if (newEntry && demotedItemId === undefined) cancelPromotions(tree, placement, newEntry);
  return demotedItemId === undefined ? [] : [demotedItemId];
}
