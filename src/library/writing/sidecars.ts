import type { Catalog } from '../../catalog/catalog.js';
import { isHidden } from '../../catalog/content-records.js';
import { omitLocation } from '../../catalog/written-files.js';
import type { Access } from '../../model/access.js';
import { type AttachmentKey, getAttachmentScope, isInScope } from '../../model/attachment.js';
import type { BlobRef } from '../../model/blob.js';
import { type Entry, isFileEntry } from '../../model/entry.js';
import { createRejection, type EntryName } from '../../model/mount-write.js';
import type { AttachedFile } from '../../model/written-file.js';
import { processPendingCopies } from '../pipeline.js';
import { setFlags } from '../rules/flags.js';
import { findListedEntry, findVisibleEntry, getPath } from './entries.js';
import { findAttachmentKey, findOwnerReference } from './owners.js';
import { createVersion, type RecordEditor, type WriteContext } from './records.js';

export interface FileVersion {
  blob: BlobRef;
  /** In milliseconds. */
  mtime: number;
  /** Applies only to a file that belongs to no media file. */
  access: Access;
}

/** What is needed to undo the deletion of a sidecar. */
export interface SidecarDeletion {
  key: AttachmentKey;
  removedFile?: AttachedFile;
  whiteoutId?: string;
}

function findOwner({ context }: RecordEditor, target: EntryName) {
  const key = findAttachmentKey(context.catalog, target);
  const owner = key && findOwnerReference(context, key.ownerItemId);
  return owner && { key, owner };
}

/** Hides or shows the content of a source file, as `set hidden=` does. It also accepts a subtitle with no owner. */
export function setHidden(context: WriteContext, copyId: number, isEnabled: boolean): void {
  const copy = context.catalog.copies.findById(copyId);
  if (!copy || copy.incomplete) throw createRejection('EPERM', 'an incomplete file cannot be hidden');
  setFlags(context, [{ copy }], { hidden: String(isEnabled) });
  processPendingCopies(context, true);
}

/** Lists `version` as `target`, in place of the file that is there. Returns the new entry. */
export function writeSidecar(
  editor: RecordEditor,
  target: EntryName,
  { blob, mtime, access }: FileVersion,
): Entry {
  const { catalog } = editor.context;
  const existing = findListedEntry(catalog, target);
  const previous = existing && editor.findByEntry(existing);
  const found = findOwner(editor, target);
  if (previous) editor.removeFile(previous);
  else if (existing && !found) removeSidecar(editor, existing);
  const fields = { ...createVersion(previous?.id), blob, mtime };
  if (found) editor.attachFile({ ...fields, owner: found.owner, name: found.key.name }, found.key);
  else editor.pinFile({ ...fields, path: getPath(catalog, target).join('/'), access });

  const entry = findListedEntry(catalog, target);
  if (!entry || editor.findByEntry(entry)?.id !== fields.id)
    throw createRejection('EEXIST', `another file has the name ${target.name} in some letter case`);
  return entry;
}

/** Removes a written file, and hides the file from a source that has its path. */
export function removeSidecar(editor: RecordEditor, entry: Entry): SidecarDeletion | undefined {
  const { context } = editor;
  const found = findOwner(editor, entry);
  const stored = editor.findByEntry(entry);
  if (stored) editor.removeFile(stored);
  const original = findVisibleEntry(context.catalog, entry);
  const whiteout = original &&
    found && { ...createVersion(), owner: found.owner, name: found.key.name, mtime: 0 };
  if (whiteout) editor.attachFile(whiteout, found.key);
  else if (original && isFileEntry(original)) setHidden(context, original.copyId, true);
  const removedFile = stored && omitLocation(stored);
  return (
    found && {
      key: found.key,
      removedFile: removedFile && 'owner' in removedFile ? removedFile : undefined,
      whiteoutId: whiteout?.id,
    }
  );
}

function hasOnlyHiddenOwners(catalog: Catalog, key: AttachmentKey): boolean {
  const owner = catalog.items.findById(key.ownerItemId);
  if (!owner || !isHidden(catalog, owner)) return false;
  const scope = { ...key, ...getAttachmentScope(owner, key.name), id: 0, blob: null, itemId: null };
  return catalog.rules
    .listWorkItems(scope.workId)
    .every((item) => !isInScope(item, scope) || isHidden(catalog, item));
}

/**
 * A recursive delete may remove sidecars before their media file. This undoes those of `deletions` whose media
 * files are now all hidden, so that `unset` brings both back. Returns the others.
 */
export function undoDeletions(editor: RecordEditor, deletions: SidecarDeletion[]): SidecarDeletion[] {
  const { catalog } = editor.context;
  const remaining: SidecarDeletion[] = [];
  for (const deletion of deletions.toReversed()) {
    const { key, removedFile, whiteoutId } = deletion;
    if (!hasOnlyHiddenOwners(catalog, key)) {
      remaining.push(deletion);
      continue;
    }
    const whiteout = whiteoutId && catalog.writtenFiles.findById(whiteoutId);
    if (whiteout) editor.removeFile(whiteout);
    if (removedFile && editor.listByKey(key).length === 0) editor.attachFile(removedFile, key);
  }
  return remaining.reverse();
}

/** A write to `target` shows that the earlier deletions in its work did not start a recursive delete. */
export function omitDeletionsNear(
  catalog: Catalog,
  deletions: SidecarDeletion[],
  target: EntryName,
): SidecarDeletion[] {
  const getWorkId = ({ ownerItemId }: AttachmentKey) =>
    catalog.items.findById(ownerItemId)?.workId ?? -ownerItemId;
  const key = findAttachmentKey(catalog, target);
  return key ? deletions.filter((deletion) => getWorkId(deletion.key) !== getWorkId(key)) : deletions;
}
