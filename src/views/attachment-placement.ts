import type { Catalog } from '../catalog/catalog.js';
import { findAttachmentPath } from '../layout/attachment-paths.js';
import { type Access, isWorldReadable } from '../model/access.js';
import { type Attachment, type AttachmentName, isInScope } from '../model/attachment.js';
import { parseDetails } from '../model/classification.js';
import type { Entry } from '../model/entry.js';
import type { Item } from '../model/item.js';
import { MEDIA_KINDS } from '../model/media-kinds.js';
import { applyWorkProperties } from '../model/work.js';
import { getFileType, getStemKey, isSidecar } from '../parser/file-type.js';
import { getLayout } from './candidate-paths.js';
import type { TreeWriter } from './tree-writer.js';

/** The media file that gives an attachment its path and permissions in one view. */
interface Owner {
  item: Item;
  entry: Entry;
}

/** Gives each of `attachments` its entry in one view, or hides it. Of two with one path, the later one stays. */
export function placeAttachments(tree: TreeWriter, attachments: Attachment[]): void {
  const { entries } = tree.catalog;
  if (attachments.length > 0) tree.changedItemIds ??= new Set();
  for (const attachment of attachments) {
    const entry =
      attachment.itemId === null ? undefined : entries.findByItem(attachment.itemId, tree.view.id);
    // The change log omits a move to the same path.
    if (entry?.visible) tree.hideEntry(entry);
    const owner = findOwner(tree, attachment);
    const path = owner && findPath(tree.catalog, attachment.name, owner);
    if (!path) continue;
    if (attachment.origin === 'user') hideShadowedEntry(tree, attachment, path);
    else if (isRoleTaken(tree, attachment.name, owner, path)) continue;
    if (attachment.blob && !tree.findEntry(path)) showAttachment(tree, attachment, entry, path, owner.entry);
  }
}

function showAttachment(
  tree: TreeWriter,
  { itemId, blob }: Attachment,
  entry: Entry | undefined,
  path: string[],
  { mode, uid, gid }: Access,
): void {
  const item = tree.catalog.items.findById(itemId);
  const location = tree.findFreeLocation([path]);
  if (!item || !blob || !location) return;
  if (entry) tree.showEntry(entry, location, { mode, uid, gid });
  else tree.addFile(location, item, blob.size, { mode, uid, gid });
}

/** The attachment of a season or a work is public if any of its files in this view is. */
function findOwner({ catalog, view }: TreeWriter, attachment: Attachment): Owner | undefined {
  function* iterateItems() {
    const item = catalog.items.findById(attachment.ownerItemId);
    if (item) yield item;
    if (attachment.workId !== null) yield* catalog.rules.listWorkItems(attachment.workId);
  }
  let privateOwner: Owner | undefined;
  for (const item of iterateItems()) {
    if (attachment.workId !== null && !isInScope(item, attachment)) continue;
    const entry = catalog.entries.findByItem(item.id, view.id);
    if (!entry?.visible) continue;
    if (isWorldReadable(entry.mode)) return { item, entry };
    privateOwner ??= { item, entry };
  }
  return privateOwner;
}

/** Returns the path that an attachment has in a view, or undefined if its owner is unlisted or the layout has none. */
export function findAttachedPath(
  catalog: Catalog,
  viewId: number,
  ownerItemId: number,
  name: AttachmentName,
) {
  const item = catalog.items.findById(ownerItemId);
  const entry = catalog.entries.findByItem(ownerItemId, viewId);
  return item && entry?.visible ? findPath(catalog, name, { item, entry }) : undefined;
}

function findPath(catalog: Catalog, name: AttachmentName, { item, entry }: Owner) {
  const { properties } = parseDetails(item);
  return findAttachmentPath(
    name,
    catalog.entries.getPathInView(entry.inode),
    properties && applyWorkProperties(catalog.works.findById(item.workId), properties),
    getLayout(catalog, entry.viewId, item.workId),
  );
}

/** Hides the sidecar at `path`, unless the user wrote it after `attachment`. A media file is never hidden. */
function hideShadowedEntry(tree: TreeWriter, attachment: Attachment, path: string[]): void {
  const { attachments, items } = tree.catalog;
  const holder = tree.findEntry(path);
  const item = holder && items.findById(holder.itemId);
  if (!holder || !item) return;
  const holderAttachment = attachments.findByItem(item.id);
  if (holderAttachment?.origin === 'user' && holderAttachment.id > attachment.id) return;
  const type = getFileType(holder.name);
  if (item.ownerItemId !== null || (type && isSidecar(type))) tree.hideEntry(holder);
}

/** Returns true if a sidecar has `path` with any extension, or is the other NFO file that describes a movie. */
function isRoleTaken(tree: TreeWriter, name: AttachmentName, owner: Owner, path: string[]): boolean {
  const { kind, extra } = parseDetails(owner.item).properties ?? {};
  const role = 'role' in name && name.role;
  const isMovieNfo =
    role && role.type === 'nfo' && kind && MEDIA_KINDS[kind].structure === 'single' && !extra;
  const otherScope = role && role.scope === 'file' ? 'work' : 'file';
  const otherPath =
    isMovieNfo &&
    findPath(tree.catalog, { role: { type: 'nfo', scope: otherScope }, extension: 'nfo' }, owner);
  const otherNfo = otherPath ? tree.findEntry(otherPath) : undefined;
  if (otherNfo && tree.catalog.attachments.findByItem(otherNfo.itemId)?.origin !== 'generated') return true;

  const fileName = path.at(-1) ?? '';
  const stem = getStemKey(fileName);
  const directory = tree.findEntry(path.slice(0, -1));
  return (directory ? tree.catalog.entries.listNamesByStem(directory.inode, stem) : []).some(
    (other) => getStemKey(other) === stem && getFileType(other) === getFileType(fileName),
  );
}
