import { INOTIFY_FLAGS, Inotify, type InotifyEvent } from '../linux/inotify.js';
import { getFileType, getStem, isPlainText } from '../parser/file-type.js';
import { mayBeVolumeName } from '../parser/rar/volume-names.js';
import { type BytePath, joinPath, ROOT_PATH } from '../util/byte-path.js';
import { getMarkerTarget, isHiddenOrSystemName, isIgnoreFileName } from './name-filters.js';
import type { AncestorWatch } from './worker/watch-ancestors.js';

/** Paths are relative to the source root. */
export interface WatchListener {
  /** `isWrite` is true if only the file's content changed, and not its directory entry. */
  onPathChanged(path: BytePath, isWrite: boolean): void;
  /** A `.txt` file, which matters only if a media file has its stem. */
  onTextFileChanged(path: BytePath, isWrite: boolean): void;
  onDirectoryChanged(path: BytePath): void;
  /** Precedes one of the other calls if the permissions of a file or directory may have changed. */
  onAttributesChanged(path: BytePath): void;
  /** The inotify queue overflowed, or a watched file system was unmounted. */
  onRescanNeeded(): void;
}

/** Maps the inotify watches of one source, which the workers add, to directory paths. */
export class DirectoryWatches {
  private readonly inotify = new Inotify((event) => this.handleEvent(event));
  private readonly watchIdByPath = new Map<BytePath, number>();
  /** A watch can have several paths: it survives a rename, and a bind mount can duplicate a directory. */
  private readonly pathsByWatchId = new Map<number, BytePath[]>();
  /** Watches that received an event before the worker's listing arrived. */
  private readonly earlyWatchIds = new Set<number>();
  /** Watches that lost a path, and may have none left. */
  private readonly detachedWatchIds = new Set<number>();
  /** The permissions of the directories above the source apply to all its files. */
  private readonly childNameByAncestorWatchId = new Map<number, BytePath>();

  constructor(private readonly listener: WatchListener) {}

  get fd(): number {
    return this.inotify.fd;
  }

  get size(): number {
    return this.pathsByWatchId.size;
  }

  add(path: BytePath, watchId: number): void {
    if (this.watchIdByPath.get(path) === watchId) return;
    const existingPaths = this.pathsByWatchId.get(watchId) ?? [];
    this.detachPath(path);
    this.watchIdByPath.set(path, watchId);
    this.pathsByWatchId.set(watchId, existingPaths.concat(path));
    // Events since the listing were discarded, or were reported for the previous path.
    if (this.earlyWatchIds.delete(watchId) || existingPaths.length > 0)
      this.listener.onDirectoryChanged(path);
  }

  addAncestors(watches: AncestorWatch[]): void {
    for (const [watchId, childName] of watches) this.childNameByAncestorWatchId.set(watchId, childName);
  }

  /** Call only between passes: during a pass, a worker may receive the same watch id for a new path. */
  remove(paths: BytePath[]): void {
    for (const path of paths) this.detachPath(path);
    for (const watchId of this.detachedWatchIds) {
      if (this.pathsByWatchId.get(watchId)?.length !== 0) continue;
      this.inotify.removeWatch(watchId);
      this.pathsByWatchId.delete(watchId);
    }
    this.detachedWatchIds.clear();
  }

  close(): void {
    this.inotify.close();
  }

  private detachPath(path: BytePath): void {
    const watchId = this.watchIdByPath.get(path);
    if (watchId === undefined) return;
    this.watchIdByPath.delete(path);
    const otherPaths = this.pathsByWatchId.get(watchId)?.filter((watchedPath) => watchedPath !== path);
    this.pathsByWatchId.set(watchId, otherPaths ?? []);
    this.detachedWatchIds.add(watchId);
  }

  private handleEvent({ watchId, mask, name }: InotifyEvent): void {
    const directories = this.pathsByWatchId.get(watchId);
    const childName = this.childNameByAncestorWatchId.get(watchId);
    if (mask & (INOTIFY_FLAGS.Q_OVERFLOW | INOTIFY_FLAGS.UNMOUNT)) this.listener.onRescanNeeded();
    else if (mask & INOTIFY_FLAGS.IGNORED) {
      for (const directory of directories ?? []) this.watchIdByPath.delete(directory);
      this.pathsByWatchId.delete(watchId);
      this.earlyWatchIds.delete(watchId);
    } else if (childName !== undefined && !directories) {
      if (mask & INOTIFY_FLAGS.ATTRIB && (name === ROOT_PATH || name === childName))
        this.notifyListener(ROOT_PATH, ROOT_PATH, mask);
    } else if (!directories) this.earlyWatchIds.add(watchId);
    else for (const directory of directories) this.notifyListener(directory, name, mask);
  }

  private notifyListener(directory: BytePath, name: BytePath, mask: number): void {
    if (mask & INOTIFY_FLAGS.ATTRIB) this.listener.onAttributesChanged(joinPath(directory, name));
    if (name === ROOT_PATH) {
      // An event on any directory but the root is also reported by its parent's watch.
      if (directory === ROOT_PATH) this.listener.onDirectoryChanged(ROOT_PATH);
      return;
    }
    if (isIgnoreFileName(name)) this.listener.onDirectoryChanged(directory);
    if (isHiddenOrSystemName(name)) return;
    const markerTarget = getMarkerTarget(name);
    const isWrite = (mask & (INOTIFY_FLAGS.MODIFY | INOTIFY_FLAGS.CLOSE_WRITE)) !== 0;
    const path = joinPath(directory, name);
    if (markerTarget && !isWrite) this.listener.onPathChanged(joinPath(directory, markerTarget), false);
    const type = getFileType(path);
    if (mask & INOTIFY_FLAGS.ISDIR || type || mayBeVolumeName(name))
      this.listener.onPathChanged(path, isWrite);
    else if (isPlainText(name)) this.listener.onTextFileChanged(path, isWrite);
    // A text file with the same stem becomes a companion, or stops being one.
    if (!isWrite && (type === 'video' || type === 'audio'))
      this.listener.onPathChanged(`${getStem(path)}.txt` as BytePath, false);
  }
}
