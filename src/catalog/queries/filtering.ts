import { DEFAULT_VIEW_ID, type View } from '../../model/entry.js';
import type { Item } from '../../model/item.js';
import type { Sql } from '../sql.js';

/** Versions that compete for a name keep the order that they have in the default view, where the best is shortest. */
const JOIN_DEFAULT_ENTRY = `LEFT JOIN entries ON itemId = items.id AND viewId = ${DEFAULT_VIEW_ID} AND visible`;
const NAME_ORDER = `name IS NULL, length(rtrim(name, replace(name, '.', ''))), items.id`;
const IS_MEDIA = 'active AND ownerItemId IS NULL';

/** Finds the items that the filters of views must be applied to. A media item is one that is not a sidecar. */
export class FilteringQueries {
  constructor(private readonly sql: Sql) {}

  /** Returns the ids of all active media items, work by work. */
  listMediaItemIds(): number[] {
    return this.sql.listValues(
      `SELECT items.id FROM items ${JOIN_DEFAULT_ENTRY} WHERE ${IS_MEDIA} ORDER BY workId, ${NAME_ORDER}`,
    );
  }

  /** Returns the active media items among `itemIds`, in that order. */
  listMediaItems(itemIds: number[]): Item[] {
    return this.sql.listRows(
      `SELECT items.* FROM json_each(?) AS ids CROSS JOIN items ON items.id = ids.value WHERE ${IS_MEDIA}`,
      JSON.stringify(itemIds),
    );
  }

  /** Returns the ids of the items in `view` that were added at `time` or before. */
  listItemIdsAddedBefore(view: View, time: number): number[] {
    return this.sql.listValues(
      `WITH RECURSIVE tree (inode, itemId, mtime) AS (
         VALUES (?, NULL, 0)
         UNION ALL SELECT entries.inode, entries.itemId, entries.mtime
         FROM tree CROSS JOIN entries ON parentInode = tree.inode WHERE tree.itemId IS NULL AND visible)
       SELECT itemId FROM tree WHERE itemId IS NOT NULL AND mtime <= ?`,
      view.rootInode,
      time * 1000,
    );
  }

  /** Yields the items of a work that a view lists, oldest first. */
  iterateListedItems(viewId: number, workId: number | null): IteratorObject<Item> {
    return this.sql.iterateRows(
      `SELECT items.* FROM items CROSS JOIN entries ON itemId = items.id AND viewId = ? AND visible
       WHERE workId = ? AND active = 1 ORDER BY items.id`,
      viewId,
      workId,
    );
  }

  /** Returns the sidecars of `ownerItemIds`, and those that several files of their work may share. */
  listAffectedSidecars(workId: number, ownerItemIds: number[]): Item[] {
    return this.sql.listRows(
      `SELECT items.* FROM items AS owner CROSS JOIN items ON items.ownerItemId = owner.id ${JOIN_DEFAULT_ENTRY}
       WHERE owner.workId = @workId AND owner.active = 1 AND items.active AND (
         owner.id IN (SELECT value FROM json_each(@ownerItemIds)) OR items.itemKey GLOB '[0-9]*'
         OR items.details ->> '$.role.scope' != 'file')
       ORDER BY ${NAME_ORDER}`,
      { workId, ownerItemIds: JSON.stringify(ownerItemIds) },
    );
  }

  /** Includes the sources whose copy is missing, because its deletion is not confirmed yet. */
  listSourceNames(contentId: number): string[] {
    return this.sql.listValues(
      `SELECT DISTINCT sources.name FROM copies CROSS JOIN sources ON sources.id = sourceId
       WHERE contentId = ? AND active`,
      contentId,
    );
  }

  /** Filters read two columns that change with no change to an item. Triggers enqueue the affected items. */
  setTriggers(isEnabled: boolean): void {
    for (const [table, column, itemColumn] of [
      ['contents', 'probeResult', 'contentId'],
      ['works', 'year', 'workId'],
    ])
      this.sql.runStatement(
        isEnabled
          ? `CREATE TRIGGER IF NOT EXISTS ${table}Filtering AFTER UPDATE OF ${column} ON ${table} BEGIN
               INSERT OR IGNORE INTO filterQueue SELECT id FROM items WHERE ${itemColumn} = new.id; END`
          : `DROP TRIGGER IF EXISTS ${table}Filtering`,
      );
  }

  /** Call it when something that a filter reads of a work has changed. It does nothing if there is no filter. */
  enqueueWorkItems(workId: number): void {
    this.sql.runStatement(
      `INSERT OR IGNORE INTO filterQueue SELECT id FROM items
       WHERE workId = ? AND EXISTS (SELECT 1 FROM views WHERE filter IS NOT NULL)`,
      workId,
    );
  }

  /** Empties the queue, and returns its item ids. */
  takeQueuedItemIds(): number[] {
    const itemIds = this.sql.listValues<number>(
      `SELECT items.id FROM filterQueue CROSS JOIN items ON items.id = filterQueue.itemId
       LEFT JOIN entries ON entries.itemId = items.id AND viewId = ${DEFAULT_VIEW_ID} AND visible
       ORDER BY workId, ${NAME_ORDER}`,
    );
    this.sql.runStatement('DELETE FROM filterQueue');
    return itemIds;
  }
}
