import { WHOLE_DIRECTORY } from '../catalog/classifications.js';
import type { Copy } from '../model/copy.js';
import { followChangedItems } from './attachments/following.js';
import { classifyCompanionMedia, mayBeCompanion } from './classify/companion-media.js';
import { classifyMediaCopies } from './classify/media.js';
import { OwnerFinder } from './classify/owner-finder.js';
import { classifySidecarCopies } from './classify/sidecars.js';
import type { Context } from './context.js';
import { reconcileContents } from './items/reconciler.js';
import { applyUserChoices } from './rules/entries.js';

const PAGE_SIZE = 500;

type PipelineContext = Context<'dirty' | 'scans' | 'sources' | 'views'>;

/**
 * Classifies the queued copies, updates the items and places them in the views. Media go first, because a
 * sidecar's classification refers to its owner's item. See `DirtySet` for `includeDeferred`.
 */
export function processPendingCopies(context: PipelineContext, includeDeferred: boolean): void {
  for (let hasMore = true; hasMore;) {
    for (const copies of readQueuePages(context, 'media'))
      classifyMediaCopies(
        context,
        copies.filter((copy) => !mayBeCompanion(context, copy)),
      );
    reconcileMarkedContents(context, includeDeferred);
    enqueueDependentSidecars(context, true);

    hasMore = false;
    const videoFinder = new OwnerFinder(context);
    for (const copies of readQueuePages(context, 'media')) {
      classifyCompanionMedia(context, videoFinder, copies);
      hasMore = true;
    }
    if (hasMore) {
      reconcileMarkedContents(context, includeDeferred);
      // These copies own no companion media, and would otherwise enqueue themselves.
      enqueueDependentSidecars(context, false);
    }

    const finder = new OwnerFinder(context);
    for (const copies of readQueuePages(context, 'sidecars')) {
      classifySidecarCopies(context, finder, copies);
      hasMore = true;
    }
  }
  context.views.applyFilters();
  followChangedItems(context);
}

function reconcileMarkedContents(context: PipelineContext, includeDeferred: boolean): void {
  const { catalog, dirty } = context;
  const isReclassifying = dirty.reclassifiedContentIds.size > 0;
  const contentIds = dirty.takeContentIds(includeDeferred || isReclassifying);
  // Only the first reconciliation of a reclassified content may move it, so that must follow its classification.
  const queuedIds = new Set(isReclassifying ? catalog.classificationQueue.listReadyContentIds() : []);
  for (const contentId of queuedIds) dirty.markContent(contentId);
  reconcileContents(
    context,
    contentIds.filter((contentId) => !queuedIds.has(contentId)),
  );
  applyUserChoices(context, contentIds);
}

function* readQueuePages({ catalog }: Context, group: 'media' | 'sidecars'): Generator<Copy[]> {
  for (let afterCopyId: number | undefined = 0; afterCopyId !== undefined;) {
    const copies = catalog.classificationQueue.listReadyCopies(group, afterCopyId, PAGE_SIZE);
    if (copies.length > 0) yield copies;
    afterCopyId = copies[PAGE_SIZE - 1]?.id;
  }
}

/** Enqueues the sidecars that searched for an owner where media have since changed. */
function enqueueDependentSidecars({ catalog, dirty }: Context<'dirty'>, includeMedia: boolean): void {
  const { classificationQueue, classifications, directories } = catalog;
  const ancestorIds = new Set<number>();
  for (const [directoryId, stems] of dirty.changedStemsByDirectory) {
    if (classifications.hasOwnerCandidates(directoryId))
      for (const stem of stems) classificationQueue.enqueueDependentSidecars(directoryId, stem, includeMedia);
    for (const id of directories.listAncestorIds(directoryId)) ancestorIds.add(id);
  }
  for (const id of ancestorIds)
    classificationQueue.enqueueDependentSidecars(id, WHOLE_DIRECTORY, includeMedia);
  dirty.changedStemsByDirectory.clear();
}
