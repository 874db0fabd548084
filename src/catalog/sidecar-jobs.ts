import { ARTWORK_ACTION, type SidecarJob } from '../model/lookup.js';
import type { Sql } from './sql.js';

/** The works whose generated NFO files and artwork may be out of date. */
export class SidecarJobRepository {
  constructor(private readonly sql: Sql) {}

  listDue(now: number, limit: number): SidecarJob[] {
    return this.sql.listRows('SELECT * FROM sidecarJobs WHERE dueAt <= ? ORDER BY dueAt LIMIT ?', now, limit);
  }

  findNextDueTime(after: number): number | undefined {
    return this.sql.findValue('SELECT min(dueAt) FROM sidecarJobs WHERE dueAt > ?', after);
  }

  /** Returns false if the work was enqueued again since `job` was read. */
  isCurrent({ workId, version }: SidecarJob): boolean {
    return this.sql.hasRow('SELECT 1 FROM sidecarJobs WHERE workId = ? AND version = ?', workId, version);
  }

  enqueueWork(workId: number, artworkAction: number = ARTWORK_ACTION.keep): void {
    this.sql.runStatement(
      `INSERT INTO sidecarJobs (workId, artworkAction) VALUES (?, ?) ON CONFLICT DO UPDATE
       SET version = version + 1, dueAt = 0, artworkAction = max(artworkAction, excluded.artworkAction)`,
      workId,
      artworkAction,
    );
  }

  postponeJob({ workId, artworkAction }: SidecarJob, dueAt: number): void {
    this.sql.updateRow('sidecarJobs', workId, {
      dueAt,
      artworkAction: Math.min(artworkAction, ARTWORK_ACTION.refresh),
    });
  }

  deleteJob(workId: number): void {
    this.sql.runStatement('DELETE FROM sidecarJobs WHERE workId = ?', workId);
  }

  clearRetryDelays(): void {
    this.sql.runStatement('UPDATE sidecarJobs SET dueAt = 0 WHERE dueAt > 0');
  }
}
