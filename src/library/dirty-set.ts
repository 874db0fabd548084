import type { Copy } from '../model/copy.js';
import type { Item } from '../model/item.js';
import { isSidecar } from '../parser/file-type.js';

/** Above this number of copies, a content is not reconciled for each new copy. */
const HIGH_COPY_COUNT = 64;

/** The work that events have left for `processPendingCopies`. */
export class DirtySet {
  /** The contents whose items must be reassigned from scratch, because the user asked for it. */
  readonly reclassifiedContentIds = new Set<number>();
  /** By content id, the items as they were before a correction, rule or flag for the content changed. */
  readonly itemsBeforeCorrection = new Map<number, Item[]>();
  /** The sidecar copies classified since their content was last reconciled. Their owners may have moved. */
  readonly classifiedSidecarIds = new Set<number>();
  /** By directory id, the stems of the media whose dependent sidecars must be classified again. */
  readonly changedStemsByDirectory = new Map<number, Set<string>>();
  private readonly markCounts = new Map<number, number>();
  private readonly highCopyCounts = new Map<number, number>();

  /** Records that a content's items may no longer match its copies. */
  markContent(contentId: number): void {
    this.markCounts.set(contentId, (this.markCounts.get(contentId) ?? 0) + 1);
  }

  /** Records that the sidecars near `copy` may have a different owner now. */
  markMedia({ directoryId, stem, type }: Pick<Copy, 'directoryId' | 'stem' | 'type'>): void {
    if (!isSidecar(type))
      this.changedStemsByDirectory.getOrInsertComputed(directoryId, () => new Set()).add(stem);
  }

  setCopyCount(contentId: number, copyCount: number): void {
    if (copyCount > HIGH_COPY_COUNT) this.highCopyCounts.set(contentId, copyCount);
    else this.highCopyCounts.delete(contentId);
  }

  /**
   * Removes and returns the marked contents, in the order of marking. Reconciling is linear in the number of
   * copies, so a content with a high copy count (one poster in every directory) is deferred until it has half
   * as many marks as copies, unless `includeDeferred` is set.
   */
  takeContentIds(includeDeferred: boolean): number[] {
    const contentIds: number[] = [];
    for (const [contentId, markCount] of this.markCounts)
      if (includeDeferred || markCount * 2 >= (this.highCopyCounts.get(contentId) ?? 0))
        contentIds.push(contentId);
    for (const contentId of contentIds) this.markCounts.delete(contentId);
    return contentIds;
  }

  listMarkedContentIds(): number[] {
    return [...this.markCounts.keys()];
  }

  clearMarks(): void {
    this.markCounts.clear();
    this.reclassifiedContentIds.clear();
    this.itemsBeforeCorrection.clear();
    this.classifiedSidecarIds.clear();
    this.changedStemsByDirectory.clear();
  }
}
