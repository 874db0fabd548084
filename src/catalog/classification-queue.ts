import { CONFIDENCE } from '../model/classification.js';
import type { Copy } from '../model/copy.js';
import { SIDECAR_TYPES } from '../parser/file-type.js';
import { selectCopiesFrom } from './copies.js';
import { WITH_SUBTREE } from './directories.js';
import type { Sql } from './sql.js';

const IS_SIDECAR = `type IN (${SIDECAR_TYPES.map((type) => `'${type}'`)})`;
const READY_COPIES = `
  ${selectCopiesFrom('classificationQueue AS ready CROSS JOIN copies ON copies.id = ready.copyId')}
  WHERE ready.blockedByDirectoryId IS NULL AND ready.copyId > ? AND (${IS_SIDECAR}) = ?
  ORDER BY ready.copyId LIMIT ?`;

/** Also unblocks a copy that is already queued. */
const ENQUEUE = 'REPLACE INTO classificationQueue (copyId)';
const ENQUEUE_UNCLASSIFIED = `${ENQUEUE} SELECT id FROM copies CROSS JOIN classifications ON copyId = id
  WHERE confidence = ${CONFIDENCE.unclassified}`;
const UNBLOCK = 'UPDATE classificationQueue SET blockedByDirectoryId = NULL WHERE blockedByDirectoryId';

/** The copies that must be classified, for the first time or again. */
export class ClassificationQueue {
  constructor(private readonly sql: Sql) {}

  /** Returns unblocked copies with an id above `afterCopyId`, oldest first. */
  listReadyCopies(group: 'media' | 'sidecars', afterCopyId: number, limit: number): Copy[] {
    return this.sql.listRows(READY_COPIES, afterCopyId, Number(group === 'sidecars'), limit);
  }

  listReadyContentIds(): number[] {
    return this.sql.listValues(
      'SELECT contentId FROM classificationQueue CROSS JOIN copies ON id = copyId WHERE blockedByDirectoryId IS NULL',
    );
  }

  enqueueCopy(copyId: number, blockedByDirectoryId: number | null = null): void {
    this.sql.runStatement('REPLACE INTO classificationQueue VALUES (?, ?)', copyId, blockedByDirectoryId);
  }

  dequeueCopy(copyId: number): void {
    this.sql.runStatement('DELETE FROM classificationQueue WHERE copyId = ?', copyId);
  }

  unblockDirectory(directoryId: number): void {
    this.sql.runStatement(`${UNBLOCK} = ?`, directoryId);
  }

  unblockAllCopies(): void {
    this.sql.runStatement(`${UNBLOCK} > 0`);
  }

  enqueueContent(contentId: number): void {
    this.sql.runStatement(`${ENQUEUE} SELECT id FROM copies WHERE contentId = ?`, contentId);
  }

  /** Enqueues the sidecars that have this owner candidate. A blocked sidecar stays blocked. */
  enqueueDependentSidecars(directoryId: number, stem: string, includeMedia: boolean): void {
    this.sql.runStatement(
      `INSERT OR IGNORE INTO classificationQueue (copyId)
       SELECT copyId FROM ownerCandidates WHERE directoryId = ? AND stem = ?
         AND (? OR (SELECT ${IS_SIDECAR} FROM copies WHERE id = copyId))`,
      directoryId,
      stem,
      Number(includeMedia),
    );
  }

  enqueueSidecarsByOwner(ownerItemId: number): void {
    this.sql.runStatement(`${ENQUEUE} SELECT copyId FROM classifications WHERE ownerItemId = ?`, ownerItemId);
  }

  enqueueSidecarsByBaseKey(baseKey: string): void {
    // `$` is the character after `#`, which starts the variant.
    this.sql.runStatement(
      `${ENQUEUE} SELECT copyId FROM classifications WHERE itemKey >= ? AND itemKey < ? AND ownerItemId IS NOT NULL`,
      `${baseKey}#`,
      `${baseKey}$`,
    );
  }

  enqueueUnclassifiedInSubtree(directoryId: number): void {
    this.sql.runStatement(`${WITH_SUBTREE} ${ENQUEUE_UNCLASSIFIED} AND directoryId IN subtree`, {
      directoryId,
    });
  }

  /** The limit keeps a directory of many cue sheets and unclassified files linear. */
  enqueueUnclassifiedAudio(directoryId: number): void {
    this.sql.runStatement(
      `${ENQUEUE_UNCLASSIFIED} AND id IN (
         SELECT id FROM copies WHERE directoryId = ? AND type IN ('video', 'audio') LIMIT 100) AND type = 'audio'`,
      directoryId,
    );
  }

  /** Enqueues the unclassified videos in the directories of the copies that `blockerId` blocks. */
  enqueueUnclassifiedBeside(blockerId: number): void {
    this.sql.runStatement(
      `${ENQUEUE_UNCLASSIFIED} AND type = 'video' AND directoryId IN (
         SELECT directoryId FROM classificationQueue CROSS JOIN copies ON id = copyId WHERE blockedByDirectoryId = ?)`,
      blockerId,
    );
  }

  enqueueUnclassifiedByStem(directoryId: number, stem: string): void {
    this.sql.runStatement(`${ENQUEUE_UNCLASSIFIED} AND directoryId = ? AND stem = ?`, directoryId, stem);
  }
}
