import type { Catalog } from '../../catalog/catalog.js';
import { type Attachment, getAttachmentScope, isInScope, NO_COPY_ID } from '../../model/attachment.js';
import { parseDetails } from '../../model/classification.js';
import type { Item } from '../../model/item.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import type { Context } from '../context.js';

/** Updates the attachments of the items whose entries have changed, or whose sidecars' entries have. */
export function followChangedItems(context: Context<'views'>): void {
  const { catalog, views } = context;
  const { itemIds, workIds } = views.takeEntryChanges();
  if (itemIds.size === 0) return;
  const ownerIds = new Set<number>();
  let hasUnsortedItem = false;
  for (const itemId of itemIds) {
    const item = catalog.items.findById(itemId);
    const owner = item?.ownerItemId ? catalog.items.findById(item.ownerItemId) : item;
    if (!owner) continue;
    if (owner.workId === null) hasUnsortedItem = true;
    else workIds.add(owner.workId);
    if (!ownerIds.has(owner.id)) for (const id of listRelatedItemIds(catalog, owner)) ownerIds.add(id);
  }
  if (hasUnsortedItem) for (const id of catalog.attachments.listUnsortedWhiteoutOwnerIds()) ownerIds.add(id);
  const attachments = listAttachments(catalog, ownerIds, workIds);
  placeAttachments(
    context,
    attachments.map((attachment) => reassignOwner(context, attachment)),
  );
}

/** Returns `item`, the other items of its content, and for a movie the other versions, which share sidecars. */
export function listRelatedItemIds({ items, rules }: Catalog, item: Item): number[] {
  const kind = parseDetails(item).properties?.kind;
  const versions = kind && MEDIA_KINDS[kind].structure === 'single' ? rules.listWorkItems(item.workId) : [];
  return [...items.listByContent(item.contentId), ...versions].map(({ id }) => id);
}

export function listAttachments({ attachments }: Catalog, ownerIds: Set<number>, workIds: Set<number>) {
  const found = [
    ...ownerIds.values().flatMap((id) => attachments.listByOwner(id)),
    ...workIds.values().flatMap((id) => attachments.listByWork(id)),
  ];
  return [...new Map(found.map((attachment) => [attachment.id, attachment])).values()];
}

/** Places the user's attachments last, because they shadow the generated ones. */
export function placeAttachments({ views }: Context<'views'>, attachments: Attachment[]): void {
  const isUser = ({ origin }: Attachment) => Number(origin === 'user');
  views.placeAttachments(
    attachments.toSorted((left, right) => isUser(left) - isUser(right) || left.id - right.id),
  );
}

/** Gives the attachments of `oldItem` to the item of its edited content. */
export function transferAttachments(context: Context, oldItem: Item, newItem: Item): void {
  for (const attachment of context.catalog.attachments.listByOwner(oldItem.id))
    saveOwner(context, { ...attachment, ownerItemId: newItem.id });
}

/** An attachment stays with its season or work while that has a file. Otherwise it follows its owner's content. */
function reassignOwner(context: Context, attachment: Attachment): Attachment {
  const { items, rules } = context.catalog;
  const owner = items.findById(attachment.ownerItemId);
  if (attachment.workId !== null) {
    if (owner && isInScope(owner, attachment)) return attachment;
    const member = rules.listWorkItems(attachment.workId).find((item) => isInScope(item, attachment));
    if (member) return saveOwner(context, { ...attachment, ownerItemId: member.id });
  }
  const successor = owner?.active ? owner : owner && items.findBestMatch(owner.contentId, owner.itemKey);
  if (!successor || successor.copyId === NO_COPY_ID) return attachment;
  const scope = getAttachmentScope(successor, attachment.name);
  // The attachment of a work is unlisted while its last file is unsorted.
  if (scope.workId === null && (attachment.workId !== null || successor === owner)) return attachment;
  return saveOwner(context, { ...attachment, ...scope, ownerItemId: successor.id });
}

function saveOwner({ catalog }: Context, attachment: Attachment): Attachment {
  const { id, itemId, ownerItemId } = attachment;
  catalog.attachments.updateAttachment(id, attachment);
  if (itemId !== null) catalog.items.updateItem(itemId, { ownerItemId });
  return attachment;
}
