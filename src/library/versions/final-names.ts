import type { Copy } from '../../model/copy.js';
import { reclassifyContents } from '../classify/works.js';
import type { Context } from '../context.js';
import { processPendingCopies } from '../pipeline.js';
import type { ScanRound } from '../scan-rounds.js';
import { sortVersions } from './order.js';
import { listProvisionalItems, recordCollisions, reorderAllVersions, reorderItems } from './reorder.js';
import { renameAmbiguousWorks } from './work-names.js';

type NamingContext = Context<'dirty' | 'scans' | 'sources' | 'views'>;

/** Call it when a scan ends. The names of its round are final once all scans in that round have ended. */
export function leaveScanRound(context: NamingContext, sourceId: number, isComplete: boolean): void {
  const { rounds, unsettledFiles } = context.scans;
  const round = rounds.findBySource(sourceId);
  if (!round) return;
  // The files that wait for a metadata lookup must still be able to take the best names.
  if (context.scans.lookups.canWait && context.catalog.lookups.findNextReleaseTime() !== undefined) {
    context.scans.lookups.endedScans.set(sourceId, isComplete);
    return;
  }
  round.isAssigningNames = true;
  assignRoundNames(context, round);
  round.isAssigningNames = false;
  round.isJoinable = false;
  // The files that were too new to read belong to this round, and the next scan of the source reads them.
  if (isComplete && unsettledFiles.get(sourceId)?.sizes.size && !round.extendedSourceIds.has(sourceId))
    round.extendedSourceIds.add(sourceId);
  else rounds.removeSource(sourceId, context.catalog.arrivals.getLastIds());
}

/** Names the files that `round` has found so far, as if it had found the best evidence and versions first. */
function assignRoundNames(context: NamingContext, round: ScanRound): void {
  const { arrivals, copies, items } = context.catalog;
  if (arrivals.getLastIds().copyId === round.previousIds.copyId) return;
  processPendingCopies(context, true);
  const canMove = (copy: Copy) =>
    round.hasCopy(copy) &&
    items
      .listByContent(copy.contentId)
      .every((item) => !item.active || round.hasItem(item, copies.findById(item.copyId)));
  const linkedCopies = [...round.linkedCopyIds].flatMap((id) => copies.findById(id) ?? []);
  round.linkedCopyIds.clear();
  reclassifyContents(
    context,
    linkedCopies.filter(canMove).map(({ contentId }) => contentId),
  );
  processPendingCopies(context, true);
  renameAmbiguousWorks(context, round.previousIds.copyId, canMove);
  processPendingCopies(context, true);

  // A disc and a video file compete for the movie's directory, although their paths differ.
  for (const id of arrivals.listItemIdsOfMixedWorks(round.previousIds.itemId)) round.collidingItemIds.add(id);
  // Moving an item can make it collide with further ones.
  for (let reorderedCount = 0; ; recordCollisions(context)) {
    for (const inode of round.ambiguousDirectoryInodes)
      for (const id of iterateItemIds(context, inode)) round.collidingItemIds.add(id);
    if (round.collidingItemIds.size === reorderedCount) return;
    reorderedCount = round.collidingItemIds.size;
    reorderItems(
      context,
      sortVersions(context, listProvisionalItems(context, round, round.collidingItemIds)),
    );
  }
}

/** Names all files as a first scan would, except that equal versions keep their labels. */
export function assignAllNames(context: NamingContext): void {
  processPendingCopies(context, true);
  renameAmbiguousWorks(context, 0, () => true);
  processPendingCopies(context, true);
  reorderAllVersions(context);
}

/** Yields the item of each file under a directory. */
function* iterateItemIds(context: Context, directoryInode: number): Generator<number> {
  for (const { inode, itemId } of context.catalog.entries.listChildren(directoryInode))
    if (itemId === null) yield* iterateItemIds(context, inode);
    else yield itemId;
}
