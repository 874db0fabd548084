import type { Access } from '../../model/access.js';
import {
  createRejection,
  type EntryName,
  getStagingDirectory,
  MAX_WRITTEN_FILE_BYTES,
  type WriteOperation,
  type WriteResult,
} from '../../model/mount-write.js';
import type { OpenFile } from '../../storage/open-file.js';
import { MidfsError } from '../../util/errors.js';
import { findFullDiskProblem } from '../../util/free-space.js';
import type { VfsNode } from '../../vfs/vfs.js';
import type { WritableVfs } from '../../vfs/writable-vfs.js';
import type { DriverContext } from '../driver.js';
import { sendOperation } from './indexer-client.js';
import { InvalidationBarrier } from './invalidation-barrier.js';
import { StagingArea } from './staging-area.js';

const MAX_READ_BYTES = 2 ** 20;

/** What the kernel driver needs, in addition to its `DriverContext`, to serve a writable mount. */
export interface WriteContext {
  vfs: WritableVfs;
  stateDirectory: string;
  quotaBytes: number;
  /** No FUSE server has served this mount before. */
  isNewMount: boolean;
  isMediaName(name: string): boolean;
}

/** The parts of the driver that cache what a write changes. */
export interface WriteCaches {
  invalidateAttributes(inode: number): void;
  discardOpenFile(inode: number): void;
  applyPendingChanges(): void;
}

/** The operations of a writable mount. It keeps bytes in the staging area, and the indexer decides the rest. */
export class MountWriter {
  readonly staging: StagingArea;
  readonly barrier: InvalidationBarrier;
  readonly vfs: WritableVfs;
  /** Open files that were deleted. Their changes are discarded without an error, as on any file system. */
  private readonly unlinkedInodes = new Set<number>();
  /** The number of handles that are open for writing. It lacks those from before a restart. */
  private readonly handleCounts = new Map<number, number>();
  /** These stay open while they have a handle, because opening a blob hashes it. */
  private readonly committedFiles = new Map<number, OpenFile>();

  constructor(
    private readonly driverContext: DriverContext,
    private readonly context: WriteContext,
    private readonly caches: WriteCaches,
    private readonly canResend: boolean,
  ) {
    const { catalog } = driverContext;
    this.vfs = context.vfs;
    this.barrier = new InvalidationBarrier(caches.invalidateAttributes);
    this.staging = new StagingArea(getStagingDirectory(context.stateDirectory), this.vfs.stagedAttributes, {
      getSize: (inode) => catalog.entries.findStat(inode)?.[2] ?? 0,
      readRange: (inode, position, length) => this.readCommittedRange(inode, position, length),
      getRemainingQuota: () => context.quotaBytes - catalog.writtenFiles.getUsedBytes(),
      commitFile: async (inode, mtime) => {
        await this.runOperation({ type: 'commit', inode, mtime }, false, []);
      },
      invalidateFile: (inode) => {
        this.closeCommittedFile(inode);
        caches.discardOpenFile(inode);
        caches.invalidateAttributes(inode);
      },
    });
    this.staging.loadFiles(context.isNewMount);
  }

  /** Throws unless the bytes of `inode` may be changed. */
  private assertWritable(inode: number): void {
    const { entries, items } = this.driverContext.catalog;
    const entry = entries.findByInode(inode);
    if (!entry || !this.vfs.getVisibleNode(inode))
      throw createRejection('ESTALE', `inode ${inode} was removed`);
    const isMedia = this.context.isMediaName(entry.name) || items.findById(entry.itemId)?.workId;
    if (isMedia || (entry.size ?? 0) > MAX_WRITTEN_FILE_BYTES)
      throw createRejection('EPERM', `${entry.name} is a media file, and cannot be changed`);
  }

  openFile(inode: number): void {
    this.assertWritable(inode);
    this.handleCounts.set(inode, (this.handleCounts.get(inode) ?? 0) + 1);
  }

  async commitFile(inode: number): Promise<void> {
    if (!this.unlinkedInodes.has(inode)) await this.staging.commitFile(inode);
  }

  /** Commits what a memory mapping wrote after `close`. No caller is left to receive an error. */
  async releaseFile(inode: number): Promise<void> {
    const handleCount = (this.handleCounts.get(inode) ?? 1) - 1;
    if (handleCount > 0) return void this.handleCounts.set(inode, handleCount);
    this.handleCounts.delete(inode);
    this.unlinkedInodes.delete(inode);
    await this.staging.closeFile(inode).catch(() => {});
    if (!this.staging.hasChanges(inode)) this.closeCommittedFile(inode);
  }

  /** `mtime` is in microseconds. Without an open file, no `close` would follow to commit the change. */
  async setAttributes(inode: number, size: number | undefined, mtime: number | undefined): Promise<void> {
    if (this.handleCounts.has(inode) && mtime === undefined) return this.staging.setAttributes(inode, size);
    if (this.unlinkedInodes.has(inode)) return this.staging.setAttributes(inode, size, mtime);
    this.openFile(inode);
    try {
      await this.staging.setAttributes(inode, size, mtime);
      await this.commitFile(inode);
    } finally {
      await this.releaseFile(inode);
    }
  }

  async createEntry(
    target: EntryName,
    isDirectory: boolean,
    access: Access,
    isResent: boolean,
  ): Promise<VfsNode | undefined> {
    if (!isResent) this.staging.assertSpace(1);
    const operation = { type: 'create', target, isDirectory, access } as const;
    const { inode = 0 } = await this.runOperation(operation, isResent, [target]);
    return this.vfs.getNode(inode);
  }

  async removeEntry(name: EntryName, isResent: boolean): Promise<void> {
    const target = this.vfs.resolveTransientName(name);
    const node = this.vfs.lookup(name.parentInode, name.name);
    await this.runOperation({ type: 'remove', target }, isResent, [name]);
    this.markUnlinked(node);
  }

  async renameEntry(name: EntryName, target: EntryName, isResent: boolean): Promise<void> {
    const source = this.vfs.resolveTransientName(name);
    const node = this.vfs.lookup(name.parentInode, name.name);
    const replacedNode = this.vfs.lookup(target.parentInode, target.name);
    const runRename = () => this.runOperation({ type: 'rename', source, target }, isResent, [name, target]);
    let result = await runRename();
    if (result.needsCopy && node) {
      await this.setAttributes(node.inode, undefined, node.mtime);
      result = await runRename();
    }
    if (replacedNode?.inode !== node?.inode) this.markUnlinked(replacedNode);
    if (result.inode) this.vfs.addTransientNames([{ ...target, inode: result.inode }]);
  }

  private markUnlinked(node: VfsNode | undefined): void {
    if (node && (this.handleCounts.has(node.inode) || this.staging.hasChanges(node.inode)))
      this.unlinkedInodes.add(node.inode);
  }

  private async readCommittedRange(inode: number, position: number, length: number): Promise<Buffer> {
    const file = this.committedFiles.get(inode) ?? (await this.driverContext.opener.open(inode));
    this.committedFiles.set(inode, file);
    try {
      const bytes = Buffer.alloc(file.clampLength(position, length));
      for (let offset = 0; offset < bytes.length; offset += MAX_READ_BYTES)
        await file.read(bytes.subarray(offset, offset + MAX_READ_BYTES), position + offset);
      return bytes;
    } finally {
      if (!this.handleCounts.has(inode)) this.closeCommittedFile(inode);
    }
  }

  private closeCommittedFile(inode: number): void {
    this.committedFiles.get(inode)?.close();
    this.committedFiles.delete(inode);
  }

  /**
   * While the daemon restarts, this server could not show an operation's result. It leaves the request unanswered
   * for its successor, or fails it if the kernel cannot resend it.
   */
  private maySendOperation(): boolean {
    if (!this.driverContext.catalog.isFrozen) return true;
    if (this.canResend) return false;
    throw new MidfsError('unavailable', 'the mount cannot be written while the daemon restarts');
  }

  /** `names` are those that the kernel changes by itself once it has the reply. */
  private async runOperation(
    operation: WriteOperation,
    isResent: boolean,
    names: EntryName[],
  ): Promise<WriteResult> {
    const { stateDirectory } = this.context;
    const result = await sendOperation(stateDirectory, operation, isResent, () =>
      this.maySendOperation(),
    ).catch((error) => {
      const problem = findFullDiskProblem(stateDirectory);
      throw problem ? createRejection('ENOSPC', problem) : error;
    });
    if (result.rejection) throw Object.assign(new Error(), result.rejection);
    for (const name of names) this.vfs.removeTransientName(name);
    this.vfs.addTransientNames(result.removedEntries ?? []);
    this.caches.applyPendingChanges();
    this.barrier.requireChange(
      result.changeNumber ?? 0,
      names.map(({ parentInode }) => parentInode),
    );
    return result;
  }
}
