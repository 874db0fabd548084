import type { Entry } from '../model/entry.js';
import type { WrittenFile } from '../model/written-file.js';
import type { Sql, SqlValue } from './sql.js';
import { CatalogState } from './state.js';

/** Where a record is in effect. Both are null while its owner is not in the library. */
export interface WrittenFileLocation {
  attachmentId: number | null;
  inode: number | null;
}

export type StoredFile = WrittenFile & WrittenFileLocation;

/** Each record counts at least this much, so that the quota also limits their number. */
const MIN_RECORD_BYTES = 4096;

const getUsage = (file?: WrittenFile) => (file ? Math.max(MIN_RECORD_BYTES, file.blob?.size ?? 0) : 0);

export function omitLocation({
  attachmentId: _attachmentId,
  inode: _inode,
  ...file
}: StoredFile): WrittenFile {
  return file;
}

/** The catalog's copy of `written-files.jsonl`. Every list has the oldest record first. */
export class WrittenFileRepository {
  private readonly state: CatalogState;

  constructor(private readonly sql: Sql) {
    this.state = new CatalogState(sql);
  }

  isEmpty(): boolean {
    return !this.sql.hasRow('SELECT 1 FROM writtenFiles');
  }

  getUsedBytes(): number {
    return this.state.getValue('writtenBytes') ?? 0;
  }

  hasBlob(sha256: string): boolean {
    return this.sql.hasRow('SELECT 1 FROM writtenFiles WHERE sha256 = ?', sha256);
  }

  findById(id: string): StoredFile | undefined {
    return this.queryFiles('id = ?', id)[0];
  }

  findByAttachment(attachmentId: number): StoredFile | undefined {
    return this.queryFiles('attachmentId = ?', attachmentId)[0];
  }

  findByPinnedInode(inode: number): StoredFile | undefined {
    return this.queryFiles('inode = ?', inode)[0];
  }

  listAll(): StoredFile[] {
    return this.queryFiles('true');
  }

  /** Returns the records that are not in effect, or whose attachment has changed its owner. */
  listUnsettled(): StoredFile[] {
    return this.queryFiles('isUnsettled');
  }

  /** Returns the hidden entries that a writable mount lists: those of records, and the ancestors of the files. */
  listPinnedEntries(): Entry[] {
    return this.sql.listRows(
      `WITH RECURSIVE pinned (inode, needsParent) AS (
         SELECT inode, sha256 IS NOT NULL FROM writtenFiles WHERE inode IS NOT NULL
         UNION SELECT parentInode, 1 FROM pinned CROSS JOIN entries USING (inode) WHERE needsParent AND NOT visible)
       SELECT * FROM entries WHERE inode IN (SELECT inode FROM pinned) AND NOT visible ORDER BY inode`,
    );
  }

  saveFile(file: WrittenFile, { attachmentId = null, inode = null }: Partial<WrittenFileLocation>): void {
    this.addUsage(getUsage(file) - getUsage(this.findById(file.id)));
    const isUnsettled = Number(attachmentId === null && inode === null);
    const row = [file.id, attachmentId, inode, isUnsettled, file.blob?.sha256 ?? null, JSON.stringify(file)];
    this.sql.runStatement('REPLACE INTO writtenFiles VALUES (?, ?, ?, ?, ?, ?)', ...row);
  }

  deleteFile(id: string): void {
    this.addUsage(-getUsage(this.findById(id)));
    this.sql.runStatement('DELETE FROM writtenFiles WHERE id = ?', id);
  }

  private addUsage(byteCount: number): void {
    if (byteCount !== 0) this.state.setValue('writtenBytes', this.getUsedBytes() + byteCount);
  }

  private queryFiles(condition: string, ...parameters: SqlValue[]): StoredFile[] {
    return this.sql
      .listRows<WrittenFileLocation & { record: string }>(
        `SELECT attachmentId, inode, record FROM writtenFiles WHERE ${condition}`,
        ...parameters,
      )
      .map(({ record, ...location }): StoredFile => ({ ...JSON.parse(record), ...location }))
      .sort((left, right) => Date.parse(left.at) - Date.parse(right.at));
  }
}
