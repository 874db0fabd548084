// The Unix socket in the state directory, which carries one command per connection.
import { once } from 'node:events';
import { chmodSync, closeSync, constants, existsSync, openSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { getErrorCode, getSystemErrorCode, MidfsError, UserError } from '../util/errors.js';
import { acceptHandshake, initiateHandshake } from './protocol-version.js';
import { type CallContext, RpcChannel } from './rpc-channel.js';
import { createSocketTransport } from './transports.js';

export interface CommandRequest {
  command: string;
  input: unknown;
}

export interface CommandMethods {
  executeCommand(this: CallContext, request: CommandRequest): Promise<unknown>;
}

export interface ControlServer {
  /** Resolves once the commands in progress have finished. */
  close(): Promise<unknown>;
}

const NO_LISTENER_CODES = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET'];

const SOCKET_NAME = 'control.sock';

export const hasSocketFile = (stateDirectory: string) => existsSync(`${stateDirectory}/${SOCKET_NAME}`);

/** A socket path is limited to 107 bytes, so this one goes through a descriptor of `stateDirectory`. */
export function openSocketPath(
  stateDirectory: string,
  name = SOCKET_NAME,
): { path: string; release(): void } {
  const fd = openSync(stateDirectory, constants.O_RDONLY | constants.O_DIRECTORY);
  return { path: `/proc/self/fd/${fd}/${name}`, release: () => closeSync(fd) };
}

/** The caller must hold the lock of `stateDirectory`, so any existing socket is stale. */
export async function listenForCommands(
  stateDirectory: string,
  executeCommand: (request: CommandRequest, context: CallContext) => Promise<unknown>,
): Promise<ControlServer> {
  const { path, release } = openSocketPath(stateDirectory);
  rmSync(path, { force: true });
  const server = createServer((socket) => {
    // A client that is suspended, and so never disconnects, must not delay `close`.
    const closeSocket = () => setImmediate(() => socket.destroySoon());
    const methods: CommandMethods = {
      executeCommand(request) {
        return executeCommand(request, this).finally(closeSocket);
      },
    };
    new RpcChannel(acceptHandshake(createSocketTransport(socket)), { methods, onClose: closeSocket });
  });
  await once(server.listen(path), 'listening');
  chmodSync(path, 0o600);
  return { close: () => once(server.close(), 'close').finally(release) };
}

export async function connectToSocket(
  stateDirectory: string,
  name = SOCKET_NAME,
): Promise<Socket | undefined> {
  let address: ReturnType<typeof openSocketPath> | undefined;
  try {
    address = openSocketPath(stateDirectory, name);
    const socket = connect(address.path);
    await once(socket, 'connect');
    return socket;
  } catch (cause) {
    const code = getSystemErrorCode(cause) ?? '';
    if (NO_LISTENER_CODES.includes(code)) return undefined;
    throw new UserError(`cannot use the state directory ${stateDirectory} (${code})`, {
      remedy: 'give one that you can write to with --state',
      cause,
    });
  } finally {
    address?.release();
  }
}

/** Returns undefined if no process accepted `request`, which is then safe to send again. */
export async function sendCommand(
  stateDirectory: string,
  request: CommandRequest,
  onProgress?: (progress: unknown) => void,
): Promise<{ result: unknown } | undefined> {
  const socket = await connectToSocket(stateDirectory);
  if (!socket) return undefined;
  let isAccepted = false;
  const transport = initiateHandshake(createSocketTransport(socket), () => {
    isAccepted = true;
  });
  try {
    const channel = new RpcChannel<CommandMethods>(transport);
    return { result: await channel.call('executeCommand', [request], { onProgress }) };
  } catch (error) {
    if (getErrorCode(error) !== 'disconnected') throw error;
    if (!isAccepted) return undefined;
    const summary = `the running midfs stopped before it completed "${request.command}"`;
    throw new MidfsError('disconnected', summary, { remedy: 'see its log, and try again' });
  } finally {
    socket.destroy();
  }
}
