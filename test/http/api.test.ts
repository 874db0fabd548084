import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { fingerprint, midhash } from '../../src/browser.js';
import { createEnvironment, generateBytes, MIB } from '../support/index.ts';
import { type HttpTestClient, type RequestOptions, startServer } from './client.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const buildPostRequest = (body: RequestOptions['body']): RequestOptions => ({
  method: 'POST',
  body,
  headers: { 'content-type': 'application/json' },
});

/** Returns `field` of every item, fetched in pages of two. */
async function fetchAllPages(
  client: HttpTestClient,
  path: string,
  field: string,
  from = '',
): Promise<unknown[]> {
  const { items, next } = await client.requestJson(`${path}&limit=2${from}`);
  const rest =
    next === null ? [] : await fetchAllPages(client, path, field, `&from=${encodeURIComponent(next)}`);
  return [...items.map((item: Record<string, unknown>) => item[field]), ...rest];
}

test('the library can be browsed and searched with pagination', async () => {
  const client = await startServer([
    ...['Heat.1995/Heat.1995.mkv', 'Heat.1995/Heat.1995.en.srt', 'Heat.1995/poster.jpg', 'Heat.1986.mkv'],
    ...['Amélie.2001.mkv', '千と千尋の神隠し.2001.mkv', 'clips/50%_off.mkv', 'clips/50 x off.mkv'],
    ...['S02E01', 'S01E100', 'S01E20'].map((number) => `Severance.${number}.mkv`),
    'Miles Davis/Kind of Blue (1959)/01 - So What.flac',
  ]);
  const searchTitles = (query: string) => fetchAllPages(client, `/api/works?${encodeURI(query)}`, 'title');
  const searchNames = (text: string) =>
    fetchAllPages(client, `/api/search?q=${encodeURIComponent(text)}`, 'name');

  expect(await fetchAllPages(client, '/api/browse?', 'name')).toEqual([
    'Movies',
    'Music',
    'Shows',
    'Unsorted',
  ]);
  expect(await searchTitles('kind=movie')).toEqual(['Amélie', 'Heat', 'Heat', '千と千尋の神隠し']);
  expect(await searchTitles('q=AMELIE')).toEqual(['Amélie']);
  expect(await searchTitles('q=heat (1995)')).toEqual(['Heat']);
  expect(await searchTitles('q=千尋')).toEqual(['千と千尋の神隠し']);
  expect(await searchTitles('q=blue miles')).toEqual(['Kind of Blue']);
  expect(await searchTitles('q=movie')).toEqual([]);
  expect(await searchNames('s01 SEVER')).toEqual(['Severance - S01E100.mkv', 'Severance - S01E20.mkv']);
  expect(await searchNames('heat 1995')).toEqual(['Heat (1995).mkv']);
  expect(await searchNames('%_')).toEqual(['50%_off.mkv']);
  expect(await searchNames(`' OR 1 --`)).toEqual([]);

  const [seriesId] = await fetchAllPages(client, '/api/works?kind=episode', 'id');
  expect(await client.requestJson(`/api/works/${seriesId}`)).toMatchObject({
    title: 'Severance',
    folder: 'Shows/Severance',
  });
  expect(await fetchAllPages(client, `/api/works/${seriesId}/files?`, 'name')).toEqual(
    ['S01E20', 'S01E100', 'S02E01'].map((number) => `Severance - ${number}.mkv`),
  );

  const [heat, poster] = [await client.getItem(HEAT), await client.getItem('Movies/Heat (1995)/poster.jpg')];
  const picture = { url: `/thumbnails/${poster.id}`, poster: true };
  expect(heat).toMatchObject({
    type: 'video',
    size: 2000,
    picture,
    properties: { kind: 'movie', title: 'Heat', year: 1995 },
    subtitles: [{ language: 'en' }],
    info: { copies: [{ path: client.env.resolveSourcePath('Heat.1995/Heat.1995.mkv') }] },
  });
  expect(await client.getItem('Movies/Heat (1995)')).toMatchObject({ type: 'folder', picture });
  expect((await client.requestJson(`/api/item?id=${heat.id}`)).path).toBe(HEAT);
  expect(await client.requestJson('/api/status')).toMatchObject({
    running: true,
    files: 12,
    http: client.url,
  });

  const playlist = await client.request(encodeURI('/playlist/Movies/Heat (1995).m3u'));
  expect(playlist.text).toBe(
    `#EXTM3U\n#EXTINF:-1,Heat (1995)\n${client.url}${(await client.requestJson(`/api/link?id=${heat.id}`)).url}\n`,
  );
  expect((await client.request('/playlist.m3u')).text.match(/^http/gm)).toHaveLength(10);
  expect(await client.requestStatus('/playlist.m3u', { headers: { host: 'a b' } })).toBe(400);

  const invalidRequests =
    'browse?limit=501 browse?limit=0 browse?path=.. browse?path=a&path=b search search?q=+ search?q=a&from=-1';
  for (const path of `${invalidRequests} works?kind=x works/x item item?id=x lookup?midhash=x changes?since=1.5`.split(
    ' ',
  ))
    expect(await client.requestStatus(`/api/${path}`), path).toBe(400);
  for (const path of [
    'browse?path=absent',
    'item?path=absent',
    'item?path=.by-id',
    'works/999',
    'works/999/files',
  ])
    expect(await client.requestStatus(`/api/${path}`), path).toBe(404);
});

test('corrections can be created, listed and deleted, and appear in the change log', async () => {
  const client = await startServer(['clip.mkv', 'Heat.1995.mkv']);
  const from = 'Unsorted/src/clip.mkv';
  const { next: since } = await client.requestJson('/api/changes');

  const invalidBodies: [RequestOptions['body'], number][] = [
    ['{"path":', 400],
    ['[]', 400],
    ['{"__proto__":{}}', 400],
    [{ path: from, set: { year: 1995 } }, 400],
    [{ set: { title: 'x' } }, 400],
    [{ path: '/', set: { title: 'x' } }, 400],
    [{ path: 'absent', set: { title: 'x' } }, 404],
    [{ path: from, set: { title: 'x'.repeat(70_000) } }, 413],
    [{ path: from, set: { year: 'soon' } }, 422],
    [{ path: from, set: { title: 'two\nlines' } }, 422],
    [{ path: from, set: { colour: 'red' } }, 422],
  ];
  for (const [body, status] of invalidBodies)
    expect(
      await client.requestStatus('/api/corrections', buildPostRequest(body)),
      JSON.stringify(body).slice(0, 90),
    ).toBe(status);

  const set = { title: `Été "à" <b>&`, year: '1979' };
  const { moves } = await client.requestJson('/api/corrections', buildPostRequest({ path: from, set }));
  expect(moves).toEqual([{ from, to: expect.stringMatching(/^Movies\/Été .*1979\)\.mkv$/) }]);
  const { id, url, properties } = await client.getItem(moves[0].to);
  expect(properties.title).toBe(set.title);
  expect((await client.request(url)).headers['content-disposition']).toMatch(
    /^inline; filename="_t_[ -~]*UTF-8''%C3%89t/,
  );
  expect((await client.requestJson('/api/corrections')).items).toMatchObject([{ typed: set }]);

  const { changes, next, more } = await client.requestJson(`/api/changes?since=${since}`);
  expect(changes).toContainEqual(expect.objectContaining({ kind: 'removed', path: from, folder: false }));
  expect(changes).toContainEqual(expect.objectContaining({ kind: 'added', path: moves[0].to }));
  expect(more).toBe(false);
  expect(await client.requestJson(`/api/changes?since=${since}&limit=1`)).toMatchObject({
    next: since + 1,
    more: true,
  });
  expect(await client.requestStatus(`/api/changes?since=${next + 1000}`)).toBe(410);

  expect(await client.requestJson(`/api/corrections?id=${id}`, { method: 'DELETE' })).toEqual({
    count: 1,
    moves: [{ from: moves[0].to, to: from }],
  });
});

test('a hidden file can be listed again by its path or id, and a version can be made the main one', async () => {
  const client = await startServer(['Heat.1995.2160p.mkv', 'Heat.1995.720p.mkv']);
  const [plainPath, path] = ['', ' - 720p'].map((label) => `Movies/Heat (1995)/Heat (1995)${label}.mkv`);
  const { id } = await client.getItem(path);
  const postCorrection = async (body) =>
    (await client.requestJson('/api/corrections', buildPostRequest(body))).moves;
  for (const target of [{ path }, { id }]) {
    expect(await postCorrection({ ...target, set: { hidden: 'true' } })).toEqual([{ from: path, to: null }]);
    expect(await postCorrection({ ...target, set: { hidden: 'false' } })).toEqual([{ from: null, to: path }]);
  }
  for (const dryRun of [true, false])
    expect(await postCorrection({ id, set: { main: 'true' }, dryRun })).toContainEqual({
      from: path,
      to: plainPath,
    });
});

test('a request for pruned changes returns 410', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  await env.scanSource();
  using database = new DatabaseSync(join(env.stateDirectory, 'catalog.db'));
  database.exec('DELETE FROM changes WHERE number <= 2');
  const client = await startServer(env);
  expect(await client.requestStatus('/api/changes?since=1')).toBe(410);
  expect((await client.requestJson('/api/changes?since=2')).changes[0].number).toBe(3);
});

test('duplicates are listed, and lookup distinguishes files with the same midhash', async () => {
  const movieBytes = generateBytes('heat', 3 * MIB);
  const createVariant = (byte: number) => Buffer.from(movieBytes).fill(byte, 0, 10);
  const duplicateFiles = ['a', 'b', 'c'].flatMap((name, index) =>
    ['one', 'two'].map((directory) => [`${directory}/${name}.mkv`, generateBytes(name, 100 + index)]),
  );
  const client = await startServer({
    'Heat.1995.mkv': movieBytes,
    'Alien.1979.mkv': createVariant(1),
    ...Object.fromEntries(duplicateFiles),
  });
  expect(await fetchAllPages(client, '/api/duplicates?', 'reclaimable')).toEqual([102, 101, 100]);
  const lookUpNames = async (bytes: Buffer) => {
    const blob = new Blob([bytes]);
    const { items } = await client.requestJson(
      `/api/lookup?midhash=${await midhash(blob)}&fingerprint=${await fingerprint(blob)}`,
    );
    return items.map(({ name }: { name: string }) => name);
  };
  expect(await lookUpNames(movieBytes)).toEqual(['Heat (1995).mkv']);
  expect(await lookUpNames(createVariant(1))).toEqual(['Alien (1979).mkv']);
  expect(await lookUpNames(createVariant(2))).toEqual([]);
});
