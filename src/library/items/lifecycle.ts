import { type Classification, pickClassification } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { getBaseKey, type Item } from '../../model/item.js';
import { transferAttachments } from '../attachments/following.js';
import type { Context } from '../context.js';

export function createItem(
  { catalog }: Context,
  classification: Classification,
  copy: Copy,
  addedAt: number,
): Item {
  const { id: copyId, contentId, mtime } = copy;
  const visibleSince = Date.now();
  const fields = pickClassification(classification);
  const item: Item = { id: 0, contentId, copyId, mtime, active: 1, visibleSince, addedAt, ...fields };
  item.id = catalog.items.insertItem(item);
  return item;
}

export function deactivateItem({ catalog }: Context, item: Item): void {
  catalog.items.updateItem(item.id, { active: 0, deactivationNumber: catalog.changes.getLatestNumber() });
}

/** Enqueues the sidecars that `item` owned, or those that competed with it for a path. */
export function enqueueAffectedSidecars({ catalog }: Context, { id, itemKey, ownerItemId }: Item): void {
  if (ownerItemId === null) catalog.classificationQueue.enqueueSidecarsByOwner(id);
  else if (itemKey !== null) catalog.classificationQueue.enqueueSidecarsByBaseKey(getBaseKey(itemKey));
}

/**
 * Returns true if the file that served `item` was deleted or replaced. Returns false if its source is only
 * inactive, or if hashing assigned it to a colliding content.
 */
export function wasDeleted({ catalog }: Context, item: Item): boolean {
  const copy = catalog.copies.findById(item.copyId);
  const getFingerprint = (contentId: number) => catalog.contents.getById(contentId).fingerprint;
  return copy === undefined || getFingerprint(copy.contentId) !== getFingerprint(item.contentId);
}

/** Prefers the current serving copy, then an online one, then a verified one. `copies` must not be empty. */
export function selectServingCopy(copies: Copy[], currentCopyId?: number): Copy {
  const getScore = (copy: Copy) =>
    (copy.id === currentCopyId ? 4 : 0) + (copy.offline ? 0 : 2) + (copy.verifiedAt ? 1 : 0);
  return copies.reduce((best, copy) => (getScore(copy) > getScore(best) ? copy : best));
}

/** Replaces each active item of `oldContentId` with one for the content of `copy`, at the same paths. */
export function replaceItems(context: Context<'views'>, oldContentId: number, copy: Copy): void {
  for (const item of context.catalog.items.listByContent(oldContentId).filter(({ active }) => active)) {
    deactivateItem(context, item);
    context.catalog.classificationQueue.enqueueSidecarsByOwner(item.id);
    const newItem = createItem(context, item, copy, Date.now());
    context.views.replaceItem(item, newItem, copy);
    transferAttachments(context, item, newItem);
  }
}
