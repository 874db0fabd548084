import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listenForCommands, sendCommand } from '../../src/ipc/control-socket.js';
import { PROTOCOL_VERSION } from '../../src/ipc/protocol-version.js';
import { createEnvironment, createTemporaryDirectory, parseJsonLines } from '../support/index.ts';

const REQUEST = { command: 'pause', input: { paused: true } };
const toJsonLines = (...messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');

/** Listens as a daemon that sends `responses` after a client's first line, and disconnects. */
async function startMockDaemon(stateDirectory, ...responses) {
  const firstMessages: unknown[] = [];
  const server = createServer((socket) =>
    createInterface({ input: socket }).once('line', (line) => {
      firstMessages.push(JSON.parse(line));
      socket.end(toJsonLines(...responses));
    }),
  );
  onTestFinished(() => void server.close());
  await once(server.listen(join(stateDirectory, 'control.sock')), 'listening');
  return firstMessages;
}

async function startServer(executeCommand) {
  const stateDirectory = createTemporaryDirectory();
  const server = await listenForCommands(stateDirectory, executeCommand);
  onTestFinished(async () => void (await server.close()));
  return { stateDirectory, connectClient: () => connect(join(stateDirectory, 'control.sock')) };
}

test('a command returns its progress and result', async () => {
  const { stateDirectory } = await startServer(async (request, context) => {
    context.report('halfway');
    return request;
  });
  const onProgress = vi.fn();
  expect(await sendCommand(stateDirectory, REQUEST, onProgress)).toEqual({ result: REQUEST });
  expect(onProgress.mock.calls).toEqual([['halfway']]);
});

test('a command may be repeated only if no daemon accepted it', async () => {
  const [absent, closing, accepting] = Array.from({ length: 3 }, () => createTemporaryDirectory());
  await startMockDaemon(closing);
  await startMockDaemon(accepting, { protocol: PROTOCOL_VERSION });
  expect(await sendCommand(absent, REQUEST)).toBeUndefined();
  expect(await sendCommand(closing, REQUEST)).toBeUndefined();
  await expect(sendCommand(accepting, REQUEST)).rejects.toThrow('stopped before it completed "pause"');
});

test.each([
  ['an older', [{ accepted: true }, { error: 'the running midfs is too old', blame: 'user' }]],
  ['a newer', [{ protocol: PROTOCOL_VERSION + 1 }]],
])('beside %s daemon, a command exits 1 and asks for a restart', async (_, responses) => {
  const env = createEnvironment();
  const firstMessages = await startMockDaemon(env.createDirectory('state/midfs'), ...responses);
  for (const command of ['pause', 'status'])
    expect(await env.tryCli(command)).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^midfs: .*another version.*; restart the daemon.*\n$/),
    });
  // Version 1 executes the first line, so that must not name a command.
  expect(firstMessages).toEqual([{ protocol: PROTOCOL_VERSION }, { protocol: PROTOCOL_VERSION }]);
});

test.each([
  ['an older', [REQUEST]],
  ['a newer', [{ protocol: PROTOCOL_VERSION + 1 }, [0, 1, 'executeCommand', REQUEST]]],
])('the daemon executes nothing for %s client, and asks for a restart', async (_, messages) => {
  const executeCommand = vi.fn();
  const socket = (await startServer(executeCommand)).connectClient();
  socket.write(toJsonLines(...messages));
  expect(parseJsonLines(await text(socket))).toEqual([
    { protocol: PROTOCOL_VERSION, error: expect.stringContaining('restart the daemon'), blame: 'user' },
  ]);
  expect(executeCommand).not.toHaveBeenCalled();
});

test.each(['not json\n', toJsonLines({ protocol: PROTOCOL_VERSION }, null)])(
  'the malformed input %j closes only its own connection',
  async (input) => {
    const { stateDirectory, connectClient } = await startServer(async () => 'done');
    const socket = connectClient();
    socket.write(input);
    await text(socket);
    expect(await sendCommand(stateDirectory, REQUEST)).toEqual({ result: 'done' });
  },
);
