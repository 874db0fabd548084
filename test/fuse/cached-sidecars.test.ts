import { hash } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BlobStore } from '../../src/storage/blob-store.ts';
import { createMountEnvironment, generateBytes, generateMediaFile, waitUntil } from '../support/index.ts';
import { mountSuspendableDisk, tryReadFile } from '../support/mount-fixtures.ts';
import { AS_NOBODY } from '../support/namespaces.ts';

const SUBTITLE = 'Movies/Heat (1995)/Heat (1995).en.srt';
const FILES = {
  'Heat.1995/Heat.1995.mkv': generateBytes('video'),
  'Heat.1995/Heat.1995.en.srt': 'subtitle',
  'Heat.1995/Heat.1995.nfo': 'nfo',
  'Heat.1995/poster.jpg': 'poster',
};

const getBlobPath = (env, text) =>
  new BlobStore(`${env.stateDirectory}/blobs/cache`).getPath(hash('sha256', text));

/** Walks the mount and reads every sidecar, as a media server's refresh does. Returns their sorted contents. */
async function refreshLibrary(env, commandPrefix = []) {
  const find = [
    'find',
    env.mountPoint,
    '-type',
    'f',
    '!',
    '-name',
    '*.mkv',
    '-exec',
    'cat',
    '{}',
    ';',
    '-printf',
    '\n',
  ];
  return (await env.runCommand([...commandPrefix, ...find], { timeoutMs: 20_000 })).split('\n').sort();
}

test.each([
  ['--allow-other', AS_NOBODY],
  ['--driver=fuse-native', []],
])('with %s, a refresh makes no system call on a source', async (flag, commandPrefix) => {
  const env = createMountEnvironment();
  env.writeSourceFiles(FILES);
  await env.startMount([flag]);
  await env.runCli('scan', '--full');

  const pidArgs = Object.values((await env.getStatus()).pids).flatMap((pid) => ['-p', String(pid)]);
  const traceFile = env.resolvePath('trace');
  const tracer = await env
    .startProcess(['strace', '-fy', '-s', '4096', '-o', traceFile, ...pidArgs])
    .waitForOutput(`${pidArgs.at(-1)} attached`);
  expect(await refreshLibrary(env, commandPrefix)).toEqual(['nfo', 'poster', 'subtitle']);
  await tracer.stop();
  // SQLite's pages contain the source's path as data.
  const calls = readFileSync(traceFile, 'utf8')
    .split('\n')
    .filter((line) => !line.includes('catalog.db'));
  expect(calls.filter((line) => line.includes(getBlobPath(env, 'poster')))).not.toEqual([]);
  expect(calls.filter((line) => line.includes(env.sourceDirectory))).toEqual([]);
});

test('the mount, WebDAV and thumbnails serve the sidecars of a hung source', async () => {
  const env = createMountEnvironment();
  const poster = await generateMediaFile('png', 'testsrc=size=1000x2000', '-frames:v', '1');
  const { 'Heat.1995/poster.jpg': _, ...files } = FILES;
  const backingDirectory = env.createDirectory('disk', { ...files, 'Heat.1995/poster.png': poster });
  const disk = await mountSuspendableDisk(env, backingDirectory, env.sourceDirectory);
  await env.startMount(['--http', '127.0.0.1:0']);
  await env.runCli('scan', '--full');
  const { http, tokenAt } = await env.getStatus();
  const headers = { authorization: `Bearer ${readFileSync(tokenAt, 'utf8').trim()}` };
  const requestPath = (path) => fetch(new URL(path, http), { headers, signal: AbortSignal.timeout(20_000) });
  const { id: posterId } = (await env.runCliJson('ls')).find(({ path }) => path.endsWith('poster.png'));
  disk.process.kill('SIGSTOP');

  expect(await env.runCommand(['cat', env.resolveMountPath(SUBTITLE)], { timeoutMs: 20_000 })).toBe(
    'subtitle',
  );
  expect(await (await requestPath(`/dav/${SUBTITLE}`)).text()).toBe('subtitle');
  expect((await requestPath(`/thumbnails/${posterId}`)).headers.get('content-type')).toBe('image/jpeg');
});

test('the daemon caches new, changed and damaged sidecars by itself', async () => {
  const env = createMountEnvironment();
  env.writeSourceFiles(FILES);
  await env.startMount();
  const waitForBlob = (text) => expect.poll(() => readFileSync(getBlobPath(env, text), 'utf8')).toBe(text);
  await waitForBlob('subtitle');
  env.writeSourceFiles({ 'Heat.1995/Heat.1995.en.srt': 'corrected', 'Heat.1995/fanart.jpg': 'fanart' });
  await Promise.all([waitForBlob('corrected'), waitForBlob('fanart')]);
  await waitUntil(() => !existsSync(getBlobPath(env, 'subtitle')));

  await env.runCli('scan');
  writeFileSync(getBlobPath(env, 'corrected'), 'corrupted');
  expect(await refreshLibrary(env)).toEqual(['corrected', 'fanart', 'nfo', 'poster']);
  await waitForBlob('corrected');
});

test.each([
  ['can still read the file', []],
  // Without these capabilities, root obeys the permissions of files that it does not own.
  ['is denied too', ['setpriv', '--bounding-set=-dac_override,-dac_read_search']],
])(
  'a chmod of a cached file or of any directory above it denies other users if midfs %s',
  async (_, prefix) => {
    const env = createMountEnvironment();
    const source = env.createDirectory('home/media', FILES);
    await env.runCommand(['chown', '-R', '4001:4001', env.resolvePath('home')]);
    await env
      .startProcess([...prefix, ...env.buildCliCommand('mount', '--allow-other', source, env.mountPoint)])
      .waitForOutput('midfs: serving');
    const readAsNobody = () => tryReadFile(env, env.resolveMountPath(SUBTITLE), AS_NOBODY);
    for (const path of [
      `${source}/Heat.1995/Heat.1995.en.srt`,
      `${source}/Heat.1995`,
      env.resolvePath('home'),
    ]) {
      await env.runCli('scan', '--full');
      expect([await readAsNobody(), existsSync(getBlobPath(env, 'subtitle'))]).toEqual(['ok', true]);
      chmodSync(path, 0o700);
      await expect.poll(readAsNobody).toMatch(/EACCES|ENOENT/);
      chmodSync(path, 0o755);
    }
  },
);
