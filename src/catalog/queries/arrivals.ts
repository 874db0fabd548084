import type { Copy } from '../../model/copy.js';
import { DEFAULT_VIEW_ID } from '../../model/entry.js';
import type { Item } from '../../model/item.js';
import { SELECT_COPIES } from '../copies.js';
import { joinViewEntries } from '../entries.js';
import type { Sql } from '../sql.js';

/** A classified copy, with the key of its work. */
export interface WorkMemberRow {
  workKey: string;
  copyId: number;
  details: string;
}

/** Finds the rows that a scan has added, and the items whose names depend on each other. */
export class ArrivalQueries {
  constructor(private readonly sql: Sql) {}

  getLastIds(): { copyId: number; itemId: number } {
    return this.sql.getRequiredRow(
      'SELECT (SELECT ifnull(max(id), 0) FROM copies) AS copyId, (SELECT ifnull(max(id), 0) FROM items) AS itemId',
    );
  }

  /** Yields the copies with an id above `afterCopyId` that share their work key with another, in key order. */
  iterateWorkMembers(afterCopyId: number): IteratorObject<WorkMemberRow> {
    return this.sql.iterateRows(
      `WITH members AS (
         SELECT key AS workKey, copyId, details FROM classifications NOT INDEXED CROSS JOIN works ON works.id = workId
         WHERE copyId > ?)
       SELECT * FROM members WHERE workKey IN (SELECT workKey FROM members GROUP BY workKey HAVING count(*) > 1)
       ORDER BY workKey`,
      afterCopyId,
    );
  }

  /** Returns the visible files of a view that were added at `since` or later, newest first. */
  listAddedSince(since: number, viewId: number): { inode: number; addedAt: number }[] {
    const query = `SELECT inode, addedAt FROM ${joinViewEntries(viewId)} WHERE addedAt >= ? AND visible ORDER BY addedAt DESC, name`;
    return this.sql.listRows(query, since);
  }

  /** Returns the items of each work that has both a disc above `afterItemId` and a video file. */
  listItemIdsOfMixedWorks(afterItemId: number): number[] {
    const isDisc = `instr(details, '"discPath":')`;
    return this.sql.listValues(
      `WITH works (id) AS (SELECT DISTINCT workId FROM items WHERE id > ? AND ${isDisc})
       SELECT items.id FROM works CROSS JOIN items ON workId = works.id AND active = 1
       WHERE works.id IN (SELECT workId FROM works CROSS JOIN items ON workId = works.id WHERE NOT ${isDisc})`,
      afterItemId,
    );
  }

  /** Returns the active media items that have the same key as another. */
  listItemsWithVersions(): Item[] {
    return this.sql.listRows(
      `SELECT * FROM items WHERE active AND itemKey IN (
         SELECT itemKey FROM items WHERE active AND workId IS NOT NULL GROUP BY itemKey HAVING count(*) > 1)`,
    );
  }

  /** Returns the active sidecars of an item, with those that compete for a name in their current order. */
  listSidecarItems(ownerItemId: number): Item[] {
    return this.sql.listRows(
      `SELECT items.* FROM items LEFT JOIN entries ON itemId = items.id AND viewId = ${DEFAULT_VIEW_ID} AND visible
       WHERE ownerItemId = ? AND active ORDER BY name IS NULL, length(name), name`,
      ownerItemId,
    );
  }

  /** Returns the copies that are classified as the sidecar `item`. */
  listSidecarCopies({ contentId, itemKey }: Item): Copy[] {
    return this.sql.listRows(
      `${SELECT_COPIES} WHERE contentId = ? AND +itemKey = ? AND active`,
      contentId,
      itemKey,
    );
  }
}
