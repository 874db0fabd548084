import { constants } from 'node:fs';
import { type BytePath, toBytePath } from '../util/byte-path.js';
import {
  bindCheckedCall,
  bindUncheckedCall,
  close,
  O_CLOEXEC,
  read,
  toCString,
  watchDescriptor,
} from './libc.js';

// `fs.watch` is unsuitable: it adds each watch on the calling thread, which an unresponsive disk would block,
// and it does not report queue overflows.
const inotifyInit = bindCheckedCall('int inotify_init1(int)');
const inotifyAddWatch = bindCheckedCall('int inotify_add_watch(int, const void *, uint32_t)');
const tryInotifyAddWatch = bindUncheckedCall('int inotify_add_watch(int, const void *, uint32_t)');
const inotifyRemoveWatch = bindUncheckedCall('int inotify_rm_watch(int, int)');

export const INOTIFY_FLAGS = {
  MODIFY: 0x2,
  ATTRIB: 0x4,
  CLOSE_WRITE: 0x8,
  MOVED_FROM: 0x40,
  MOVED_TO: 0x80,
  CREATE: 0x100,
  DELETE: 0x200,
  DELETE_SELF: 0x400,
  MOVE_SELF: 0x800,
  UNMOUNT: 0x2000,
  Q_OVERFLOW: 0x4000,
  IGNORED: 0x8000,
  ONLYDIR: 0x1000000,
  ISDIR: 0x40000000,
} as const;

const CHANGE_EVENT_MASK =
  INOTIFY_FLAGS.MODIFY |
  INOTIFY_FLAGS.ATTRIB |
  INOTIFY_FLAGS.CLOSE_WRITE |
  INOTIFY_FLAGS.MOVED_FROM |
  INOTIFY_FLAGS.MOVED_TO |
  INOTIFY_FLAGS.CREATE |
  INOTIFY_FLAGS.DELETE |
  INOTIFY_FLAGS.DELETE_SELF |
  INOTIFY_FLAGS.MOVE_SELF;

const EVENT_HEADER_BYTES = 16;

export interface InotifyEvent {
  watchId: number;
  mask: number;
  /** Empty for an event on the watched directory itself. */
  name: BytePath;
}

/** Returns the watch descriptor. It may be called on any thread. */
export const addDirectoryWatch = (inotifyFd: number, directory: BytePath) =>
  inotifyAddWatch(inotifyFd, toCString(directory), CHANGE_EVENT_MASK | INOTIFY_FLAGS.ONLYDIR);

const PERMISSION_EVENT_MASK = INOTIFY_FLAGS.ATTRIB | INOTIFY_FLAGS.DELETE | INOTIFY_FLAGS.MOVE_SELF;

/** Watches for a change of the permissions at the path `directory`. Returns the watch descriptor, or -1. */
export const tryAddPermissionWatch = (inotifyFd: number, directory: BytePath) =>
  tryInotifyAddWatch(inotifyFd, toCString(directory), PERMISSION_EVENT_MASK);

export class Inotify {
  readonly fd = inotifyInit(constants.O_NONBLOCK | O_CLOEXEC);
  private readonly buffer = Buffer.allocUnsafeSlow(64 * 1024);
  private readonly poll;

  constructor(private readonly onEvent: (event: InotifyEvent) => void) {
    this.poll = watchDescriptor(this.fd, () => this.readEventBatch());
  }

  /** Delivers all queued events now, instead of from the event loop. */
  readEvents(): void {
    while (this.readEventBatch());
  }

  /** Returns false if the queue was empty. */
  private readEventBatch(): boolean {
    const length = read(this.fd, this.buffer, this.buffer.length);
    for (let offset = 0; offset < length;) {
      const watchId = this.buffer.readInt32LE(offset);
      const mask = this.buffer.readUInt32LE(offset + 4);
      const end = offset + EVENT_HEADER_BYTES + this.buffer.readUInt32LE(offset + 12);
      const paddedName = this.buffer.subarray(offset + EVENT_HEADER_BYTES, end);
      const name = toBytePath(paddedName.subarray(0, paddedName.indexOf(0)));
      this.onEvent({ watchId, mask, name });
      offset = end;
    }
    return length > 0;
  }

  removeWatch(watchId: number): void {
    inotifyRemoveWatch(this.fd, watchId);
  }

  close(): void {
    this.poll.close();
    close(this.fd);
  }
}
