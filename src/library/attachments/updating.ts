import type { Catalog, WritableCatalog } from '../../catalog/catalog.js';
import {
  type Attachment,
  type AttachmentChange,
  type AttachmentKey,
  type AttachmentName,
  getAttachmentScope,
  getNameScope,
  NO_COPY_ID,
} from '../../model/attachment.js';
import type { BlobRef } from '../../model/blob.js';
import { CONFIDENCE } from '../../model/classification.js';
import type { Item } from '../../model/item.js';
import { UserError } from '../../util/errors.js';
import type { Context } from '../context.js';
import { followChangedItems, listAttachments, listRelatedItemIds, placeAttachments } from './following.js';

const MAX_NAME_BYTES = 255;

/** Attaches, replaces and detaches blobs, in the order of `changes`. */
export function updateAttachments(context: Context<'dirty' | 'views'>, changes: AttachmentChange[]): void {
  const { catalog, dirty } = context;
  // Earlier changes in this transaction must not be discarded with those that placing makes.
  followChangedItems(context);
  const ownerIds = new Set<number>();
  const workIds = new Set<number>();
  const freedOwners = new Map<number, Item>();
  for (const change of changes) {
    const owner = getOwner(catalog, change);
    if (!applyChange(context, change, owner)) continue;
    for (const id of listRelatedItemIds(catalog, owner)) ownerIds.add(id);
    if (owner.workId !== null) workIds.add(owner.workId);
    if (change.origin === 'user' && change.blob === null) freedOwners.set(owner.workId ?? -owner.id, owner);
  }
  // A user's attachment that is already listed stays as it is. One file may have thousands.
  const mayChange = ({ origin, itemId }: Attachment) =>
    origin !== 'user' || itemId === null || !catalog.entries.findByItem(itemId)?.visible;
  placeAttachments(context, listAttachments(catalog, ownerIds, workIds).filter(mayChange));

  // Reconciling lists the sidecars that were shadowed again.
  for (const owner of freedOwners.values()) {
    const itemIds = [owner, ...catalog.rules.listWorkItems(owner.workId)].map(({ id }) => id);
    for (const contentId of catalog.attachments.listShadowedContentIds(itemIds)) dirty.markContent(contentId);
  }
}

/** Detaches the attachments whose owner no longer has an item. */
export function deleteOrphanedAttachments(context: Context<'views'>): void {
  for (const attachment of context.catalog.attachments.listOrphaned()) deleteAttachment(context, attachment);
}

function getOwner({ items }: WritableCatalog, { ownerItemId, name, blob }: AttachmentChange): Item {
  const owner = items.findById(ownerItemId);
  if (!owner || owner.ownerItemId !== null) throw new UserError(`item ${ownerItemId} is not a media file`);
  if (blob !== null && owner.workId === null && getNameScope(name) !== 'file')
    throw new UserError(
      `item ${ownerItemId} is unsorted, so it has no ${getNameScope(name)} to attach a file to`,
    );
  assertValidName(name);
  return owner;
}

function assertValidName(name: AttachmentName): void {
  if ('role' in name) return;
  const isValid = (component: string) =>
    !/^\.{0,2}$|\0/.test(component) && Buffer.byteLength(component) <= MAX_NAME_BYTES;
  if (!`${name.scope === 'file' ? 'x' : ''}${name.path}`.split('/').every(isValid))
    throw new UserError(`${JSON.stringify(name.path)} is not a valid relative path for a sidecar`);
}

/** Returns the attachment that `key` identifies. */
export function findAttachment(catalog: Catalog, key: AttachmentKey): Attachment | undefined {
  const owner = catalog.items.findById(key.ownerItemId);
  return owner && catalog.attachments.listByKey(key, getAttachmentScope(owner, key.name)).at(-1);
}

/** Returns false if nothing changes. */
function applyChange(context: Context<'views'>, change: AttachmentChange, owner: Item): boolean {
  const { attachments, items } = context.catalog;
  const { origin, name, blob, mtime = Date.now() } = change;
  const fields = { origin, name, ownerItemId: owner.id, ...getAttachmentScope(owner, name) };
  const existing = attachments.listByKey(change, fields);
  const latest = existing.at(-1);
  const currentBlob = latest ? (latest.blob?.sha256 ?? 'whiteout') : null;
  const hasSameBytes = currentBlob === (blob === 'whiteout' ? blob : (blob?.sha256 ?? null));
  const latestItem = items.findById(latest?.itemId ?? null);
  const hasNewMtime =
    origin === 'user' && latestItem && change.mtime !== undefined && latestItem.addedAt !== Math.trunc(mtime);
  if (hasSameBytes && !hasNewMtime) return false;

  for (const attachment of existing) deleteAttachment(context, attachment);
  if (blob === null) return true;
  const itemId =
    blob === 'whiteout' ? null : items.insertItem(buildItem(context.catalog, change, blob, mtime));
  attachments.insertAttachment({ ...fields, itemId });
  return true;
}

function buildItem(
  { contents }: WritableCatalog,
  { origin, ownerItemId, name }: AttachmentChange,
  { sha256, size }: BlobRef,
  mtime: number,
): Omit<Item, 'id'> {
  // With no midhash and no copy, the content is never matched with a source file, hashed or published.
  const content =
    contents.listByDigest('sha256', sha256).find(({ midhash }) => midhash === null) ??
    contents.insertContent({
      size,
      sha256,
      midhash: null,
      fingerprint: null,
      ownsMidhashId: 0,
      embeddedMetadata: null,
      probeResult: '{}',
    });
  const addedAt = Math.trunc(mtime);
  return {
    contentId: content.id,
    copyId: NO_COPY_ID,
    mtime: addedAt * 1000,
    active: 1,
    visibleSince: Date.now(),
    addedAt,
    itemKey: `attachment|${origin}#`,
    confidence: CONFIDENCE.confident,
    workId: null,
    ownerItemId,
    details: 'role' in name ? JSON.stringify({ role: name.role }) : null,
  };
}

function deleteAttachment({ catalog, views }: Context<'views'>, { id, itemId }: Attachment): void {
  catalog.attachments.deleteAttachment(id);
  const item = catalog.items.findById(itemId);
  if (!item) return;
  catalog.items.updateItem(item.id, { active: 0 });
  views.placeItems({ removals: [{ item, isDeleted: false }], placements: [] });
}
