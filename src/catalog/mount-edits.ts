import type { Change, Entry } from '../model/entry.js';
import { getNameKey } from '../parser/keys.js';
import type { Sql } from './sql.js';

/** Adjusts entries and the change log to what the kernel assumes after an operation on a writable mount. */
export class MountEditRepository {
  constructor(private readonly sql: Sql) {}

  /** Returns the changes of all views. */
  listChanges(afterNumber: number): Change[] {
    return this.sql.listRows('SELECT * FROM changes WHERE number > ? ORDER BY number', afterNumber);
  }

  /** Returns the serving copies of the hidden entries with this name. */
  listHiddenCopyIds({ parentInode, name }: Pick<Entry, 'parentInode' | 'name'>): number[] {
    const query = `SELECT copyId FROM entries INDEXED BY entriesByName CROSS JOIN items ON items.id = itemId
      WHERE parentInode = ? AND name = ? AND NOT visible AND active`;
    return this.sql.listValues(query, parentInode, name);
  }

  /** Like `listHiddenCopyIds`, for all entries below the directories with this name. */
  listHiddenCopyIdsBelow({ parentInode, name }: Pick<Entry, 'parentInode' | 'name'>): number[] {
    const query = `WITH RECURSIVE below (inode) AS (
        SELECT inode FROM entries WHERE parentInode = ? AND name = ? AND size IS NULL
        UNION ALL SELECT entries.inode FROM below CROSS JOIN entries ON parentInode = below.inode WHERE size IS NULL)
      SELECT copyId FROM below CROSS JOIN entries ON parentInode = below.inode CROSS JOIN items ON items.id = itemId
      WHERE NOT visible AND active AND ownerItemId IS NULL`;
    return this.sql.listValues(query, parentInode, name);
  }

  markKnownToKernel(changeNumber: number): void {
    this.sql.updateRow('changes', changeNumber, { isKnownToKernel: 1 });
  }

  /** Returns the new inode. */
  insertHiddenEntry(
    entry: Pick<Entry, 'viewId' | 'parentInode' | 'name' | 'mtime'> & Partial<Entry>,
  ): number {
    return this.sql.insertRow('entries', { ...entry, nameKey: getNameKey(entry.name), visible: 0 });
  }

  /** Gives the file `newInode` the number `oldInode`. The entry that had it is deleted unless a source lists it. */
  transferInode(oldInode: number, newInode: number, afterChangeNumber: number): void {
    const { sql } = this;
    sql.runStatement(
      'DELETE FROM entries WHERE inode = ? AND NOT EXISTS (SELECT 1 FROM items WHERE id = itemId AND active)',
      oldInode,
    );
    for (const [from, to] of [
      [oldInode, -1],
      [newInode, oldInode],
      [-1, newInode],
    ] as const)
      sql.runStatement('UPDATE entries SET inode = ? WHERE inode = ?', to, from);
    sql.runStatement('UPDATE writtenFiles SET inode = ? WHERE inode = ?', oldInode, newInode);
    const statement = 'UPDATE changes SET inode = ? WHERE number > ? AND inode = ?';
    sql.runStatement(statement, oldInode, afterChangeNumber, newInode);
  }

  /** Gives a hidden directory a new inode, because the kernel never revives one that `rmdir` has removed. */
  retireDirectoryInode({ inode, viewId, parentInode, name, mtime }: Entry): void {
    const newInode = this.insertHiddenEntry({ viewId, parentInode, name, mtime });
    this.sql.runStatement('UPDATE entries SET parentInode = ? WHERE parentInode = ?', newInode, inode);
    this.sql.runStatement('UPDATE changes SET parentInode = ? WHERE parentInode = ?', newInode, inode);
    this.sql.runStatement('DELETE FROM entries WHERE inode = ?', inode);
  }

  /**
   * A commit advances the mtimes of directories by at least a second. This reduces the step of those that are
   * ahead of `limit`, so that thousands of written files do not move them hours into the future.
   */
  limitMtimeSkew(afterChangeNumber: number, limit: number): void {
    this.sql.runStatement(
      `UPDATE entries SET mtime = mtime - 999000 WHERE mtime > ?
         AND inode IN (SELECT inode FROM changes WHERE number > ? AND isDirectory AND kind = 'changed')`,
      limit,
      afterChangeNumber,
    );
  }
}
