import { findFlagRule } from '../catalog/content-records.js';
import { NumberedPaths } from '../layout/numbered-paths.js';
import { getEffectiveAccess } from '../model/access.js';
import { CONFIDENCE } from '../model/classification.js';
import type { Copy } from '../model/copy.js';
import type { Entry } from '../model/entry.js';
import type { Item } from '../model/item.js';
import { getStem } from '../parser/file-type.js';
import { findPreferredPath, listItemPaths } from './candidate-paths.js';
import type { TreeWriter } from './tree-writer.js';

/** An active item that a view should list. */
export interface Placement {
  item: Item;
  /** The item's serving copy. */
  copy: Copy;
  /**
   * - `created`: it has no entry yet.
   * - `reclassified`: its entry was hidden by the same update.
   * - `reordered`: likewise, but it has no claim to its old path.
   * - `returned`: it was inactive, and has its old classification, so its old path is preferred in any layout.
   * - `retained`: it was already active with this classification.
   */
  state: 'created' | 'reclassified' | 'reordered' | 'returned' | 'retained';
  /** For a retained item: its serving copy or its owner has changed. */
  hasChanged?: boolean;
  /** For a retained sidecar: its owner may have moved. */
  needsPathCheck?: boolean;
}

const getAccess = (copy: Copy) => getEffectiveAccess(copy, copy.traversePermission);

export function isPreferredPath(
  { catalog, view }: TreeWriter,
  { item, copy }: Placement,
  path: string[],
): boolean {
  const candidates = listItemPaths(catalog, view.id, item, copy);
  if (candidates instanceof NumberedPaths) return candidates.hasPath(path);
  return findPreferredPath(candidates, (candidate) => candidate.join('/') === path.join('/')) !== undefined;
}

/** An earlier release may have chosen other labels, which are kept while the owner keeps its path. */
function isNamedAfterOwner(
  { catalog: { entries }, view }: TreeWriter,
  { ownerItemId }: Item,
  path: string[],
): boolean {
  const owner = ownerItemId === null ? undefined : entries.findByItem(ownerItemId, view.id);
  return (
    !!owner?.visible && path.join('/').startsWith(`${getStem(entries.getPathInView(owner.inode).join('/'))}.`)
  );
}

/** Returns true if a retained sidecar can stay at `path`. */
function isValidSidecarPath(tree: TreeWriter, placement: Placement, path: string[]): boolean {
  if (isPreferredPath(tree, placement, path)) return true;
  if (placement.copy.type === 'subtitle') return isNamedAfterOwner(tree, placement.item, path);
  if (placement.copy.type !== 'artwork') return false;
  // A movie's second poster is named after one version, and keeps that name while the directory is unchanged.
  const [bestPath, fallbackPath] = listItemPaths(tree.catalog, tree.view.id, placement.item, placement.copy);
  return fallbackPath !== undefined && bestPath?.slice(0, -1).join('/') === path.slice(0, -1).join('/');
}

/** Updates the entry of a retained item. Returns false if it has no valid entry, and so must be placed. */
export function refreshEntry(tree: TreeWriter, placement: Placement): boolean {
  const { entries } = tree.catalog;
  const entry = entries.findByItem(placement.item.id, tree.view.id);
  if (!entry?.visible) return false;
  if (placement.needsPathCheck && !isValidSidecarPath(tree, placement, entries.getPathInView(entry.inode))) {
    tree.hideEntry(entry);
    return false;
  }
  const access = getAccess(placement.copy);
  const hasNewAccess = access.mode !== entry.mode || access.uid !== entry.uid || access.gid !== entry.gid;
  if (hasNewAccess) entries.updateEntry(entry.inode, access);
  if (hasNewAccess || placement.hasChanged) tree.invalidateFile(entry);
  return true;
}

/**
 * Lists an item at `inheritedPath`, or else at its best free path. Artwork and NFO files have few paths, and stay
 * unlisted if none is free.
 */
export function placeItem(tree: TreeWriter, placement: Placement, inheritedPath?: string[]): void {
  const { catalog, view } = tree;
  const { item, copy, state } = placement;
  const isSidecar = item.ownerItemId !== null;
  // A work keeps its first layout, so that a new preset does not split its directory.
  if (item.workId !== null && !catalog.views.findWorkLayout(view.id, item.workId))
    catalog.views.insertWorkLayout(view.id, item.workId, catalog.views.getLayout(view.id));

  const entry = state === 'created' ? undefined : catalog.entries.findByItem(item.id, view.id);
  const isHidden = findFlagRule(catalog, item.contentId, 'hidden') !== undefined;
  if (isHidden && entry && state === 'retained') return;
  const oldPath = entry && state !== 'reordered' && catalog.entries.getPathInView(entry.inode);
  // Without this, reclassification could make two versions swap names.
  const keepsPath =
    oldPath && ((state === 'returned' && item.workId !== null) || isPreferredPath(tree, placement, oldPath));
  const constraints = {
    itemId: item.id,
    uniqueStem: copy.type === 'video' && item.confidence > CONFIDENCE.unclassified,
    uniqueContentId: isSidecar ? item.contentId : undefined,
  };
  const claimedPath = inheritedPath ?? (keepsPath && oldPath);
  const oldLocation = claimedPath ? tree.findFreeLocation([claimedPath], constraints) : undefined;
  const location =
    oldLocation ?? tree.findFreeLocation(listItemPaths(catalog, view.id, item, copy), constraints);
  if (!location) return;

  if (entry && (inheritedPath || !oldLocation)) catalog.entries.setFormerName(entry.inode, null);
  if (entry) tree.showEntry(entry, location, getAccess(copy));
  else tree.addFile(location, item, copy.size, getAccess(copy));
  // The entry records the path that `ls --hidden` shows, and that `hidden=false` restores.
  if (isHidden) tree.hideEntry(catalog.entries.findByItem(item.id, view.id) as Entry);
  // The log omits a move to the same path, but the serving copy may have changed.
  if (entry && oldLocation && isSidecar && state === 'reclassified') tree.invalidateFile(entry);
}

/** Gives the path of `oldItem` to `newItem`, under a new inode. */
export function replaceEntry(tree: TreeWriter, oldItem: Item, newItem: Item, copy: Copy): void {
  const { entries } = tree.catalog;
  const entry = entries.findByItem(oldItem.id, tree.view.id);
  if (!entry?.visible) return;
  const path = entries.getPathInView(entry.inode);
  tree.hideEntry(entry);
  const location = tree.findFreeLocation([path]);
  if (location) tree.addFile(location, newItem, copy.size, getAccess(copy));
}
