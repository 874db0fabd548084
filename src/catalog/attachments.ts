import {
  type Attachment,
  type AttachmentKey,
  type AttachmentName,
  type AttachmentOrigin,
  type AttachmentScope,
  NO_COPY_ID,
} from '../model/attachment.js';
import type { Entry } from '../model/entry.js';
import { getNameKey } from '../parser/keys.js';
import { selectHex } from './contents.js';
import type { Sql, SqlValue } from './sql.js';

type AttachmentFields = Omit<Attachment, 'id' | 'blob'>;
type AttachmentRow = Omit<Attachment, 'name' | 'blob'> & {
  name: string;
  sha256: string | null;
  size: number;
};

const SELECT_ATTACHMENTS = `
  SELECT attachments.id, origin, attachments.ownerItemId, attachments.workId, season, edition, name, itemId,
    ${selectHex('sha256')}, size
  FROM attachments LEFT JOIN items ON items.id = itemId LEFT JOIN contents ON contents.id = contentId`;

/** Equal for two names of one file. It omits a role's season, which is part of the scope. */
function buildNameKey(name: AttachmentName): string {
  if ('path' in name) return `${name.scope}/${getNameKey(name.path)}`;
  const fields = Object.entries(name.role).filter(([key, value]) => key !== 'season' && value !== undefined);
  return JSON.stringify([name.extension, ...fields.sort()]);
}

const toRow = (fields: AttachmentFields) => {
  const { origin, ownerItemId, workId, season, edition, name, itemId } = fields;
  const nameKey = buildNameKey(name);
  return { origin, ownerItemId, workId, season, edition, name: JSON.stringify(name), nameKey, itemId };
};

/** Every list has the oldest attachment first. */
export class AttachmentRepository {
  constructor(private readonly sql: Sql) {}

  isEmpty(): boolean {
    return !this.sql.hasRow('SELECT 1 FROM attachments');
  }

  findById(id: number): Attachment | undefined {
    return this.queryAttachments('attachments.id = ?', id)[0];
  }

  findByItem(itemId: number | null): Attachment | undefined {
    return this.queryAttachments('itemId = ?', itemId)[0];
  }

  findByInode(inode: number): Attachment | undefined {
    return this.queryAttachments('itemId = (SELECT itemId FROM entries WHERE inode = ?)', inode)[0];
  }

  /** More than one has a key only after two works were merged. */
  listByKey({ origin, ownerItemId, name }: AttachmentKey, scope: AttachmentScope): Attachment[] {
    const { workId, season, edition } = scope;
    const owner = workId === null ? 'attachments.ownerItemId' : 'attachments.workId';
    const condition = `${owner} = ? AND nameKey = ? AND origin = ? AND season IS ? AND edition = ?`;
    return this.queryAttachments(
      condition,
      workId ?? ownerItemId,
      buildNameKey(name),
      origin,
      season,
      edition,
    );
  }

  /** Includes the attachments of a season or a work that are currently placed through this item. */
  listByOwner(ownerItemId: number): Attachment[] {
    return this.queryAttachments('attachments.ownerItemId = ?', ownerItemId);
  }

  /** Returns the attachments with the scope `season` or `work`. */
  listByWork(workId: number): Attachment[] {
    return this.queryAttachments('attachments.workId = ?', workId);
  }

  listByOrigin(origin: AttachmentOrigin): Attachment[] {
    return this.queryAttachments('origin = ?', origin);
  }

  /** Returns the attachments whose owner's item was deleted. */
  listOrphaned(): Attachment[] {
    return this.queryAttachments('attachments.ownerItemId NOT IN (SELECT id FROM items)');
  }

  hasBlob(origin: AttachmentOrigin, sha256: string): boolean {
    return this.sql.hasRow(
      `SELECT 1 FROM contents CROSS JOIN items ON contentId = contents.id CROSS JOIN attachments ON itemId = items.id
       WHERE sha256 = unhex(?) AND origin = ?`,
      sha256,
      origin,
    );
  }

  listVisibleEntries(ownerItemId: number, viewId: number): Entry[] {
    const query = `SELECT entries.* FROM attachments CROSS JOIN entries USING (itemId)
      WHERE ownerItemId = ? AND viewId = ? AND visible`;
    return this.sql.listRows(query, ownerItemId, viewId);
  }

  /** Returns the contents with a hidden entry that are sidecars of `ownerItemIds`, or unsorted files beside them. */
  listShadowedContentIds(ownerItemIds: number[]): number[] {
    return this.sql.listValues(
      `SELECT contentId FROM json_each(@ids) CROSS JOIN items ON ownerItemId = value
         CROSS JOIN entries ON itemId = items.id
       WHERE active AND NOT visible AND copyId != ${NO_COPY_ID}
       UNION SELECT items.contentId FROM json_each(@ids) CROSS JOIN items AS owner ON owner.id = value
         CROSS JOIN entries AS ownerEntry ON ownerEntry.itemId = owner.id
         CROSS JOIN entries ON entries.parentInode = ownerEntry.parentInode
         CROSS JOIN items ON items.id = entries.itemId
       WHERE owner.workId IS NULL AND items.active AND NOT entries.visible AND items.ownerItemId IS NULL`,
      { ids: JSON.stringify(ownerItemIds) },
    );
  }

  /** Returns the unsorted files that have a whiteout, which may hide a subtitle that has no owner. */
  listUnsortedWhiteoutOwnerIds(): number[] {
    return this.sql.listValues(
      `SELECT items.id FROM attachments CROSS JOIN items ON items.id = attachments.ownerItemId
       WHERE itemId IS NULL AND items.workId IS NULL`,
    );
  }

  /** Returns the new id. */
  insertAttachment(fields: AttachmentFields): number {
    return this.sql.insertRow('attachments', toRow(fields));
  }

  updateAttachment(id: number, fields: AttachmentFields): void {
    this.sql.updateRow('attachments', id, toRow(fields));
    this.sql.runStatement('UPDATE writtenFiles SET isUnsettled = 1 WHERE attachmentId = ?', id);
  }

  deleteAttachment(id: number): void {
    this.sql.runStatement('DELETE FROM attachments WHERE id = ?', id);
    // What a user wrote outlives its attachment, and is attached again if its owner returns.
    this.sql.runStatement(
      'UPDATE writtenFiles SET isUnsettled = 1, attachmentId = NULL WHERE attachmentId = ?',
      id,
    );
  }

  private queryAttachments(condition: string, ...parameters: SqlValue[]): Attachment[] {
    return this.sql
      .listRows<AttachmentRow>(
        `${SELECT_ATTACHMENTS} WHERE ${condition} ORDER BY attachments.id`,
        ...parameters,
      )
      .map(({ name, sha256, size, ...row }) => ({
        ...row,
        name: JSON.parse(name),
        blob: sha256 === null ? null : { sha256, size },
      }));
  }
}
