import type { ForgetResult } from '../../contracts/command-output.js';
import type { Copy } from '../../model/copy.js';
import { ROOT_PATH } from '../../util/byte-path.js';
import { logMessage } from '../../util/log.js';
import { deleteOrphanedAttachments } from '../attachments/updating.js';
import type { Context, LibraryComponents } from '../context.js';
import { processPendingCopies } from '../pipeline.js';
import { markSubtreeDirty } from './directories.js';
import { recordDeferredFiles } from './discovery.js';
import { createMoveDetector, type MoveDetector } from './pending-moves.js';
import { saveVerification } from './verification-history.js';

/** Deleting more files than this, if they are also most of a source, needs confirmation. */
const MASS_DELETION_THRESHOLD = 100;

export function recordMissingCopy({ catalog, dirty }: Context<'dirty'>, copyId: number): void {
  const copy = catalog.copies.findById(copyId);
  if (!copy || copy.missing) return;
  catalog.copies.updateCopy(copyId, { missing: 1 });
  dirty.markContent(copy.contentId);
}

export function recordMissingDirectory(context: Context<'dirty'>, directoryId: number): void {
  context.catalog.directories.markSubtreeMissing(directoryId);
  markSubtreeDirty(context, directoryId);
}

export function deleteCopy(
  { catalog, dirty }: Context<'dirty'>,
  copy: Pick<Copy, 'id' | 'contentId' | 'lastGoodContentId' | 'directoryId' | 'stem' | 'type'>,
): void {
  catalog.copies.deleteCopy(copy.id);
  dirty.markContent(copy.contentId);
  if (copy.lastGoodContentId !== null) dirty.markContent(copy.lastGoodContentId);
  dirty.markMedia(copy);
}

/** Removes the missing and replaced files of the scanned sources, unless they may yet be found elsewhere. */
export function applyScanDeletions(context: LibraryComponents): void {
  const { catalog, scans, sources } = context;
  // The scan of an offline source may hang, and must not delay the deletions in other sources.
  if (scans.startTimes.keys().some((id) => !sources.getSource(id).offline)) return;
  const mayBeMoving = createMoveDetector(context);
  recordDeferredFiles(context, mayBeMoving);
  for (const { id } of catalog.sources.listWithoutPeers())
    if (scans.scannedSourceIds.has(id) && applyDeletions(context, id, false, mayBeMoving))
      scans.scannedSourceIds.delete(id);
}

/** Deletes a source with all its directories and copies. */
export function deleteSource(context: Context<'dirty' | 'scans' | 'sources'>, sourceId: number): void {
  const { directories, sources } = context.catalog;
  const root = directories.findByPath(sourceId, ROOT_PATH);
  if (root) directories.markSubtreeMissing(root.id);
  applyDeletions(context, sourceId, true);
  sources.deleteSource(sourceId);
}

/** Confirms the pending deletions in `sourceIds`, deletes the inactive ones, and purges unreferenced rows. */
export function forgetDeletedFiles(
  context: Context<'dirty' | 'scans' | 'sources' | 'views'>,
  sourceIds: number[],
): ForgetResult {
  const { catalog, sources, views } = context;
  let confirmed = 0;
  for (const id of sourceIds) {
    const { active, pendingDeletionCount } = sources.getSource(id);
    if (active) applyDeletions(context, id, true);
    else deleteSource(context, id);
    confirmed += pendingDeletionCount;
  }
  processPendingCopies(context, true);
  // The change log must be written while the entries still exist.
  views.flushChanges();
  catalog.absentCopies.deleteAll();
  const purged = catalog.items.deleteOrphaned();
  deleteOrphanedAttachments(context);
  catalog.views.deleteRemovedViews();
  catalog.entries.deleteEmptyHiddenDirectories();
  catalog.contents.deleteUnused();
  catalog.works.deleteUnused();
  return { confirmed, purged };
}

/**
 * Unless `isConfirmed`, a mass deletion or one in an offline source stays pending. Returns false if
 * `mayBeMoving` has delayed a deletion.
 */
function applyDeletions(
  context: Context<'dirty' | 'scans' | 'sources'>,
  sourceId: number,
  isConfirmed: boolean,
  mayBeMoving: MoveDetector = () => false,
): boolean {
  const { catalog, sources } = context;
  const source = sources.getSource(sourceId);
  const { missingCopies = [], movingCopies = [] } = Object.groupBy(
    catalog.copies.listMissing(sourceId),
    (copy) => (!copy.hasMoved && mayBeMoving(copy) ? 'movingCopies' : 'missingCopies'),
  );
  const isComplete = movingCopies.length === 0;
  const deletedCount = missingCopies.filter((copy) => !copy.hasMoved).length;
  const needsConfirmation =
    source.offline ||
    (deletedCount > MASS_DELETION_THRESHOLD && deletedCount * 2 > catalog.copies.countInSource(sourceId));
  const pendingDeletionCount = needsConfirmation && !isConfirmed ? deletedCount : 0;

  for (const copy of missingCopies) {
    if (pendingDeletionCount > 0 && !copy.hasMoved) continue;
    if (source.kind !== 'peer') saveVerification(context, copy);
    deleteCopy(context, copy);
  }
  if (pendingDeletionCount === 0 && isComplete) catalog.directories.deleteMissing(sourceId);
  if (pendingDeletionCount === source.pendingDeletionCount) return isComplete;
  sources.updateSource(sourceId, { pendingDeletionCount });
  if (pendingDeletionCount > source.pendingDeletionCount && !source.offline)
    logMessage(
      `${pendingDeletionCount} files are missing from source ${source.name}; they stay listed until you run: midfs forget`,
    );
  return isComplete;
}
