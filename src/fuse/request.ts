import { isUtf8 } from 'node:buffer';
import { constants } from 'node:os';
import { getErrno, read } from '../linux/libc.js';
import { getNodeInode } from '../model/node-id.js';
import type { Caller } from '../vfs/caller.js';
import { getU64, IN_HEADER_SIZE, MAX_WRITE, toDataView } from './protocol.js';

// `fs.readSync` would allocate an exception whenever the request queue is empty.
const TRANSIENT_ERRNOS = [constants.errno.EAGAIN, constants.errno.EINTR, constants.errno.ENOENT];

export type ReadStatus = 'read' | 'empty' | 'closed';

/** The two halves of a request's 64-bit `unique` field, which the reply must echo. */
export type RequestId = [low: number, high: number];

/** Returns `unique` without its top bit, which the kernel sets when it resends a request after a restart. */
export const getSerialNumber = ([low, high]: RequestId) => low + (high & 0x7fffffff) * 2 ** 32;

/** The most recently read request. The buffer is reused, so copy the fields needed before any `await`. */
export class Request {
  private readonly bytes = Buffer.allocUnsafeSlow(MAX_WRITE + 4096);
  private readonly view = toDataView(this.bytes);

  /** Returns `closed` after an unmount or an aborted connection. */
  readNext(device: number): ReadStatus {
    if (read(device, this.bytes, this.bytes.length) > 0) return 'read';
    return TRANSIENT_ERRNOS.includes(getErrno()) ? 'empty' : 'closed';
  }

  get opcode(): number {
    return this.view.getUint32(4, true);
  }

  get id(): RequestId {
    return [this.view.getUint32(8, true), this.view.getUint32(12, true)];
  }

  /** A previous FUSE server had read this request. */
  get isResent(): boolean {
    return this.view.getInt32(12, true) < 0;
  }

  get nodeId(): number {
    return getU64(this.view, 16);
  }

  get inode(): number {
    return getNodeInode(this.nodeId);
  }

  get caller(): Caller {
    return {
      uid: this.view.getUint32(24, true),
      gid: this.view.getUint32(28, true),
      threadId: this.threadId,
    };
  }

  get threadId(): number {
    return this.view.getUint32(32, true);
  }

  /** `offset` is relative to the start of the body. */
  readU32(offset: number): number {
    return this.view.getUint32(IN_HEADER_SIZE + offset, true);
  }

  readU64(offset: number): number {
    return getU64(this.view, IN_HEADER_SIZE + offset);
  }

  readI64(offset: number): number {
    return Number(this.view.getBigInt64(IN_HEADER_SIZE + offset, true));
  }

  copyBytes(offset: number, length: number): Buffer {
    return Buffer.copyBytesFrom(this.bytes, IN_HEADER_SIZE + offset, length);
  }

  /** Returns the empty string, which matches no entry, if the name is not valid UTF-8. */
  readName(offset = 0): string {
    const bytes = this.readNameBytes(offset);
    return isUtf8(bytes) ? bytes.toString() : '';
  }

  readNameBytes(offset = 0): Buffer {
    const start = IN_HEADER_SIZE + offset;
    return this.bytes.subarray(start, this.bytes.indexOf(0, start));
  }
}
