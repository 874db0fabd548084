import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { lstat, mkdir, readdir, readFile, rename, rm, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, test } from 'vitest';
import { tryCommand } from '../support/processes.ts';
import { restoreStateFixture } from '../support/state-fixtures.ts';
import { waitUntil } from '../support/timing.ts';
import { expectGolden, maskStatus } from './support/golden-file.ts';
import { recordExchanges } from './support/http-exchange.ts';
import { CHECKOUT, Installation, TOKEN } from './support/installation.ts';
import { readHookInput } from './support/library-report.ts';
import { HOOK_CONFIG } from './support/sample-library.ts';

// One daemon serves a stored library, so that inodes, work ids and times are fixed. The tests that change
// the library come last.

const MOVIE_DIRECTORY = 'Movies/Heat (1995)';
const MOVIE = `${MOVIE_DIRECTORY}/Heat (1995) - 2.mkv`;
const SUBTITLE = `${MOVIE_DIRECTORY}/Heat (1995) - 2.en.srt`;
const INCOMPLETE = 'Incomplete/downloads/Dune.2021.mkv';

const installation = new Installation();
const getItem = (path: string) => installation.fetchJson(`/api/item?path=${encodeURIComponent(path)}`);
const getMountPath = (path: string) => join(installation.mountPoint, path);

beforeAll(async () => {
  restoreStateFixture('library', installation.rootDirectory);
  installation.writeConfig(`uid = 12\ngid = 34\nfile-mode = "0440"\nfolder-mode = "0550"\n${HOOK_CONFIG}`);
  await installation.startHttpDaemon('mount', '--allow-other', '--no-passthrough', 'mnt');
});
afterAll(() => installation[Symbol.asyncDispose]());

test('status', async () => {
  const [cli] = await installation.runCliJson('status');
  const http = await installation.fetchJson('/api/status');
  expectGolden('daemon-status', { cli: maskStatus(cli), http: maskStatus(http) }, installation);
});

test('the JSON API', async () => {
  const { id, info, work } = await getItem(MOVIE);
  const exchanges = await recordExchanges(installation, [
    '/api/browse',
    '/api/browse?path=Movies&limit=2',
    '/api/browse?path=Movies&limit=2&from=brazil (1985)',
    `/api/browse?path=${MOVIE_DIRECTORY}`,
    `/api/browse?path=${MOVIE}`,
    '/api/search?q=wire&limit=1',
    '/api/search?q=wire&from=1',
    '/api/search',
    '/api/works?order=newest&kind=episode',
    '/api/works?order=title&kind=track',
    '/api/works?q=amelie&kind=movie',
    `/api/works/${work}`,
    `/api/works/${work}/files`,
    '/api/works/999',
    `/api/item?id=${id}`,
    '/api/item?path=Shows',
    '/api/item?path=Unsorted/downloads/Italy.2019.mp4',
    `/api/item?path=${INCOMPLETE}`,
    '/api/item?path=missing',
    `/api/lookup?midhash=${id}&fingerprint=${info.hashes.fingerprint}`,
    '/api/duplicates',
    '/api/corrections',
    '/api/changes',
    '/api/changes?since=112&limit=8',
    '/api/changes?since=99999',
    '/no-such-route',
  ]);
  expectGolden('http-api', exchanges, installation);
});

test('tokens and sessions', async () => {
  const { readToken } = await installation.fetchJson('/api/session');
  const anonymous = { authorization: '' };
  const correction = { method: 'POST', json: { path: MOVIE, set: { year: '1996' } } };
  const exchanges = await recordExchanges(installation, [
    { path: '/healthz', headers: anonymous },
    ...['/', '/app.js', '/app.css', '/icon.svg'].map((path) => ({ path, headers: anonymous, isAsset: true })),
    { path: '/api/session', headers: anonymous },
    { path: '/playlist.m3u', headers: anonymous },
    '/api/session',
    { path: '/api/session', headers: { authorization: `Bearer ${readToken}` } },
    { path: '/api/session', headers: { authorization: `Basic ${btoa(`user:${TOKEN}`)}` } },
    { path: `/api/session?token=${TOKEN}`, headers: anonymous },
    { path: '/api/session', method: 'POST', json: { token: TOKEN }, headers: anonymous },
    { path: '/api/session', method: 'DELETE' },
    { path: '/api/corrections', ...correction, headers: { authorization: `Bearer ${readToken}` } },
    { path: '/api/corrections', ...correction, headers: { 'sec-fetch-site': 'cross-site' } },
  ]);
  expectGolden('http-access', exchanges, installation);
});

test('content, subtitles, thumbnails and playlists', async () => {
  const { id, info } = await getItem(MOVIE);
  const path = `/content/${id}`;
  const etag = `"${info.hashes.sha256}"`;
  const exchanges = await recordExchanges(installation, [
    path,
    { path: `/content/${info.cids.sha256}/Heat.mkv`, method: 'HEAD' },
    ...[
      { range: 'bytes=10-19' },
      { range: 'bytes=-5', 'if-range': etag },
      { range: 'bytes=5000-' },
      { 'if-none-match': etag },
      { 'if-match': '"other"' },
      { 'if-modified-since': 'Thu, 02 Jan 2020 03:04:05 GMT' },
      { 'if-unmodified-since': 'Wed, 01 Jan 2020 00:00:00 GMT' },
      { 'midfs-local-only': '1' },
    ].map((headers) => ({ path, headers })),
    '/content/not-a-cid',
    `/content/${info.cids.crc32}`,
    `/subtitles/${(await getItem(SUBTITLE)).id}.vtt`,
    `/thumbnails/${(await getItem(SUBTITLE)).id}`,
    `/thumbnails/${(await getItem(`${MOVIE_DIRECTORY}/poster.jpg`)).id}`,
    '/playlist.m3u',
    '/playlist/Movies/Amélie (2001).m3u',
  ]);
  expectGolden('http-content', exchanges, installation);
});

test('WebDAV', async () => {
  const method = 'PROPFIND';
  const body = '<propfind xmlns="DAV:"><prop><getetag/><unknown/></prop></propfind>';
  const exchanges = await recordExchanges(installation, [
    { path: '/dav/', method: 'OPTIONS' },
    { path: '/dav/', method, headers: { depth: '1' } },
    { path: `/dav/${MOVIE_DIRECTORY}`, method, headers: { depth: '1' } },
    { path: `/dav/${INCOMPLETE}`, method, headers: { depth: '0' }, body },
    { path: '/dav/', method },
    { path: '/dav/missing', method, headers: { depth: '0' } },
    `/dav/${INCOMPLETE}`,
    { path: `/dav/${MOVIE}`, method: 'PUT' },
  ]);
  // The ETag of an unverified copy ends with its ctime.
  const { ctimeNs } = statSync(installation.resolvePath('downloads/Dune.2021.mkv'), { bigint: true });
  const masked = JSON.stringify(exchanges).replaceAll((ctimeNs / 1000n).toString(36), '<ctime>');
  expectGolden('http-webdav', JSON.parse(masked), installation);
});

test('Stremio', async () => {
  const { readToken } = await installation.fetchJson('/api/session');
  const { work: movieId } = await getItem(MOVIE);
  const [{ id: seriesId }] = (await installation.fetchJson('/api/works?q=wire')).items;
  const resources = [
    'manifest',
    'catalog/movie/midfs',
    'catalog/movie/midfs/search=alien&skip=1',
    'catalog/series/midfs',
    `meta/movie/midfs:${movieId}`,
    `meta/series/midfs:${seriesId}`,
    `stream/movie/midfs:${movieId}`,
    'stream/movie/tt0122690',
    `stream/series/midfs:${seriesId}:1:1`,
    `subtitles/movie/midfs:${movieId}`,
    'meta/channel/midfs:1',
  ];
  const exchanges = await recordExchanges(
    installation,
    resources.map((resource) => ({
      path: `/stremio/${readToken}/${resource}.json`,
      headers: { authorization: '' },
    })),
  );
  const { version } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
  exchanges[0].body.version = exchanges[0].body.version.replace(version, '<version>');
  expectGolden('http-stremio', exchanges, installation);
});

test('metric names, types and labels', async () => {
  const [{ headers, body }] = await recordExchanges(installation, ['/metrics']);
  const series = body
    .filter((line) => line && !line.startsWith('# HELP'))
    // Sample values, and which routes and statuses have occurred, depend on earlier requests.
    .map((line) =>
      line.startsWith('#') ? line : line.replace(/ \S+$/, '').replace(/(route|status)="[^"]*"/g, '$1'),
    );
  expectGolden('http-metrics', { contentType: headers['content-type'], series: [...new Set(series)].sort() });
});

test('attributes, extended attributes and errnos of the mount', async () => {
  const { id, info } = await getItem(MOVIE);
  const attributes = {};
  for (const path of ['.', MOVIE, 'Movies/Aliens (1986)/Aliens (1986).mkv', INCOMPLETE, `.by-id/${id}`]) {
    const { ino, mode, uid, gid, nlink, size, atimeMs, mtimeMs, ctimeMs } = await lstat(getMountPath(path));
    const { stdout } = await tryCommand(['getfattr', '--dump', '--absolute-names', getMountPath(path)]);
    const xattrs = stdout.split('\n').filter((line) => line.startsWith('user.'));
    attributes[path] = {
      ino,
      mode: mode.toString(8),
      uid,
      gid,
      nlink,
      size,
      atimeMs,
      mtimeMs,
      ctimeMs,
      xattrs,
    };
  }
  const getErrno = (operation: Promise<unknown>) =>
    operation.then(
      () => null,
      ({ code }) => code,
    );
  const { bsize, blocks, bfree, bavail, files, ffree } = await statfs(installation.mountPoint);
  const mountLine = readFileSync('/proc/self/mounts', 'utf8')
    .split('\n')
    .find((line) => line.includes(` ${installation.mountPoint} `));
  const report = {
    mountTableFields: mountLine?.split(' ').slice(0, 3),
    rootListing: await readdir(installation.mountPoint),
    byIdListing: await readdir(getMountPath('.by-id')),
    attributes,
    statfs: { bsize, blocks, bfree, bavail, files, ffree },
    sha256OfReadById: hash('sha256', await readFile(getMountPath(`.by-id/${info.cids.md5}`))),
    errnos: {
      missing: await getErrno(lstat(getMountPath('missing'))),
      lookupByCrc32: await getErrno(lstat(getMountPath(`.by-id/${info.cids.crc32}`))),
      listFile: await getErrno(readdir(getMountPath(MOVIE))),
      write: await getErrno(writeFile(getMountPath(MOVIE), '')),
      mkdir: await getErrno(mkdir(getMountPath('new'))),
      rename: await getErrno(rename(getMountPath(MOVIE), getMountPath('new'))),
      unlink: await getErrno(rm(getMountPath(MOVIE))),
    },
  };
  expectGolden('mount', report, installation);
});

test('corrections over HTTP, and hook input', async () => {
  const hookMountFile = installation.resolvePath('state/hook-mount');
  await waitUntil(() => existsSync(hookMountFile));
  const path = '/api/corrections';
  const exchanges = await recordExchanges(installation, [
    { path, method: 'POST', json: { path: MOVIE, set: { year: 'soon' } } },
    { path, method: 'POST', body: 'text', headers: { 'content-type': 'text/plain' } },
    {
      path,
      method: 'POST',
      json: { path: 'Unsorted/downloads/clip.mp4', set: { title: 'Été', year: '2000' } },
    },
    { path: `${path}?path=Movies/Été (2000)`, method: 'DELETE' },
  ]);
  expectGolden('http-corrections', exchanges, installation);

  await waitUntil(() => /added.*clip\.mp4/.test(readHookInput(installation).at(-1) ?? ''));
  // The hook truncates this file before it writes it.
  const mountVariable = await waitUntil(() => readFileSync(hookMountFile, 'utf8'));
  expectGolden('hook-input', { lines: readHookInput(installation), mountVariable }, installation);
});

test('the files of the state directory, and unmount', async () => {
  // The backup exists only after a migration, and the blob store only once a sidecar has been cached.
  const fileNames = readdirSync(installation.stateDirectory)
    .sort()
    .filter((name) => name !== 'catalog.db.v1.backup' && name !== 'blobs');
  const { status: unmountExitStatus } = await installation.tryCli('unmount', 'mnt');
  expectGolden('state-directory', {
    fileNames,
    unmountExitStatus,
    daemonExitStatus: await installation.daemon.exited,
  });
});
