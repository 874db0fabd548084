import { type Entry, type FileEntry, ROOT_INODE, type StatRow, type View } from '../model/entry.js';
import type { Catalog } from './catalog.js';
import { EntryRepository } from './entries.js';
import { BrowsingQueries } from './queries/browsing.js';
import { SearchQueries } from './queries/search.js';
import type { Sql } from './sql.js';

/** Finds by name or by content only what one named view lists, and the directories that lead to it. */
class ViewEntryRepository extends EntryRepository {
  constructor(
    sql: Sql,
    private readonly viewId: number,
    private readonly ancestorInodes: number[],
  ) {
    super(sql);
  }

  override findStatByName(parentInode: number, name: string): StatRow | undefined {
    const row = super.findStatByName(parentInode, name);
    const isInView =
      row && (this.ancestorInodes.includes(row[0]) || this.findByInode(row[0])?.viewId === this.viewId);
    return isInView ? row : undefined;
  }

  override findByItem(itemId: number): Entry | undefined {
    return super.findByItem(itemId, this.viewId);
  }

  override listByContent(contentId: number): FileEntry[] {
    return super.listByContent(contentId, this.viewId);
  }
}

/**
 * Returns `catalog` with lookups, browsing and search limited to `view`. Paths stay those of the mount. The other
 * repositories are not limited.
 */
export function createViewCatalog(catalog: Catalog, { id, rootInode }: View): Catalog {
  const { sql } = catalog as Catalog & { sql: Sql };
  const ancestorInodes = [ROOT_INODE, catalog.entries.findParentInode(rootInode) ?? ROOT_INODE, rootInode];
  return Object.assign(Object.create(catalog), {
    entries: new ViewEntryRepository(sql, id, ancestorInodes),
    browsing: new BrowsingQueries(sql, id, `AND (viewId = ${id} OR inode IN (${ancestorInodes}))`),
    search: new SearchQueries(sql, id),
  });
}
