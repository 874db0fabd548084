import { closeSync, openSync } from 'node:fs';
import { bindUncheckedCall } from './libc.js';

const poll = bindUncheckedCall('int poll(void *, unsigned long, int)');
const POLLPRI = 2;

/** Detects mounts and unmounts, at a much lower cost than reading the mount table. */
export class MountTableWatcher {
  private readonly fd = openSync('/proc/self/mountinfo', 'r');

  /** Returns true if the mount table has changed since the previous call. */
  hasChanged(): boolean {
    return poll(Int32Array.of(this.fd, POLLPRI), 1, 0) > 0;
  }

  close(): void {
    closeSync(this.fd);
  }
}
