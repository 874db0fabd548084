import type { Item } from '../../model/item.js';
import type { Placement } from '../../views/placement.js';
import type { Context } from '../context.js';
import type { ScanRound } from '../scan-rounds.js';
import { sortVersions } from './order.js';

/** Frees the paths of `items` and of their sidecars, then gives each its best free path, in the order given. */
export function reorderItems({ catalog, views }: Context<'views'>, items: Item[]): void {
  const owners = items.filter(({ ownerItemId }) => ownerItemId === null);
  const sidecars = [
    ...items.filter(({ ownerItemId }) => ownerItemId !== null),
    ...owners.flatMap(({ id }) => catalog.arrivals.listSidecarItems(id)),
  ];
  const itemsById = new Map([...owners, ...sidecars].map((item) => [item.id, item]));
  const placements = [...itemsById.values()].flatMap((item): Placement[] => {
    const copy = catalog.copies.findById(item.copyId);
    return copy ? [{ item, copy, state: 'reordered' }] : [];
  });
  views.placeItems({ removals: placements.map(({ item }) => ({ item, isDeleted: false })), placements });
}

/** Returns the active items among `itemIds` that `round` has added. */
export function listProvisionalItems(
  { catalog }: Context,
  round: ScanRound,
  itemIds: Iterable<number>,
): Item[] {
  return [...itemIds].flatMap((id) => {
    const item = id > round.previousIds.itemId ? catalog.items.findById(id) : undefined;
    return item?.active && round.hasItem(item, catalog.copies.findById(item.copyId)) ? [item] : [];
  });
}

/** Moves the collisions since the last call from the views to the open rounds. Returns the ids of the items. */
export function recordCollisions({ scans, views }: Context<'scans' | 'views'>): Set<number> {
  const { itemIds, directoryInodes } = views.takeCollisions();
  for (const round of scans.rounds.listRounds()) {
    for (const id of itemIds) round.collidingItemIds.add(id);
    for (const inode of directoryInodes) round.ambiguousDirectoryInodes.add(inode);
  }
  return itemIds;
}

/** Orders the versions that have just collided, so that a long scan lists the best one so far without a label. */
export function reorderNewVersions(context: Context<'scans' | 'sources' | 'views'>): void {
  const itemIds = recordCollisions(context);
  if (itemIds.size === 0) return;
  for (const round of context.scans.rounds.listRounds()) {
    const items = listProvisionalItems(context, round, itemIds).filter(({ workId }) => workId !== null);
    if (items.length > 1) reorderItems(context, sortVersions(context, items));
  }
  recordCollisions(context);
}

/** Gives the best version of each file the name without a label. Of equal versions, the current one keeps it. */
export function reorderAllVersions(context: Context<'sources' | 'views'>): void {
  const { arrivals, entries } = context.catalog;
  const getNameLength = ({ id }: Item) => entries.findByItem(id)?.name.lastIndexOf('.') ?? 0;
  for (const versions of Map.groupBy(arrivals.listItemsWithVersions(), ({ itemKey }) => itemKey).values()) {
    const sorted = sortVersions(context, versions, (item) => [-getNameLength(item)]);
    const [bestLength = 0, ...otherLengths] = sorted.map(getNameLength);
    if (otherLengths.some((length) => length < bestLength)) reorderItems(context, sorted);
  }
}
