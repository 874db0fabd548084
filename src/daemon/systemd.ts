import { sendDatagram } from '../linux/unix-socket.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';

/** Reports `state` to systemd in a `Type=notify` service, and otherwise does nothing. */
export function notifySystemd(state: 'READY=1' | 'STOPPING=1'): void {
  const socket = process.env.NOTIFY_SOCKET;
  try {
    if (socket) sendDatagram(socket, state);
  } catch (error) {
    logMessage(`cannot notify systemd at ${socket}: ${getErrorMessage(error)}`);
  }
}
