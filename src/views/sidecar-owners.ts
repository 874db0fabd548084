import type { Catalog } from '../catalog/catalog.js';
import type { Entry } from '../model/entry.js';
import { DEFAULT_VIEW_ID } from '../model/entry.js';
import { buildSidecarKey, type Item } from '../model/item.js';
import type { SidecarRole } from '../model/sidecar-role.js';

/**
 * Returns the item that a view lists a sidecar with. The poster of a series or a movie has one owner, so where a
 * filter omits that owner, another episode or version stands in for it.
 */
export function findListedOwner(
  { entries, filtering, items }: Catalog,
  viewId: number,
  ownerItemId: number,
  role: SidecarRole,
): { item: Item; entry: Entry } | undefined {
  const findListing = (item: Item | undefined) => {
    const entry = item && entries.findByItem(item.id, viewId);
    return item && entry?.visible ? { item, entry } : undefined;
  };
  const owner = items.findById(ownerItemId);
  const listing = findListing(owner);
  if (listing || !owner || viewId === DEFAULT_VIEW_ID) return listing;
  const getKey = (item: Item) => buildSidecarKey(item, role, '', false);
  const key = getKey(owner);
  if (key === null || key.endsWith(`#${owner.id}`)) return undefined;
  return findListing(filtering.iterateListedItems(viewId, owner.workId).find((item) => getKey(item) === key));
}
