import { MAX_FULLY_HASHED_SIZE } from '../hashing/sampling.js';
import { type BlobRef, MAX_CACHED_FILE_BYTES } from '../model/blob.js';
import type { Copy } from '../model/copy.js';
import { SIDECAR_TYPES } from '../parser/file-type.js';
import type { BytePath } from '../util/byte-path.js';
import { selectHex } from './contents.js';
import { WITH_SUBTREE } from './directories.js';
import type { Sql } from './sql.js';

type CopyIds = [copyId: number, sourceId: number];

/** The midhash of a small file covers every byte, so its row stays valid when only its `stat` changes. */
const IS_CURRENT = `cached.contentId = copies.contentId
  AND (copies.size <= ${MAX_FULLY_HASHED_SIZE} OR (cached.mtime = copies.mtime AND cached.ctime = copies.ctime))`;

const SELECT_BLOBS = `SELECT ${selectHex('sha256')}, cached.size FROM cachedSidecars AS cached`;
const CURRENT_BLOB = `${SELECT_BLOBS} CROSS JOIN copies ON copies.id = copyId WHERE copyId = ? AND ${IS_CURRENT}`;

const SERVED_ITEMS = 'items.contentId = copies.contentId AND items.copyId = copies.id';

/** A hidden item keeps its row, so that a source that is listed again need not be read. */
const IS_OUTDATED = `NOT EXISTS (
  SELECT 1 FROM copies CROSS JOIN items ON ${SERVED_ITEMS} WHERE copies.id = cached.copyId AND ${IS_CURRENT})`;

const NEEDS_CACHING = `type IN (${SIDECAR_TYPES.map((type) => `'${type}'`)})
  AND copies.size <= ${MAX_CACHED_FILE_BYTES} AND incomplete IS NULL AND NOT missing
  AND NOT EXISTS (SELECT 1 FROM cachedSidecars AS cached WHERE copyId = copies.id AND ${IS_CURRENT})
  AND NOT EXISTS (SELECT 1 FROM peerCopies WHERE copyId = copies.id)
  AND EXISTS (SELECT 1 FROM items CROSS JOIN entries ON itemId = items.id WHERE ${SERVED_ITEMS} AND visible)`;

/** Maps copies to the blobs that hold their bytes. */
export class CachedSidecarRepository {
  constructor(private readonly sql: Sql) {}

  /** Returns undefined if the copy has changed since it was cached. */
  findBlob(copyId: number): BlobRef | undefined {
    return this.sql.findRow(CURRENT_BLOB, copyId);
  }

  /** Like `findBlob`, but also returns the blob of an earlier version of the copy. */
  findStoredBlob(copyId: number): BlobRef | undefined {
    return this.sql.findRow(`${SELECT_BLOBS} WHERE copyId = ?`, copyId);
  }

  findLargestBlob(): BlobRef | undefined {
    return this.sql.findRow(`${SELECT_BLOBS} ORDER BY size DESC LIMIT 1`);
  }

  hasBlob(sha256: string): boolean {
    return this.sql.hasRow('SELECT 1 FROM cachedSidecars WHERE sha256 = unhex(?)', sha256);
  }

  listBlobs(): BlobRef[] {
    return this.sql.listRows(`${SELECT_BLOBS} GROUP BY cached.sha256`);
  }

  /** Returns the copies that have changed, were deleted or serve no item, among those above `minSize` bytes. */
  listOutdatedCopyIds(minSize: number): number[] {
    const query = `SELECT copyId FROM cachedSidecars AS cached WHERE size > ? AND ${IS_OUTDATED}`;
    return this.sql.listValues(query, minSize);
  }

  isOutdated(copyId: number): boolean {
    return this.sql.hasRow(
      `SELECT 1 FROM cachedSidecars AS cached WHERE copyId = ? AND ${IS_OUTDATED}`,
      copyId,
    );
  }

  /** Returns the listed sidecars that are not cached, among the copies with an id from `firstId` to `lastId`. */
  listUncachedCopies(firstId: number, lastId = firstId): CopyIds[] {
    const query = `SELECT id, sourceId FROM copies WHERE id BETWEEN ? AND ? AND ${NEEDS_CACHING}`;
    return this.sql.listTuples(query, firstId, lastId);
  }

  /** Returns the serving copies of the entries in the change log after `changeNumber`, in any view. */
  listChangedCopyIds(changeNumber: number): number[] {
    return this.sql.listValues(
      `SELECT DISTINCT copyId FROM changes CROSS JOIN entries USING (inode) CROSS JOIN items ON items.id = itemId
       WHERE number > ? AND items.workId IS NULL`,
      changeNumber,
    );
  }

  saveBlob({ id, contentId, mtime, ctime }: Copy, { size, sha256 }: BlobRef): void {
    const statement = 'REPLACE INTO cachedSidecars VALUES (?, ?, ?, ?, ?, unhex(?))';
    this.sql.runStatement(statement, id, contentId, mtime, ctime, size, sha256);
  }

  deleteByCopy(copyId: number): void {
    this.sql.runStatement('DELETE FROM cachedSidecars WHERE copyId = ?', copyId);
  }

  /** Returns the ids of the copies that the blob served. */
  deleteByBlob(sha256: string): number[] {
    return this.sql.listValues('DELETE FROM cachedSidecars WHERE sha256 = unhex(?) RETURNING copyId', sha256);
  }

  /** Returns the number of deleted rows, as does `deleteByName`. */
  deleteInSubtree(directoryId: number): number {
    return this.sql.runStatement(
      `${WITH_SUBTREE} DELETE FROM cachedSidecars WHERE copyId IN (SELECT id FROM copies WHERE directoryId IN subtree)`,
      { directoryId },
    );
  }

  /** Also deletes the rows of the directory's archive members, because the file may be one of their volumes. */
  deleteByName(directoryId: number, name: BytePath): number {
    return this.sql.runStatement(
      `DELETE FROM cachedSidecars WHERE copyId IN (
         SELECT id FROM copies WHERE directoryId = @directoryId AND name = @name
         UNION ALL SELECT copies.id FROM archives CROSS JOIN copies USING (directoryId)
         WHERE directoryId = @directoryId AND copies.name > archives.name || '/' AND copies.name < archives.name || '0')`,
      { directoryId, name },
    );
  }
}
