import { type AnalysisJob, type Copy, HASH_PRIORITY } from '../model/copy.js';
import type { Backlog } from '../model/status.js';
import { SELECT_COPIES, selectCopiesFrom } from './copies.js';
import type { Sql } from './sql.js';

type JobCopy = Pick<Copy, 'id' | 'sourceId' | 'size'> & AnalysisJob;

const SELECT_DUE = `${selectCopiesFrom('analysisJobs AS due CROSS JOIN copies ON copies.id = due.copyId')}
  WHERE due.sourceId = @sourceId AND due.retryAt <= @now AND NOT copies.missing`;
const DUE_FOR_HASHING = `${SELECT_DUE} AND due.priority <= @maxPriority ORDER BY due.priority, due.copyId LIMIT @limit`;
const DUE_FOR_SAMPLING = `${SELECT_DUE} AND due.needsSample LIMIT @limit`;

/** Pending background work. A job repeats its copy's source and size, so that one index gives the backlog. */
export class AnalysisJobRepository {
  constructor(private readonly sql: Sql) {}

  /** Returns the most urgent copies first. */
  listCopiesToHash(sourceId: number, maxPriority: number, now: number, limit: number): Copy[] {
    return this.sql.listRows(DUE_FOR_HASHING, { sourceId, maxPriority, now, limit });
  }

  listCopiesToSample(sourceId: number, now: number, limit: number): Copy[] {
    return this.sql.listRows(DUE_FOR_SAMPLING, { sourceId, now, limit });
  }

  /** Returns one copy of each unprobed content whose id is above `afterContentId`, in content order. */
  listCopiesToProbe(sourceId: number, afterContentId: number, limit: number): Copy[] {
    return this.sql.listRows(
      `${SELECT_COPIES} WHERE copies.id IN (
         SELECT min(copies.id) FROM contents CROSS JOIN copies ON contentId = contents.id
         WHERE probeResult IS NULL AND contents.id > ? AND sourceId = ? AND NOT missing
           AND NOT EXISTS (SELECT 1 FROM analysisJobs WHERE copyId = copies.id AND failureCount)
         GROUP BY contents.id ORDER BY contents.id LIMIT ?)
       ORDER BY contentId`,
      afterContentId,
      sourceId,
      limit,
    );
  }

  getBacklog(sourceId: number, maxPriority: number): Backlog {
    return this.sql.getRequiredRow(
      `SELECT count(*) AS files, total(byteCount) AS bytes, count(*) FILTER (WHERE failureCount) AS failing
       FROM analysisJobs WHERE sourceId = @sourceId AND priority <= @maxPriority
         AND copyId NOT IN (SELECT id FROM copies WHERE sourceId = @sourceId AND missing)`,
      { sourceId, maxPriority },
    );
  }

  countFailing(sourceId: number): number {
    return this.getBacklog(sourceId, HASH_PRIORITY.ordinary).failing;
  }

  /** Returns the earliest time after `now` at which a failed hash is due again. */
  findNextRetryTime(now: number): number | undefined {
    const query = `SELECT min(retryAt) FROM analysisJobs INDEXED BY jobsByRetryTime
      WHERE priority IS NOT NULL AND retryAt > ? AND retryAt > 0`;
    return this.sql.findValue(query, now);
  }

  insertHashJob(copyId: number, sourceId: number, size: number): void {
    const statement = 'INSERT INTO analysisJobs (copyId, sourceId, byteCount, priority) VALUES (?, ?, ?, ?)';
    this.sql.runStatement(statement, copyId, sourceId, size, HASH_PRIORITY.ordinary);
  }

  /** Stores the job fields of `copy` with `changes` applied. A job with nothing pending is deleted. */
  updateJob(copy: JobCopy, changes: Partial<AnalysisJob>): void {
    const {
      priority = copy.priority,
      needsSample = copy.needsSample,
      failureCount = copy.failureCount,
      retryAt = copy.retryAt,
    } = changes;
    const row = [copy.id, copy.sourceId, copy.size, priority, needsSample, failureCount, retryAt];
    if (priority !== null || needsSample || failureCount || retryAt)
      this.sql.runStatement('REPLACE INTO analysisJobs VALUES (?, ?, ?, ?, ?, ?, ?)', ...row);
    else this.sql.runStatement('DELETE FROM analysisJobs WHERE copyId = ?', copy.id);
  }

  clearRetryDelays(): void {
    this.sql.runStatement('UPDATE analysisJobs SET retryAt = 0 WHERE priority IS NOT NULL AND retryAt > 0');
  }

  /** Queues one local copy of each hashed content that has no digest for `algorithm`. */
  enqueueMissingDigests(algorithm: string): void {
    this.sql.runStatement(
      `INSERT INTO analysisJobs (copyId, sourceId, byteCount, priority)
         SELECT min(copies.id), sourceId, copies.size, ${HASH_PRIORITY.ordinary}
         FROM copies JOIN contents ON contents.id = contentId
         WHERE verifiedAt IS NOT NULL AND copies.id NOT IN (SELECT copyId FROM peerCopies)
           AND NOT EXISTS (SELECT 1 FROM digests WHERE sha256 = contents.sha256 AND algorithm = ?)
         GROUP BY contentId
       ON CONFLICT DO UPDATE SET priority = excluded.priority`,
      algorithm,
    );
  }
}
