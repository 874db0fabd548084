import { getSystemErrorMap } from 'node:util';
import koffi from 'koffi';
import type { BytePath } from '../util/byte-path.js';

const libc = koffi.load(null);

type NativeArgument = number | bigint | string | Uint8Array | Int32Array | Uint32Array | object | null;
type NativeFunction = (...args: NativeArgument[]) => number;

/** Binds a C function on its first call. After a failure, `getErrno` returns the error number. */
export function bindUncheckedCall(prototype: string): NativeFunction {
  let boundFunction: NativeFunction | undefined;
  return (...args) => {
    boundFunction ??= libc.func(prototype);
    return boundFunction(...args);
  };
}

export const getErrno = (): number => koffi.errno();

/**
 * Like `bindUncheckedCall`, but a result of -1 throws an error with `code` and `errno`, as `node:fs` does.
 */
export function bindCheckedCall(prototype: string): NativeFunction {
  const nativeFunction = bindUncheckedCall(prototype);
  return (...args) => {
    const result = nativeFunction(...args);
    if (result !== -1) return result;
    const errorNumber = getErrno();
    const [code, message] = getSystemErrorMap().get(-errorNumber) ?? ['UNKNOWN', `errno ${errorNumber}`];
    throw Object.assign(new Error(message), { code, errno: -errorNumber });
  };
}

export const toCString = (path: BytePath) => Buffer.from(`${path}\0`, 'latin1');

export const O_CLOEXEC = 0x80000;
export const O_PATH = 0x200000;
export const AT_FDCWD = -100;

export const ioctl = bindCheckedCall('int ioctl(int, unsigned long, void *)');
export const prctl = bindCheckedCall(
  'int prctl(int, unsigned long, unsigned long, unsigned long, unsigned long)',
);
export const openat = bindCheckedCall('int openat(int, const void *, int, int)');

// These return -1 instead of throwing, which is slow.
export const read = bindUncheckedCall('long read(int, void *, size_t)');
export const write = bindUncheckedCall('long write(int, const void *, size_t)');
export const statx = bindUncheckedCall('int statx(int, const char *, int, unsigned int, void *)');
export const tryIoctl = bindUncheckedCall('int ioctl(int, unsigned long, void *)');

/** In a worker, `fs.closeSync` warns about a descriptor that another thread opened. */
export const close = bindUncheckedCall('int close(int)');

/** Unlike `process.exit`, does not wait for threads that are blocked on an unresponsive disk. */
export const exitImmediately = bindUncheckedCall('void _exit(int)');

/** Calls `onReadable` from the event loop while `fd` is readable. */
export function watchDescriptor(fd: number, onReadable: () => void): { close(): void } {
  let immediate: NodeJS.Immediate | undefined;
  // koffi calls JavaScript without a callback scope, so promise continuations wait for an unrelated timer and
  // exceptions are not reported. `setImmediate` runs the callback in a proper scope.
  const poll = koffi.node.poll(fd, { readable: true }, () => {
    immediate = setImmediate(onReadable);
  });
  return {
    close() {
      clearImmediate(immediate);
      poll.close();
    },
  };
}
