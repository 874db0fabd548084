import type { Catalog } from '../catalog/catalog.js';
import { WorkerPool } from '../ipc/worker-pool.js';
import { type Change, ROOT_INODE } from '../model/entry.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { Visibility } from '../vfs/visibility.js';
import type { CachedName, InotifyContext, NotifierTasks } from './notifier-worker.js';
import type { SyntheticNodes } from './synthetic-nodes.js';

const WORKER_SCRIPT = new URL('./notifier-worker.js', import.meta.url);
const POOL_OPTIONS = { maxWorkers: 1, timeoutSeconds: 60 };
const MAX_BATCH_SIZE = 512;
const RETRY_DELAY_MS = 1000;
const REFRESH_DELAY_MS = 20;

export interface NotifierOptions {
  device: number;
  /** The number of the last change that the kernel's caches reflect. */
  appliedChangeNumber: number;
  /** Undefined if inotify events cannot be generated. */
  inotify?: { rootFd: number; syntheticNodes: SyntheticNodes };
  visibility?: Visibility;
  isOpenWithoutPassthrough(inode: number): boolean;
  onChangesApplied(changeNumber: number): void;
}

/** Reads the change log and invalidates the kernel's caches for each change. */
export class Notifier {
  private readonly invalidationPool = new WorkerPool<NotifierTasks>(WORKER_SCRIPT, POOL_OPTIONS);
  /** Page invalidation blocks on pending disk reads, so it must not share a worker with entry invalidation. */
  private readonly maintenancePool = new WorkerPool<NotifierTasks>(WORKER_SCRIPT, POOL_OPTIONS);
  private readonly listedDirectoryInodes: number[] = [];
  private appliedChangeNumber: number;
  private isRunning = false;

  constructor(
    private readonly catalog: Pick<Catalog, 'changes' | 'entries'>,
    private readonly options: NotifierOptions,
  ) {
    this.appliedChangeNumber = options.appliedChangeNumber;
  }

  async applyPendingChanges(): Promise<void> {
    if (this.isRunning) return;
    this.isRunning = true;
    try {
      for (let batch = this.readNextBatch(); batch.length > 0; batch = this.readNextBatch())
        await this.applyChanges(batch);
    } catch (error) {
      logMessage(
        `cannot invalidate the kernel cache, retrying in ${RETRY_DELAY_MS} ms: ${getErrorMessage(error)}`,
      );
      setTimeout(() => this.applyPendingChanges(), RETRY_DELAY_MS);
    } finally {
      this.isRunning = false;
    }
  }

  /**
   * On a writable superblock, listing a directory invalidates its cached access time (fuse_invalidate_atime),
   * so the next traversal would send one GETATTR per directory. This triggers that request in the background.
   */
  scheduleAtimeRefresh(directoryInode: number): void {
    const { inotify } = this.options;
    if (!inotify || this.listedDirectoryInodes.push(directoryInode) > 1) return;
    setTimeout(() => {
      const paths = this.listedDirectoryInodes.splice(0).map((inode) => this.getRelativePath(inode));
      this.maintenancePool.postTask('refreshAccessTimes', [inotify.rootFd, paths]);
    }, REFRESH_DELAY_MS);
  }

  hasPendingChanges(): boolean {
    return this.catalog.changes.listAfter(this.appliedChangeNumber, 1).length > 0;
  }

  /** Returns the entries whose visibility `changes` may affect: each changed entry and all its ancestors. */
  private listAffectedNames(changes: Change[]): CachedName[] {
    const namesByInode = new Map<number, CachedName>();
    for (const change of changes) {
      let inode = change.kind === 'changed' ? change.inode : change.parentInode;
      while (inode >= ROOT_INODE && !namesByInode.has(inode)) {
        const entry = this.catalog.entries.findByInode(inode);
        if (!entry) break;
        const { parentInode, name, size } = entry;
        namesByInode.set(inode, { inode, parentInode, name, isDirectory: size === null });
        inode = parentInode;
      }
    }
    return [...namesByInode.values()];
  }

  private getRelativePath(inode: number): string {
    return ['.', ...this.catalog.entries.getPathComponents(inode)].join('/');
  }

  private readNextBatch(): Change[] {
    return this.catalog.changes.listAfter(this.appliedChangeNumber, MAX_BATCH_SIZE);
  }

  private async applyChanges(changes: Change[]): Promise<void> {
    const { device, visibility, isOpenWithoutPassthrough, onChangesApplied } = this.options;
    // The cached pages of a closed file are validated at its next open.
    for (const { kind, inode } of changes)
      if (kind === 'changed' && isOpenWithoutPassthrough(inode))
        this.maintenancePool.postTask('invalidatePages', [device, inode]);
    const privateChanges = visibility?.withSnapshot(() =>
      visibility.hasHadPrivateFiles ? visibility.listPrivateChanges(changes) : undefined,
    );
    if (privateChanges)
      await this.invalidationPool.runTask('expireNames', [device, this.listAffectedNames(changes)]);
    await this.invalidationPool.runTask('applyChanges', [
      device,
      changes,
      this.prepareInotifyContext(changes, privateChanges),
    ]);
    this.appliedChangeNumber = changes.at(-1)?.number ?? this.appliedChangeNumber;
    onChangesApplied(this.appliedChangeNumber);
  }

  private prepareInotifyContext(
    changes: Change[],
    privateChanges: Change[] = [],
  ): InotifyContext | undefined {
    if (!this.options.inotify) return undefined;
    const { rootFd, syntheticNodes } = this.options.inotify;
    syntheticNodes.pendingChanges = changes;
    const directoryPaths = new Map<number, string>();
    for (const { kind, parentInode } of changes)
      if (kind !== 'changed' && !directoryPaths.has(parentInode))
        directoryPaths.set(parentInode, this.getRelativePath(parentInode));
    const privateChangeNumbers = new Set(privateChanges.map(({ number }) => number));
    return { rootFd, sharedState: syntheticNodes.sharedState, directoryPaths, privateChangeNumbers };
  }
}
