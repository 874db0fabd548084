import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createEnvironment, createScannedEnvironment } from '../support/index.ts';

const PLEX_VIEW = { name: 'plex', layout: { preset: 'plex' } } as const;
const PLEX_DIRECTORY = 'Movies/Heat (1995) {edition-Extended}';

it('two views list the same items, each with its own preset, inodes, totals and change log', async () => {
  const env = createEnvironment(['Heat.1995.Extended.mkv', 'Heat.1995.Extended.en.srt']);
  const indexer = await env.openIndexer();
  const { catalog } = indexer;
  await indexer.scanSource();
  await indexer.configureViews(PLEX_VIEW);
  const [plexView] = catalog.views.listConfiguredViews();
  env.writeSourceFile('Heat.1995.Extended-poster.jpg');
  await indexer.scanSource({ settleSeconds: 0 });

  const defaultInodes = indexer.getInodesByPath();
  const plexInodes = indexer.getInodesByPath(plexView.rootInode);
  expect(Object.keys(defaultInodes)).toEqual([
    'Movies/Heat (1995)/Heat (1995) - Extended.en.srt',
    'Movies/Heat (1995)/Heat (1995) - Extended.mkv',
    'Movies/Heat (1995)/poster.jpg',
  ]);
  expect(Object.keys(plexInodes)).toEqual([
    `${PLEX_DIRECTORY}/Heat (1995) {edition-Extended}.en.srt`,
    `${PLEX_DIRECTORY}/Heat (1995) {edition-Extended}.mkv`,
    `${PLEX_DIRECTORY}/poster.jpg`,
  ]);
  const listItemIds = (inodes) =>
    Object.values(inodes).map((inode) => catalog.entries.findByInode(inode).itemId);
  expect(listItemIds(plexInodes)).toEqual(listItemIds(defaultInodes));
  expect(new Set([...Object.values(defaultInodes), ...Object.values(plexInodes)]).size).toBe(6);

  const changeNumber = catalog.changes.getLatestNumber();
  rmSync(env.resolveSourcePath('Heat.1995.Extended.en.srt'));
  await indexer.scanSource();
  const listRemovedNames = (viewId = 1) =>
    catalog.changes
      .listAfter(changeNumber, 100, viewId)
      .flatMap(({ kind, name }) => (kind === 'removed' ? name : []));
  expect(listRemovedNames()).toEqual(['Heat (1995) - Extended.en.srt']);
  expect(listRemovedNames(plexView.id)).toEqual(['Heat (1995) {edition-Extended}.en.srt']);
  expect([catalog.views.getTotals().files, catalog.views.getTotals(plexView.id).files]).toEqual([2, 2]);
});

it('a poster that two editions share is listed once per directory', async () => {
  const env = createEnvironment({
    'a/Heat.1995.mkv': 'theatrical',
    'a/poster.jpg': 'poster',
    'b/Heat.1995.Extended.mkv': 'extended',
    'b/Heat.1995.Extended-poster.jpg': 'poster',
  });
  const indexer = await env.openIndexer();
  await indexer.configureViews(PLEX_VIEW);
  const [plexView] = indexer.catalog.views.listConfiguredViews();
  await indexer.scanSource();
  const listImages = (rootInode?: number) =>
    Object.keys(indexer.getInodesByPath(rootInode)).filter((path) => path.endsWith('.jpg'));
  expect(listImages()).toEqual(['Movies/Heat (1995)/poster.jpg']);
  expect(listImages(plexView.rootInode)).toEqual([
    'Movies/Heat (1995)/poster.jpg',
    `${PLEX_DIRECTORY}/poster.jpg`,
  ]);
});

it.each([
  { preset: 'default', expected: [['a/poster.jpg', 'b/poster.jpg']] },
  { preset: 'plex', expected: [['a/poster.jpg'], ['b/poster.jpg']] },
])('ls lists each copy of a poster that two editions share once: $preset', async ({ preset, expected }) => {
  const files = {
    'a/Heat.1995.mkv': 'theatrical',
    'a/poster.jpg': 'poster',
    'b/Heat.1995.Extended.mkv': 'extended',
    'b/poster.jpg': 'poster',
  };
  const env = await createScannedEnvironment(files, '--preset', preset);
  const posters = (await env.runCliJson('ls')).filter(({ path }) => path.endsWith('.jpg'));
  expect(posters.map(({ copies }) => copies)).toEqual(
    expected.map((paths) => paths.map((path) => env.resolveSourcePath(path))),
  );
});

it('a poster that two versions share is listed for each if the template has no work directory', async () => {
  const env = createEnvironment({
    'a/Heat.1995.mkv': 'first',
    'a/poster.jpg': 'poster',
    'b/Heat.1995.2160p.mkv': 'second',
    'b/poster.jpg': 'poster',
  });
  env.writeConfig('[templates]\nmovie = "Movies/{title} ({year})"\n');
  await env.scanSource();
  const posters = (await env.runCliJson('ls')).filter(({ path }) => path.endsWith('.jpg'));
  expect(posters).toMatchObject([
    { path: 'Movies/Heat (1995) - 2160p-poster.jpg', copies: [env.resolveSourcePath('b/poster.jpg')] },
    { path: 'Movies/Heat (1995)-poster.jpg', copies: [env.resolveSourcePath('a/poster.jpg')] },
  ]);
});

it('artwork whose path is taken is listed when that path becomes free', async () => {
  const env = createEnvironment(['Heat.1995/Heat.1995.mkv', 'Heat.1995/folder.jpg', 'Heat.1995/poster.jpg']);
  await env.scanSource();
  const [{ why }] = await env.runCliJson('info', env.resolveSourcePath('Heat.1995/poster.jpg'));
  expect(why).toContain('Movies/Heat (1995)/poster.jpg');
  rmSync(env.resolveSourcePath('Heat.1995/folder.jpg'));
  await env.scanSource();
  expect(await env.runCliJson('ls', 'Movies/Heat (1995)/poster.jpg')).toMatchObject([
    { copies: [env.resolveSourcePath('Heat.1995/poster.jpg')] },
  ]);
});
