import type { Catalog } from '../../catalog/catalog.js';
import { parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import type { Item } from '../../model/item.js';
import { sortByRank } from '../../util/sort-by-rank.js';

/** Returns the active item that lists `copy`. If its own name is superseded, one of its kind is preferred. */
export function findItemOfCopy({ items }: Catalog, copy: Copy): Item | undefined {
  const match = items.findBestMatch(copy.contentId, copy.itemKey);
  if (!match || match.itemKey === copy.itemKey) return match;
  const kind = parseDetails(copy).properties?.kind;
  const activeItems = items.listByContent(copy.contentId).filter(({ active }) => active);
  // The details break a tie, because ids depend on the order of discovery.
  return sortByRank(activeItems, (item) => [
    parseDetails(item).properties?.kind === kind,
    item.details ?? '',
  ])[0];
}
