import type { Copy } from '../../model/copy.js';
import type { Flag } from '../../model/flag.js';
import { COPY_PATH, JOIN_LOCATION, SELECT_COPIES } from '../copies.js';
import type { Sql } from '../sql.js';

const IS_COMPLETE = 'active AND NOT copies.missing AND incomplete IS NULL';
const IS_LOCAL = "kind != 'peer'";
const COPIES_WITH_SOURCES = 'copies JOIN sources ON sources.id = sourceId';
const HAS_LISTED_ID = 'copies.id IN (SELECT value FROM json_each(?))';

/** The stored state of a copy, which `verify` compares with the file. */
export interface VerificationBaseline
  extends Pick<Copy, 'id' | 'sourceId' | 'root' | 'path' | 'verifiedMtime'> {
  sha256: string | null;
}

export type ChecksumCopy = Pick<
  Copy,
  'id' | 'root' | 'path' | 'name' | 'contentId' | 'lastGoodContentId' | 'verifiedAt'
>;

/** The queries of `verify`, `duplicates`, `checksums` and `match`. */
export class IntegrityQueries {
  constructor(private readonly sql: Sql) {}

  /** Omits remote copies that have never been read in full, because verifying would download them. */
  listVerifiableCopyIds(): number[] {
    return this.sql.listValues(
      `SELECT copies.id FROM ${COPIES_WITH_SOURCES}
       WHERE ${IS_COMPLETE} AND ${IS_LOCAL} AND (kind = 'local' OR verifiedMtime IS NOT NULL)`,
    );
  }

  /** Returns the least recently verified of `copyIds`, until they make up `byteFraction` of the total size. */
  listLeastRecentlyVerified(copyIds: number[], byteFraction: number): number[] {
    return this.sql.listValues(
      `SELECT id FROM (
         SELECT id, total(size) OVER (ORDER BY verifiedAt, id) - size AS precedingBytes, total(size) OVER () AS totalBytes
         FROM copies WHERE ${HAS_LISTED_ID})
       WHERE precedingBytes < totalBytes * ?`,
      JSON.stringify(copyIds),
      byteFraction,
    );
  }

  /** Returns the current state of the local copies among `copyIds`, grouped by disk. */
  listBaselinesByDisk(copyIds: number[]): VerificationBaseline[][] {
    const baselines = this.sql.listRows<VerificationBaseline & { diskKey: string | number }>(
      `SELECT copies.id, copies.sourceId, root, ${COPY_PATH} AS path, verifiedMtime,
         nullif(lower(hex(sha256)), '') AS sha256, coalesce(disk, sources.id) AS diskKey
       FROM copies ${JOIN_LOCATION} CROSS JOIN contents ON contents.id = contentId
       WHERE ${HAS_LISTED_ID} AND ${IS_LOCAL} ORDER BY diskKey, copies.id`,
      JSON.stringify(copyIds),
    );
    return [...Map.groupBy(baselines, ({ diskKey }) => diskKey).values()];
  }

  /** Returns the contents with several copies, those with the most redundant bytes first. */
  listDuplicatedContentIds(): number[] {
    return this.sql.listValues(
      `SELECT contentId FROM ${COPIES_WITH_SOURCES} WHERE ${IS_COMPLETE}
       GROUP BY contentId HAVING count(*) > 1 ORDER BY (count(*) - 1) * size DESC, contentId`,
    );
  }

  /**
   * Returns the copies in a source that have no verified duplicate in another source. A file of at most
   * `maxFullyHashedSize` bytes is verified by its midhash. `hasDuplicate`: an unverified duplicate exists.
   */
  iterateUnreplicatedCopies(
    sourceId: number,
    maxFullyHashedSize: number,
  ): IterableIterator<Pick<Copy, 'root' | 'path' | 'size'> & { hasDuplicate: Flag }> {
    return this.sql.iterateRows(
      `WITH elsewhere AS MATERIALIZED (
         SELECT contentId, max(verifiedAt IS NOT NULL) AS verified, min(copies.device || '/' || fileId) AS firstFile,
           max(copies.device || '/' || fileId) AS lastFile
         FROM ${COPIES_WITH_SOURCES} WHERE ${IS_COMPLETE} AND sourceId != @sourceId GROUP BY contentId)
       SELECT root, ${COPY_PATH} AS path, size, elsewhere.contentId IS NOT NULL AS hasDuplicate
       FROM copies ${JOIN_LOCATION} LEFT JOIN elsewhere ON elsewhere.contentId = copies.contentId
         AND (fileId = '' OR firstFile != lastFile OR firstFile != copies.device || '/' || fileId)
       WHERE copies.sourceId = @sourceId AND NOT copies.missing
         AND NOT (hasDuplicate AND (size <= @maxFullyHashedSize OR (verified AND verifiedAt IS NOT NULL)))
       ORDER BY path`,
      { sourceId, maxFullyHashedSize },
    );
  }

  /** Returns every present, complete, local copy, by source and path. */
  iterateCompleteCopies(): IterableIterator<ChecksumCopy> {
    return this.sql.iterateRows(
      `SELECT copies.id, root, ${COPY_PATH} AS path, copies.name, contentId, lastGoodContentId, verifiedAt
       FROM copies ${JOIN_LOCATION} WHERE ${IS_COMPLETE} AND ${IS_LOCAL} ORDER BY copies.sourceId, path`,
    );
  }

  /** Includes incomplete copies, which may contain some of a torrent's pieces. */
  listCopiesBySize(sizes: number[]): Copy[] {
    return this.sql.listRows(
      `${SELECT_COPIES} WHERE size IN (SELECT value FROM json_each(?)) AND active AND NOT copies.missing
       AND ${IS_LOCAL} ORDER BY offline, copies.id`,
      JSON.stringify(sizes),
    );
  }
}
