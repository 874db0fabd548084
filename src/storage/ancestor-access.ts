import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { readSearchAccess } from '../linux/acl.js';
import { INOTIFY_FLAGS, Inotify, type InotifyEvent, tryAddPermissionWatch } from '../linux/inotify.js';
import { toCString } from '../linux/libc.js';
import type { Access } from '../model/access.js';
import { type BytePath, toPathBuffer } from '../util/byte-path.js';

// The current permissions of the directories above a source file, up to the file system's root.

export interface Ancestors {
  /** The file's directory, with symbolic links resolved. */
  directoryPath: string;
  /** Who may search each directory, as read bits. */
  accessList: Access[];
  /** The inotify watch of each directory, or -1 if it has none. */
  watchIds: number[];
}

/** The scanner's watches count toward the same limit of the user. */
const MAX_WATCHES = 2048;

/** The kernel knows where an open file is now, with symbolic links resolved, without accessing its disk. */
const getOpenFilePath = (fd: number) => readlinkSync(`/proc/self/fd/${fd}`, 'latin1');

const getDirectoryPath = (path: string) => path.slice(0, path.lastIndexOf('/'));

/** `target` is an open file's descriptor, or a directory's absolute path. May block, so it is for workers only. */
export function readAncestorAccess(target: number | BytePath, inotifyFd?: number): Ancestors {
  const directoryPath =
    typeof target === 'number'
      ? getDirectoryPath(getOpenFilePath(target))
      : realpathSync.native(toPathBuffer(target), 'latin1');
  const ancestors: Ancestors = { directoryPath, accessList: [], watchIds: [] };
  let path = '' as BytePath;
  for (const name of directoryPath.split('/')) {
    path = `${path}${name}/` as BytePath;
    // The watch is added first, so that no later change is missed.
    ancestors.watchIds.push(inotifyFd === undefined ? -1 : tryAddPermissionWatch(inotifyFd, path));
    ancestors.accessList.push(
      readSearchAccess(toCString(path), lstatSync(toPathBuffer(path), { bigint: true })),
    );
  }
  return ancestors;
}

/**
 * Keeps the workers' results for local file systems. There, `chmod` queues its inotify event before it returns,
 * so an empty queue proves that the results are current, in one system call for any number of directories.
 */
export class AncestorAccessCache {
  private inotify?: Inotify;
  private readonly accessListByKey = new Map<string, Access[]>();
  private readonly watchIds = new Set<number>();
  private clearCount = 0;

  /** The key includes `device`, because mounting over a directory raises no event. */
  tryListAccess(fd: number, device: number): Access[] | undefined {
    if (this.accessListByKey.size === 0) return undefined;
    this.inotify?.readEvents();
    return this.accessListByKey.get(`${device} ${getDirectoryPath(getOpenFilePath(fd))}`);
  }

  async loadAccess(
    device: number,
    readAncestors: (inotifyFd?: number) => Promise<Ancestors>,
  ): Promise<Access[]> {
    if (this.watchIds.size > MAX_WATCHES) this.clearCache();
    const { clearCount } = this;
    const { directoryPath, accessList, watchIds } = await readAncestors(this.tryOpenInotify()?.fd);
    for (const watchId of watchIds) this.watchIds.add(watchId);
    if (clearCount === this.clearCount && !watchIds.includes(-1))
      this.accessListByKey.set(`${device} ${directoryPath}`, accessList);
    return accessList;
  }

  /** Returns undefined at the user's limit on inotify instances. Every open then uses a worker. */
  private tryOpenInotify(): Inotify | undefined {
    try {
      this.inotify ??= new Inotify((event) => this.handleEvent(event));
    } catch {}
    return this.inotify;
  }

  private handleEvent({ mask, name }: InotifyEvent): void {
    // A deleted directory that is still open raises an event only on its parent.
    const isDirectoryDeleted = (mask & INOTIFY_FLAGS.DELETE) !== 0 && (mask & INOTIFY_FLAGS.ISDIR) !== 0;
    if (name === '' ? mask !== INOTIFY_FLAGS.IGNORED : isDirectoryDeleted) this.clearCache();
  }

  private clearCache(): void {
    this.clearCount++;
    this.accessListByKey.clear();
    for (const watchId of this.watchIds) this.inotify?.removeWatch(watchId);
    this.watchIds.clear();
  }
}
