// Companion files over time. The collection tests cover their names in a single scan.
import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createEnvironment, type FileSet } from '../support/index.ts';

const MOVIE = 'Movies/Ash (1994)';
const ALBUM = 'Music/Ida Moss/Pines (2004)';
const CUE_SHEET = 'PERFORMER "Ida Moss"\nTITLE "Pines"\nREM DATE 2004\nFILE "CDImage.flac" WAVE\n';

async function createLibrary(files: FileSet) {
  const env = createEnvironment(files);
  const indexer = await env.openIndexer();
  async function scanAndList(newFiles: FileSet = {}) {
    env.writeSourceFiles(newFiles);
    await indexer.scanSource();
    return indexer.listEntryPaths().sort();
  }
  const applyRelayout = (layout?) => indexer.library.relayoutFiles({ layout, dryRun: false });
  await scanAndList();
  return { env, indexer, scanAndList, applyRelayout };
}

test('external audio and a theme join a video that arrives later, and relayout leaves them there', async () => {
  const { scanAndList, applyRelayout } = await createLibrary([
    'Ash (1994)/Ash (1994).rus.ac3',
    'Ash (1994)/theme.mp3',
  ]);
  expect(await scanAndList(['Ash (1994)/Ash (1994).mkv'])).toEqual(
    ['Ash (1994).mkv', 'Ash (1994).ru.ac3', 'theme.mp3'].map((name) => `${MOVIE}/${name}`),
  );
  expect(applyRelayout()).toEqual([]);
});

test('external audio follows its renamed video, and is unsorted once that is deleted', async () => {
  const { env, scanAndList } = await createLibrary(['a/Ash.1994.mkv', 'a/Russian.mka']);
  renameSync(env.resolveSourcePath('a/Ash.1994.mkv'), env.resolveSourcePath('a/Fen.2003.mkv'));
  expect(await scanAndList()).toEqual(
    ['mkv', 'ru.mka'].map((suffix) => `Movies/Fen (2003)/Fen (2003).${suffix}`),
  );
  rmSync(env.resolveSourcePath('a/Fen.2003.mkv'));
  expect(await scanAndList()).toEqual([expect.stringMatching(/^Unsorted\/.*\/Russian\.mka$/)]);
});

test('a late cue sheet classifies an unsorted image', async () => {
  const { scanAndList } = await createLibrary(['rip/CDImage.flac']);
  expect(await scanAndList({ 'rip/CDImage.cue': CUE_SHEET })).toEqual([
    `${ALBUM}/CDImage.cue`,
    `${ALBUM}/CDImage.flac`,
  ]);
});

test('a late cue sheet renames a listed image only in relayout', async () => {
  const directory = 'Ida Moss - Pines (2004)';
  const { indexer, scanAndList, applyRelayout } = await createLibrary([`${directory}/Ida Moss - Pines.flac`]);
  expect(await scanAndList({ [`${directory}/Ida Moss - Pines.cue`]: CUE_SHEET })).toEqual([
    `${ALBUM}/Pines.cue`,
    `${ALBUM}/Pines.flac`,
  ]);
  applyRelayout();
  expect(indexer.listEntryPaths().sort()).toEqual([`${ALBUM}/CDImage.cue`, `${ALBUM}/CDImage.flac`]);
});

test('a video that arrives after a disc gets a sibling directory, until relayout gives that to the disc', async () => {
  const { indexer, scanAndList, applyRelayout } = await createLibrary(['Ash (1994)/VIDEO_TS/VTS_01_1.VOB']);
  await scanAndList(['Ash.1994.1080p.mkv']);
  expect(await scanAndList(['Ash (1994)/VIDEO_TS/VTS_01_2.VOB'])).toEqual([
    `${MOVIE} - 1080p/Ash (1994) - 1080p.mkv`,
    `${MOVIE}/VIDEO_TS/VTS_01_1.VOB`,
    `${MOVIE}/VIDEO_TS/VTS_01_2.VOB`,
  ]);
  applyRelayout();
  expect(indexer.listEntryPaths().sort()).toEqual([
    `${MOVIE} - DVD/VIDEO_TS/VTS_01_1.VOB`,
    `${MOVIE} - DVD/VIDEO_TS/VTS_01_2.VOB`,
    `${MOVIE}/Ash (1994).mkv`,
  ]);
});

test('a subtitle keeps the labels of an earlier release until relayout', async () => {
  const { indexer, scanAndList, applyRelayout } = await createLibrary([
    'a/Ash.1994.mkv',
    'a/English.default.forced.srt',
  ]);
  indexer.catalog.sql.runStatement(`UPDATE viewWorks SET layout = '{"preset":"plex"}'`);
  const oldPath = `${MOVIE}/Ash (1994).en.default.forced.srt`;
  expect(await scanAndList(['a/Trailers/Teaser.mkv'])).toContain(oldPath);
  expect(applyRelayout({ preset: 'plex' })).toEqual([
    { from: oldPath, to: `${MOVIE}/Ash (1994).en.forced.srt` },
  ]);
});
