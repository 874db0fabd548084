import { setTimeout } from 'node:timers/promises';
import { threadId } from 'node:worker_threads';
import { registerTasks, sendHeartbeat, throwIfCancelled } from '../../dist/ipc/worker.js';

registerTasks({
  getThreadId: () => threadId,
  fill: (bytes, value) => void bytes.fill(value),
  increment: (counter) => Atomics.add(counter, 0, 1),
  incrementLater: async (counter) => Atomics.add(await setTimeout(50, counter), 0, 1),
  exit: () => process.exit(),

  /** Increments `cells[1]`, then blocks until `cells[0]` is set. */
  block(cells, { hasHeartbeat = false } = {}) {
    Atomics.add(cells, 1, 1);
    while (Atomics.wait(cells, 0, 0, 10) === 'timed-out') {
      if (hasHeartbeat) sendHeartbeat();
      throwIfCancelled();
    }
    return 'released';
  },
});
