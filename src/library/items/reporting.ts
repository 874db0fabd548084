import type { Catalog } from '../../catalog/catalog.js';
import type { Copy } from '../../model/copy.js';
import { DEFAULT_VIEW_ID } from '../../model/entry.js';
import { listItemPaths } from '../../views/candidate-paths.js';

/** Returns the path that `copy` would have in the default view if no other file had taken it. */
export function findBestPath(catalog: Catalog, copy: Copy): string | undefined {
  if (copy.itemKey === null) return undefined;
  const [path] = listItemPaths(catalog, DEFAULT_VIEW_ID, copy, copy);
  return path?.join('/');
}
