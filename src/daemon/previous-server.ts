import { setTimeout as sleep } from 'node:timers/promises';
import { bindUncheckedCall } from '../linux/libc.js';
import { isZombie } from './supervised-process.js';

const waitpid = bindUncheckedCall('int waitpid(int, void *, int)');
const WNOHANG = 1;
const POLL_INTERVAL_MS = 2;
const REAP_INTERVAL_MS = 500;
const SIGKILL_TIMEOUT_MS = 500;

/** Must precede the first `spawn`, because Node.js has to reap the children that it knows of. */
export function reapInheritedChildren(): void {
  while (waitpid(-1, null, WNOHANG) > 0);
}

/**
 * Stops the FUSE server that was started before `execve`. It is still a child of this process, but Node.js no
 * longer knows of it. It has `drainTimeoutMs` to answer the requests that it has read.
 */
export async function stopPreviousServer(pid: number, drainTimeoutMs: number): Promise<void> {
  // `pid` is signalled only while it is an unreaped child, and so cannot name another process.
  const tryReap = () => waitpid(pid, null, WNOHANG) !== 0;
  const isRunning = () => !tryReap() && !isZombie(pid);
  for (const [signal, timeoutMs] of [
    ['SIGTERM', drainTimeoutMs],
    ['SIGKILL', SIGKILL_TIMEOUT_MS],
  ] as const) {
    if (isRunning()) process.kill(pid, signal);
    const deadline = performance.now() + timeoutMs;
    while (isRunning() && performance.now() < deadline) await sleep(POLL_INTERVAL_MS);
  }
  // A thread that waits for a disk delays reaping.
  const reapLater = () => tryReap() || setTimeout(reapLater, REAP_INTERVAL_MS).unref();
  reapLater();
}
