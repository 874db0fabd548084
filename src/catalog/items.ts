import type { Copy } from '../model/copy.js';
import { DEFAULT_VIEW_ID } from '../model/entry.js';
import type { Item } from '../model/item.js';
import type { Sql } from './sql.js';

const IS_ORPHANED = `NOT active
  AND NOT EXISTS (SELECT 1 FROM copies WHERE contentId = items.contentId)
  AND NOT EXISTS (SELECT 1 FROM copies WHERE lastGoodContentId = items.contentId)`;

export class ItemRepository {
  constructor(private readonly sql: Sql) {}

  findById(id: number | null): Item | undefined {
    return this.sql.findRow('SELECT * FROM items WHERE id = ?', id);
  }

  /** Returns the content's active item with `itemKey`, or else its oldest active item. */
  findBestMatch(contentId: number, itemKey: string | null): Item | undefined {
    const query = 'SELECT * FROM items WHERE contentId = ? AND active ORDER BY itemKey IS NOT ?, id LIMIT 1';
    return this.sql.findRow(query, contentId, itemKey);
  }

  /** Returns the oldest first, including inactive items. */
  listByContent(contentId: number): Item[] {
    return this.sql.listRows('SELECT * FROM items WHERE contentId = ? ORDER BY id', contentId);
  }

  listServedByCopy({ id, contentId }: Pick<Copy, 'id' | 'contentId'>): Item[] {
    const query = 'SELECT * FROM items WHERE contentId = ? AND copyId = ? AND active';
    return this.sql.listRows(query, contentId, id);
  }

  /** Returns the content id of each active item of a work. */
  listContentIdsByWork(workId: number): number[] {
    return this.sql.listValues('SELECT contentId FROM items WHERE workId = ? AND active', workId);
  }

  /** Returns the new id. */
  insertItem(item: Omit<Item, 'id'>): number {
    const { contentId, copyId, mtime, active, visibleSince, addedAt, itemKey, confidence, workId } = item;
    const row = [contentId, copyId, mtime, active, visibleSince, addedAt, itemKey, confidence, workId];
    const statement = 'INSERT INTO items VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)';
    return this.sql.runInsert(statement, ...row, item.ownerItemId, item.details);
  }

  updateItem(id: number, fields: Partial<Item>): void {
    this.sql.updateRow('items', id, fields);
  }

  /**
   * Deletes the inactive items whose content has no copy, and their entries. Returns the number of entries
   * deleted from the default view.
   */
  deleteOrphaned(): number {
    const viewIds = this.sql.listValues(
      `DELETE FROM entries WHERE itemId IN (SELECT id FROM items WHERE ${IS_ORPHANED}) RETURNING viewId`,
    );
    this.sql.runStatement(`DELETE FROM items WHERE ${IS_ORPHANED}`);
    return viewIds.filter((viewId) => viewId === DEFAULT_VIEW_ID).length;
  }
}
