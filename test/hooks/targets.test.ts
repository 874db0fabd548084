import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../src/config/load-settings.js';
import type { FileChange } from '../../src/contracts/hook-input.js';
import type { ChangeBatch } from '../../src/hooks/change-batch.js';
import { runHookCommand } from '../../src/hooks/targets/command.js';
import { notifyJellyfin } from '../../src/hooks/targets/jellyfin.js';
import { notifyPlex } from '../../src/hooks/targets/plex.js';
import { createTemporaryDirectory, writeFixture } from '../support/index.ts';
import { startMockServer } from '../support/mock-server.ts';

const TOKEN = 's3cret-token';
const TIMING = { debounce: 0, 'longest-wait': 0, timeout: 60 };
const { signal } = new AbortController();

const UNKNOWN_CHANGES: ChangeBatch = { lastChangeNumber: 1, directories: ['Movies', 'Shows'], libraries: [] };
const createDirectoryBatch = (...directories: string[]): ChangeBatch => ({
  lastChangeNumber: 1,
  files: [],
  directories,
  libraries: [],
});
const createAddition = (path: string): FileChange => ({ change: 'added', path });
const createRemoval = (path: string): FileChange => ({ change: 'removed', path });

describe('Jellyfin', () => {
  const sendToJellyfin = (
    url: string,
    batch: ChangeBatch,
    secret: object = { token: TOKEN },
    root = '/media/',
  ) => notifyJellyfin({ type: 'jellyfin', url, ...secret, ...TIMING }, root, batch, signal);

  test('receives the changed directories, and never a request that cancels its scan', async () => {
    const { url, requests } = await startMockServer();
    await sendToJellyfin(`${url}/jellyfin/`, createDirectoryBatch('Movies/Amélie (2001)'));
    await sendToJellyfin(url, UNKNOWN_CHANGES, {
      'token-file': writeFixture(join(createTemporaryDirectory(), 'token'), `${TOKEN}\n`),
    });
    await sendToJellyfin(url, createDirectoryBatch('Shows/Wire'), undefined, 'M:\\');
    const headers = { authorization: `MediaBrowser Token="${TOKEN}"` };
    const formatUpdate = (...paths: string[]) =>
      JSON.stringify({ Updates: paths.map((Path) => ({ Path, UpdateType: 'Modified' })) });
    expect(requests).toMatchObject([
      {
        line: 'POST /jellyfin/Library/Media/Updated',
        headers,
        body: formatUpdate('/media/Movies/Amélie (2001)'),
      },
      { line: 'POST /Library/Media/Updated', headers, body: formatUpdate('/media/Movies', '/media/Shows') },
      { body: formatUpdate('M:\\Shows\\Wire') },
    ]);
  });

  test('a redirect is not followed, and no error message contains the token', async () => {
    const redirectTarget = await startMockServer();
    const mock = await startMockServer((_, response) =>
      response.writeHead(307, { location: redirectTarget.url }).end(),
    );
    await expect(sendToJellyfin(mock.url, UNKNOWN_CHANGES)).rejects.toThrow(
      '307; redirects are not followed',
    );
    expect(redirectTarget.requests).toEqual([]);

    mock.handler = (_, response) => response.writeHead(401, TOKEN).end(TOKEN);
    await expect(sendToJellyfin(mock.url, UNKNOWN_CHANGES)).rejects.toThrow(
      /^the server returned HTTP 401; check the token or password$/,
    );
    mock.handler = (_, response) => response.destroy();
    await expect(sendToJellyfin(mock.url, UNKNOWN_CHANGES)).rejects.toThrow(
      /^cannot connect to the server \(\w+\)$/,
    );
    const file = writeFixture(join(createTemporaryDirectory(), 'token'), `${TOKEN}\nmore`);
    await expect(sendToJellyfin(mock.url, UNKNOWN_CHANGES, { 'token-file': file })).rejects.toThrow(
      /token and nothing else$/,
    );
  });
});

describe('Plex', () => {
  async function recordPlexRequests(batch: ChangeBatch, root = '/media') {
    const Directory = [
      { key: '1', Location: [{ path: '/media/Movies' }, { path: '/elsewhere' }] },
      { key: '2', Location: [{ path: '/media/Shows' }] },
      { key: '3', Location: [{ path: '/media/Movies 4K' }] },
    ];
    const { url, requests } = await startMockServer(({ line }, response) =>
      response.end(line.endsWith('sections') ? JSON.stringify({ MediaContainer: { Directory } }) : ''),
    );
    await notifyPlex({ type: 'plex', url, token: TOKEN, ...TIMING }, root, batch, signal);
    expect(requests.map(({ headers }) => headers['x-plex-token'])).toEqual(requests.map(() => TOKEN));
    return requests.slice(1).map(({ line }) => line);
  }

  test('scans each changed directory in the library section that contains it', async () => {
    expect(
      await recordPlexRequests(createDirectoryBatch('Movies/A & B (2001)', 'Shows', 'Unsorted/src')),
    ).toEqual([
      'GET /library/sections/1/refresh?path=%2Fmedia%2FMovies%2FA%20%26%20B%20(2001)',
      'GET /library/sections/2/refresh?path=%2Fmedia%2FShows',
    ]);
  });

  test('scans only the sections of the library directories when the changes are unknown', async () => {
    const paths = (await recordPlexRequests(UNKNOWN_CHANGES)).map(
      (line) => decodeURIComponent(line).split('=')[1],
    );
    expect(paths).toEqual(['/media/Movies', '/media/Shows']);
  });

  test('a prefix that matches no library section is reported', async () => {
    await expect(recordPlexRequests(UNKNOWN_CHANGES, '/srv')).rejects.toThrow('set prefix');
  });
});

describe('a command hook', () => {
  const runHook = (command: string[], batch = UNKNOWN_CHANGES, abortSignal = signal) =>
    runHookCommand({ type: 'command', command, ...TIMING }, '/mnt', batch, abortSignal);

  test('receives its arguments unexpanded, and the changes on stdin', async () => {
    const outputPath = join(createTemporaryDirectory(), 'out');
    const command = ['sh', '-c', '{ echo "$1 $MIDFS_MOUNT"; cat; } >>"$0"', outputPath, '$HOME; *'];
    await runHook(command, {
      lastChangeNumber: 1,
      files: [createAddition('a\n.mkv'), createRemoval('b.mkv')],
    });
    await runHook(command);
    expect(readFileSync(outputPath, 'utf8').split('\n')).toEqual([
      '$HOME; * /mnt',
      '{"change":"added","path":"a\\n.mkv"}',
      '{"change":"removed","path":"b.mkv"}',
      '$HOME; * /mnt',
      '{"change":"unknown"}',
      '',
    ]);
  });

  test('may ignore stdin, and fails on a non-zero exit status', async () => {
    await runHook(['true'], {
      lastChangeNumber: 1,
      files: Array(50_000).fill(createAddition('Movies/film.mkv')),
    });
    await expect(runHook(['false'])).rejects.toThrow('status 1');
    await expect(runHook(['/no/such/program'])).rejects.toThrow('ENOENT');
  });

  test('is killed on abort, together with its child processes', async () => {
    const outputPath = writeFixture(join(createTemporaryDirectory(), 'pid'), '');
    const controller = new AbortController();
    const completion = runHook(
      ['sh', '-c', 'sleep 600 & echo $! >"$0"; wait', outputPath],
      UNKNOWN_CHANGES,
      controller.signal,
    );
    await expect.poll(() => readFileSync(outputPath, 'utf8')).toMatch(/\n/);
    controller.abort();
    await expect(completion).rejects.toThrow();
    const commandLine = `/proc/${readFileSync(outputPath, 'utf8').trim()}/cmdline`;
    await expect.poll(() => readFile(commandLine, 'utf8').catch(() => '')).toBe('');
  });
});

test.each([
  ['type = "emby"', 'hooks[1].type: expected a table with a command'],
  ['command = "echo hi"', 'hooks[1].command: expected a list'],
  ['command = []', 'expected a program'],
  ['type = "Plex"\nurl = "http://127.0.0.1:1"', 'give either token or token-file'],
  [`type = "plex"\nurl = "http://127.0.0.1:1"\ntoken = "${TOKEN} x"`, 'hooks[1].token: expected only'],
  [`type = "plex"\nurl = "http://127.0.0.1:1/?t=${TOKEN}"\ntoken = "t"`, 'no password or query'],
  [`type = "kodi"\nurl = "http://kodi:${TOKEN}@127.0.0.1:1"`, 'no password or query'],
  ['command = ["true"]\ntimeout = 0', 'hooks[1].timeout'],
])('the config rejects %j, and the error contains no secret', async (table, expectedMessage) => {
  const config = writeFixture(join(createTemporaryDirectory(), 'config.toml'), `[[hooks]]\n${table}`);
  const message = await loadSettings({ config }).then(String, String);
  expect(message).toContain(expectedMessage);
  expect(message).not.toContain(TOKEN);
});
