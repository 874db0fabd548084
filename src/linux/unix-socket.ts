import koffi from 'koffi';
import { bindCheckedCall, bindUncheckedCall, close, O_CLOEXEC } from './libc.js';

// Unix socket features that `node:net` lacks: receiving a file descriptor, and sending a datagram.

const socket = bindCheckedCall('int socket(int, int, int)');
const socketpair = bindCheckedCall('int socketpair(int, int, int, void *)');
const recvmsg = bindUncheckedCall('long recvmsg(int, void *, int)');
const sendto = bindCheckedCall('long sendto(int, const void *, size_t, int, const void *, unsigned int)');

const AF_UNIX = 1;
const [SOCK_STREAM, SOCK_DGRAM] = [1, 2];
const MSG_DONTWAIT = 0x40;
const MSG_CMSG_CLOEXEC = 0x40000000;

export function createSocketPair(): [number, number] {
  const fds = new Int32Array(2);
  socketpair(AF_UNIX, SOCK_STREAM | O_CLOEXEC, 0, fds);
  const [firstFd = -1, secondFd = -1] = fds;
  return [firstFd, secondFd];
}

/** Returns the file descriptor queued on `socketFd`, or undefined if there is none. Does not block. */
export function receiveDescriptor(socketFd: number): number | undefined {
  // Each field of `iovec` and `msghdr` takes one machine word.
  const wordSize = koffi.sizeof('size_t');
  const packWords = (...values: bigint[]) => {
    const bytes = Buffer.alloc(values.length * wordSize + 8);
    for (const [index, value] of values.entries()) bytes.writeBigUInt64LE(value, index * wordSize);
    return bytes;
  };
  const [data, control] = [Buffer.alloc(1), Buffer.alloc(64)];
  const iovec = packWords(koffi.address(data), 1n);
  const controlLength = BigInt(control.length);
  const message = packWords(0n, 0n, koffi.address(iovec), 1n, koffi.address(control), controlLength, 0n);
  const receivedBytes = recvmsg(socketFd, message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  // The descriptor follows the `cmsghdr` fields: length, level and type.
  return receivedBytes > 0 && control.readUInt32LE(0) > 0 ? control.readInt32LE(wordSize + 8) : undefined;
}

/** A `path` that starts with `@` is in the abstract namespace. */
export function sendDatagram(path: string, text: string): void {
  const address = Buffer.concat([Buffer.of(AF_UNIX, 0), Buffer.from(path.replace(/^@/, '\0'))]);
  const bytes = Buffer.from(text);
  const fd = socket(AF_UNIX, SOCK_DGRAM | O_CLOEXEC, 0);
  try {
    sendto(fd, bytes, bytes.length, MSG_DONTWAIT, address, address.length);
  } finally {
    close(fd);
  }
}
