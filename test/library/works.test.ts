import { renameSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createEnvironment } from '../support/index.ts';

async function createLibrary(files: string[]) {
  const env = createEnvironment(files);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  return {
    env,
    indexer,
    setFields: (path: string, fields) => indexer.library.setCorrections([indexer.getCopy(path).id], fields),
    /** Returns the works that `/api/works` would list, by id. */
    listWorks: () =>
      indexer.catalog.search
        .listWorks({ order: 'newest', offset: 0, limit: 100 })
        .map(({ id, key, year }) => ({ id, key, year })),
  };
}

it('relayout keeps all work ids, and applies the new preset', async () => {
  const { indexer, listWorks } = await createLibrary([
    'Doctor.Who.1963.S01E01.mkv',
    'Doctor.Who.2005.S01E01.mkv',
    'a/Harbour.S01E01.mkv',
    'b/Harbour.2019.S01E02.mkv',
    'Heat.1995.Extended.mkv',
  ]);
  const expectedWorks = listWorks();
  expect(expectedWorks).toHaveLength(4);
  expect(indexer.library.relayoutFiles({ layout: { preset: 'plex' }, dryRun: false })).toEqual([
    {
      from: 'Movies/Heat (1995)/Heat (1995) - Extended.mkv',
      to: 'Movies/Heat (1995) {edition-Extended}/Heat (1995) {edition-Extended}.mkv',
    },
  ]);
  expect(listWorks()).toEqual(expectedWorks);
});

it('a correction that changes neither key nor year keeps the work id, and can change the spelling', async () => {
  const { indexer, setFields, listWorks } = await createLibrary(['Amelie.2001.mkv', 'Amelie.2001.en.srt']);
  const expectedWorks = listWorks();
  setFields('Amelie.2001.mkv', { title: 'Amélie' });
  expect(indexer.listEntryPaths()).toEqual([
    'Movies/Amélie (2001)/Amélie (2001).en.srt',
    'Movies/Amélie (2001)/Amélie (2001).mkv',
  ]);
  expect(listWorks()).toEqual(expectedWorks);
});

it('a correction of the year creates a new work, and unset restores the old id', async () => {
  const { indexer, setFields, listWorks } = await createLibrary(['Heat.1995.mkv']);
  setFields('Heat.1995.mkv', { year: '1986' });
  expect(listWorks()).toMatchObject([{ id: 2, year: 1986 }]);
  indexer.library.unsetCorrections([indexer.getCopy('Heat.1995.mkv').id]);
  expect(listWorks()).toMatchObject([{ id: 1, year: 1995 }]);
});

it('a work that only an active item refers to is kept, and matches new files', async () => {
  const { env, indexer, setFields, listWorks } = await createLibrary(['Show.S01E01.mkv', 'Show.S01E02.mkv']);
  renameSync(env.resolveSourcePath('Show.S01E01.mkv'), env.resolveSourcePath('zz.mkv'));
  await indexer.scanSource({ settleSeconds: 0 });
  setFields('Show.S01E02.mkv', { title: 'Other' });
  indexer.library.forgetDeletedFiles([1]);
  env.writeSourceFile('SHOW.S01E03.mkv');
  await indexer.scanSource({ settleSeconds: 0 });
  expect(listWorks()).toEqual([
    { id: 2, key: 'episode|other|', year: null },
    { id: 1, key: 'episode|show|', year: null },
  ]);
  expect(indexer.listEntryPaths()).toContain('Shows/Show/Season 01/Show - S01E03.mkv');
});

it('a work that only an inactive item refers to is kept until forget', async () => {
  const { env, indexer, setFields } = await createLibrary(['Show.S01E01.mkv', 'Show.S01E02.mkv']);
  rmSync(env.resolveSourcePath('Show.S01E01.mkv'));
  await indexer.scanSource();
  setFields('Show.S01E02.mkv', { title: 'Other' });
  expect(indexer.catalog.works.findById(1)).toMatchObject({ key: 'episode|show|' });
  indexer.library.forgetDeletedFiles([1]);
  expect(indexer.catalog.works.findById(1)).toBeUndefined();
});
