import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildScanSummary } from '../../dist/reports/scan-summary.js';
import { createEnvironment } from '../support/index.ts';

const RONIN = 'Movies/Ronin (1998)/Ronin (1998).mkv';

test('a relative link names its target, and only links to nothing in a source count as skipped', async () => {
  const env = createEnvironment(['store/7f3a.mkv']);
  mkdirSync(env.resolveSourcePath('library'));
  symlinkSync('../store/./7f3a.mkv', env.resolveSourcePath('library/Ronin (1998).mkv'));
  symlinkSync('../store/deleted.mkv', env.resolveSourcePath('library/Heat (1995).mkv'));
  symlinkSync(env.writeFile('outside/secret.mkv'), env.resolveSourcePath('library/Alien (1979).mkv'));
  const indexer = await env.openIndexer();
  const report = await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual([RONIN]);
  expect(buildScanSummary(indexer.catalog, report)).toMatchObject({
    read: 1,
    filed: 1,
    skippedBecause: { link: 2 },
  });
});

test('a later link classifies an unsorted file, but adding or removing one moves no other file', async () => {
  const env = createEnvironment(['7f3a.mkv', 'Fuego.1995.mkv']);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  symlinkSync('7f3a.mkv', env.resolveSourcePath('Ronin (1998).mkv'));
  symlinkSync('Fuego.1995.mkv', env.resolveSourcePath('Heat (1995).mkv'));
  await indexer.scanSource();
  const paths = ['Movies/Fuego (1995)/Fuego (1995).mkv', RONIN];
  expect(indexer.listEntryPaths()).toEqual(paths);

  rmSync(env.resolveSourcePath('Ronin (1998).mkv'));
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(paths);
  indexer.library.relayoutFiles({ dryRun: false });
  expect(indexer.listEntryPaths()).toEqual([
    'Movies/Heat (1995)/Heat (1995).mkv',
    expect.stringMatching(/^Unsorted/),
  ]);
});

test('a link in a private directory does not name a file outside it', async () => {
  const env = createEnvironment(['7f3a.mkv']);
  mkdirSync(env.resolveSourcePath('private'), { mode: 0o700 });
  symlinkSync('../7f3a.mkv', env.resolveSourcePath('private/Diary (2020).mkv'));
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual([expect.stringMatching(/^Unsorted/)]);
});
