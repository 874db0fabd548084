import { constants } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { watchDescriptor } from '../linux/libc.js';
import { BY_ID_INODE } from '../model/entry.js';
import { ERRNO, hasWriteFlags } from './attributes.js';
import { BusyPoller } from './busy-poller.js';
import { assertReadAccess, type DriverContext } from './driver.js';
import { logAndGetErrno } from './errno.js';
import type { HandleManager, OpenResult } from './handle-manager.js';
import { MetadataHandlers } from './metadata-handlers.js';
import type { Notifier } from './notifier.js';
import { FOPEN, OPCODE } from './protocol.js';
import { ReadLimiter } from './read-limiter.js';
import { ReadReply } from './read-reply.js';
import { encodeReplyHeader, Reply } from './reply.js';
import { getSerialNumber, Request, type RequestId } from './request.js';
import type { SyntheticNodes } from './synthetic-nodes.js';
import type { MountWriter } from './writing/mount-writer.js';
import { WriteHandlers } from './writing/write-handlers.js';

/** Yields to the event loop, so that a burst of requests cannot starve messages from workers. */
const MAX_REQUESTS_PER_TICK = 64;

/** Reads the kernel's requests and sends one reply to each. Never blocks on a source. */
export class FuseSession {
  private readonly request = new Request();
  private readonly reply: Reply;
  private readonly readReply: ReadReply;
  private readonly metadataHandlers: MetadataHandlers;
  private readonly writeHandlers?: WriteHandlers;
  private readonly readLimitersBySource = new Map<number, ReadLimiter>();
  private pendingRequestCount = 0;
  private watcher?: { close(): void };

  constructor(
    private readonly device: number,
    private readonly context: DriverContext,
    private readonly handles: HandleManager,
    private readonly syntheticNodes: SyntheticNodes,
    notifier: Notifier,
    writer?: MountWriter,
  ) {
    const catalogCreationSeconds = Math.floor((context.vfs.getNode(BY_ID_INODE)?.mtime ?? 0) / 1e6);
    this.reply = new Reply(device, catalogCreationSeconds);
    this.readReply = new ReadReply(device);
    this.metadataHandlers = new MetadataHandlers(context.vfs, this.request, this.reply, notifier);
    this.writeHandlers =
      writer && new WriteHandlers(writer, syntheticNodes, this.request, this.reply, this.readReply);
  }

  start(): void {
    const readRequest = () => this.request.readNext(this.device);
    const poller = new BusyPoller(readRequest);
    this.watcher = watchDescriptor(this.device, () => {
      for (let count = 0; count < MAX_REQUESTS_PER_TICK; count++) {
        let status = readRequest();
        // Polling would delay a worker's result, and compete with that worker for a core.
        if (status === 'empty' && this.pendingRequestCount === 0) status = poller.pollRequest();
        if (status === 'closed') {
          this.watcher?.close();
          this.context.onUnmounted();
        }
        if (status !== 'read') return;
        this.handleRequest();
      }
    });
  }

  /** Leaves new requests to the next FUSE server, and resolves once all earlier ones are answered. */
  async drainRequests(): Promise<void> {
    this.watcher?.close();
    while (this.pendingRequestCount > 0) await sleep(1);
  }

  private handleRequest(): void {
    const { id: requestId } = this.request;
    try {
      const result =
        this.syntheticNodes.interceptRequest(this.request, this.reply) ??
        this.writeHandlers?.interceptRequest() ??
        this.dispatchRequest(requestId);
      if (result instanceof Promise) void this.awaitReply(requestId, result);
      else if (typeof result === 'number') this.reply.sendError(requestId, result);
      else result?.send(requestId);
    } catch (error) {
      this.reply.sendError(requestId, logAndGetErrno(error));
    }
  }

  private async awaitReply(requestId: RequestId, pendingReply: Promise<void>): Promise<void> {
    this.pendingRequestCount++;
    await pendingReply.catch((error) => this.reply.sendError(requestId, logAndGetErrno(error)));
    this.pendingRequestCount--;
  }

  /**
   * Returns a reply to send, an errno, a promise that sends its own reply, or undefined if none remains to
   * send.
   */
  private dispatchRequest(requestId: RequestId): Reply | number | Promise<void> | undefined {
    const { request, metadataHandlers } = this;
    switch (request.opcode) {
      case OPCODE.LOOKUP:
        return metadataHandlers.lookup();
      case OPCODE.GETATTR:
        return metadataHandlers.getattr();
      case OPCODE.READDIR:
      case OPCODE.READDIRPLUS:
        return metadataHandlers.readdir(request.opcode === OPCODE.READDIRPLUS);
      case OPCODE.STATFS:
        return metadataHandlers.statfs();
      case OPCODE.GETXATTR:
        return metadataHandlers.getxattr();
      case OPCODE.LISTXATTR:
        return metadataHandlers.listxattr();
      case OPCODE.OPEN:
        return hasWriteFlags(request.readU32(0)) ? ERRNO.EROFS : this.open(requestId);
      case OPCODE.READ:
        return this.read(
          requestId,
          request.readU64(0),
          request.readU64(8),
          request.readU32(16),
          request.readU32(32),
        );
      case OPCODE.RELEASE:
        this.handles.release(request.readU64(0));
        return this.reply;
      // Inodes are catalog rows and need no reference count. Pending requests have their own timeout.
      case OPCODE.FORGET:
      case OPCODE.BATCH_FORGET:
      case OPCODE.INTERRUPT:
        return undefined;
      case OPCODE.IOCTL:
        return ERRNO.ENOTTY;
      default:
        // After ENOSYS the kernel stops sending that opcode. For OPENDIR, it also starts to cache listings.
        return WRITE_OPCODES.has(request.opcode) ? ERRNO.EROFS : ERRNO.ENOSYS;
    }
  }

  private open(requestId: RequestId): Promise<void> | undefined {
    const { nodeId, inode, caller } = this.request;
    // Derived from the request id, so that an OPEN resent after a restart finds its existing handle.
    const handle = getSerialNumber(requestId);
    const sendReply = ({ flags, backingId }: OpenResult): undefined => {
      if (!this.reply.encodeOpenResult(handle, flags | FOPEN.NOFLUSH, backingId).send(requestId))
        this.handles.release(handle);
    };
    const openResult = this.handles.open(handle, nodeId, (file) =>
      assertReadAccess(this.context, caller, inode, file),
    );
    return openResult instanceof Promise ? openResult.then(sendReply) : sendReply(openResult);
  }

  /** Replies with the whole range or an error, because the kernel treats a short read as end of file. */
  private read(
    requestId: RequestId,
    handle: number,
    position: number,
    size: number,
    openFlags: number,
  ): Promise<void> | undefined {
    const file = this.handles.getFile(handle);
    if (file instanceof Promise)
      return file.then(() => this.read(requestId, handle, position, size, openFlags));
    const length = file.clampLength(position, size);
    if (file.tryRead(this.readReply.getBody(length), position)) this.readReply.send(requestId, length);
    else
      this.readLimitersBySource
        .getOrInsertComputed(file.reader.copy.sourceId, () => new ReadLimiter())
        .submitRead({
          file,
          position,
          length,
          isDirect: (openFlags & constants.O_DIRECT) !== 0,
          run: () =>
            this.awaitReply(
              requestId,
              file.writeRangeToFd(position, length, this.device, encodeReplyHeader(requestId, length)),
            ),
          reject: () => this.reply.sendError(requestId, ERRNO.EIO),
        });
    return undefined;
  }
}

/** The kernel sends these only if the mount was remounted read-write. */
const WRITE_OPCODES = new Set<number>([
  OPCODE.SETATTR,
  OPCODE.SYMLINK,
  OPCODE.MKNOD,
  OPCODE.MKDIR,
  OPCODE.UNLINK,
  OPCODE.RMDIR,
  OPCODE.RENAME,
  OPCODE.RENAME2,
  OPCODE.LINK,
  OPCODE.WRITE,
  OPCODE.SETXATTR,
  OPCODE.REMOVEXATTR,
  OPCODE.FALLOCATE,
]);
