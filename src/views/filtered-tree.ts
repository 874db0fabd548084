import type { Item } from '../model/item.js';
import { createItemPredicate, type ItemPredicate } from './filter.js';
import { applyUpdate, type ItemUpdate } from './item-update.js';
import { isPreferredPath, type Placement } from './placement.js';
import { TreeWriter } from './tree-writer.js';

/** Writes a view under `Views/`, which lists only the items that pass its filter, and their sidecars. */
export class FilteredTree extends TreeWriter {
  /** For each work whose listed files have changed, the items that the filter has added or removed. */
  private readonly changedWorks = new Map<number, number[]>();

  /** Like `applyUpdate`. `updateSidecars` must follow. */
  applyFilteredUpdate({ removals, placements }: ItemUpdate): number[] {
    const isIncluded = this.createPredicate();
    const update: ItemUpdate = { removals: [...removals], placements: [] };
    const joinedWorkIds = new Set<number>();
    for (const { item } of removals) this.markWork(item);
    for (const placement of placements) {
      const { item, state } = placement;
      if (item.ownerItemId !== null) {
        update.placements.push(placement);
        continue;
      }
      // It may have brought the tags of a renamed work to the other files of its new one.
      if (state === 'reclassified' && item.workId !== null) joinedWorkIds.add(item.workId);
      const entry = state === 'created' ? undefined : this.catalog.entries.findByItem(item.id, this.view.id);
      const isListed = isIncluded(item);
      if (isListed !== Boolean(entry?.visible)) this.markWork(item)?.push(item.id);
      if (!isListed) update.removals.push({ item, isDeleted: false });
      // The item may have been reclassified while the filter omitted it.
      else if (state === 'returned' && entry && !this.isCurrentPath(placement, entry.inode))
        update.placements.push({ ...placement, state: 'reclassified' });
      else update.placements.push(placement);
    }
    for (const workId of joinedWorkIds) this.catalog.filtering.enqueueWorkItems(workId);
    return applyUpdate(this, update);
  }

  /** Adds or removes those of `items` on which the filter and the entries disagree. */
  refilterItems(items: Item[]): void {
    const isIncluded = this.createPredicate();
    const update: ItemUpdate = { removals: [], placements: [] };
    for (const item of items) {
      const isListed = isIncluded(item);
      const entry = this.catalog.entries.findByItem(item.id, this.view.id);
      if (isListed === Boolean(entry?.visible)) continue;
      this.markWork(item)?.push(item.id);
      if (isListed) update.placements.push(...this.buildPlacement(item, entry ? 'retained' : 'created'));
      else update.removals.push({ item, isDeleted: false });
    }
    applyUpdate(this, update);
  }

  /** Makes the sidecars follow the files that were added or removed since the last call. */
  updateSidecars(): void {
    const placements = [...this.changedWorks]
      .flatMap(([workId, itemIds]) => this.catalog.filtering.listAffectedSidecars(workId, itemIds))
      .flatMap((item) => this.buildPlacement(item));
    this.changedWorks.clear();
    applyUpdate(this, { removals: [], placements });
  }

  private createPredicate(): ItemPredicate {
    const { filter } = this.view;
    return filter === null ? () => false : createItemPredicate(this.catalog, JSON.parse(filter));
  }

  private markWork({ workId }: Item): number[] | undefined {
    return workId === null ? undefined : this.changedWorks.getOrInsert(workId, []);
  }

  private isCurrentPath(placement: Placement, inode: number): boolean {
    return isPreferredPath(this, placement, this.catalog.entries.getPathInView(inode));
  }

  private buildPlacement(item: Item, state: Placement['state'] = 'retained'): Placement[] {
    const copy = this.catalog.copies.findById(item.copyId);
    return copy ? [{ item, copy, state, needsPathCheck: item.ownerItemId !== null }] : [];
  }
}
