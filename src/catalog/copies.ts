import { CONFIDENCE } from '../model/classification.js';
import type { AbsentCopy, Copy, CopyRow, CopyStat, IncompleteReason } from '../model/copy.js';
import type { FileStat } from '../model/file-stat.js';
import type { Flag } from '../model/flag.js';
import type { BytePath } from '../util/byte-path.js';
import { WITH_SUBTREE } from './directories.js';
import { ITEMS_WITH_ENTRIES } from './entries.js';
import type { Sql } from './sql.js';

type OptionalColumn =
  'incomplete' | 'missing' | 'verifiedAt' | 'verifiedMtime' | 'lastGoodContentId' | 'sampleHash' | 'storage';
type NewCopy = Omit<CopyRow, 'id' | OptionalColumn> & Partial<Pick<CopyRow, OptionalColumn>>;
type MissingCopy = AbsentCopy & Pick<Copy, 'id' | 'directoryId' | 'stem' | 'type'>;
type StatTuple = [
  BytePath,
  number,
  number,
  number,
  number,
  number,
  string,
  number,
  IncompleteReason | null,
  Flag,
];

export const JOIN_LOCATION = `
  CROSS JOIN directories ON directories.id = copies.directoryId CROSS JOIN sources ON sources.id = copies.sourceId`;
export const COPY_PATH = `iif(directories.path = '', copies.name, directories.path || '/' || copies.name)`;

/** Returns the SQL that selects `Copy` rows. `tables` must include `copies`, and sets the join order. */
export const selectCopiesFrom = (tables: string) => `
  SELECT copies.*, ${COPY_PATH} AS path, root, active, offline, traversePermission, recordId, peerClassification,
    job.priority, ifnull(job.needsSample, 0) AS needsSample, ifnull(job.failureCount, 0) AS failureCount,
    ifnull(job.retryAt, 0) AS retryAt, queue.copyId IS NOT NULL AS isQueued, queue.blockedByDirectoryId,
    itemKey, ifnull(confidence, ${CONFIDENCE.excluded}) AS confidence, workId, ownerItemId, details,
    ifnull(isPrimaryMedia, 0) AS isPrimaryMedia
  FROM ${tables} ${JOIN_LOCATION}
    LEFT JOIN peerCopies ON peerCopies.copyId = copies.id
    LEFT JOIN analysisJobs AS job ON job.copyId = copies.id
    LEFT JOIN classificationQueue AS queue ON queue.copyId = copies.id
    LEFT JOIN classifications ON classifications.copyId = copies.id`;

export const SELECT_COPIES = selectCopiesFrom('copies');

const BY_ID = `${SELECT_COPIES} WHERE copies.id = ?`;
const BY_NAME = `${SELECT_COPIES} WHERE directoryId = ? AND copies.name = ?`;
const BY_CONTENT = `${SELECT_COPIES} WHERE contentId = ? AND active ORDER BY copies.id LIMIT ?`;
const BY_FILE = `${SELECT_COPIES} WHERE fileId = @fileId AND fileId != '' AND copies.device = @device`;
const OUTDATED_LINKS = `${BY_FILE} AND ctime < @ctime UNION ALL ${BY_FILE} AND ctime > @ctime`;
const CURRENT_LINKS = `${BY_FILE} AND ctime = @ctime AND mtime = @mtime AND size = @size LIMIT @limit`;
const UNAVAILABLE_LINKS = `${SELECT_COPIES} WHERE fileId = @fileId AND fileId != '' AND ctime = @ctime
  AND mtime = @mtime AND size = @size AND (offline OR NOT active) LIMIT 1`;
const CORRUPTED_FROM = `${SELECT_COPIES} WHERE lastGoodContentId = ? AND active`;

const DEPENDENT_TABLES = [
  'peerCopies',
  'analysisJobs',
  'classificationQueue',
  'classifications',
  'ownerCandidates',
];

export class CopyRepository {
  constructor(private readonly sql: Sql) {}

  findById(id: number): Copy | undefined {
    return this.sql.findRow(BY_ID, id);
  }

  findByName(directoryId: number, name: BytePath): Copy | undefined {
    return this.sql.findRow(BY_NAME, directoryId, name);
  }

  /** Returns the copies in active sources, oldest first, including missing ones. */
  listByContent(contentId: number, limit = -1): Copy[] {
    return this.sql.listRows(BY_CONTENT, contentId, limit);
  }

  /** Returns true if an active source has a copy of the content that is not missing. */
  hasPresentCopy(contentId: number): boolean {
    return this.sql.hasRow(
      `SELECT 1 FROM copies CROSS JOIN sources ON sources.id = sourceId
       WHERE contentId = ? AND active AND NOT missing`,
      contentId,
    );
  }

  hasDuplicate({ id, contentId }: Copy): boolean {
    return this.sql.hasRow('SELECT 1 FROM copies WHERE contentId = ? AND id != ?', contentId, id);
  }

  /** Returns the newest local copy of the same content that is present and was found after the given one. */
  findNewerDuplicate({ id, contentId }: Pick<Copy, 'id' | 'contentId'>): Copy | undefined {
    const query = `${SELECT_COPIES} WHERE contentId = ? AND copies.id > ? AND NOT copies.missing
      AND recordId IS NULL ORDER BY copies.id DESC`;
    return this.sql.findRow(query, contentId, id);
  }

  /** Returns a few copies that have `headChecksum` and more than `size` bytes. */
  listLargerWithHead(headChecksum: number, size: number): Pick<Copy, 'id' | 'name'>[] {
    const query = `SELECT copies.id, name FROM contents CROSS JOIN copies ON contentId = contents.id
      WHERE headChecksum = ? AND contents.size > ? LIMIT 16`;
    return this.sql.listRows(query, headChecksum, size);
  }

  hasDifferentSampleHash(contentId: number, sampleHash: string): boolean {
    const query = 'SELECT 1 FROM copies WHERE contentId = ? AND sampleHash != ?';
    return this.sql.hasRow(query, contentId, sampleHash);
  }

  listInSubtree(directoryId: number): Copy[] {
    const query = `${WITH_SUBTREE} ${SELECT_COPIES} WHERE directoryId IN subtree ORDER BY path`;
    return this.sql.listRows(query, { directoryId });
  }

  /** Returns one content id per copy, oldest copy first. */
  listContentIdsInSubtree(directoryId: number): number[] {
    const query = `${WITH_SUBTREE} SELECT contentId FROM copies WHERE directoryId IN subtree ORDER BY id`;
    return this.sql.listValues(query, { directoryId });
  }

  /** Returns the id of every content that has a copy, oldest content first. */
  listContentIds(): number[] {
    return this.sql.listValues('SELECT DISTINCT contentId FROM copies ORDER BY contentId');
  }

  iteratePresentInSource(sourceId: number): IterableIterator<Copy> {
    const query = `${SELECT_COPIES} WHERE copies.sourceId = ? AND NOT copies.missing ORDER BY path`;
    return this.sql.iterateRows(query, sourceId);
  }

  /** Omits archive members, as does `getStatLines`. */
  getStatsByName(directoryId: number): Map<BytePath, CopyStat> {
    const rows = this.sql.listTuples<StatTuple>(
      `SELECT name, id, size, mtime, ctime, device, fileId, links, incomplete, missing
       FROM copies WHERE directoryId = ? AND storage IS NULL`,
      directoryId,
    );
    const stats = new Map<BytePath, CopyStat>();
    for (const [name, id, size, mtime, ctime, device, fileId, links, incomplete, missing] of rows)
      stats.set(name, { id, size, mtime, ctime, device, fileId, links, incomplete, missing });
    return stats;
  }

  /**
   * Returns the first `limit` copies of a directory in name order, as one string in the scanner's format,
   * which is much cheaper to compare than rows. A missing or incomplete copy matches no file.
   */
  getStatLines(directoryId: number, limit: number): string {
    const query = `SELECT group_concat(line, '') FROM (
      SELECT iif(missing OR incomplete NOT NULL, '?', format('%s/%d/%d/%d/%s/', name, size, mtime, ctime, fileId)) AS line
      FROM copies WHERE directoryId = ? AND storage IS NULL ORDER BY name LIMIT ?)`;
    return this.sql.findValue(query, directoryId, limit) ?? '';
  }

  /** Returns the hard links of a file that are recorded with exactly this `stat`. */
  listLinks({ fileId, device, ctime, mtime, size }: FileStat, limit = -1): Copy[] {
    return this.sql.listRows(CURRENT_LINKS, { fileId, device, ctime, mtime, size, limit });
  }

  /** Like `listLinks`, in offline and inactive sources. It ignores `device`, which changes on reconnection. */
  listUnavailableLinks({ fileId, ctime, mtime, size }: FileStat): Copy[] {
    return this.sql.listRows(UNAVAILABLE_LINKS, { fileId, ctime, mtime, size });
  }

  /** Returns the hard links of a file that are recorded with a different ctime. */
  listOutdatedLinks({ fileId, device, ctime }: FileStat): Copy[] {
    return this.sql.listRows(OUTDATED_LINKS, { fileId, device, ctime });
  }

  /** Returns the copies that had this content before they were corrupted. */
  listCorruptedFrom(contentId: number): Copy[] {
    return this.sql.listRows(CORRUPTED_FROM, contentId);
  }

  listCorrupted(): Copy[] {
    return this.sql.listRows(`${SELECT_COPIES} WHERE lastGoodContentId IS NOT NULL AND active`);
  }

  /** `hasMoved`: a newer copy of the same content is present. */
  listMissing(sourceId: number): (MissingCopy & { hasMoved: Flag })[] {
    return this.sql.listRows(
      `SELECT id, contentId, lastGoodContentId, directoryId, stem, type, size, mtime, ctime, fileId, verifiedAt,
         verifiedMtime, EXISTS (
         SELECT 1 FROM copies AS newer WHERE contentId = old.contentId AND id > old.id AND NOT missing) AS hasMoved
       FROM copies AS old WHERE sourceId = ? AND missing`,
      sourceId,
    );
  }

  countInSource(sourceId: number): number {
    const query = `SELECT count(*) FROM directories JOIN copies ON directoryId = directories.id
      WHERE directories.sourceId = ?`;
    return this.sql.findValue(query, sourceId) ?? 0;
  }

  /** An unclassified copy of a classified content counts as classified. */
  countByStatus(sourceId: number): Record<'classified' | 'unsorted' | 'incomplete' | 'excluded', number> {
    return this.sql.getRequiredRow(
      `SELECT count(*) FILTER (WHERE best > 0) AS classified,
         count(*) FILTER (WHERE best = 0 AND incomplete IS NULL) AS unsorted,
         count(incomplete) AS incomplete,
         count(*) FILTER (WHERE best IS NULL) AS excluded
       FROM (
         SELECT incomplete, iif(confidence > 0, confidence,
           (SELECT max(confidence) FROM ${ITEMS_WITH_ENTRIES} WHERE contentId = copies.contentId AND visible)) AS best
         FROM copies LEFT JOIN classifications ON copyId = copies.id WHERE sourceId = ? AND NOT missing)`,
      sourceId,
    );
  }

  /** Returns the new id. */
  insertCopy(copy: NewCopy): number {
    return this.sql.insertRow('copies', copy);
  }

  updateCopy(id: number, fields: Partial<CopyRow>): void {
    this.sql.updateRow('copies', id, fields);
  }

  setPeerFields(id: number, recordId: string, peerClassification: string | null): void {
    this.sql.runStatement('REPLACE INTO peerCopies VALUES (?, ?, ?)', id, recordId, peerClassification);
  }

  setDevice(directoryId: number, device: number): void {
    this.sql.runStatement('UPDATE copies SET device = ? WHERE directoryId = ?', device, directoryId);
  }

  deleteCopy(id: number): void {
    for (const table of DEPENDENT_TABLES) this.sql.runStatement(`DELETE FROM ${table} WHERE copyId = ?`, id);
    this.sql.runStatement('DELETE FROM copies WHERE id = ?', id);
  }
}
