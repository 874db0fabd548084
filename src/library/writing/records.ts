import { randomUUID } from 'node:crypto';
import { omitLocation, type StoredFile } from '../../catalog/written-files.js';
import { type Attachment, type AttachmentKey, getAttachmentScope } from '../../model/attachment.js';
import { type Entry, ROOT_INODE } from '../../model/entry.js';
import { toFlag } from '../../model/flag.js';
import type { AttachedFile, PinnedFile, WrittenFile, WrittenFileLine } from '../../model/written-file.js';
import { findAttachment, updateAttachments } from '../attachments/updating.js';
import type { Context } from '../context.js';
import { processPendingCopies } from '../pipeline.js';
import { listAncestors } from './entries.js';
import { findOwnerReference, resolveOwner } from './owners.js';

export type WriteContext = Context<'dirty' | 'journal' | 'scans' | 'sources' | 'views'>;

export const createVersion = (id: string = randomUUID()) => ({ id, at: new Date().toISOString() });

/** Changes the records of written files and their entries, within one transaction. */
export class RecordEditor {
  /** To be appended to the journal before the transaction commits. */
  readonly lines: WrittenFileLine[] = [];
  /** The blobs that may have lost their last reference. */
  readonly releasedSha256s = new Set<string>();

  constructor(readonly context: WriteContext) {}

  findByEntry({ inode }: Entry): StoredFile | undefined {
    const { attachments, writtenFiles } = this.context.catalog;
    const attachment = attachments.findByInode(inode);
    return attachment ? writtenFiles.findByAttachment(attachment.id) : writtenFiles.findByPinnedInode(inode);
  }

  listByKey(key: AttachmentKey): StoredFile[] {
    const { attachments, items, writtenFiles } = this.context.catalog;
    const owner = items.findById(key.ownerItemId);
    const found = owner ? attachments.listByKey(key, getAttachmentScope(owner, key.name)) : [];
    return found.flatMap(({ id }) => writtenFiles.findByAttachment(id) ?? []);
  }

  /** Replaces the records that have the same key. */
  attachFile(file: AttachedFile, key: AttachmentKey): void {
    for (const replaced of this.listByKey(key)) this.deleteRecord(replaced);
    this.lines.push(file);
    this.applyAttachments([[file, key]]);
  }

  pinFile(file: PinnedFile): void {
    this.lines.push(file);
    this.applyPin(file);
  }

  /** What the file has shadowed is listed again. */
  removeFile(file: StoredFile): void {
    const { attachments, entries } = this.context.catalog;
    const attachment = file.attachmentId === null ? undefined : attachments.findById(file.attachmentId);
    const entry = file.inode === null ? undefined : entries.findByInode(file.inode);
    this.deleteRecord(file);
    if (entry && !entry.visible) this.logChange('removed', entry);
    if (attachment) this.detachFile(attachment);
  }

  /** Stores records from the journal or an import. `settleRecords` puts them into effect. */
  replaceRecords(lines: WrittenFileLine[]): void {
    const { writtenFiles } = this.context.catalog;
    for (const line of lines) {
      const stored = writtenFiles.findById(line.id);
      if (stored) this.removeFile(stored);
      this.lines.push(line);
      if (!('removed' in line)) writtenFiles.saveFile(line, {});
    }
  }

  /** Attaches the records whose owner has appeared, and updates those whose attachment has a new owner. */
  settleRecords(): void {
    const { catalog } = this.context;
    const pairs: [AttachedFile, AttachmentKey][] = [];
    for (const stored of catalog.writtenFiles.listUnsettled()) {
      const file = omitLocation(stored);
      if ('path' in file) this.applyPin(file);
      else if (stored.attachmentId !== null) this.updateOwner(file, stored.attachmentId);
      else {
        const key = resolveOwner(catalog, file);
        // Of two records with one key, the older one is kept without being listed.
        if (key && this.listByKey(key).every(({ at }) => at < file.at)) pairs.push([file, key]);
      }
    }
    if (pairs.length > 0) this.applyAttachments(pairs);
  }

  logChange(
    kind: 'added' | 'removed',
    entry: Pick<Entry, 'viewId' | 'inode' | 'parentInode' | 'name' | 'size'>,
  ) {
    this.context.catalog.changes.insertChange({ ...entry, kind, isDirectory: toFlag(entry.size === null) });
  }

  private deleteRecord({ id, blob }: WrittenFile): void {
    this.context.catalog.writtenFiles.deleteFile(id);
    this.lines.push({ id, removed: true });
    if (blob) this.releasedSha256s.add(blob.sha256);
  }

  private detachFile({ origin, ownerItemId, name }: Attachment): void {
    updateAttachments(this.context, [{ origin, ownerItemId, name, blob: null }]);
    processPendingCopies(this.context, true);
  }

  private updateOwner(file: AttachedFile, attachmentId: number): void {
    const { attachments, writtenFiles } = this.context.catalog;
    const owner = findOwnerReference(this.context, attachments.findById(attachmentId)?.ownerItemId ?? 0);
    if (!owner) return;
    this.lines.push({ ...file, owner });
    writtenFiles.saveFile({ ...file, owner }, { attachmentId });
  }

  private applyAttachments(pairs: [AttachedFile, AttachmentKey][]): void {
    const { context } = this;
    updateAttachments(
      context,
      pairs.map(([{ blob, mtime }, key]) => ({ ...key, blob: blob ?? 'whiteout', mtime })),
    );
    for (const [file, key] of pairs) {
      const attachmentId = findAttachment(context.catalog, key)?.id;
      const previous = context.catalog.writtenFiles.findByAttachment(attachmentId ?? 0);
      if (previous) context.catalog.writtenFiles.saveFile(omitLocation(previous), {});
      context.catalog.writtenFiles.saveFile(file, { attachmentId });
    }
    processPendingCopies(context, true);
  }

  /** A pinned directory shares its inode with the directory that a layout may later create at its path. */
  private applyPin(file: PinnedFile): void {
    const { entries, mountEdits, writtenFiles } = this.context.catalog;
    const names = file.path.split('/');
    const mtime = file.mtime * 1000;
    let entry = entries.findByInode(ROOT_INODE) as Entry;
    for (const [index, name] of names.entries()) {
      const viewId = listAncestors(this.context.catalog, entry.inode).view.id;
      const position = { viewId, parentInode: entry.inode, name, mtime };
      const [visibleInode, , visibleSize] = entries.findStatByName(entry.inode, name) ?? [];
      const inode =
        index === names.length - 1 && file.blob
          ? mountEdits.insertHiddenEntry({ ...position, size: file.blob.size, mode: 0o444, ...file.access })
          : ((visibleSize === null ? visibleInode : undefined) ??
            entries.findHiddenDirectoryInode(viewId, entry.inode, name) ??
            mountEdits.insertHiddenEntry(position));
      entry = entries.findByInode(inode) as Entry;
    }
    const previous = writtenFiles.findByPinnedInode(entry.inode);
    if (previous) this.deleteRecord(previous);
    writtenFiles.saveFile(file, { inode: entry.inode });
    if (!entry.visible) this.logChange('added', entry);
  }
}
