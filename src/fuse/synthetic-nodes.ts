import type { Change } from '../model/entry.js';
import type { VfsNode } from '../vfs/vfs.js';
import { ERRNO } from './attributes.js';
import { FOPEN, OPCODE } from './protocol.js';
import type { Reply } from './reply.js';
import type { Request } from './request.js';

/** Indexes into `sharedState`, where the notifier worker publishes its thread id and current change. */
export const SHARED_STATE_INDEX = { THREAD_ID: 0, CHANGE_INDEX: 1 } as const;

const FIRST_SYNTHETIC_INODE = 2 ** 52;

/**
 * The kernel generates inotify events only for system calls on a mount, so the notifier worker creates or
 * removes each changed name through the writable mount clone. Only its requests get a synthetic node:
 * removing a real directory's node would mark it as deleted, even if it had only moved. The name of a
 * synthetic node is never cached, so no other caller sees it.
 */
export class SyntheticNodes {
  readonly sharedState = new Int32Array(new SharedArrayBuffer(8));
  /** The batch that the notifier worker is applying. */
  pendingChanges: Change[] = [];
  private lastSynthesizedChange?: Change;
  /**
   * Seeded from the clock, so that a restarted FUSE server does not reuse inodes that the kernel has cached.
   */
  private lastInode = FIRST_SYNTHETIC_INODE + Date.now() * 1000;

  isNotifierThread(threadId: number): boolean {
    return threadId !== 0 && threadId === Atomics.load(this.sharedState, SHARED_STATE_INDEX.THREAD_ID);
  }

  /** Returns undefined if the regular handlers should process `request`. */
  interceptRequest(request: Request, reply: Reply): Reply | number | undefined {
    const { threadId, opcode, inode } = request;
    if (!this.isNotifierThread(threadId)) return undefined;
    const change = this.pendingChanges[Atomics.load(this.sharedState, SHARED_STATE_INDEX.CHANGE_INDEX)];
    if (opcode === OPCODE.OPEN && inode > FIRST_SYNTHETIC_INODE)
      return reply.encodeOpenResult(0, FOPEN.NOFLUSH, 0);
    if (inode !== change?.parentInode) return undefined;

    switch (opcode) {
      case OPCODE.LOOKUP:
        return change.kind === 'added' ? ERRNO.ENOENT : this.createSyntheticNode(change, request, reply);
      case OPCODE.MKNOD:
      case OPCODE.MKDIR:
        return this.createSyntheticNode(change, request, reply);
      case OPCODE.UNLINK:
      case OPCODE.RMDIR:
        // If no synthetic lookup preceded this request, the name refers to a real node again.
        return this.lastSynthesizedChange === change ? reply : ERRNO.EROFS;
      default:
        return undefined;
    }
  }

  private createSyntheticNode(change: Change, request: Request, reply: Reply): Reply {
    this.lastSynthesizedChange = change;
    const node: VfsNode = {
      inode: ++this.lastInode,
      name: change.name,
      size: change.isDirectory ? null : 0,
      mtime: 0,
      access: { mode: 0o700, ...request.caller },
    };
    return reply.encodeEntry(node, false);
  }
}
