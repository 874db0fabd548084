import { isHidden } from '../../catalog/content-records.js';
import { ROOT_INODE } from '../../model/entry.js';
import type { EntryName } from '../../model/mount-write.js';
import { isSidecar } from '../../parser/file-type.js';
import { UserError } from '../../util/errors.js';
import { listAttachments } from '../attachments/following.js';
import { findListedEntry, findVisibleEntry, listAncestors } from './entries.js';
import { findAttachmentKey } from './owners.js';
import type { RecordEditor } from './records.js';
import { setHidden } from './sidecars.js';

export interface RestoreTargets {
  /** Library paths of sidecars that were changed or deleted. Any other path is ignored. */
  paths?: string[];
  /** Media files whose deleted sidecars return. */
  copyIds?: number[];
}

/** Implements `midfs unset` for sidecars. Returns those of `targets.paths` that it restored, and a total count. */
export function restoreOriginals(editor: RecordEditor, { paths = [], copyIds = [] }: RestoreTargets) {
  const restoredPaths = paths.filter((path) => restorePath(editor, path));
  return { paths: restoredPaths, count: restoredPaths.length + removeWhiteouts(editor, copyIds) };
}

function resolveName({ context: { catalog } }: RecordEditor, path: string): EntryName | undefined {
  const [name, ...directories] = path.split('/').filter(Boolean).reverse();
  let parentInode: number | undefined = ROOT_INODE;
  for (const directory of directories.reverse())
    parentInode &&=
      catalog.entries.findStatByName(parentInode, directory)?.[0] ??
      catalog.entries.findHiddenDirectoryInode(
        listAncestors(catalog, parentInode).view.id,
        parentInode,
        directory,
      );
  return name && parentInode ? { parentInode, name } : undefined;
}

/** A deleted subtitle that has no owner is hidden in the same way as a media file. */
const listHiddenSidecars = ({ context: { catalog } }: RecordEditor, copyIds: number[]) =>
  copyIds
    .flatMap((id) => catalog.copies.findById(id) ?? [])
    .filter((copy) => isSidecar(copy.type) && isHidden(catalog, copy));

/** A written file that replaced nothing stays, because it is the only copy. */
function restorePath(editor: RecordEditor, path: string): boolean {
  const { context } = editor;
  const { catalog } = context;
  const target = resolveName(editor, path);
  if (!target) return false;
  // A directory stays a target, because its media files have yet to be restored.
  for (const copy of listHiddenSidecars(editor, catalog.mountEdits.listHiddenCopyIdsBelow(target)))
    setHidden(context, copy.id, false);
  const entry = findListedEntry(catalog, target);
  if (entry?.size === null) return false;
  const key = findAttachmentKey(catalog, target);
  const written = entry && editor.findByEntry(entry);
  const [stored] = written ? [written] : key && !entry ? editor.listByKey(key) : [];
  const hiddenCopies = listHiddenSidecars(editor, catalog.mountEdits.listHiddenCopyIds(target));
  if (!stored && hiddenCopies.length === 0) return false;
  if (stored) editor.removeFile(stored);
  for (const copy of hiddenCopies) setHidden(context, copy.id, false);
  if (stored?.blob && !findVisibleEntry(catalog, target))
    throw new UserError(`${path} was created in the mount, and has no original`, {
      remedy: 'delete it with rm',
    });
  return true;
}

function removeWhiteouts(editor: RecordEditor, copyIds: number[]): number {
  const { context } = editor;
  const { catalog } = context;
  const copies = copyIds.flatMap((id) => catalog.copies.findById(id) ?? []);
  const items = copies.flatMap(({ contentId }) => catalog.items.listByContent(contentId));
  const whiteouts = listAttachments(
    catalog,
    new Set(items.map(({ id }) => id)),
    new Set(items.flatMap(({ workId }) => workId ?? [])),
  ).flatMap(({ id, blob }) => (blob ? [] : (catalog.writtenFiles.findByAttachment(id) ?? [])));
  for (const whiteout of whiteouts) editor.removeFile(whiteout);
  return whiteouts.length;
}
