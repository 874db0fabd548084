import type { Access } from '../model/access.js';
import {
  BY_ID_INODE,
  DEFAULT_VIEW_ID,
  type Entry,
  type FileEntry,
  type StatRow,
  VIEWS_DIRECTORY_VIEW_ID,
} from '../model/entry.js';
import type { Item } from '../model/item.js';
import type { Sql } from './sql.js';

const SELECT_STATS = 'SELECT inode, name, size, mtime, mode, uid, gid FROM entries';
const STAT_BY_INODE = `${SELECT_STATS} WHERE inode = ?`;
const STAT_BY_NAME = `${SELECT_STATS} INDEXED BY entriesByName WHERE parentInode = ? AND name = ? AND visible`;
const STATS_AFTER = `${SELECT_STATS} INDEXED BY entriesByParent
  WHERE parentInode = ? AND visible AND inode > ? ORDER BY inode LIMIT ?`;

/** Returns the SQL that joins each item to its entry in one view. */
export const joinViewEntries = (viewId: number) =>
  `items CROSS JOIN entries ON itemId = items.id AND viewId = ${viewId}`;
export const ITEMS_WITH_ENTRIES = joinViewEntries(DEFAULT_VIEW_ID);

const COLUMNS = 'entries.*, contentId, copyId, itemKey, confidence, workId, ownerItemId, details';
const SELECT_ENTRIES = `SELECT ${COLUMNS} FROM entries LEFT JOIN items ON items.id = itemId`;
const BY_INODE = `${SELECT_ENTRIES} WHERE inode = ?`;
const BY_CONTENT = `SELECT ${COLUMNS} FROM items CROSS JOIN entries ON itemId = items.id WHERE contentId = ? AND viewId = ?`;

const FORMER_HOLDERS = `SELECT items.* FROM formerNames CROSS JOIN entries USING (inode)
  CROSS JOIN items ON items.id = itemId WHERE formerNames.name = ? AND parentInode = ? AND itemKey = ?`;

export class EntryRepository {
  constructor(private readonly sql: Sql) {}

  /** Also finds a hidden entry, because a file can stay open after it is deleted. */
  findStat(inode: number): StatRow | undefined {
    return this.sql.listTuples<StatRow>(STAT_BY_INODE, inode)[0];
  }

  findStatByName(parentInode: number, name: string): StatRow | undefined {
    return this.sql.listTuples<StatRow>(STAT_BY_NAME, parentInode, name)[0];
  }

  listStats(parentInode: number, afterInode: number, limit: number): StatRow[] {
    return this.sql.listTuples(STATS_AFTER, parentInode, afterInode, limit);
  }

  /** Returns a `FileEntry` for a file. */
  findByInode(inode: number): Entry | undefined {
    return this.sql.findRow(BY_INODE, inode);
  }

  findByItem(itemId: number, viewId = DEFAULT_VIEW_ID): Entry | undefined {
    return this.sql.findRow('SELECT * FROM entries WHERE itemId = ? AND viewId = ?', itemId, viewId);
  }

  findParentInode(inode: number): number | undefined {
    return this.sql.findValue('SELECT parentInode FROM entries WHERE inode = ?', inode);
  }

  /** Returns the names from the root down to the entry, whether or not they are visible. */
  getPathComponents(inode: number): string[] {
    const query = `
      WITH RECURSIVE ancestors (parentInode, name) AS (
        SELECT parentInode, name FROM entries WHERE inode = ?
        UNION ALL SELECT entries.parentInode, entries.name FROM ancestors JOIN entries ON inode = ancestors.parentInode)
      SELECT name FROM ancestors WHERE parentInode != 0`;
    return this.sql.listValues<string>(query, inode).reverse();
  }

  /** Like `getPathComponents`, but starts at the root of the entry's view. */
  getPathInView(inode: number): string[] {
    const query = `
      WITH RECURSIVE ancestors (parentInode, name, viewId) AS (
        SELECT parentInode, name, viewId FROM entries WHERE inode = ?
        UNION ALL SELECT entries.parentInode, entries.name, entries.viewId
        FROM ancestors JOIN entries ON inode = ancestors.parentInode AND entries.viewId = ancestors.viewId)
      SELECT name FROM ancestors WHERE parentInode != 0 AND viewId != ${VIEWS_DIRECTORY_VIEW_ID}`;
    return this.sql.listValues<string>(query, inode).reverse();
  }

  getPath(inode: number): string {
    return this.getPathComponents(inode).join('/');
  }

  findByNameKey(
    parentInode: number,
    nameKey: string,
  ): Pick<Entry, 'inode' | 'viewId' | 'itemId'> | undefined {
    const query =
      'SELECT inode, viewId, itemId FROM entries WHERE parentInode = ? AND nameKey = ? AND visible';
    return this.sql.findRow(query, parentInode, nameKey);
  }

  /** Returns the names of the visible files whose name key starts with `stem` and a dot. */
  listNamesByStem(parentInode: number, stem: string): string[] {
    return this.sql.listValues(
      `SELECT name FROM entries
       WHERE parentInode = ? AND nameKey > ? AND nameKey < ? AND visible AND size IS NOT NULL`,
      parentInode,
      `${stem}.`,
      `${stem}/`,
    );
  }

  findHiddenDirectoryInode(viewId: number, parentInode: number, name: string): number | undefined {
    const query =
      'SELECT inode FROM entries WHERE parentInode = ? AND name = ? AND viewId = ? AND size IS NULL AND NOT visible';
    return this.sql.findValue(query, parentInode, name, viewId);
  }

  listChildren(parentInode: number): Entry[] {
    const query = `${SELECT_ENTRIES} WHERE parentInode = ? AND visible ORDER BY nameKey`;
    return this.sql.listRows(query, parentInode);
  }

  hasChildren(inode: number): boolean {
    return this.sql.hasRow('SELECT 1 FROM entries WHERE parentInode = ? AND visible', inode);
  }

  /** Returns the content's entries in a view, oldest first, including hidden ones. */
  listByContent(contentId: number, viewId = DEFAULT_VIEW_ID): FileEntry[] {
    return this.sql.listRows(`${BY_CONTENT} ORDER BY inode`, contentId, viewId);
  }

  /** Returns the content's visible entry in the default view with `itemKey`, or else its oldest. */
  findBestMatch(contentId: number, itemKey: string | null): FileEntry | undefined {
    const query = `${BY_CONTENT} AND visible ORDER BY itemKey IS NOT ?, inode LIMIT 1`;
    return this.sql.findRow(query, contentId, DEFAULT_VIEW_ID, itemKey);
  }

  /** Returns the item with `itemKey` that most recently became visible in a directory, at `since` or later. */
  findNewestVersion(parentInode: number, itemKey: string | null, since: number): Item | undefined {
    return this.sql.findRow(
      `SELECT items.* FROM entries INDEXED BY entriesByParent CROSS JOIN items ON items.id = itemId
       WHERE parentInode = ? AND visible AND itemKey = ? AND visibleSince >= ?
       ORDER BY visibleSince DESC, inode DESC`,
      parentInode,
      itemKey,
      since,
    );
  }

  /** Returns the name that an entry had before it took a deleted version's name, or lost its own while absent. */
  findFormerName(inode: number): string | undefined {
    return this.sql.findValue('SELECT name FROM formerNames WHERE inode = ?', inode);
  }

  /** Returns the visible item with `itemKey` in a directory whose former name is `name`. */
  findFormerHolder(parentInode: number, itemKey: string | null, name: string): Item | undefined {
    return this.sql.findRow(`${FORMER_HOLDERS} AND visible`, name, parentInode, itemKey);
  }

  /** Like `findFormerHolder`, but returns all of them, including those whose entries are hidden. */
  listFormerHolders(parentInode: number, itemKey: string | null, name: string): Item[] {
    return this.sql.listRows(FORMER_HOLDERS, name, parentInode, itemKey);
  }

  /** Returns the hidden media entries in a directory that are named `stem.*` and whose source is inactive. */
  listReservedByStem(parentInode: number, stem: string): Pick<Entry, 'name' | 'itemId'>[] {
    return this.sql.listRows(
      `SELECT entries.name, itemId FROM entries INDEXED BY entriesByName CROSS JOIN items ON items.id = itemId
         CROSS JOIN copies ON copies.id = items.copyId AND copies.contentId = items.contentId
         CROSS JOIN sources ON sources.id = copies.sourceId
       WHERE parentInode = ? AND entries.name > ? AND entries.name < ? AND NOT visible
         AND workId IS NOT NULL AND NOT sources.active`,
      parentInode,
      `${stem}.`,
      `${stem}/`,
    );
  }

  setFormerName(inode: number, name: string | null): void {
    if (name === null) this.sql.runStatement('DELETE FROM formerNames WHERE inode = ?', inode);
    else this.sql.runStatement('REPLACE INTO formerNames VALUES (?, ?)', inode, name);
  }

  /** Inserts a visible entry, and returns its inode. */
  insertEntry(entry: Omit<Entry, 'inode' | 'visible' | keyof Access> & Partial<Access>): number {
    const { viewId, parentInode, name, nameKey, mtime, size, mode = 0, uid = 0, gid = 0, itemId } = entry;
    const row = [viewId, parentInode, name, nameKey, mtime, size, mode, uid, gid, itemId];
    return this.sql.runInsert('INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, 1, ?, ?, ?, ?, ?, ?)', ...row);
  }

  updateEntry(inode: number, fields: Partial<Entry>): void {
    this.sql.updateRow('entries', inode, fields);
  }

  /** Advances an mtime to `now`, and by at least one second, the resolution of the coarsest client. */
  advanceMtime(inode: number, now: number): Pick<Entry, 'parentInode' | 'name' | 'visible'> {
    return this.sql.getRequiredRow(
      'UPDATE entries SET mtime = max(?, mtime + 1000000) WHERE inode = ? RETURNING parentInode, name, visible',
      now,
      inode,
    );
  }

  /** Deletes the hidden directories that contain no file entry at any depth. */
  deleteEmptyHiddenDirectories(): void {
    const deleteLeaves = `DELETE FROM entries WHERE NOT visible AND size IS NULL AND inode > ${BY_ID_INODE}
      AND NOT EXISTS (SELECT 1 FROM writtenFiles WHERE inode = entries.inode)
      AND NOT EXISTS (SELECT 1 FROM entries AS child WHERE parentInode = entries.inode)`;
    while (this.sql.runStatement(deleteLeaves) > 0);
  }
}
