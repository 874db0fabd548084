import type { AbsentCopy } from '../model/copy.js';
import type { FileStat } from '../model/file-stat.js';
import type { Sql } from './sql.js';

/** Bounds the work for each new file if many files have the same size and mtime. */
const MAX_CANDIDATES = 16;

/** The verification results of deleted copies, kept until `forget`. */
export class AbsentCopyRepository {
  constructor(private readonly sql: Sql) {}

  isEmpty(): boolean {
    return !this.sql.hasRow('SELECT 1 FROM absentCopies');
  }

  /** Prefers a copy that had `mtime`, and then a corrupted one. */
  findByContent(contentId: number, mtime: number): AbsentCopy | undefined {
    const query =
      'SELECT * FROM absentCopies WHERE contentId = ? ORDER BY mtime != ?, lastGoodContentId IS NULL';
    return this.sql.findRow(query, contentId, mtime);
  }

  listBySizeAndMtime({ size, mtime }: FileStat): AbsentCopy[] {
    const query = `SELECT * FROM absentCopies WHERE size = ? AND mtime = ? LIMIT ${MAX_CANDIDATES}`;
    return this.sql.listRows(query, size, mtime);
  }

  saveCopy(copy: AbsentCopy): void {
    this.sql.runStatement(
      `REPLACE INTO absentCopies
       VALUES (@contentId, @mtime, @size, @ctime, @fileId, @verifiedAt, @verifiedMtime, @lastGoodContentId)`,
      copy,
    );
  }

  /** For a content whose bytes the user has accepted as correct. */
  clearCorruption(contentId: number): void {
    this.sql.runStatement('UPDATE absentCopies SET lastGoodContentId = NULL WHERE contentId = ?', contentId);
  }

  deleteAll(): void {
    this.sql.runStatement('DELETE FROM absentCopies');
  }
}
