import { expect, it } from 'vitest';
import { createEnvironment } from '../support/index.ts';
import { openSyntheticIndexer, runSyntheticScan } from '../support/synthetic-scan.ts';

const DAY_MS = 24 * 60 * 60_000;
const getTime = (year: number) => Date.UTC(year, 0, 1);

async function openLibrary() {
  const env = createEnvironment();
  const indexer = await openSyntheticIndexer(env, ['a']);
  const getEntryTime = (title: string) => {
    const inode = indexer.getInodesByPath()[`Movies/${title} (1995)/${title} (1995).mkv`];
    return indexer.catalog.entries.findByInode(inode).mtime / 1000;
  };
  return { env, indexer, getEntryTime };
}

it('a first scan dates each file from when it reached its disk, but never in the future', async () => {
  const { indexer, getEntryTime } = await openLibrary();
  const startTime = Date.now();
  runSyntheticScan(indexer, 'a', [
    { path: 'a/Heat.1995.mkv', mtime: getTime(2007), ctime: getTime(2019) },
    { path: 'a/Casino.1995.mkv', mtime: getTime(2098), ctime: getTime(2021) },
    { path: 'a/Babe.1995.mkv', mtime: getTime(2098), ctime: getTime(2098) },
  ]);
  expect([getEntryTime('Heat'), getEntryTime('Casino')]).toEqual([getTime(2019), getTime(2021)]);
  expect(getEntryTime('Babe')).toBeGreaterThanOrEqual(startTime);
  expect(getEntryTime('Babe')).toBeLessThanOrEqual(Date.now());
});

it.each([2007, 2098])(
  'a later scan dates a file of %i from its arrival, and keeps other times',
  async (year) => {
    const { indexer, getEntryTime } = await openLibrary();
    runSyntheticScan(indexer, 'a', [{ path: 'a/Heat.1995.mkv', ctime: getTime(2019) }]);
    const startTime = Date.now();
    runSyntheticScan(indexer, 'a', [{ path: 'a/Babe.1995.mkv', mtime: getTime(year), ctime: getTime(year) }]);
    indexer.library.relayoutFiles({ dryRun: false });
    expect(getEntryTime('Heat')).toBe(getTime(2019));
    expect(getEntryTime('Babe')).toBeGreaterThanOrEqual(startTime);
    expect(getEntryTime('Babe')).toBeLessThanOrEqual(Date.now());
  },
);

it('ls --new lists the files that arrived within a duration, newest first', async () => {
  const { env, indexer } = await openLibrary();
  const now = Date.now();
  runSyntheticScan(indexer, 'a', [
    { path: 'a/Heat.1995.mkv', ctime: now - 2 * DAY_MS },
    { path: 'a/Babe.1995.mkv', ctime: now - 6 * DAY_MS },
    { path: 'a/Casino.1995.mkv', ctime: now - 8 * DAY_MS },
    { path: 'a/Lost.S01E01.mkv', ctime: now - DAY_MS },
  ]);
  expect(await env.runCliJson('ls', '--new', '7d', 'Movies')).toMatchObject([
    { path: 'Movies/Heat (1995)/Heat (1995).mkv', added: new Date(now - 2 * DAY_MS).toISOString() },
    { path: 'Movies/Babe (1995)/Babe (1995).mkv', added: new Date(now - 6 * DAY_MS).toISOString() },
  ]);
  expect((await env.runCli('ls', '--new', '36H')).trim()).toBe('Shows/Lost/Season 01/Lost - S01E01.mkv');
  expect(await env.tryCli('ls', '--new', 'soon')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('7d'),
  });
});
