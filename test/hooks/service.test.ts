import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createWritableCatalog } from '../../src/catalog/catalog.js';
import { openWritableDatabase } from '../../src/catalog/open.js';
import { getCatalogPath } from '../../src/config/state-directory.js';
import { hasFileChanges, readChangeBatch } from '../../src/hooks/change-batch.js';
import { createEnvironment, type TestEnvironment } from '../support/index.ts';
import { sendNoContent, startMockServer } from '../support/mock-server.ts';

const TOKEN = 's3cret-token';
const SERVE_ARGS = ['serve', '--http', '127.0.0.1:0'];

const formatJellyfinHook = (url: string) =>
  `type = "jellyfin"\nurl = "${url}"\ntoken = "${TOKEN}"\nprefix = "/media"`;

function configureHooks(env: TestEnvironment, ...hooks: string[]): void {
  env.writeConfig(`settle = 0\n${hooks.map((hook) => `[[hooks]]\ndebounce = 0\n${hook}\n`).join('')}`);
}

const listUpdatedDirectories = (requests: { body: string }[]) =>
  requests.map(({ body }) => JSON.parse(body).Updates.map(({ Path }: { Path: string }) => Path));

/** Appends each change to a file, with whether its path exists in the mount at that moment. */
const RECORD_CHANGES_SCRIPT = `
const fs = require('node:fs');
for (const line of fs.readFileSync(0, 'utf8').trim().split('\\n')) {
  const { change, path } = JSON.parse(line);
  const exists = fs.existsSync(process.env.MIDFS_MOUNT + '/' + path);
  fs.appendFileSync(process.argv[1], [change, path, exists].join(' ') + '\\n');
}`;

test('a hook receives additions and removals after the mount shows them, even if another hook hangs', async () => {
  const env = createEnvironment(['Old.1990.mkv']);
  await env.scanSource();
  env.writeSourceFile('Heat.1995.mkv');
  const hungServer = await startMockServer(() => {});
  const logPath = env.writeFile('hook.log', '');
  const readHookLog = () => readFileSync(logPath, 'utf8').split('\n').slice(0, -1);
  configureHooks(
    env,
    formatJellyfinHook(hungServer.url),
    `command = ${JSON.stringify([process.execPath, '-e', RECORD_CHANGES_SCRIPT, logPath])}`,
  );
  const daemon = await env.mountAndScan();
  await expect.poll(readHookLog).toEqual(['added Movies/Heat (1995)/Heat (1995).mkv true']);

  chmodSync(env.resolveSourcePath('Heat.1995.mkv'), 0o600);
  await env.runCli('scan', '--full');
  rmSync(env.resolveSourcePath('Heat.1995.mkv'));
  await expect
    .poll(() => readHookLog().slice(1))
    .toEqual(['removed Movies/Heat (1995)/Heat (1995).mkv false']);
  expect(hungServer.requests).toHaveLength(1);
  expect(await daemon.stop()).toBe(0);
});

test('undelivered changes survive a target outage, a crash and a restart, and are delivered once', async () => {
  const env = createEnvironment(['Old.1990.mkv']);
  const jellyfin = await startMockServer((_, response) => response.writeHead(503).end());
  await env.scanSource();
  configureHooks(env, formatJellyfinHook(jellyfin.url));
  const firstDaemon = await env.startDaemon(...SERVE_ARGS);
  env.writeSourceFile('Heat.1995.mkv');
  await firstDaemon.waitForOutput(/failed and will be retried: the server returned HTTP 503/);

  process.kill(await env.getPid('librarian'), 'SIGKILL');
  await firstDaemon.waitForOutput(/restarting[\s\S]*the server returned HTTP 503/);
  jellyfin.handler = sendNoContent;
  await firstDaemon.waitForOutput(/has recovered/);
  expect(listUpdatedDirectories(jellyfin.requests).at(-1)).toEqual(['/media/Movies/Heat (1995)']);
  await firstDaemon.stop();
  expect(firstDaemon.output).not.toContain(TOKEN);

  jellyfin.requests.length = 0;
  env.writeSourceFile('Wire.S01E01.mkv');
  await env.scanSource();
  await env.startDaemon(...SERVE_ARGS);
  await expect
    .poll(() => listUpdatedDirectories(jellyfin.requests))
    .toEqual([['/media/Shows/Wire/Season 01']]);
});

test('a hook whose url is corrected by a reload inherits the cursor of the old hook', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  const [wrongServer, correctServer] = [
    await startMockServer((_, response) => response.writeHead(404).end()),
    await startMockServer(),
  ];
  configureHooks(env, formatJellyfinHook(wrongServer.url));
  const daemon = await env.startDaemon(...SERVE_ARGS, env.sourceDirectory);
  await daemon.waitForOutput(/404; check the url setting/);
  configureHooks(env, formatJellyfinHook(correctServer.url));
  daemon.process.kill('SIGHUP');
  await expect
    .poll(() => listUpdatedDirectories(correctServer.requests))
    .toEqual([['/media/Movies/Heat (1995)']]);
});

test('without a mount, a media server hook requires a prefix', async () => {
  const env = createEnvironment();
  configureHooks(env, `type = "kodi"\nurl = "${(await startMockServer()).url}"`);
  const { status, stderr } = await env.tryCli(...SERVE_ARGS, env.sourceDirectory);
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('needs a prefix') });
});

test('a change batch lists only existing directories, and omits the details if the change log was pruned', async () => {
  const env = createEnvironment(['Heat.1995.mkv', 'Alien.1979.mkv', 'Wire.S01E01.mkv']);
  await env.scanSource();
  const catalog = createWritableCatalog(openWritableDatabase(getCatalogPath(env.stateDirectory)));
  onTestFinished(() => catalog.close());
  const cursor = catalog.changes.getLatestNumber();
  rmSync(env.resolveSourcePath('Heat.1995.mkv'));
  env.writeSourceFile('Brazil.1985.mkv');
  env.writeSourceFile('Wire.S02E01.mkv');
  await env.scanSource();
  const { lastChangeNumber, files, directories } = readChangeBatch(catalog, cursor);
  expect(files).toHaveLength(3);
  expect(directories).toEqual(['Movies', 'Shows/Wire/Season 02']);

  chmodSync(env.resolveSourcePath('Alien.1979.mkv'), 0o600);
  await env.scanSource();
  expect(catalog.changes.getLatestNumber()).toBeGreaterThan(lastChangeNumber);
  expect(hasFileChanges(catalog, lastChangeNumber)).toBe(false);

  catalog.changes.deleteUpTo(lastChangeNumber);
  expect(hasFileChanges(catalog, cursor)).toBe(true);
  const latestNumber = catalog.changes.getLatestNumber();
  const lastChangeNumbers = { added: latestNumber, removed: latestNumber };
  expect(readChangeBatch(catalog, cursor)).toEqual({
    lastChangeNumber: latestNumber,
    hasPath: expect.any(Function),
    directories: ['Movies', 'Shows'],
    libraries: [
      { path: 'Movies', kinds: ['movie'], lastChangeNumbers },
      { path: 'Shows', kinds: ['episode'], lastChangeNumbers },
    ],
  });
});
