import { constants, readFileSync } from 'node:fs';
import { BY_ID_INODE } from '../../model/entry.js';
import { createRejection, type EntryName } from '../../model/mount-write.js';
import { getSystemErrorCode } from '../../util/errors.js';
import { ERRNO, getFileSystemUsage, hasWriteFlags, NAME_MAX } from '../attributes.js';
import { logAndGetErrno } from '../errno.js';
import { NOTIFIER_THREAD_NAME, OPCODE } from '../protocol.js';
import type { ReadReply } from '../read-reply.js';
import type { Reply } from '../reply.js';
import type { Request, RequestId } from '../request.js';
import type { SyntheticNodes } from '../synthetic-nodes.js';
import type { MountWriter } from './mount-writer.js';

/** It needs no table, because the inode identifies the staging file. No request has this number. */
const WRITE_HANDLE = 1;
const FATTR = { SIZE: 1 << 3, MTIME: 1 << 5 };
const RENAME_NOREPLACE = 1;
const WRITE_IN_SIZE = 40;
/** Any other system error is about the state directory, and means nothing to the caller. */
const FORWARDED_ERRORS = new Set(
  'EACCES EDQUOT EEXIST EFBIG EINVAL ENAMETOOLONG ENOENT ENOSPC ENOTEMPTY EPERM ESTALE EXDEV'.split(' '),
);

type HandlerResult = Reply | number | Promise<void> | undefined;

function readThreadName(threadId: number): string {
  try {
    return readFileSync(`/proc/${threadId}/comm`, 'latin1').trimEnd();
  } catch {
    return '';
  }
}

/** Translates the requests that differ on a writable mount into calls of `MountWriter`. */
export class WriteHandlers {
  constructor(
    private readonly writer: MountWriter,
    private readonly syntheticNodes: SyntheticNodes,
    private readonly request: Request,
    private readonly reply: Reply,
    private readonly readReply: ReadReply,
  ) {}

  /** Returns undefined if the read-only handlers should process the request. */
  interceptRequest(): HandlerResult {
    const { request, reply, writer } = this;
    switch (request.opcode) {
      case OPCODE.GETATTR:
        return this.getattr();
      case OPCODE.OPEN:
        return this.open();
      case OPCODE.READ:
        return this.read();
      case OPCODE.RELEASE:
        if (request.readU64(0) !== WRITE_HANDLE) return undefined;
        return this.sendResult(() => writer.releaseFile(request.inode));
      case OPCODE.FLUSH:
        return request.readU64(0) === WRITE_HANDLE
          ? this.sendResult(() => writer.commitFile(request.inode))
          : reply;
      case OPCODE.FSYNC:
        return this.sendResult(() => writer.commitFile(request.inode));
      case OPCODE.WRITE:
        return this.write();
      case OPCODE.SETATTR:
        return this.setattr();
      // CREATE gets ENOSYS, after which the kernel sends MKNOD and OPEN.
      case OPCODE.MKNOD:
      case OPCODE.MKDIR:
        return this.create(request.opcode === OPCODE.MKDIR);
      case OPCODE.UNLINK:
      case OPCODE.RMDIR:
        return this.sendResult(() => writer.removeEntry(this.readName(request.inode, 0), request.isResent));
      case OPCODE.RENAME:
        return this.rename(8);
      case OPCODE.RENAME2:
        // The kernel has already checked that the target of RENAME_NOREPLACE does not exist.
        return request.readU32(8) & ~RENAME_NOREPLACE ? ERRNO.EINVAL : this.rename(16);
      case OPCODE.STATFS:
        return reply.encodeStatfs(getFileSystemUsage(writer.vfs), writer.staging.getAvailableBytes());
      case OPCODE.LINK:
      case OPCODE.SYMLINK:
        return ERRNO.EPERM;
      case OPCODE.SETXATTR:
      case OPCODE.REMOVEXATTR:
      case OPCODE.FALLOCATE:
        return ERRNO.ENOSYS;
      default:
        return undefined;
    }
  }

  private getattr(): HandlerResult {
    const { inode, threadId } = this.request;
    const delay = this.writer.barrier.findDelay(inode);
    if (!delay) return undefined;
    const isNotifier = this.syntheticNodes.isNotifierThread(threadId);
    return this.sendResult(
      async () => (isNotifier ? undefined : delay),
      () => this.encodeAttributes(inode, !isNotifier),
    );
  }

  private open(): HandlerResult {
    const { request, reply, writer } = this;
    const { inode } = request;
    if (!hasWriteFlags(request.readU32(0))) return undefined;
    return this.sendResult(
      async () => {
        this.assertWriter();
        writer.openFile(inode);
      },
      () => reply.encodeOpenResult(WRITE_HANDLE, 0, 0),
    );
  }

  private read(): HandlerResult {
    const { request, readReply, writer } = this;
    const { inode } = request;
    if (request.readU64(0) !== WRITE_HANDLE && !writer.staging.hasChanges(inode)) return undefined;
    const { id } = request;
    return writer.staging.readRange(inode, request.readU64(8), request.readU32(16)).then((bytes) => {
      readReply.getBody(bytes.length).set(bytes);
      readReply.send(id, bytes.length);
    });
  }

  private write(): HandlerResult {
    const { request } = this;
    const bytes = request.copyBytes(WRITE_IN_SIZE, request.readU32(16));
    return this.sendResult(
      () => this.writer.staging.writeRange(request.inode, request.readU64(8), bytes),
      () => this.reply.writeU32(bytes.length).writeU32(0),
    );
  }

  /** Modes, owners and the times of directories come from the library, so changing them has no effect. */
  private setattr(): HandlerResult {
    const { request, writer } = this;
    const { inode } = request;
    const fields = request.readU32(0);
    const size = fields & FATTR.SIZE ? request.readU64(16) : undefined;
    const mtime =
      fields & FATTR.MTIME && size === undefined
        ? request.readI64(40) * 1e6 + Math.floor(request.readU32(60) / 1000)
        : undefined;
    return this.sendResult(
      async () => {
        this.assertWriter();
        const isDirectory = writer.vfs.getNode(inode)?.size === null;
        if (!isDirectory && (size ?? mtime) !== undefined) await writer.setAttributes(inode, size, mtime);
      },
      () => this.encodeAttributes(inode, true),
    );
  }

  private create(isDirectory: boolean): HandlerResult {
    const { request, reply, writer } = this;
    const mode = request.readU32(0);
    if (!isDirectory && (mode & constants.S_IFMT) !== constants.S_IFREG) return ERRNO.EPERM;
    const { uid, gid } = request.caller;
    const access = { mode: (mode & 0o044) | 0o400, uid, gid };
    return this.sendResult(
      () =>
        writer.createEntry(
          this.readName(request.inode, isDirectory ? 8 : 16),
          isDirectory,
          access,
          request.isResent,
        ),
      (node) => {
        if (!node) throw createRejection('ESTALE', 'the new entry was removed at once');
        const { visibility } = writer.vfs;
        reply.encodeEntry(node, visibility?.withSnapshot(() => visibility.isPublic(node.inode)) ?? true);
      },
    );
  }

  private rename(namesOffset: number): HandlerResult {
    const { request } = this;
    const targetOffset = namesOffset + request.readNameBytes(namesOffset).length + 1;
    return this.sendResult(() =>
      this.writer.renameEntry(
        this.readName(request.inode, namesOffset),
        this.readName(request.readU64(0), targetOffset),
        request.isResent,
      ),
    );
  }

  /** Returns a name that the caller may change. */
  private readName(parentInode: number, offset: number): EntryName {
    this.assertWriter();
    const name = this.request.readName(offset);
    if (name === '') throw createRejection('EINVAL', 'a file name must be valid UTF-8');
    if (Buffer.byteLength(name) > NAME_MAX)
      throw createRejection('ENAMETOOLONG', 'the file name is too long');
    if (parentInode === BY_ID_INODE) throw createRejection('EPERM', '.by-id is read-only');
    return { parentInode, name };
  }

  /** The calls that only raise inotify events must change nothing, even those of a crashed FUSE server. */
  private assertWriter(): void {
    const { caller, threadId, isResent } = this.request;
    const isNotifier =
      this.syntheticNodes.isNotifierThread(threadId) ||
      (isResent && readThreadName(threadId) === NOTIFIER_THREAD_NAME);
    if (isNotifier) throw createRejection('ESTALE', 'the tree changed while an inotify event was raised');
    if (!this.writer.vfs.canWrite(caller))
      throw createRejection('EACCES', `uid ${caller.uid} is not the owner, and not in the group write-gid`);
  }

  private encodeAttributes(inode: number, isCacheable: boolean): void {
    const node = this.writer.vfs.getNode(inode);
    if (!node) throw createRejection('ESTALE', `inode ${inode} was removed`);
    this.reply.encodeAttributes(node, isCacheable);
  }

  /** `start` must read the request before its first `await`. */
  private async sendResult<Result>(
    start: () => Promise<Result>,
    encodeBody?: (result: Result) => unknown,
  ): Promise<void> {
    const requestId: RequestId = this.request.id;
    try {
      const result = await start();
      encodeBody?.(result);
      this.reply.send(requestId);
    } catch (error) {
      const code = getSystemErrorCode(error) ?? '';
      const defaultErrno = logAndGetErrno(error);
      this.reply.sendError(requestId, FORWARDED_ERRORS.has(code) ? ERRNO[code as 'EPERM'] : defaultErrno);
    }
  }
}
