import type { CopyClassification } from '../model/classification.js';
import type { Sql } from './sql.js';

/** Where a sidecar searched for its owner. */
export type OwnerLookupKey = [directoryId: number, stem: string];

/** The stem of an owner candidate that is a whole directory. No file's stem contains a slash. */
export const WHOLE_DIRECTORY = '/';

const OF_CONTENT = 'copyId IN (SELECT id FROM copies WHERE contentId = ?)';

export class ClassificationRepository {
  constructor(private readonly sql: Sql) {}

  hasWork(workId: number): boolean {
    return this.sql.hasRow('SELECT 1 FROM classifications WHERE workId = ?', workId);
  }

  /** Returns the disc indexes that one `part` of a work already uses. */
  listDiscIndexes(workId: number, part: number | null): number[] {
    return this.sql.listValues(
      `SELECT DISTINCT details ->> '$.disc' FROM classifications CROSS JOIN copies ON id = copyId
       WHERE workId = ? AND type = 'disc' AND NOT missing AND details ->> '$.properties.part' IS ?`,
      workId,
      part,
    );
  }

  hasOwnerCandidates(directoryId: number): boolean {
    return this.sql.hasRow('SELECT 1 FROM ownerCandidates WHERE directoryId = ?', directoryId);
  }

  setClassification(copyId: number, classification: CopyClassification): void {
    const { itemKey, confidence, workId, ownerItemId, details, isPrimaryMedia } = classification;
    const row = [copyId, itemKey, confidence, workId, ownerItemId, details, isPrimaryMedia];
    this.sql.runStatement('REPLACE INTO classifications VALUES (?, ?, ?, ?, ?, ?, ?)', ...row);
  }

  /** Clears the item key and work of a content's copies. Returns the ids of those works. */
  resetContent(contentId: number): number[] {
    const query = `SELECT workId FROM classifications WHERE ${OF_CONTENT} AND +workId IS NOT NULL`;
    const workIds = this.sql.listValues<number>(query, contentId);
    this.sql.runStatement(
      `UPDATE classifications SET itemKey = NULL, workId = NULL WHERE ${OF_CONTENT}`,
      contentId,
    );
    return workIds;
  }

  /** The sidecar `copyId` is classified again when the media at one of `candidates` changes. */
  setOwnerCandidates(copyId: number, candidates: OwnerLookupKey[]): void {
    this.sql.runStatement('DELETE FROM ownerCandidates WHERE copyId = ?', copyId);
    for (const candidate of candidates)
      this.sql.runStatement('INSERT OR IGNORE INTO ownerCandidates VALUES (?, ?, ?)', ...candidate, copyId);
  }
}
