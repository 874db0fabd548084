import { MidfsError } from '../util/errors.js';
import type { Transport } from './rpc-channel.js';

/** Increase this with any incompatible change to a message between processes, a command's included. */
export const PROTOCOL_VERSION = 2;

/** Version 1 had no handshake. */
const UNVERSIONED_PROTOCOL = 1;

function createMismatchError(daemonVersion: unknown, clientVersion: unknown): MidfsError {
  return new MidfsError(
    'version-mismatch',
    `the running daemon is another version of midfs (protocol ${daemonVersion}, not ${clientVersion})`,
    { remedy: 'restart the daemon with the same version as this command' },
  );
}

/** Passes the peer's protocol version, from its first message, to `checkVersion`, which returns any error. */
function addHandshake(
  transport: Transport,
  checkVersion: (version: unknown) => Error | undefined,
): Transport {
  return {
    send: transport.send,
    listen(onMessage, onClose) {
      let handleMessage = (handshake: unknown) => {
        const error = checkVersion(Object(handshake).protocol ?? UNVERSIONED_PROTOCOL);
        handleMessage = error ? () => {} : onMessage;
        if (error) onClose(error);
      };
      transport.listen((message) => handleMessage(message), onClose);
    },
  };
}

/**
 * The connecting side of the handshake. Calls may follow at once, since a peer of another version executes
 * none. The peer responds before it reads a call, so a call is safe to repeat unless `onAccepted` has run.
 */
export function initiateHandshake(transport: Transport, onAccepted?: () => void): Transport {
  transport.send({ protocol: PROTOCOL_VERSION });
  return addHandshake(transport, (version) => {
    if (version !== PROTOCOL_VERSION) return createMismatchError(version, PROTOCOL_VERSION);
    onAccepted?.();
    return undefined;
  });
}

/** The accepting side of the handshake. It must send nothing until it has received a message. */
export function acceptHandshake(transport: Transport): Transport {
  return addHandshake(transport, (version) => {
    const error = version === PROTOCOL_VERSION ? undefined : createMismatchError(PROTOCOL_VERSION, version);
    // `error` and `blame` are what a version 1 client prints as one line.
    transport.send({ protocol: PROTOCOL_VERSION, ...(error && { error: error.message, blame: 'user' }) });
    return error;
  });
}
