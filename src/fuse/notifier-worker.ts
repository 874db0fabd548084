import { constants } from 'node:fs';
import { registerTasks, sendHeartbeat } from '../ipc/worker.js';
import { bindUncheckedCall, close, O_CLOEXEC, statx } from '../linux/libc.js';
import type { Change } from '../model/entry.js';
import { NOTIFIER_THREAD_NAME, NOTIFY } from './protocol.js';
import { Reply } from './reply.js';
import { SHARED_STATE_INDEX } from './synthetic-nodes.js';

// A notification can block on a lock that a pending request holds, so the thread that handles requests must
// never send one.

const gettid = bindUncheckedCall('int gettid()');
const openat = bindUncheckedCall('int openat(int, const char *, int, int)');
const mkdirat = bindUncheckedCall('int mkdirat(int, const char *, int)');
const unlinkat = bindUncheckedCall('int unlinkat(int, const char *, int)');
const prctl = bindUncheckedCall('int prctl(int, const char *)');

const PR_SET_NAME = 15;
const STATX_ATIME = 0x20;
const AT_REMOVEDIR = 0x200;
const EXPIRE_ONLY = 1;
/** The offset from which an inode's cached pages are invalidated. Its attributes always are. */
const [ALL_PAGES, NO_PAGES] = [0, -1];

/** The state needed to generate inotify events. */
export interface InotifyContext {
  /** The file descriptor of the writable mount clone's root. */
  rootFd: number;
  sharedState: Int32Array;
  /** The path of each change's parent directory, relative to `rootFd`, by inode. */
  directoryPaths: Map<number, string>;
  /** These changes get no event, because every watcher of a directory receives its events. */
  privateChangeNumbers: Set<number>;
}

export interface CachedName extends Pick<Change, 'inode' | 'parentInode' | 'name'> {
  isDirectory: boolean;
}

let reply: Reply | undefined;

function getReply(device: number): Reply {
  reply ??= new Reply(device);
  return reply;
}

/** Returns false if the kernel has not cached `inode`. */
function invalidateInode(device: number, inode: number, pageOffset: number): boolean {
  return getReply(device).sendInodeInvalidation(inode, pageOffset);
}

function invalidateEntry(device: number, { parentInode, name }: Change | CachedName, flags: number): void {
  const message = getReply(device).writeU64(parentInode).writeU32(Buffer.byteLength(name)).writeU32(flags);
  message.writeString(name).writeZeros(1).sendNotification(NOTIFY.INVAL_ENTRY);
}

/** Errors are ignored: if the parent directory has since been removed, only the event is lost. */
function emitInotifyEvent(
  { rootFd, directoryPaths }: InotifyContext,
  { kind, parentInode, name, isDirectory }: Change,
): void {
  const path = `${directoryPaths.get(parentInode)}/${name}`;
  if (kind === 'removed') unlinkat(rootFd, path, isDirectory ? AT_REMOVEDIR : 0);
  else if (isDirectory) mkdirat(rootFd, path, 0o700);
  // Some media servers wait for a new file to be closed after writing.
  else
    close(openat(rootFd, path, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL | O_CLOEXEC, 0o600));
}

function applyChanges(device: number, changes: Change[], inotifyContext?: InotifyContext): void {
  if (inotifyContext) Atomics.store(inotifyContext.sharedState, SHARED_STATE_INDEX.THREAD_ID, gettid());
  for (const [index, change] of changes.entries()) {
    sendHeartbeat();
    invalidateInode(device, change.inode, NO_PAGES);
    if (change.kind === 'changed' || change.isKnownToKernel) continue;
    // A new directory may already be in use, and a full invalidation would detach it from its path.
    invalidateEntry(device, change, change.kind === 'added' ? EXPIRE_ONLY : 0);
    // An inotify watch pins its directory's inode, so an uncached directory has no watchers.
    if (!invalidateInode(device, change.parentInode, ALL_PAGES) || !inotifyContext) continue;
    if (inotifyContext.privateChangeNumbers.has(change.number)) continue;
    Atomics.store(inotifyContext.sharedState, SHARED_STATE_INDEX.CHANGE_INDEX, index);
    emitInotifyEvent(inotifyContext, change);
  }
  if (inotifyContext) Atomics.store(inotifyContext.sharedState, SHARED_STATE_INDEX.THREAD_ID, 0);
}

/** Makes the kernel look up each name again, and drop each directory's listing. */
function expireNames(device: number, names: CachedName[]): void {
  for (const name of names) {
    sendHeartbeat();
    if (name.parentInode !== 0) invalidateEntry(device, name, EXPIRE_ONLY);
    if (name.isDirectory) invalidateInode(device, name.inode, ALL_PAGES);
  }
}

function refreshAccessTimes(rootFd: number, paths: string[]): void {
  const statBuffer = Buffer.alloc(256);
  for (const path of paths) statx(rootFd, path, 0, STATX_ATIME, statBuffer);
}

const invalidatePages = (device: number, inode: number) => invalidateInode(device, inode, ALL_PAGES);

const tasks = { applyChanges, expireNames, refreshAccessTimes, invalidatePages };
export type NotifierTasks = typeof tasks;
prctl(PR_SET_NAME, NOTIFIER_THREAD_NAME);
registerTasks(tasks);
