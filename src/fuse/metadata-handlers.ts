import { BY_ID_INODE } from '../model/entry.js';
import { isVerifiedNodeId } from '../model/node-id.js';
import type { Vfs, VfsNode } from '../vfs/vfs.js';
import { ERRNO, getFileSystemUsage, getXattr, listXattrNames, NAME_MAX } from './attributes.js';
import type { Notifier } from './notifier.js';
import { getMaxEntryCount, type Reply } from './reply.js';
import type { Request } from './request.js';

/** `.` and `..` have cookies 1 and 2. Any other entry's cookie is its inode plus this offset. */
const COOKIE_OFFSET = 2;

/** Handles the requests that need only the catalog. Each method builds a reply or returns an errno. */
export class MetadataHandlers {
  constructor(
    private readonly vfs: Vfs,
    private readonly request: Request,
    private readonly reply: Reply,
    private readonly notifier: Pick<Notifier, 'scheduleAtimeRefresh' | 'hasPendingChanges'>,
  ) {}

  lookup(): Reply | number {
    const { visibility } = this.vfs;
    return visibility ? visibility.withSnapshot(() => this.lookupName()) : this.lookupName();
  }

  private lookupName(): Reply | number {
    const { vfs, request, reply } = this;
    if (request.readNameBytes().length > NAME_MAX) return ERRNO.ENAMETOOLONG;
    const [directoryInode, name] = [request.inode, request.readName()];
    // The kernel looks these up only to decode an NFS file handle, which may refer to a deleted inode.
    if (name === '.' || name === '..') {
      const node = vfs.getVisibleNode(name === '.' ? directoryInode : vfs.getParentInode(directoryInode));
      const requiresVerifiedCopy = name === '.' && isVerifiedNodeId(request.nodeId);
      return node ? this.encodeVisibleEntry({ ...node, requiresVerifiedCopy }, true) : ERRNO.ENOENT;
    }
    // The change log does not record the affected CIDs, so names in `.by-id` could not be invalidated.
    const isNameCacheable = directoryInode !== BY_ID_INODE;
    const node = vfs.lookup(directoryInode, name);
    if (node) return this.encodeVisibleEntry(node, isNameCacheable && !node.isTransient);
    return isNameCacheable ? reply.encodeNegativeEntry() : ERRNO.ENOENT;
  }

  /** The kernel shares cached names between users, so neither a private name nor its absence is cached. */
  private encodeVisibleEntry(node: VfsNode, isNameCacheable: boolean): Reply | number {
    const { visibility } = this.vfs;
    if (!visibility || visibility.isPublic(node.inode)) return this.reply.encodeEntry(node, isNameCacheable);
    return visibility.isVisibleTo(this.request.caller, node.inode)
      ? this.reply.encodeEntry(node, false)
      : ERRNO.ENOENT;
  }

  getattr(): Reply | number {
    const node = this.vfs.getNode(this.request.inode);
    return node ? this.reply.encodeAttributes(node) : ERRNO.ESTALE;
  }

  readdir(isReaddirPlus: boolean): Reply {
    const { visibility } = this.vfs;
    return visibility
      ? visibility.withSnapshot(() => this.listEntries(isReaddirPlus))
      : this.listEntries(isReaddirPlus);
  }

  private listEntries(isReaddirPlus: boolean): Reply {
    const { vfs, request, reply } = this;
    const [directoryInode, cookie, maxBytes] = [request.inode, request.readU64(8), request.readU32(16)];
    if (cookie < 1) reply.tryEncodeDirent(createDotNode('.', directoryInode), 1, maxBytes, isReaddirPlus);
    if (cookie < 2)
      reply.tryEncodeDirent(
        createDotNode('..', vfs.getParentInode(directoryInode)),
        2,
        maxBytes,
        isReaddirPlus,
      );
    const hasEntries = this.encodeChildren(cookie - COOKIE_OFFSET, maxBytes, isReaddirPlus);
    if (hasEntries || cookie < COOKIE_OFFSET) return reply;
    this.notifier.scheduleAtimeRefresh(directoryInode);
    return this.isListingCacheable(directoryInode) ? reply : reply.encodeUncachedListingEnd();
  }

  /** Appends the children above `afterInode` that the caller may see. Returns false if there is none. */
  private encodeChildren(afterInode: number, maxBytes: number, isReaddirPlus: boolean): boolean {
    const { vfs, request, reply } = this;
    const { visibility } = vfs;
    const { caller, inode: directoryInode } = request;
    const pageSize = getMaxEntryCount(maxBytes, isReaddirPlus);
    let hasEntries = false;
    for (let cursor: number | undefined = afterInode; cursor !== undefined && !hasEntries;) {
      const nodes = vfs.listDirectory(directoryInode, cursor, pageSize);
      for (const node of nodes) {
        const isPublic = !visibility || visibility.isPublic(node.inode);
        if (!isPublic && !visibility.isVisibleTo(caller, node.inode)) continue;
        hasEntries = true;
        if (!reply.tryEncodeDirent(node, node.inode + COOKIE_OFFSET, maxBytes, isReaddirPlus, isPublic))
          break;
      }
      cursor = nodes[pageSize - 1]?.inode;
    }
    return hasEntries;
  }

  /** Until the change log is applied, the kernel's partial listing may hold a private name that was removed. */
  private isListingCacheable(directoryInode: number): boolean {
    const { visibility } = this.vfs;
    if (!visibility?.hasHadPrivateFiles) return true;
    return !this.notifier.hasPendingChanges() && visibility.isListingPublic(directoryInode);
  }

  statfs(): Reply {
    return this.reply.encodeStatfs(getFileSystemUsage(this.vfs));
  }

  getxattr(): Reply | number {
    const value = getXattr(this.vfs, this.request.inode, this.request.readName(8));
    return value === undefined ? ERRNO.ENODATA : this.buildXattrReply(value);
  }

  listxattr(): Reply | number {
    return this.buildXattrReply(listXattrNames(this.vfs, this.request.inode));
  }

  /** A buffer size of 0 requests the length of the value. */
  private buildXattrReply(asciiValue: string): Reply | number {
    const maxBytes = this.request.readU32(0);
    if (maxBytes === 0) return this.reply.writeU32(asciiValue.length).writeU32(0);
    return asciiValue.length > maxBytes ? ERRNO.ERANGE : this.reply.writeString(asciiValue);
  }
}

/** The kernel ignores the attributes of `.` and `..`. */
function createDotNode(name: string, inode: number): VfsNode {
  return { inode, name, size: null, mtime: 0, access: { mode: 0, uid: 0, gid: 0 } };
}
