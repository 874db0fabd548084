import {
  type Classification,
  CONFIDENCE,
  parseDetails,
  pickClassification,
} from '../../model/classification.js';
import { type Copy, isLocalCopy } from '../../model/copy.js';
import { getBaseKey, type Item } from '../../model/item.js';
import { getExtension } from '../../parser/file-type.js';
import type { ItemUpdate } from '../../views/view-writer.js';
import type { Context } from '../context.js';
import { scheduleHashing } from '../ingest/hash-priority.js';
import { reorderNewVersions } from '../versions/reorder.js';
import { getArrivalTime } from './arrival-time.js';
import { addDetailsOfOtherCopies, type ItemCandidate, markSupersededCandidates } from './candidates.js';
import { sortByEvidence } from './evidence-rank.js';
import {
  createItem,
  deactivateItem,
  enqueueAffectedSidecars,
  selectServingCopy,
  wasDeleted,
} from './lifecycle.js';

/** Makes the items of `contentIds` match the classifications of their copies, and updates the views. */
export function reconcileContents(
  context: Context<'dirty' | 'scans' | 'sources' | 'views'>,
  contentIds: number[],
): void {
  if (contentIds.length === 0) return;
  const { catalog, dirty, views } = context;
  const update: ItemUpdate = { removals: [], placements: [] };
  for (const contentId of contentIds) {
    const copies = catalog.copies.listByContent(contentId);
    dirty.setCopyCount(contentId, copies.length);
    scheduleHashing(context, contentId, copies);
    const start = update.placements.length;
    new ItemReconciler(context, contentId, copies, update).reconcileItems();
    if (update.placements.slice(start).some(({ state }) => state !== 'retained'))
      for (const copy of copies) dirty.markMedia(copy);
  }
  for (const itemId of views.placeItems(update)) catalog.classificationQueue.enqueueSidecarsByOwner(itemId);
  reorderNewVersions(context);
}

/** Applies the stability rules to the items of one content, and appends the changes to `update`. */
class ItemReconciler {
  private readonly copiesById: Map<number, Copy>;
  private readonly presentCopies: Copy[];
  private readonly servingCopies: Copy[];
  private readonly candidates = new Map<string | null, ItemCandidate>();
  private bestConfidence: number = CONFIDENCE.excluded;
  /** The user asked for reclassification, so the stability rules do not apply. */
  private readonly isForced: boolean;

  constructor(
    private readonly context: Context<'dirty' | 'scans' | 'sources'>,
    private readonly contentId: number,
    copies: Copy[],
    private readonly update: ItemUpdate,
  ) {
    this.copiesById = new Map(copies.map((copy) => [copy.id, copy]));
    this.presentCopies = sortByEvidence(
      context,
      copies.filter((copy) => !copy.missing),
    );
    this.isForced = context.dirty.reclassifiedContentIds.delete(contentId);
    // A peer's classification counts, but its copy serves only if there is no local one.
    const localCopies = this.presentCopies.filter(isLocalCopy);
    this.servingCopies = localCopies.length > 0 ? localCopies : this.presentCopies;
    for (const copy of this.presentCopies)
      if (copy.itemKey !== null)
        this.addCandidate(copy, isLocalCopy(copy) || localCopies.length === 0 ? [copy] : localCopies);
    // The intact copies take over the item of a corrupted one.
    if (this.presentCopies.length > 0)
      for (const copy of context.catalog.copies.listCorruptedFrom(contentId))
        if (copy.workId !== null && !this.candidates.has(copy.itemKey))
          this.addCandidate(copy, this.servingCopies);
    markSupersededCandidates(context, [...this.candidates.values()]);
    for (const candidate of this.candidates.values().filter(({ supersededBy }) => !supersededBy)) {
      addDetailsOfOtherCopies(candidate, this.presentCopies);
      this.bestConfidence = Math.max(this.bestConfidence, candidate.classification.confidence);
    }
  }

  reconcileItems(): void {
    const { items } = this.context.catalog;
    const allItems = items.listByContent(this.contentId);
    const activeItems = allItems.filter((item) => item.active);
    const inactiveItems = allItems.filter((item) => !item.active);
    // A classification that the user has overridden must not return.
    if (this.isForced)
      for (const { id } of inactiveItems.splice(0)) items.updateItem(id, { itemKey: null, workId: null });

    const unassigned = new Map([...this.candidates].filter(([, candidate]) => this.isBest(candidate)));
    const obsoleteItems: Item[] = [];
    let hasBestItem = false;
    for (const item of activeItems) {
      const candidate = this.isForced ? undefined : this.candidates.get(item.itemKey);
      if (candidate && this.isDisplaced(item, candidate)) obsoleteItems.push(item);
      else if (candidate) {
        this.retainItem(item, candidate);
        unassigned.delete((candidate.supersededBy ?? candidate).classification.itemKey);
        hasBestItem ||= this.isBest(candidate);
      } else if (this.survivesWeakerName(item)) {
        this.retainItem(item, { classification: item, copies: this.servingCopies });
        hasBestItem = true;
      } else obsoleteItems.push(item);
    }

    const returningItem =
      activeItems.length === 0
        ? inactiveItems.toSorted(compareByDeactivation).findLast((item) => this.survivesWeakerName(item))
        : undefined;
    if (returningItem) {
      this.activateItem(returningItem, returningItem, selectServingCopy(this.servingCopies));
      return;
    }
    // Only confident classifications get an item each.
    const limit = this.bestConfidence === CONFIDENCE.confident ? unassigned.size : Number(!hasBestItem);
    const candidates = [...unassigned.values()].filter(({ copies }) => copies.some((copy) => !copy.isQueued));
    this.assignItems(candidates.slice(0, limit), obsoleteItems, inactiveItems);
  }

  /** Gives each candidate an item, reusing one if possible, and deactivates the remaining obsolete items. */
  private assignItems(candidates: ItemCandidate[], obsoleteItems: Item[], inactiveItems: Item[]): void {
    const { placements, removals } = this.update;
    // An item whose name is superseded passes to the copy with the better name, and so keeps its inode.
    const getNextCopyId = ({ copyId }: Item) =>
      this.candidates.get(this.copiesById.get(copyId)?.itemKey ?? null)?.supersededBy?.namingCopy.id ??
      copyId;
    const obsoleteByCopyId = new Map(obsoleteItems.map((item) => [getNextCopyId(item), item]));
    const itemsWithoutCopy = obsoleteItems.filter((item) => this.copiesById.get(item.copyId)?.missing !== 0);
    const inactiveByKey = Map.groupBy(inactiveItems, getReuseKey);
    const reclassifiedItems = new Set<Item>();
    for (const { classification, namingCopy, copies } of candidates) {
      const item =
        copies.map((copy) => obsoleteByCopyId.get(copy.id)).find((obsolete) => obsolete !== undefined) ??
        this.takeInactiveItem(inactiveByKey.get(getReuseKey(classification)) ?? [], classification) ??
        itemsWithoutCopy.pop();
      if (item?.active) {
        obsoleteByCopyId.delete(getNextCopyId(item));
        reclassifiedItems.add(item);
      }
      // The serving copy gives the extension, so a name that is still provisional takes that of the best copy.
      const isProvisional =
        item && this.context.scans.rounds.findByCopy(namingCopy)?.hasItem(item, namingCopy);
      const copy = selectServingCopy(copies, item?.active && !isProvisional ? item.copyId : undefined);
      if (item) this.activateItem(item, classification, copy);
      else {
        const newItem = createItem(this.context, classification, copy, getArrivalTime(this.context, copy));
        placements.push({ item: newItem, copy, state: 'created' });
      }
    }
    for (const item of obsoleteItems) {
      const copy = this.copiesById.get(item.copyId);
      const isReclassified = reclassifiedItems.has(item);
      // A missing copy may still be found elsewhere, and a queued one has no classification yet.
      if (!isReclassified && (copy?.missing || copy?.isQueued)) continue;
      if (!isReclassified) deactivateItem(this.context, item);
      enqueueAffectedSidecars(this.context, item);
      removals.push({ item, isDeleted: !copy && !isReclassified && wasDeleted(this.context, item) });
    }
  }

  /** Removes from `items` the newest with the same key, or else a sidecar of a version that was deleted. */
  private takeInactiveItem(items: Item[], { itemKey }: Classification): Item | undefined {
    let index = items.findLastIndex((item) => item.itemKey === itemKey);
    if (index < 0)
      index = items.findLastIndex((item) => !this.context.catalog.items.findById(item.ownerItemId)?.active);
    return index < 0 ? undefined : items.splice(index, 1)[0];
  }

  private addCandidate(classifiedCopy: Copy, servingCopies: Copy[]): void {
    const classification = pickClassification(classifiedCopy);
    const candidate = this.candidates.getOrInsert(classification.itemKey, {
      classification,
      namingCopy: classifiedCopy,
      copies: [],
    });
    candidate.copies.push(...servingCopies);
    if (this.context.dirty.classifiedSidecarIds.delete(classifiedCopy.id)) candidate.needsPathCheck = true;
  }

  private isBest({ classification, supersededBy }: ItemCandidate): boolean {
    return !supersededBy && classification.confidence === this.bestConfidence;
  }

  /** Returns true if `item` gives way to better evidence. A classified one does so only in its own scan round. */
  private isDisplaced(item: Item, candidate: ItemCandidate): boolean {
    const [first = candidate] = this.candidates.values();
    const { namingCopy } = this.isBest(candidate) ? candidate : (candidate.supersededBy ?? first);
    const servingCopy = this.copiesById.get(item.copyId);
    if (!this.context.scans.rounds.findByCopy(namingCopy)?.hasItem(item, servingCopy))
      return item.confidence <= CONFIDENCE.unclassified && item.confidence < this.bestConfidence;
    if (!this.isBest(candidate)) return true;
    if (item.details !== candidate.classification.details) return true;
    return item.workId !== null && getExtension(namingCopy.name) !== getExtension(servingCopy?.name ?? '');
  }

  /** A video or track keeps its classification when its file is renamed to something less informative. */
  private survivesWeakerName(item: Item): boolean {
    if (this.isForced || item.workId === null || this.bestConfidence === CONFIDENCE.confident) return false;
    const isCorrected = (copy: Copy) => parseDetails(copy).evidenceSources?.includes('correction');
    return this.presentCopies.some((copy) => !copy.isQueued) && !this.presentCopies.some(isCorrected);
  }

  private retainItem(
    item: Item,
    { classification, copies, needsPathCheck }: Omit<ItemCandidate, 'namingCopy'>,
  ): void {
    const { ownerItemId } = classification;
    const copy = selectServingCopy(copies, item.copyId);
    const hasChanged = copy.id !== item.copyId || ownerItemId !== item.ownerItemId;
    const fields = { copyId: copy.id, ownerItemId };
    if (hasChanged) this.context.catalog.items.updateItem(item.id, fields);
    const updatedItem = { ...item, ...fields };
    this.update.placements.push({ item: updatedItem, copy, state: 'retained', hasChanged, needsPathCheck });
  }

  /** Reclassifies an active item, or reactivates an inactive one. */
  private activateItem(item: Item, classification: Classification, copy: Copy): void {
    const visibleSince = item.active ? item.visibleSince : Date.now();
    const fields = {
      ...pickClassification(classification),
      copyId: copy.id,
      active: 1 as const,
      visibleSince,
    };
    this.context.catalog.items.updateItem(item.id, fields);
    const state = item.active ? 'reclassified' : 'returned';
    this.update.placements.push({ item: { ...item, ...fields }, copy, state });
  }
}

const getReuseKey = ({ itemKey, ownerItemId }: Classification) =>
  itemKey !== null && ownerItemId !== null ? getBaseKey(itemKey) : itemKey;

/** The item that was active last sorts last. Among those of one commit, it is the one with the newest copy. */
const compareByDeactivation = (left: Item, right: Item) =>
  (left.deactivationNumber ?? 0) - (right.deactivationNumber ?? 0) || left.copyId - right.copyId;
