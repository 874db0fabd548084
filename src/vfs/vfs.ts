import type { Catalog } from '../catalog/catalog.js';
import { getPublicId, listContentsByCid } from '../catalog/content-ids.js';
import type { FileXattrs } from '../contracts/xattrs.js';
import { parseCid } from '../hashing/cid.js';
import type { Access } from '../model/access.js';
import { NO_COPY_ID } from '../model/attachment.js';
import {
  BY_ID_INODE,
  type FileEntry,
  isFileEntry,
  ROOT_INODE,
  type StatRow,
  type ViewTotals,
} from '../model/entry.js';
import type { AllowOtherOptions } from '../model/settings.js';
import type { Caller } from './caller.js';
import { Permissions } from './permissions.js';
import { Visibility } from './visibility.js';

const BY_ID_NAME = '.by-id';

/** A file or directory, as the frontends report it. */
export interface VfsNode {
  inode: number;
  name: string;
  /** Null for a directory. */
  size: number | null;
  /** Microseconds. */
  mtime: number;
  access: Access;
  /** It was found by a full-hash CID, which serves only a copy that is unchanged since it was hashed. */
  requiresVerifiedCopy?: boolean;
  /** It was found by a name that is not listed, and that expires without a change in the log. */
  isTransient?: boolean;
}

/** Resolves names and attributes from the catalog alone, without accessing any source. */
export class Vfs {
  readonly permissions: Permissions;
  /** Defined only if other users can access the mount. */
  readonly visibility?: Visibility;

  constructor(
    protected readonly catalog: Catalog,
    allowOtherOptions?: AllowOtherOptions,
  ) {
    this.permissions = new Permissions(allowOtherOptions);
    if (allowOtherOptions) this.visibility = new Visibility(catalog, this.permissions);
  }

  /** Also returns a removed entry, because it may still be open. */
  getNode(inode: number): VfsNode | undefined {
    const row = this.catalog.entries.findStat(inode);
    return row && this.toVfsNode(row);
  }

  /** Like `getNode`, but returns undefined for a removed entry. */
  getVisibleNode(inode: number): VfsNode | undefined {
    return inode === BY_ID_INODE || this.catalog.entries.findByInode(inode)?.visible
      ? this.getNode(inode)
      : undefined;
  }

  lookup(directoryInode: number, name: string): VfsNode | undefined {
    if (directoryInode === BY_ID_INODE) return this.lookupByCid(name);
    if (directoryInode === ROOT_INODE && name === BY_ID_NAME) return this.getNode(BY_ID_INODE);
    const row = this.catalog.entries.findStatByName(directoryInode, name);
    return row && this.toVfsNode(row);
  }

  /** `path` is relative to the root. A leading slash is optional. */
  resolvePath(path: string): VfsNode | undefined {
    let node = this.getNode(ROOT_INODE);
    for (const name of path.split('/')) if (node && name !== '') node = this.lookup(node.inode, name);
    return node;
  }

  /**
   * Returns the children with an inode above `afterInode`, in inode order. Resuming from the last inode
   * returns every unchanged entry exactly once, despite concurrent changes.
   */
  listDirectory(directoryInode: number, afterInode = 0, limit = -1): VfsNode[] {
    return this.catalog.entries
      .listStats(directoryInode, afterInode, limit)
      .map((row) => this.toVfsNode(row));
  }

  /** The root is its own parent. */
  getParentInode(inode: number): number {
    return this.catalog.entries.findParentInode(inode) || ROOT_INODE;
  }

  getHashes(inode: number): FileXattrs {
    return this.catalog.withSnapshot(() => {
      const entry = this.getFileEntry(inode);
      if (!entry) return {};
      const content = this.catalog.contents.getById(entry.contentId);
      const copy = this.catalog.copies.findById(entry.copyId);
      const isVerified =
        entry.copyId === NO_COPY_ID || (copy?.contentId === content.id && copy.verifiedAt !== null);
      return { id: getPublicId(content) ?? undefined, sha256: (isVerified && content.sha256) || undefined };
    });
  }

  /** Returns true if `caller`, who passed the cataloged permissions, may also read under `liveAccess`. */
  canStillRead(caller: Caller, inode: number, liveAccess: Access): boolean {
    const entry = this.getFileEntry(inode);
    return entry !== undefined && this.permissions.canStillRead(caller, entry, liveAccess);
  }

  /** Returns true if `caller`, who passed the cataloged permissions, may search each of `ancestors`. */
  canSearchAncestors(caller: Caller, inode: number, ancestors: Access[]): boolean {
    return ancestors.every(
      (ancestor) =>
        this.permissions.canRead(caller, ancestor) ||
        this.permissions.canRead(caller, ancestor, this.findVerifiedGid(caller, inode)),
    );
  }

  getTotals(): ViewTotals {
    return this.catalog.views.getTotals();
  }

  /** Returns the group through which the kernel must have let `caller` open `inode`, if there is one. */
  private findVerifiedGid(caller: Caller, inode: number): number | undefined {
    const access = this.getNode(inode)?.access;
    return access && access.uid !== caller.uid && (access.mode & 0o044) === 0o040 ? access.gid : undefined;
  }

  private getFileEntry(inode: number): FileEntry | undefined {
    const entry = this.catalog.entries.findByInode(inode);
    return entry && isFileEntry(entry) ? entry : undefined;
  }

  private lookupByCid(cid: string): VfsNode | undefined {
    const [entry, conflictingEntry] = listContentsByCid(this.catalog, cid).flatMap(
      (content) => this.catalog.entries.listByContent(content.id).find(({ visible }) => visible) ?? [],
    );
    const node = entry && !conflictingEntry ? this.getNode(entry.inode) : undefined;
    return node && { ...node, requiresVerifiedCopy: parseCid(cid)?.algorithm !== 'midhash' };
  }

  protected toVfsNode(row: StatRow): VfsNode {
    const size = row[2];
    const access =
      size === null
        ? this.permissions.directoryAccess
        : this.permissions.getFileAccess(row[4], row[5], row[6]);
    return { inode: row[0], name: row[1], size, mtime: row[3], access };
  }
}
