import { WorkerPool } from '../ipc/worker-pool.js';
import { close } from '../linux/libc.js';
import {
  type CachedStat,
  isRangeCached,
  tryRead,
  tryReopenForReading,
  tryResolvePath,
  tryStat,
} from '../linux/nonblocking-io.js';
import type { Access } from '../model/access.js';
import { getAbsolutePath } from '../model/copy.js';
import { type FileStat, getFileVersion, isSameVersion } from '../model/file-stat.js';
import { getParentPath } from '../util/byte-path.js';
import { AncestorAccessCache } from './ancestor-access.js';
import type { ContentReader } from './content-reader.js';
import type { MountSupport } from './mount-support.js';
import type { ReadWorkerTasks } from './read-worker.js';
import type { SourcePath } from './source-file.js';

/** Long enough for a disk in standby to spin up. */
export const SOURCE_TIMEOUT_SECONDS = 40;

const WORKER_SCRIPT = new URL('./read-worker.js', import.meta.url);
const POOL_OPTIONS = { maxWorkers: 8, maxTasksPerWorker: 4, timeoutSeconds: SOURCE_TIMEOUT_SECONDS };
/** Workers that have had reads for this long without finishing one are waiting for the disk. */
const MAX_READ_LATENCY_MS = 20;
/** How long a worker's read of a file shows that the file's metadata is in memory. */
const RECENT_READ_MS = 10_000;
const MAX_RECENT_READS = 1024;
/** With `relatime`, a read updates an access time that is a day old. */
const MAX_ATIME_AGE_MS = 23 * 3600_000;
const CLOSE_DELAY_MS = 2;
const MAX_PENDING_CLOSES = 256;

/** Shared by all sources, because a user may have few inotify instances. */
const ancestorCache = new AncestorAccessCache();

/** An open file on a local disk file system. */
export interface LocalFile {
  fd: number;
  copyId: number;
  mount: MountSupport;
  /** From this wall-clock time, a read also writes the access time, which can wait for the disk. */
  atimeUpdateAt: number;
}

export function getAtimeUpdateTime({ atimeNs, mtimeNs, ctimeNs }: CachedStat): number {
  return atimeNs > mtimeNs && atimeNs > ctimeNs ? Number(atimeNs) / 1e6 + MAX_ATIME_AGE_MS : 0;
}

const matchesFileStat = (stat: CachedStat, expected: FileStat) =>
  isSameVersion(expected, getFileVersion(stat, expected.fileId !== ''));

/**
 * The I/O on one source. Each `try` method runs on the calling thread and returns undefined or false if it
 * might block. The caller then uses `workers`, where a hung disk blocks no other source.
 */
export class SourceIo {
  readonly workers = new WorkerPool<ReadWorkerTasks>(WORKER_SCRIPT, POOL_OPTIONS);
  /** The mounts that support an inline open, by id. Each was found by a worker's open. */
  private readonly localMounts = new Map<number, MountSupport>();
  private readonly lastReadTimeByCopy = new Map<number, number>();
  private pendingReadCount = 0;
  private lastProgressTime = 0;
  private readonly closeQueue: number[] = [];
  private pendingCloseCount = 0;

  /** Opens a file whose path is cached, on a known local mount, if it is exactly as `expected`. */
  tryOpen(copyId: number, { root, path }: SourcePath, expected: FileStat): LocalFile | undefined {
    if (this.localMounts.size === 0 || this.pendingCloseCount > MAX_PENDING_CLOSES) return undefined;
    const pathFd = tryResolvePath(root, path);
    if (pathFd < 0) return undefined;
    const stat = tryStat(pathFd);
    const mount = stat && this.localMounts.get(stat.mountId);
    const fd = mount && matchesFileStat(stat, expected) ? tryReopenForReading(pathFd) : -1;
    close(pathFd);
    return mount && fd >= 0 ? { fd, copyId, mount, atimeUpdateAt: getAtimeUpdateTime(stat) } : undefined;
  }

  /** Records the mount of a file that a worker has opened. Returns the file if that mount is local. */
  adoptFile(copyId: number, fd: number, mount: MountSupport): LocalFile | undefined {
    if (mount.inlineOpen) this.localMounts.set(mount.mountId, mount);
    else this.localMounts.delete(mount.mountId);
    return mount.inlineOpen ? { fd, copyId, mount, atimeUpdateAt: 0 } : undefined;
  }

  isUnchanged({ fd }: LocalFile, expected: FileStat): boolean {
    const stat = tryStat(fd);
    return stat !== undefined && matchesFileStat(stat, expected);
  }

  /** Returns who may now search each directory above an open copy. A promise if that may block. */
  listAncestorAccess({ fd: fileFd, extents, copy }: ContentReader): Access[] | Promise<Access[]> {
    const fd = fileFd ?? extents?.[0]?.fd;
    const cached = fd === undefined ? undefined : ancestorCache.tryListAccess(fd, copy.stat.device);
    if (cached) return cached;
    const readAncestors = (inotifyFd?: number) =>
      this.workers.runTask('readAncestorAccess', [fd ?? getParentPath(getAbsolutePath(copy)), inotifyFd]);
    // Other file systems can change without an inotify event.
    return fd !== undefined && this.localMounts.has(tryStat(fd)?.mountId ?? 0)
      ? ancestorCache.loadAccess(copy.stat.device, readAncestors)
      : readAncestors().then(({ accessList }) => accessList);
  }

  /** Fills `target` from the page cache, or returns false. */
  tryRead({ fd, copyId, mount, atimeUpdateAt }: LocalFile, target: Uint8Array, position: number): boolean {
    const now = performance.now();
    const isDiskBusy = this.pendingReadCount > 0 && now - this.lastProgressTime > MAX_READ_LATENCY_MS;
    if (isDiskBusy || this.workers.isStuck || !mount.inlineRead) return false;
    const isCached = isRangeCached(fd, position, target.length);
    const needsNoMetadata =
      (isCached && Date.now() < atimeUpdateAt) ||
      now - (this.lastReadTimeByCopy.get(copyId) ?? -Infinity) < RECENT_READ_MS;
    return isCached !== false && needsNoMetadata && tryRead(fd, target, position);
  }

  /** Awaits a worker's read of a copy, and records its completion time for `tryRead`. */
  async trackRead(copyId: number, pendingRead: Promise<void>): Promise<void> {
    if (this.pendingReadCount++ === 0) this.lastProgressTime = performance.now();
    try {
      await pendingRead;
    } catch (error) {
      this.lastReadTimeByCopy.clear();
      throw error;
    } finally {
      this.pendingReadCount--;
    }
    this.lastProgressTime = performance.now();
    if (this.lastReadTimeByCopy.size >= MAX_RECENT_READS) this.lastReadTimeByCopy.clear();
    this.lastReadTimeByCopy.set(copyId, this.lastProgressTime);
  }

  /** The last close of a deleted file or of a detached mount writes to the disk, so workers do it, in batches. */
  closeLater(fd: number): void {
    this.pendingCloseCount++;
    if (this.closeQueue.push(fd) > 1) return;
    setTimeout(() => {
      const fds = this.closeQueue.splice(0);
      this.workers.postTask('closeFiles', [fds], () => {
        this.pendingCloseCount -= fds.length;
      });
    }, CLOSE_DELAY_MS);
  }
}
