// The supervisor's socket in the state directory. A request is one word, so that a caller can choose neither code
// nor settings, and the reply is one JSON value. Any release must be able to restart any other, so this protocol
// has no version and must not change.
import { closeSync, lstatSync, rmSync, writeSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { connectToSocket, openSocketPath } from '../ipc/control-socket.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { deserializeError, type SerializedError, serializeError } from '../util/serialized-error.js';

export type SupervisorRequest = 'reload' | 'restart';
export type Reply = { messages: string[] } | { error: SerializedError };

const SOCKET_NAME = 'supervisor.sock';
/** As long as the systemd units wait for a start, which may include a migration. */
const REPLY_TIMEOUT_MS = 600_000;

export const createErrorReply = (error: unknown): Reply => ({ error: serializeError(error) });

export const hasSupervisorSocket = (stateDirectory: string) =>
  lstatSync(join(stateDirectory, SOCKET_NAME), { throwIfNoEntry: false })?.isSocket() === true;

/** Returns a function that stops listening. Each handler gets its connection's descriptor, to pass to a successor. */
export function listenForRequests(
  stateDirectory: string,
  handlers: Record<SupervisorRequest, (socketFd: number) => Promise<string[]>>,
): () => void {
  const { path, release } = openSocketPath(stateDirectory, SOCKET_NAME);
  const handleRequest = async (socket: Socket, request: string) => {
    if (!Object.hasOwn(handlers, request)) return socket.destroy();
    const { fd } = (socket as Socket & { _handle: { fd: number } })._handle;
    const reply = await handlers[request as SupervisorRequest](fd).then(
      (messages) => ({ messages }),
      createErrorReply,
    );
    return socket.end(JSON.stringify(reply));
  };
  const server = createServer((socket) => {
    socket.unref().on('error', () => {});
    socket.once('data', (request) => handleRequest(socket, String(request)));
  });
  server.on('error', (error) => logMessage(`cannot listen on ${SOCKET_NAME}: ${getErrorMessage(error)}`));
  const previousMask = process.umask(0o177);
  try {
    rmSync(path, { force: true });
    server.listen(path);
  } finally {
    process.umask(previousMask);
  }
  return () => {
    server.close();
    release();
  };
}

/** Answers the command that waits on an inherited socket, unless it has exited. */
export function sendReply(replyFd: number, reply: Reply): void {
  try {
    writeSync(replyFd, JSON.stringify(reply));
  } catch {
    // The result is also in the log.
  }
  closeSync(replyFd);
}

/** Returns the reply's messages, or undefined if there was no reply. Throws the reply's error. */
export async function readReply(socket: Readable): Promise<string[] | undefined> {
  const json = await text(socket).catch(() => '');
  if (json === '') return undefined;
  const reply: Reply = JSON.parse(json);
  if ('error' in reply) throw deserializeError(reply.error);
  return reply.messages;
}

/** Returns undefined if no supervisor answered, as while one starts or restarts. A request is safe to repeat. */
export async function sendRequest(
  stateDirectory: string,
  request: SupervisorRequest,
): Promise<string[] | undefined> {
  const socket = await connectToSocket(stateDirectory, SOCKET_NAME);
  if (!socket) return undefined;
  socket.setTimeout(REPLY_TIMEOUT_MS, () => socket.destroy()).write(request);
  return readReply(socket);
}
