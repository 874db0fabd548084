// Reduces the impact of background reads on other processes. All calls are advisory: errors are ignored.
import { constants, setPriority } from 'node:os';
import { bindUncheckedCall } from './libc.js';

const syscall = bindUncheckedCall('long syscall(long, long, long, long)');
const fadvise = bindUncheckedCall('int posix_fadvise(int, int64_t, int64_t, int)');

/** System call numbers of `ioprio_set`, for which libc has no wrapper. */
const IOPRIO_SET_BY_ARCH: Partial<Record<string, number>> = {
  x64: 251,
  ia32: 289,
  arm64: 30,
  riscv64: 30,
  arm: 314,
};
const IOPRIO_WHO_PROCESS = 1;
const IOPRIO_IDLE = 3 << 13;
const FADV_SEQUENTIAL = 2;
const FADV_DONTNEED = 4;

/** Lowers the I/O and CPU priority of the calling thread. Its new threads and processes inherit both. */
export function lowerThreadPriority(): void {
  const syscallNumber = IOPRIO_SET_BY_ARCH[process.arch];
  if (syscallNumber !== undefined) syscall(syscallNumber, IOPRIO_WHO_PROCESS, 0, IOPRIO_IDLE);
  try {
    setPriority(constants.priority.PRIORITY_LOW);
  } catch {
    // A seccomp filter may deny `setpriority`.
  }
}

export const adviseSequentialRead = (fd: number) => fadvise(fd, 0, 0, FADV_SEQUENTIAL);

/** Evicts the first `length` bytes of the file, or the whole file if `length` is 0. */
export const evictFromPageCache = (fd: number, length = 0) => fadvise(fd, 0, length, FADV_DONTNEED);
