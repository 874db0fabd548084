import type { Catalog } from '../catalog/catalog.js';
import { findFlagRule } from '../catalog/content-records.js';
import type { FileEntry } from '../model/entry.js';

/** The entry of a file with `hidden=true`, and the path that it would have. */
export interface HiddenEntry {
  path: string;
  entry: FileEntry;
}

/** Returns the hidden files at or under the library path `parentPath`, in path order. */
export function listHiddenEntries(catalog: Catalog, parentPath = ''): HiddenEntry[] {
  const { contents, entries, items, rules } = catalog;
  const prefix = parentPath
    .normalize('NFC')
    .split('/')
    .filter(Boolean)
    .map((name) => `${name}/`)
    .join('');
  const contentIds = rules
    .listByScope('content')
    .flatMap((rule) => contents.listByQuickHashes(rule).map(({ id }) => id));
  return [...new Set(contentIds)]
    .filter((contentId) => findFlagRule(catalog, contentId, 'hidden'))
    .flatMap((contentId) => entries.listByContent(contentId))
    .filter(({ itemId }) => items.findById(itemId)?.active)
    .map((entry) => ({ path: entries.getPath(entry.inode), entry }))
    .filter(({ path }) => `${path}/`.startsWith(prefix))
    .sort((left, right) => (left.path < right.path ? -1 : 1));
}
