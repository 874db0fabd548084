import { readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';

/** Returns the kernel's id of the calling thread, or 0 if /proc is not mounted. */
export function getKernelThreadId(): number {
  try {
    return Number(basename(readlinkSync('/proc/thread-self')));
  } catch {
    return 0;
  }
}

/** Returns true if a thread of this process waits for I/O, rather than for a CPU, a lock or a message. */
export function isThreadBlocked(threadId: number): boolean {
  try {
    const readTaskFile = (name: string) => readFileSync(`/proc/self/task/${threadId}/${name}`, 'latin1');
    return /\) [SD] /.test(readTaskFile('stat')) && !/futex|ep_poll|epoll/.test(readTaskFile('wchan'));
  } catch {
    return false;
  }
}
