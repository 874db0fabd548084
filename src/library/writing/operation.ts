import type { BlobRef } from '../../model/blob.js';
import { type Entry, isFileEntry, ROOT_INODE, VIEWS_DIRECTORY_VIEW_ID } from '../../model/entry.js';
import {
  createRejection,
  type EntryName,
  type WriteOperation,
  type WriteResult,
} from '../../model/mount-write.js';
import { getStem } from '../../parser/file-type.js';
import { getNameKey } from '../../parser/keys.js';
import { isMediaName } from '../../parser/media-name.js';
import {
  findListedEntry,
  getPath,
  isMediaEntry,
  iterateMedia,
  listAncestors,
  listChildren,
  listPinnedChildren,
} from './entries.js';
import { KernelState } from './kernel-state.js';
import { moveMedia } from './media-moves.js';
import { createVersion, type RecordEditor } from './records.js';
import {
  omitDeletionsNear,
  removeSidecar,
  type SidecarDeletion,
  setHidden,
  undoDeletions,
  writeSidecar,
} from './sidecars.js';

/** Each operation reads all of them. */
const MAX_PINNED_ENTRIES = 5000;
/** A file manager that cannot create its trash offers to delete the file instead. */
const TRASH_NAME = /^(?:\.Trash(?:-\d+|es)?|\$RECYCLE\.BIN|\.recycle)$/i;

/** One operation on a writable mount, within one transaction. It throws a rejection to change nothing. */
export class MountOperation {
  private readonly catalog;
  private readonly kernel: KernelState;

  constructor(
    private readonly editor: RecordEditor,
    /** The sidecars that were deleted just before. The operation replaces this list. */
    public deletions: SidecarDeletion[],
    private readonly isRetry: boolean,
  ) {
    this.catalog = editor.context.catalog;
    this.kernel = new KernelState(editor);
  }

  /** `blob` has the bytes for `create` and `commit`. */
  applyOperation(operation: WriteOperation, blob: BlobRef): WriteResult {
    if (operation.type !== 'remove' && this.deletions.length > 0) {
      const target =
        'target' in operation ? operation.target : this.catalog.entries.findByInode(operation.inode);
      if (target) this.deletions = omitDeletionsNear(this.catalog, this.deletions, target);
    }
    if (operation.type === 'commit') this.commitFile(operation.inode, blob, operation.mtime);
    if (operation.type === 'remove') this.removeEntry(operation.target);
    const result =
      operation.type === 'create'
        ? this.createEntry(operation, blob)
        : operation.type === 'rename' && this.renameEntry(operation.source, operation.target);
    return { ...result, ...this.kernel.reconcileChanges(operation.type === 'remove') };
  }

  private createEntry(
    { target, isDirectory, access }: WriteOperation & { type: 'create' },
    blob: BlobRef,
  ): WriteResult {
    const existing = findListedEntry(this.catalog, target);
    if (existing && this.isRetry) return { inode: existing.inode };
    this.assertFreeName(target);
    if (!isDirectory) this.assertSidecarName(target);
    if (this.catalog.writtenFiles.listPinnedEntries().length >= MAX_PINNED_ENTRIES)
      throw createRejection('EDQUOT', `at most ${MAX_PINNED_ENTRIES} entries may belong to no media file`);
    const { inode } = isDirectory
      ? this.pinDirectory(target)
      : writeSidecar(this.editor, target, { blob, mtime: Date.now(), access });
    this.kernel.expectEntry(target, inode);
    this.unpinVisibleAncestors(target);
    return { inode };
  }

  private commitFile(inode: number, blob: BlobRef, mtime: number): void {
    const entry = this.catalog.entries.findByInode(inode);
    if (!entry || findListedEntry(this.catalog, entry)?.inode !== inode)
      throw createRejection('ESTALE', `inode ${inode} was removed or replaced while it was open`);
    if (isMediaEntry(entry))
      throw createRejection('EPERM', `${entry.name} is a media file, and cannot be changed`);
    this.kernel.expectEntry(entry, inode);
    const written = writeSidecar(this.editor, entry, { blob, mtime, access: pickAccess(entry) });
    this.kernel.keepInode(entry, written);
  }

  /** A name that no longer exists has disappeared with its media file, and the caller has not noticed. */
  private removeEntry(target: EntryName): void {
    const { catalog, editor } = this;
    const entry = findListedEntry(catalog, target);
    this.kernel.expectEntry(target, undefined);
    if (!entry || !isFileEntry(entry)) this.removeDirectory(target, entry);
    else if (isMediaEntry(entry)) {
      setHidden(editor.context, entry.copyId, true);
      this.deletions = undoDeletions(editor, this.deletions);
      return;
    } else {
      const deletion = removeSidecar(editor, entry);
      if (deletion) this.deletions = [...this.deletions, deletion];
    }
    if (entry) this.pinEmptiedAncestors(target);
  }

  private removeDirectory(target: EntryName, listed: Entry | undefined): void {
    const { catalog, editor } = this;
    const { view } = listAncestors(catalog, target.parentInode);
    const inode =
      listed?.inode ?? catalog.entries.findHiddenDirectoryInode(view.id, target.parentInode, target.name);
    const entry = inode === undefined ? undefined : catalog.entries.findByInode(inode);
    if (!entry) return;
    if (entry.visible || listPinnedChildren(catalog, entry.inode).length > 0)
      throw createRejection('ENOTEMPTY', `${entry.name} is not empty`);
    const stored = editor.findByEntry(entry);
    if (stored) editor.removeFile(stored);
    catalog.mountEdits.retireDirectoryInode(entry);
  }

  private renameEntry(source: EntryName, target: EntryName): WriteResult {
    const { catalog, editor, kernel } = this;
    const entry = findListedEntry(catalog, source);
    const replaced = findListedEntry(catalog, target);
    if (!entry && !this.isRetry) throw createRejection('ENOENT', `${source.name} was removed`);
    kernel.expectEntry(source, undefined);
    kernel.expectEntry(target, entry?.inode ?? 0);
    if (!entry || entry.inode === replaced?.inode) return {};
    if (entry.viewId === VIEWS_DIRECTORY_VIEW_ID)
      throw createRejection('EPERM', 'the config file defines the views');
    if (replaced && !isFileEntry(replaced)) this.removeDirectory(target, replaced);
    else if (replaced && (isMediaEntry(replaced) || isMediaEntry(entry)))
      throw createRejection('EEXIST', `${target.name} exists, and a media file is never replaced`);
    else if (!replaced) this.assertFreeName(target, entry);

    const media = isFileEntry(entry)
      ? [entry].filter(isMediaEntry)
      : iterateMedia(catalog, entry.inode).toArray();
    if (media.length > 0) {
      const moved = moveMedia(editor.context, entry, media, target);
      if (moved) this.adoptPinnedEntries(entry, moved, target);
      this.unpinVisibleAncestors(target);
      return { inode: moved?.inode };
    }
    if (isFileEntry(entry)) this.assertSidecarName(source, target);
    if (isFileEntry(entry) && !editor.findByEntry(entry)) return this.requestCopy();
    this.moveEntry(entry, target);
    this.unpinVisibleAncestors(target);
    this.pinEmptiedAncestors(source);
    return {};
  }

  private requestCopy(): WriteResult {
    this.kernel.clearExpectations();
    return { needsCopy: true };
  }

  /** Moves a written file, or a directory of them. */
  private moveEntry(entry: Entry, target: EntryName): void {
    const { catalog, editor } = this;
    const stored = editor.findByEntry(entry);
    if (isFileEntry(entry)) {
      // Callers respond to this error by copying.
      if (!stored?.blob) throw createRejection('EXDEV', `${entry.name} is in a source`);
      removeSidecar(editor, entry);
      const version = { blob: stored.blob, mtime: stored.mtime, access: pickAccess(entry) };
      this.kernel.keepInode(entry, writeSidecar(editor, target, version));
      return;
    }
    const { inode: parentInode } = this.pinDirectory(target);
    for (const child of listChildren(catalog, entry.inode))
      this.moveEntry(child, { parentInode, name: child.name });
    if (stored) editor.removeFile(stored);
    this.unpinVisibleAncestors({ parentInode, name: '' });
  }

  /** The files that were put in a new directory before its media file become sidecars of that file. */
  private adoptPinnedEntries(source: Entry, moved: Entry, target: EntryName): void {
    const isFile = isFileEntry(moved);
    const parentInode = isFile ? moved.parentInode : moved.inode;
    const isNewDirectory = this.kernel.wasPinned(target.parentInode);
    if (isFile && !isNewDirectory) return;
    const stem = getStem(target.name);
    for (const child of listPinnedChildren(this.catalog, isFile ? target.parentInode : source.inode)) {
      const hasStem = isFile && child.name.startsWith(stem);
      const name = hasStem ? getStem(moved.name) + child.name.slice(stem.length) : child.name;
      const occupant = findListedEntry(this.catalog, { parentInode, name });
      if (!occupant || (occupant.inode === child.inode && isFileEntry(child)))
        this.moveEntry(child, { parentInode, name });
    }
  }

  private pinDirectory(target: EntryName): Entry {
    const path = getPath(this.catalog, target).join('/');
    this.editor.pinFile({ ...createVersion(), path, mtime: Date.now() });
    return findListedEntry(this.catalog, target) as Entry;
  }

  /** A directory stays when its last sidecar is removed. */
  private pinEmptiedAncestors({ parentInode }: EntryName): void {
    for (const directory of listAncestors(this.catalog, parentInode).ancestors)
      if (!directory.visible && this.kernel.wasListed(directory.inode) && !this.editor.findByEntry(directory))
        this.pinDirectory(directory);
  }

  /** A directory that has a file must disappear when that moves with its title. */
  private unpinVisibleAncestors({ parentInode }: EntryName): void {
    for (const directory of listAncestors(this.catalog, parentInode).ancestors) {
      const stored = directory.visible ? this.editor.findByEntry(directory) : undefined;
      if (stored) this.editor.removeFile(stored);
    }
  }

  /** `renamed` may have the name in another letter case. */
  private assertFreeName({ parentInode, name }: EntryName, renamed?: Entry): void {
    const { catalog } = this;
    const { view, ancestors } = listAncestors(catalog, parentInode);
    if (ancestors[0]?.viewId === VIEWS_DIRECTORY_VIEW_ID && parentInode !== view.rootInode)
      throw createRejection('EPERM', 'the config file defines the views');
    if (TRASH_NAME.test(name) || (parentInode === ROOT_INODE && getNameKey(name) === 'views'))
      throw createRejection('EPERM', `the name ${name} is reserved`);
    const nameKey = getNameKey(name);
    const holder =
      catalog.entries.findByNameKey(parentInode, nameKey) ??
      listPinnedChildren(catalog, parentInode).find((entry) => entry.nameKey === nameKey);
    if (holder && holder.inode !== renamed?.inode)
      throw createRejection('EEXIST', `another file has the name ${name} in some letter case`);
  }

  private assertSidecarName(...names: EntryName[]): void {
    for (const { name } of names)
      if (isMediaName(name)) throw createRejection('EPERM', `${name} is a media file; put it in a source`);
  }
}

const pickAccess = ({ mode, uid, gid }: Entry) => ({ mode, uid, gid });
