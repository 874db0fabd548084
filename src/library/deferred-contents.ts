import { isDeepStrictEqual } from 'node:util';
import type { Context } from './context.js';

// `DirtySet` defers a content with many copies beyond the commit that marked it, so the catalog lists those.

/** Call it before each commit. */
export function saveDeferredContents({ catalog, dirty }: Context<'dirty'>): void {
  const contentIds = dirty.listMarkedContentIds();
  if (!isDeepStrictEqual(contentIds, catalog.state.getValue('deferredContentIds') ?? []))
    catalog.state.setValue('deferredContentIds', contentIds);
}

/** Call it at startup, and after a rollback. */
export function restoreDeferredContents({ catalog, dirty }: Context<'dirty'>): void {
  for (const contentId of catalog.state.getValue('deferredContentIds') ?? []) {
    dirty.markContent(contentId);
    for (const { id, ownerItemId } of catalog.copies.listByContent(contentId))
      if (ownerItemId !== null) dirty.classifiedSidecarIds.add(id);
  }
}
