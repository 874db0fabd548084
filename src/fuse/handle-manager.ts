import { type FileStat, isSameVersion } from '../model/file-stat.js';
import type { ContentReader } from '../storage/content-reader.js';
import type { OpenFile } from '../storage/open-file.js';
import { MidfsError } from '../util/errors.js';
import type { FileOpener } from '../vfs/file-opener.js';
import type { HandleTable } from './handle-table.js';
import type { Passthrough } from './passthrough.js';
import { FOPEN } from './protocol.js';

/** The state shared by an inode's handles. The kernel allows one I/O mode and one backing id per inode. */
interface OpenInode {
  inode: number;
  /** The number of open handles and pending opens. */
  referenceCount: number;
  /** 0 without passthrough. Undefined until the first open succeeds. */
  backingId?: number;
  /** The copy that the previous FUSE server had open. */
  previousCopyId?: number;
  file?: OpenFile;
  pendingOpen?: Promise<OpenFile>;
}

export interface OpenResult {
  flags: number;
  backingId: number;
}

const MAX_CACHED_VERSIONS = 4096;
/** Players and file servers often reopen a file at once. Short, because an open file keeps its disk busy. */
const MIN_OPEN_DURATION_MS = 5;
/** Below the number of recent backing ids that a restarted FUSE server closes. */
const MAX_RECENT_INODES = 16;

/** The files that the kernel has open. */
export class HandleManager {
  private readonly openInodes = new Map<number, OpenInode>();
  /** The file version in the kernel's page cache, for each inode that is read without passthrough. */
  private readonly cachedVersionByInode = new Map<number, { copyId: number; stat: FileStat }>();
  /** The inodes that were just opened, oldest first. Each holds one extra reference. */
  private readonly recentInodes = new Set<OpenInode>();
  private recentInodesTimer?: NodeJS.Timeout;

  constructor(
    private readonly opener: FileOpener,
    private readonly table: HandleTable,
    private readonly passthrough: Passthrough,
    private readonly onActivity: () => void,
    /** An inode that has a passthrough handle cannot be opened for writing. */
    private readonly allowsPassthrough: (fileName: string) => boolean = () => true,
  ) {
    for (const { inode, backingId, copyId } of table.listHandles()) {
      const openInode = this.retainInode(inode);
      openInode.backingId = backingId;
      openInode.previousCopyId = copyId;
    }
  }

  get handleCount(): number {
    return this.table.size;
  }

  get backingIds(): Set<number> {
    return new Set(this.openInodes.values().flatMap(({ backingId }) => (backingId ? [backingId] : [])));
  }

  isOpenWithoutPassthrough(inode: number): boolean {
    return this.openInodes.get(inode)?.backingId === 0;
  }

  /**
   * Returns a promise only if it must wait for a source. `checkAccess` throws to deny the caller. Idempotent
   * for a `handle` that is already open.
   */
  open(
    handle: number,
    inode: number,
    checkAccess: (file: OpenFile) => Promise<void> | undefined,
  ): OpenResult | Promise<OpenResult> {
    const savedHandle = this.table.get(handle);
    if (savedHandle)
      return { flags: savedHandle.backingId ? FOPEN.PASSTHROUGH : 0, backingId: savedHandle.backingId };

    const existing = this.openInodes.get(inode);
    const isUnchanged = existing?.file?.reader.tryRevalidate?.();
    // A changed file that no handle has open must be found again by its path.
    if (existing && !isUnchanged) this.releaseRecentInode(existing);
    const openInode = this.retainInode(inode);
    const abortOpen = (error: unknown): never => {
      this.releaseInode(openInode);
      throw error;
    };
    const addHandle = (file: OpenFile): OpenResult => {
      openInode.backingId ??=
        file.reader.fd === undefined || !this.allowsPassthrough(file.reader.copy.name)
          ? 0
          : this.passthrough.registerFile(file.reader.fd);
      const { backingId } = openInode;
      this.table.add({ handle, inode, backingId, copyId: file.reader.copy.id });
      this.onActivity();
      return {
        flags: backingId ? FOPEN.PASSTHROUGH : this.updateCachedVersion(inode, file.reader),
        backingId,
      };
    };
    const checkAndAddHandle = (file: OpenFile) =>
      checkAccess(file)?.then(() => addHandle(file)) ?? addHandle(file);
    try {
      const file = isUnchanged ? openInode.file : this.tryOpenFile(openInode);
      const result = file
        ? checkAndAddHandle(file)
        : this.openOrRevalidate(openInode).then(checkAndAddHandle);
      return result instanceof Promise ? result.catch(abortOpen) : result;
    } catch (error) {
      return abortOpen(error);
    }
  }

  /** Returns a promise if `handle` was restored after a restart and its file must be reopened. */
  getFile(handle: number): OpenFile | Promise<OpenFile> {
    const openInode = this.openInodes.get(this.table.get(handle)?.inode ?? 0);
    if (!openInode) throw new MidfsError('changed', `file handle ${handle} is not open`);
    return openInode.file ?? this.openFile(openInode);
  }

  release(handle: number): void {
    const openInode = this.openInodes.get(this.table.remove(handle)?.inode ?? 0);
    if (openInode) this.releaseInode(openInode);
  }

  /** Makes the handles of an inode whose bytes were rewritten open it again at their next read. */
  discardFile(inode: number): void {
    this.cachedVersionByInode.delete(inode);
    const openInode = this.openInodes.get(inode);
    if (!openInode) return;
    openInode.file?.close();
    openInode.file = undefined;
    openInode.previousCopyId = undefined;
    this.releaseRecentInode(openInode);
  }

  private tryOpenFile(openInode: OpenInode): OpenFile | undefined {
    if (openInode.referenceCount > 1) return undefined;
    openInode.file = this.opener.tryOpen(openInode.inode);
    if (openInode.file) this.retainRecentInode(openInode);
    return openInode.file;
  }

  private retainRecentInode(openInode: OpenInode): void {
    openInode.referenceCount++;
    const [oldest] = this.recentInodes.add(openInode);
    if (oldest && this.recentInodes.size > MAX_RECENT_INODES) this.releaseRecentInode(oldest);
    this.recentInodesTimer ??= setTimeout(() => {
      this.recentInodesTimer = undefined;
      for (const recentInode of this.recentInodes) this.releaseRecentInode(recentInode);
    }, MIN_OPEN_DURATION_MS);
  }

  private releaseRecentInode(openInode: OpenInode): void {
    if (this.recentInodes.delete(openInode)) this.releaseInode(openInode);
  }

  private async openOrRevalidate(openInode: OpenInode): Promise<OpenFile> {
    const wasOpen = Boolean(openInode.file ?? openInode.pendingOpen);
    const file = openInode.file ?? (await this.openFile(openInode));
    if (wasOpen) await file.revalidate(Boolean(openInode.backingId));
    return file;
  }

  /** Concurrent callers share one open. */
  private openFile(openInode: OpenInode): Promise<OpenFile> {
    openInode.pendingOpen ??= this.opener
      .open(openInode.inode, openInode.previousCopyId)
      .then((file) => {
        openInode.file = file;
        if (openInode.referenceCount === 0) file.close();
        return file;
      })
      .finally(() => {
        openInode.pendingOpen = undefined;
      });
    return openInode.pendingOpen;
  }

  /** Records the version being opened. Returns `KEEP_CACHE` if the cached pages are of that version. */
  private updateCachedVersion(inode: number, { copy, stat }: ContentReader): number {
    const cached = this.cachedVersionByInode.get(inode);
    if (cached?.copyId === copy.id && isSameVersion(cached.stat, stat)) return FOPEN.KEEP_CACHE;
    if (this.cachedVersionByInode.size >= MAX_CACHED_VERSIONS) this.cachedVersionByInode.clear();
    this.cachedVersionByInode.set(inode, { copyId: copy.id, stat });
    return 0;
  }

  private retainInode(inode: number): OpenInode {
    const openInode = this.openInodes.get(inode) ?? { inode, referenceCount: 0 };
    this.openInodes.set(inode, openInode);
    openInode.referenceCount++;
    return openInode;
  }

  private releaseInode(openInode: OpenInode): void {
    this.onActivity();
    if (--openInode.referenceCount > 0) return;
    this.openInodes.delete(openInode.inode);
    // In this order a worker drops the last reference to the file, so a hung disk cannot block this thread.
    this.passthrough.releaseBackingId(openInode.backingId ?? 0);
    openInode.file?.close();
  }
}
