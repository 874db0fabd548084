import { chmodSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readChangeBatch } from '../../src/hooks/change-batch.js';
import { DEFAULT_VIEW_ID } from '../../src/model/entry.js';
import { createEnvironment } from '../support/index.ts';

/** `scanChanges` scans the source, and returns the batch for that scan. */
async function openLibrary(files: string[] = []) {
  const env = createEnvironment(files);
  const indexer = await env.openIndexer();
  const { catalog } = indexer;
  const scanChanges = async () => {
    const cursor = catalog.changes.getLatestNumber();
    await indexer.scanSource();
    return readChangeBatch(catalog, cursor);
  };
  return { env, catalog, scanChanges };
}

const summarizeLibraries = ({ libraries }) =>
  libraries
    .map(({ path, kinds, lastChangeNumbers }) => `${path}: ${kinds} ${Object.keys(lastChangeNumbers).sort()}`)
    .sort();

test('a private file is reported to servers only as a change of its library directory', async () => {
  const { env, scanChanges } = await openLibrary(['Heat.1995.mkv']);
  const privatePaths = ['Wire.S01E01.mkv', 'Wire.S02E01.mkv', 'Diary/a8f3.mkv'].map((path) =>
    env.writeSourceFile(path),
  );
  for (const path of privatePaths) chmodSync(path, 0o640);
  const { files, ...serverFields } = await scanChanges();
  expect(files).toHaveLength(4);
  expect(serverFields.directories).toEqual(['Movies/Heat (1995)', 'Shows', 'Unsorted']);
  expect(JSON.stringify(serverFields)).not.toMatch(/Wire|Diary/);

  rmSync(privatePaths[0]);
  expect((await scanChanges()).directories).toEqual(['Shows']);
});

test('a file in a private directory is private', async () => {
  const { env, scanChanges } = await openLibrary(['mine/Heat.1995.mkv']);
  chmodSync(env.resolveSourcePath('mine'), 0o700);
  expect((await scanChanges()).directories).toEqual(['Movies']);
});

test('library directories follow the templates, including those of works that were filed earlier', async () => {
  const { env, catalog, scanChanges } = await openLibrary(['Wire.S01E01.mkv', 'Heat.1995.mkv']);
  await scanChanges();
  const templates = { movie: 'Video/Films/{initial}/{title}', episode: 'Video/TV/{title}/{episode}' };
  catalog.views.setLayout(DEFAULT_VIEW_ID, { preset: 'default', templates });
  env.writeSourceFiles(['Alien.1979.mkv', 'Wire.S01E02.mkv', 'Lost.S01E01.mkv']);
  rmSync(env.resolveSourcePath('Heat.1995.mkv'));
  const batch = await scanChanges();
  expect(summarizeLibraries(batch)).toEqual([
    'Movies: movie removed',
    'Shows: episode added',
    'Video/Films: movie added',
    'Video/TV: episode added',
  ]);
  expect(batch.directories).toEqual(['Movies', 'Shows/Wire/Season 01', 'Video/Films/A', 'Video/TV/Lost']);

  catalog.changes.deleteUpTo(batch.lastChangeNumber);
  expect(readChangeBatch(catalog, 0).directories).toEqual(['Shows', 'Video/Films', 'Video/TV']);
});

test('a new NFO file needs a scan of its library, and a subtitle does not', async () => {
  const { env, scanChanges } = await openLibrary(['Heat.1995.mkv']);
  await scanChanges();
  env.writeSourceFile('Heat.1995.en.srt');
  expect(summarizeLibraries(await scanChanges())).toEqual(['Movies: movie ']);
  env.writeSourceFile('Heat.1995.nfo', '<movie><title>Heat</title><year>1995</year></movie>');
  expect(summarizeLibraries(await scanChanges())).toEqual(['Movies: movie added']);
});

test('more than 100 changed directories are reported as their library directory', async () => {
  const { scanChanges } = await openLibrary(
    Array.from({ length: 101 }, (_, index) => `Heat.${1920 + index}.mkv`),
  );
  expect((await scanChanges()).directories).toEqual(['Movies']);
});
