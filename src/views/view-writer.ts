import type { WritableCatalog } from '../catalog/catalog.js';
import type { PathChange } from '../contracts/command-output.js';
import type { Attachment } from '../model/attachment.js';
import type { Copy } from '../model/copy.js';
import { DEFAULT_VIEW_ID, type Entry } from '../model/entry.js';
import type { Item } from '../model/item.js';
import type { ViewSetting } from '../model/settings.js';
import { placeAttachments } from './attachment-placement.js';
import { hasWorkDirectory } from './candidate-paths.js';
import { FilteredTree } from './filtered-tree.js';
import { applyUpdate, type ItemUpdate } from './item-update.js';
import { replaceEntry } from './placement.js';
import { type Collisions, TreeWriter } from './tree-writer.js';
import { updateViewList, VIEWS_DIRECTORY } from './view-list.js';

export type { ItemUpdate };

/** Keeps the entries of all views in step with the items. It names items, and never changes them. */
export class ViewWriter {
  private cachedTrees?: TreeWriter[];
  private readonly collisions: Collisions = { itemIds: new Set(), directoryInodes: new Set() };
  /** The works that have lost an item, through which a view may have listed their attachments. */
  private readonly formerWorkIds = new Set<number>();

  constructor(private readonly catalog: WritableCatalog) {}

  /** Returns the ids of other items that moved as a result, whose sidecars must follow. */
  placeItems(update: ItemUpdate): number[] {
    for (const { item } of update.removals) if (item.workId !== null) this.formerWorkIds.add(item.workId);
    return this.trees.flatMap((tree) =>
      tree instanceof FilteredTree ? tree.applyFilteredUpdate(update) : applyUpdate(tree, update),
    );
  }

  /** Returns what attachments must follow since the last call. `itemIds` is empty if there is no attachment. */
  takeEntryChanges(): { itemIds: Set<number | null>; workIds: Set<number> } {
    const itemIds = new Set(this.cachedTrees?.flatMap(({ changedItemIds = [] }) => [...changedItemIds]));
    const workIds = new Set(this.formerWorkIds);
    for (const tree of this.cachedTrees ?? []) tree.changedItemIds?.clear();
    this.formerWorkIds.clear();
    return { itemIds, workIds };
  }

  /** `attachments` must include all that `takeEntryChanges` would affect, because those changes are discarded. */
  placeAttachments(attachments: Attachment[]): void {
    for (const tree of this.trees) placeAttachments(tree, attachments);
    this.takeEntryChanges();
  }

  /** Returns the collisions since the last call. */
  takeCollisions(): Collisions {
    const { itemIds, directoryInodes } = this.collisions;
    Object.assign(this.collisions, { itemIds: new Set(), directoryInodes: new Set() });
    return { itemIds, directoryInodes };
  }

  /** Gives the paths of `oldItem` to `newItem`, which `copy` serves. */
  replaceItem(oldItem: Item, newItem: Item, copy: Copy): void {
    for (const tree of this.trees) replaceEntry(tree, oldItem, newItem, copy);
  }

  /** Makes readers drop what they have cached of an item. */
  invalidateItem(itemId: number): void {
    for (const tree of this.trees) {
      const entry = this.catalog.entries.findByItem(itemId, tree.view.id);
      if (entry?.visible) tree.invalidateFile(entry);
    }
  }

  /** Adds, changes and removes the named views. It must be the only change in its transaction. */
  configureViews(settings: ViewSetting[]): void {
    const { catalog } = this;
    const tree = new TreeWriter(catalog, VIEWS_DIRECTORY, this.collisions);
    updateViewList(tree, settings);
    tree.flushChanges(new Set());
    this.discardChanges();
    // A layout without movie directories needs a poster for each version.
    if (catalog.views.listConfiguredViews().some(({ isComplete }) => !isComplete))
      for (const item of catalog.arrivals.listItemsWithVersions())
        if (!hasWorkDirectory(catalog, item)) catalog.classificationQueue.enqueueSidecarsByOwner(item.id);
  }

  /** Adds to a named view those of `itemIds` that pass its filter, and removes the others. */
  refilterView(viewId: number, itemIds: number[]): void {
    const tree = this.filteredTrees.find(({ view }) => view.id === viewId);
    tree?.refilterItems(this.catalog.filtering.listMediaItems(itemIds));
    tree?.updateSidecars();
  }

  /** Filters the queued items again, and makes sidecars follow. Call it once the sidecars are classified. */
  applyFilters(): void {
    const { filteredTrees, catalog } = this;
    if (filteredTrees.length === 0) return;
    const itemIds = catalog.filtering.takeQueuedItemIds();
    for (const { view } of filteredTrees) this.refilterView(view.id, itemIds);
  }

  /** Returns the file paths that have changed since the last flush. */
  listPathChanges(includesNamedViews = false): PathChange[] {
    // Directory rows are never renamed, so an old parent inode still gives the old path.
    const getPath = (position?: Pick<Entry, 'parentInode' | 'name'>) =>
      position
        ? [...this.catalog.entries.getPathComponents(position.parentInode), position.name].join('/')
        : null;
    const moves = this.trees
      .slice(0, includesNamedViews ? undefined : 1)
      .flatMap((tree) => tree.listFileMoves());
    return moves
      .map(({ from, to }) => ({ from: getPath(from), to: getPath(to) }))
      .filter(({ from, to }) => from !== to);
  }

  /** Writes the change log. Call it before each commit. */
  flushChanges(): void {
    const advancedInodes = new Set<number>();
    for (const tree of this.cachedTrees ?? []) tree.flushChanges(advancedInodes);
    this.discardChanges();
  }

  /** Call it after a rollback. */
  discardChanges(): void {
    this.cachedTrees = undefined;
  }

  private get trees(): TreeWriter[] {
    this.cachedTrees ??= this.catalog.views
      .listViews()
      .map(
        (view) =>
          new (view.id === DEFAULT_VIEW_ID ? TreeWriter : FilteredTree)(this.catalog, view, this.collisions),
      );
    return this.cachedTrees;
  }

  private get filteredTrees(): FilteredTree[] {
    return this.trees.filter((tree) => tree instanceof FilteredTree);
  }
}
