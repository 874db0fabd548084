import type { Catalog } from '../catalog/catalog.js';
import type { Access } from '../model/access.js';
import type { StatRow } from '../model/entry.js';
import { DELETION_TIMEOUT_MS, type EntryName, type NamedInode } from '../model/mount-write.js';
import type { AllowOtherOptions } from '../model/settings.js';
import { type Caller, isGroupMember } from './caller.js';
import { Vfs, type VfsNode } from './vfs.js';
import { Visibility } from './visibility.js';

const getKey = ({ parentInode, name }: EntryName) => `${parentInode}/${name}`;

/** A directory with no file has no readers, and is shown to the users who may write. */
class WriterVisibility extends Visibility {
  constructor(
    catalog: Catalog,
    private readonly vfs: WritableVfs,
  ) {
    super(catalog, vfs.permissions);
  }

  override isVisibleTo(caller: Caller, inode: number): boolean {
    return (
      super.isVisibleTo(caller, inode) || (this.vfs.isHiddenDirectory(inode) && this.vfs.canWrite(caller))
    );
  }

  override isListingPublic(directoryInode: number): boolean {
    return (
      super.isListingPublic(directoryInode) &&
      !(this.hasPrivateFiles && this.vfs.hasPinnedChildren(directoryInode))
    );
  }
}

/**
 * The tree of a writable mount. In addition to the visible entries, it has:
 * - pinned entries: empty directories, and written files that belong to no media file;
 * - transient names, which are not listed and expire. With them, a caller can finish a recursive delete after
 *   the entries have disappeared, or use the name that it gave to a media file.
 */
export class WritableVfs extends Vfs {
  declare visibility?: Visibility;
  /** The size and mtime of the files with uncommitted changes. */
  readonly stagedAttributes = new Map<number, { size: number; mtime: number }>();
  private readonly pinnedInodesByParent = new Map<number, Map<string, number>>();
  private readonly transientInodes = new Map<string, number>();
  private transientTimer?: NodeJS.Timeout;

  constructor(
    catalog: Catalog,
    allowOtherOptions: AllowOtherOptions | undefined,
    private readonly writerGid: number | undefined,
  ) {
    super(catalog, allowOtherOptions);
    if (allowOtherOptions) this.visibility = new WriterVisibility(catalog, this);
    this.loadPinnedEntries();
  }

  canWrite(caller: Caller): boolean {
    const { permissions, writerGid } = this;
    if (permissions.isUnrestricted(caller) || caller.uid === permissions.directoryAccess.uid) return true;
    return writerGid !== undefined && isGroupMember(caller, writerGid);
  }

  loadPinnedEntries(): void {
    this.pinnedInodesByParent.clear();
    for (const { parentInode, name, inode } of this.catalog.writtenFiles.listPinnedEntries())
      this.pinnedInodesByParent.getOrInsertComputed(parentInode, () => new Map()).set(name, inode);
  }

  hasPinnedChildren(directoryInode: number): boolean {
    return this.pinnedInodesByParent.has(directoryInode);
  }

  isHiddenDirectory(inode: number): boolean {
    const entry = this.catalog.entries.findByInode(inode);
    return entry?.size === null && !entry.visible;
  }

  /** Also restarts the timeout of the existing transient names. */
  addTransientNames(names: NamedInode[]): void {
    for (const name of names) this.transientInodes.set(getKey(name), name.inode);
    clearTimeout(this.transientTimer);
    this.transientTimer = setTimeout(() => this.transientInodes.clear(), DELETION_TIMEOUT_MS).unref();
  }

  removeTransientName(name: EntryName): void {
    this.transientInodes.delete(getKey(name));
  }

  /** Returns the listed name of the entry that `name` refers to, or `name` if there is none. */
  resolveTransientName(name: EntryName): EntryName {
    const node = this.lookup(name.parentInode, name.name);
    return node?.isTransient && this.getVisibleNode(node.inode)
      ? { parentInode: this.getParentInode(node.inode), name: node.name }
      : name;
  }

  override getVisibleNode(inode: number): VfsNode | undefined {
    const node = this.getNode(inode);
    const isPinned =
      node && this.pinnedInodesByParent.get(this.getParentInode(inode))?.get(node.name) === inode;
    return isPinned ? node : super.getVisibleNode(inode);
  }

  override lookup(parentInode: number, name: string): VfsNode | undefined {
    const node = super.lookup(parentInode, name);
    if (node) return node;
    const pinnedInode = this.pinnedInodesByParent.get(parentInode)?.get(name);
    if (pinnedInode) return this.getNode(pinnedInode);
    const transientInode = this.transientInodes.get(getKey({ parentInode, name }));
    const transientNode = transientInode === undefined ? undefined : this.getNode(transientInode);
    return transientNode && { ...transientNode, isTransient: true };
  }

  override listDirectory(directoryInode: number, afterInode = 0, limit = -1): VfsNode[] {
    const nodes = super.listDirectory(directoryInode, afterInode, limit);
    const pinnedInodes = this.pinnedInodesByParent.get(directoryInode);
    if (!pinnedInodes) return nodes;
    const end = limit < 0 ? undefined : limit;
    const pinnedNodes = pinnedInodes
      .entries()
      .filter(([name, inode]) => inode > afterInode && !super.lookup(directoryInode, name))
      .flatMap(([, inode]) => [this.getNode(inode)].filter((node) => node !== undefined))
      .take(end ?? Infinity);
    return [...nodes, ...pinnedNodes].sort((left, right) => left.inode - right.inode).slice(0, end);
  }

  protected override toVfsNode(row: StatRow): VfsNode {
    const node = super.toVfsNode(row);
    node.access = this.addWriteBits(node.access);
    return this.stagedAttributes.size === 0 ? node : { ...node, ...this.stagedAttributes.get(node.inode) };
  }

  /** The kernel checks these bits before `canWrite` is asked. They never change who may read. */
  private addWriteBits({ mode, uid, gid }: Access): Access {
    const { writerGid } = this;
    const writeBits = ((mode & 0o440) >> 1) & (writerGid === undefined ? 0o200 : 0o220);
    const isPublic = (mode & 0o444) === 0o444;
    return isPublic
      ? { mode: mode | writeBits, uid: this.permissions.directoryAccess.uid, gid: writerGid ?? gid }
      : { mode: mode | writeBits, uid, gid };
  }
}
