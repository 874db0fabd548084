import { readFileSync, renameSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ROOT_INODE } from '../../dist/model/entry.js';
import { getImageBytes } from '../support/fake-providers.ts';
import { generateMediaFile } from '../support/index.ts';
import { openMetadataLibrary } from '../support/metadata.ts';
import { MOVIES, SERIES, WORKS } from './works.ts';

const DAY_MS = 24 * 3600 * 1000;
const SALT = 'Movies/Salt & Iron (1995)';
const HARBOUR = 'Shows/Harbour Lights (2010)';

function advanceClock(days) {
  const now = Date.now;
  onTestFinished(() => vi.restoreAllMocks());
  const original = vi.isMockFunction(now) ? now.getMockImplementation() : now;
  vi.spyOn(Date, 'now').mockImplementation(() => original() + days * DAY_MS);
}

/** Returns each visible entry, with the bytes of a generated file. */
function readTree(indexer, parentInode = ROOT_INODE, prefix = '') {
  const { entries, attachments } = indexer.catalog;
  const children = entries.listChildren(parentInode).filter(({ visible }) => visible);
  return Object.assign(
    {},
    ...children.map(({ inode, name, size, mtime }) => {
      const blob = attachments.findByInode(inode)?.blob;
      const bytes = blob && readFileSync(indexer.blobs.generated.getPath(blob.sha256));
      return {
        [prefix + name]: { inode, mtime, bytes },
        ...(size === null && readTree(indexer, inode, `${prefix}${name}/`)),
      };
    }),
  );
}

const listGeneratedPaths = (tree) =>
  Object.keys(tree)
    .filter((path) => tree[path].bytes)
    .sort();

test('a late match moves nothing, and later episodes join the filed series, until relayout', async () => {
  const { env, fake, scanSource, restartIndexer, getPaths, getInfo, runCommand } = await openMetadataLibrary(
    SERIES,
    ['[Group] Minato no Hikari - 04.mkv'],
    { metadataConfig: 'wait = 0.05' },
  );
  fake.intercept = () => true;
  await scanSource({ isFull: false });
  expect(getInfo('[Group]').why).toContain('lookup is pending');

  fake.intercept = undefined;
  await restartIndexer();
  await scanSource();
  env.writeSourceFiles(['[Group] Minato no Hikari - 05.mkv', 'Harbour.Lights.S01E01.mkv']);
  await scanSource();
  expect(Object.values(getPaths())).toEqual(
    ['01', '04', '05'].map(
      (number) => `Shows/Minato no Hikari/Season 01/Minato no Hikari - S01E${number}.mkv`,
    ),
  );
  expect(getInfo('[Group]')).toMatchObject({
    why: expect.stringContaining('"midfs relayout" files it as Harbour Lights (2010)'),
    properties: { tmdb: '20', episodeTitle: 'Return' },
  });

  await runCommand('relayout', { apply: true });
  expect(Object.values(getPaths()).map((path) => path.replace(/\/.* - /, ' '))).toEqual([
    'Shows S01E01.mkv',
    'Shows S02E01.mkv',
    'Shows S02E02.mkv',
  ]);
  expect(Object.values(getPaths()).every((path) => path.startsWith(HARBOUR))).toBe(true);
  expect(await runCommand('relayout', { apply: false })).toEqual([]);
});

test('enabling a provider describes the filed works, and disabling it deletes its data', async () => {
  const { env, scanSource, restartIndexer, writeConfig, getPaths, getInfo, getIndexer } =
    await openMetadataLibrary(MOVIES, ['Salt.and.Iron.1995.mkv']);
  const disableProviders = async () => {
    env.writeConfig('probe = false');
    await restartIndexer();
    await scanSource();
  };
  await disableProviders();
  const paths = getPaths();
  expect(getIndexer().metadataService).toBeUndefined();
  writeConfig();
  await restartIndexer();
  await scanSource();
  expect(getInfo('Salt').properties.genres).toEqual(['Crime']);
  expect(listGeneratedPaths(readTree(getIndexer()))).toHaveLength(3);

  await disableProviders();
  expect(getPaths()).toEqual(paths);
  expect(getInfo('Salt').properties.genres).toBeUndefined();
  expect(listGeneratedPaths(readTree(getIndexer()))).toEqual([]);
});

test('a matched work gets the NFO files and artwork that it lacks', async () => {
  const files = [
    'Salt.and.Iron.1995.mkv',
    'Harbour Lights/Harbour.Lights.S01E01E02.mkv',
    'Harbour Lights/poster.png',
  ];
  const { scanSource, getIndexer } = await openMetadataLibrary(WORKS, files);
  await scanSource();
  const tree = readTree(getIndexer());
  const stem = `${HARBOUR}/Season 01/Harbour Lights (2010) - S01E01-E02`;
  expect(listGeneratedPaths(tree)).toEqual([
    `${SALT}/Salt & Iron (1995).nfo`,
    `${SALT}/fanart.jpg`,
    `${SALT}/poster.jpg`,
    `${stem}-S01E01.nfo`,
    `${stem}-S01E02.nfo`,
    `${stem}.nfo`,
    `${HARBOUR}/fanart.jpg`,
    `${HARBOUR}/tvshow.nfo`,
  ]);
  expect(tree[`${SALT}/poster.jpg`].bytes).toEqual(getImageBytes('w780/poster2.jpg'));
  const movieNfo = String(tree[`${SALT}/Salt & Iron (1995).nfo`].bytes);
  expect(movieNfo).toContain('<plot>A &lt;thief&gt; &amp; a smith.</plot>');
  expect(movieNfo).toContain('<uniqueid type="tmdb" default="true">2</uniqueid>');
  expect(String(tree[`${HARBOUR}/tvshow.nfo`].bytes)).toContain('<mpaa>TV-PG</mpaa>');
  expect(String(tree[`${stem}.nfo`].bytes).match(/(?<=<title>)[^<]+/g)).toEqual(['Arrival', 'The Fog']);
});

test('another match replaces the generated files', async () => {
  const { scanSource, runOnFiles, getIndexer } = await openMetadataLibrary(MOVIES, [
    'Twin Peak (2005) {tmdb-3}.mkv',
  ]);
  await scanSource();
  await runOnFiles('set', 'Twin', { fields: { tmdb: '4' } });
  await scanSource();
  const tree = readTree(getIndexer());
  expect(listGeneratedPaths(tree).map((path) => String(tree[path].bytes))).toEqual([
    expect.stringContaining('>4</uniqueid>'),
  ]);
});

test('a refresh changes only the files whose bytes change, and old TMDB data expires', async () => {
  const files = ['Salt.and.Iron.1995.mkv', 'Harbour.Lights.S01E01.mkv'];
  const { env, fake, scanSource, getIndexer, getPaths, restartIndexer } = await openMetadataLibrary(
    WORKS,
    files,
  );
  await scanSource();
  const [tree, paths] = [readTree(getIndexer()), getPaths()];
  fake.requests.length = 0;
  await scanSource();
  expect(fake.requests).toEqual([]);

  advanceClock(100);
  await scanSource();
  expect(fake.listRequestPaths()).toEqual(
    expect.arrayContaining(['/tmdb/movie/2', '/images/w780/poster2.jpg']),
  );
  expect(readTree(getIndexer())).toEqual(tree);

  const series = fake.works.find(({ id }) => id === 20);
  Object.assign(series, { title: 'Renamed', plot: 'A new plot.' });
  series.episodes.push({ season: 3, number: 1, title: 'Encore' });
  advanceClock(1);
  env.writeSourceFile('[Group] Harbour Lights - 07.mkv');
  await scanSource();
  paths['[Group] Harbour Lights - 07.mkv'] = `${HARBOUR}/Season 03/Harbour Lights (2010) - S03E01.mkv`;
  expect(getPaths()).toEqual(paths);
  expect(String(readTree(getIndexer())[`${HARBOUR}/tvshow.nfo`].bytes)).toContain('A new plot.');

  fake.intercept = (_, response) => response.destroy();
  advanceClock(181);
  await restartIndexer();
  await scanSource();
  expect(listGeneratedPaths(readTree(getIndexer()))).toEqual([]);
  expect(getPaths()).toEqual(paths);
});

test('the probed duration breaks a tie', async () => {
  const video = await generateMediaFile('mkv', 'color=size=16x16:rate=0.1:duration=120');
  const { scanSource, getInfo } = await openMetadataLibrary(
    MOVIES,
    { 'Twin.Peak.2005.mkv': video },
    { topLevelConfig: '' },
  );
  await scanSource();
  expect(getInfo('Twin').why).toContain('matched TMDB 4 by its title and runtime');
});

test('a matched file that is renamed to an alias keeps its entry', async () => {
  const { env, scanSource, getIndexer } = await openMetadataLibrary(MOVIES, ['Amelie.of.the.Quay.2001.mkv']);
  await scanSource();
  const getInodes = () => Object.entries(readTree(getIndexer())).map(([path, { inode }]) => [path, inode]);
  const inodes = getInodes();
  renameSync(
    env.resolveSourcePath('Amelie.of.the.Quay.2001.mkv'),
    env.resolveSourcePath('Le Quai fabuleux (2001).mkv'),
  );
  await scanSource();
  expect(getInodes()).toEqual(inodes);
});
