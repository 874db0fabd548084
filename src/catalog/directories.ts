import type { Directory } from '../model/source.js';
import type { BytePath } from '../util/byte-path.js';
import type { Sql } from './sql.js';

/** Defines `subtree`: the ids of `@directoryId` and of all its descendants. */
export const WITH_SUBTREE = `
  WITH RECURSIVE subtree (id) AS (
    SELECT @directoryId UNION ALL SELECT directories.id FROM subtree JOIN directories ON parentId = subtree.id
  )`;

export class DirectoryRepository {
  constructor(private readonly sql: Sql) {}

  getById(id: number): Directory {
    return this.sql.getRequiredRow('SELECT * FROM directories WHERE id = ?', id);
  }

  findByPath(sourceId: number, path: BytePath): Directory | undefined {
    return this.sql.findRow('SELECT * FROM directories WHERE sourceId = ? AND path = ?', sourceId, path);
  }

  listChildren(id: number): Directory[] {
    return this.sql.listRows('SELECT * FROM directories WHERE parentId = ? AND NOT missing', id);
  }

  countInSource(sourceId: number): number {
    const query = 'SELECT count(*) FROM directories WHERE sourceId = ? AND NOT missing';
    return this.sql.findValue(query, sourceId) ?? 0;
  }

  /** Returns `id`, then its parent's id, and so on up to the source root. */
  listAncestorIds(id: number): number[] {
    return this.sql.listValues(
      `WITH RECURSIVE ancestors (id) AS (SELECT ? UNION ALL SELECT parentId FROM ancestors JOIN directories USING (id))
       SELECT CAST(id AS INTEGER) FROM ancestors WHERE id IS NOT NULL`,
      id,
    );
  }

  /** Returns true if the directory, or an ancestor below the source root, is private. */
  isInPrivateSubtree(id: number): boolean {
    return this.sql.hasRow(
      `WITH RECURSIVE ancestors (id) AS (SELECT ? UNION ALL SELECT parentId FROM ancestors JOIN directories USING (id))
       SELECT 1 FROM ancestors JOIN directories USING (id) WHERE isPrivate AND parentId IS NOT NULL`,
      id,
    );
  }

  /** Returns the new id. */
  insertDirectory(directory: Omit<Directory, 'id'>): number {
    return this.sql.insertRow('directories', directory);
  }

  updateDirectory(id: number, fields: Partial<Directory>): void {
    this.sql.updateRow('directories', id, fields);
  }

  /** Marks the directory, its descendants and all their copies as missing. */
  markSubtreeMissing(directoryId: number): void {
    for (const update of ['directories SET missing = 1 WHERE id', 'copies SET missing = 1 WHERE directoryId'])
      this.sql.runStatement(`${WITH_SUBTREE} UPDATE ${update} IN subtree`, { directoryId });
  }

  /** The source must have no missing copies left. */
  deleteMissing(sourceId: number): void {
    this.sql.runStatement(
      'DELETE FROM symbolicLinks WHERE directoryId IN (SELECT id FROM directories WHERE sourceId = ? AND missing)',
      sourceId,
    );
    const missingDirectories = 'FROM directories WHERE sourceId = ? AND missing';
    this.sql.runStatement(
      `DELETE FROM archives WHERE directoryId IN (SELECT id ${missingDirectories})`,
      sourceId,
    );
    this.sql.runStatement(`DELETE ${missingDirectories}`, sourceId);
  }

  /** Deletes the directory if it is empty, and then each ancestor that becomes empty. */
  deleteIfEmpty(id: number): void {
    const parentId = this.sql.findValue<number>(
      `DELETE FROM directories WHERE id = ?
         AND NOT EXISTS (SELECT 1 FROM copies WHERE directoryId = directories.id)
         AND NOT EXISTS (SELECT 1 FROM directories AS child WHERE parentId = directories.id)
       RETURNING parentId`,
      id,
    );
    if (parentId) this.deleteIfEmpty(parentId);
  }
}
