import type { ChildProcess } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import type { MessagePort, Worker } from 'node:worker_threads';
import type { Transport } from './rpc-channel.js';

/** Uses structured clone, so a view of a `SharedArrayBuffer` is shared rather than copied. */
export function createThreadTransport(port: MessagePort | Worker): Transport {
  return {
    send: (message) => (port as Worker).postMessage(message),
    listen(onMessage, onClose) {
      port.on('message', onMessage);
      port.on('threadId' in port ? 'exit' : 'close', () => onClose());
    },
  };
}

/** Uses JSON over Node's IPC channel. In the child, `peer` is `process`. */
export function createProcessTransport(peer: ChildProcess | NodeJS.Process): Transport {
  return {
    // The callback discards the error of a write to a process that has just died.
    send: (message) => void (peer.connected && (peer as ChildProcess).send(message as object, () => {})),
    listen(onMessage, onClose) {
      peer.on('message', onMessage);
      peer.on('disconnect', () => onClose());
    },
  };
}

/** Uses one line of JSON per message. A line that is not JSON closes the socket. */
export function createSocketTransport(socket: Socket): Transport {
  return {
    send: (message) => void (socket.writable && socket.write(`${JSON.stringify(message)}\n`)),
    listen(onMessage, onClose) {
      const closeSocket = () => void socket.destroy();
      socket.on('error', closeSocket).on('close', () => onClose());
      createInterface({ input: socket })
        .on('error', closeSocket)
        .on('line', (line) => {
          try {
            onMessage(JSON.parse(line));
          } catch {
            closeSocket();
          }
        });
    },
  };
}
