import {
  appendFileSync,
  chmodSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { getUserPermission } from '../../dist/model/access.js';
import {
  createEnvironment,
  type FileSet,
  generateFileSet,
  mountFuse,
  writeFixtures,
} from '../support/index.ts';
import { SCAN_SETTINGS } from '../support/indexer.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';

async function createWatchedSource(files: FileSet, settings = {}) {
  const env = createEnvironment(files);
  const indexer = await env.openIndexer();
  await indexer.watchSources(settings);
  return { env, indexer };
}

test('a complete file that is moved in appears without settle time, and no other directory is listed', async () => {
  const { env, indexer } = await createWatchedSource({ 'a/x.mkv': 9, 'b/y.mkv': 9 }, { settleSeconds: 3600 });
  renameSync(env.writeFile('download', 99), env.resolveSourcePath('b/Heat.1995.mkv'));
  await expect.poll(() => indexer.listEntryPaths()).toContain(HEAT);
  expect(indexer.library.events).toEqual([
    'began 1',
    'entered /b',
    'found b/Heat.1995.mkv',
    'left /b',
    'ended 1',
  ]);
});

test('a new directory is watched immediately, with one watch until it is removed', async () => {
  const { env, indexer } = await createWatchedSource({ 'x.mkv': 9, 'y.mkv': 9 });
  mkdirSync(env.resolveSourcePath('a/b'), { recursive: true });
  writeFileSync(env.resolveSourcePath('a/b/Heat.1995.mkv'), 'film');
  await expect.poll(() => indexer.listEntryPaths()).toContain(HEAT);
  expect(indexer.scanner.getProgress()).toMatchObject([{ watchCount: 3, unsettledCount: 0 }]);
  renameSync(env.resolveSourcePath('a'), env.resolvePath('a'));
  await expect.poll(() => indexer.listEntryPaths()).not.toContain(HEAT);
  expect(indexer.scanner.getProgress()).toMatchObject([{ watchCount: 1 }]);
});

test('a renamed directory keeps its entries and is still watched', async () => {
  const { env, indexer } = await createWatchedSource({ 'old/deep/Heat.1995.mkv': 99 });
  const before = indexer.getInodesByPath();
  renameSync(env.resolveSourcePath('old'), env.resolveSourcePath('new'));
  await expect.poll(() => indexer.listCopyPaths()).toEqual(['new/deep/Heat.1995.mkv']);
  expect(indexer.getInodesByPath()).toEqual(before);
  await sleep(300);
  env.writeSourceFiles({ 'new/deep/x.mkv': 9 });
  await expect.poll(() => indexer.listCopyPaths()).toContain('new/deep/x.mkv');
});

test('a move between sources starts both scans before either ends', async () => {
  const env = createEnvironment({ 'Heat.1995.mkv': 99, 'x.mkv': 9 });
  const secondSource = env.createDirectory('second');
  const indexer = await env.openIndexer();
  indexer.addSource(secondSource);
  await indexer.watchSources();
  const before = indexer.getInodesByPath();
  renameSync(env.resolveSourcePath('Heat.1995.mkv'), join(secondSource, 'Heat.1995.mkv'));
  await expect
    .poll(() => indexer.library.events.filter((event) => event.startsWith('ended')))
    .toHaveLength(2);
  expect(indexer.library.events.slice(0, 2).sort()).toEqual(['began 1', 'began 2']);
  expect([indexer.listCopyPaths(2), indexer.getInodesByPath()]).toEqual([['Heat.1995.mkv'], before]);
});

test('a growing file is read once, when it has settled', async () => {
  const { env, indexer } = await createWatchedSource({ 'x.mkv': 9 }, { settleSeconds: 1 });
  for (let writeCount = 0; writeCount < 80; writeCount++) {
    appendFileSync(env.resolveSourcePath('Heat.1995.mkv'), 'more');
    await sleep(20);
  }
  await expect.poll(() => indexer.listEntryPaths()).toContain(HEAT);
  expect(indexer.getCopy('Heat.1995.mkv').size).toBe(320);
  expect(indexer.library.events.filter((event) => event.startsWith('found'))).toHaveLength(1);
  expect(indexer.library.events.filter((event) => event.startsWith('began')).length).toBeLessThan(12);
});

test('a download in a directory with a marker is classified when the marker is deleted', async () => {
  const { env, indexer } = await createWatchedSource({ 'Pack.aria2': 9, 'Pack/x.mkv': 9 });
  env.writeSourceFiles({ 'Pack/Heat.1995.mkv': 99 });
  await expect.poll(() => indexer.listEntryPaths()).toContain('Incomplete/src/Pack/Heat.1995.mkv');
  rmSync(env.resolveSourcePath('Pack.aria2'));
  await expect.poll(() => indexer.listEntryPaths()).toContain(HEAT);
});

test.each(['', 'a'])('chmod 700 on directory "%s" makes its descendants owner-only', async (directory) => {
  const env = createEnvironment({ 'a/b/x.mkv': 9 });
  chmodSync(env.sourceDirectory, 0o700);
  const indexer = await env.openIndexer();
  await indexer.watchSources();
  chmodSync(env.sourceDirectory, 0o755);
  await expect.poll(() => indexer.findDirectory('a/b')?.traversePermission).toBeNull();
  chmodSync(env.resolveSourcePath(directory), 0o700);
  await expect
    .poll(() => indexer.findDirectory('a/b')?.traversePermission)
    .toBe(getUserPermission(process.getuid()));
});

test('all files are found after an inotify queue overflow', async () => {
  const { env, indexer } = await createWatchedSource({ 'a/x.mkv': 9 });
  const queueCapacity = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  // This loop blocks the thread that reads the events, so the queue overflows.
  for (let count = 0; count <= queueCapacity; count++)
    appendFileSync(env.resolveSourcePath(`${count % 2}.txt`), 'x');
  env.writeSourceFiles(generateFileSet(200, (index) => `a/${index}/x.mkv`));
  await expect.poll(() => indexer.listCopyPaths()).toHaveLength(201);
});

test('a source is polled when watching is disabled', async () => {
  const { env, indexer } = await createWatchedSource(
    { 'x.mkv': 9 },
    { watch: false, pollIntervalSeconds: 0.2 },
  );
  env.writeSourceFiles({ 'Heat.1995.mkv': 99 });
  await expect.poll(() => indexer.listEntryPaths()).toContain(HEAT);
  expect(indexer.scanner.getProgress()).toMatchObject([{ watchCount: 0 }]);
});

test('changes without an inotify event are found by a recheck or by the periodic scan', async () => {
  const env = createEnvironment();
  const backingDirectory = env.createDirectory('backing', { 'a/x.mkv': 9, 'a/y.mkv': 9 });
  await mountFuse(env, env.sourceDirectory, ['bindfs', '-f', backingDirectory]);
  const indexer = await env.openIndexer();
  await indexer.watchSources({ rescanIntervalSeconds: 3 });
  rmSync(join(backingDirectory, 'a/x.mkv'));
  writeFixtures(backingDirectory, { 'z.mkv': 9 });
  indexer.scanner.recheckCopy(indexer.getCopy('a/x.mkv'));
  await expect.poll(() => indexer.listCopyPaths()).toEqual(['a/y.mkv']);
  await expect.poll(() => indexer.listCopyPaths()).toEqual(['a/y.mkv', 'z.mkv']);
});

test('changes to irrelevant files start no scan', async () => {
  const { env, indexer } = await createWatchedSource({ 'x.mkv': 9 });
  indexer.scanner.watchSources(SCAN_SETTINGS);
  env.writeSourceFiles({ 'notes.txt': 9, 'y.mkv.part': 9, '.hidden.mkv': 9 });
  await sleep(500);
  expect(indexer.library.events).toEqual([]);
});

test('a deactivated source is no longer watched, and its running scan is cancelled', async () => {
  const indexer = await createEnvironment(generateFileSet(500, (index) => `${index}.mkv`)).openIndexer();
  indexer.scanner.watchSources(SCAN_SETTINGS);
  await expect.poll(() => indexer.library.scanningSourceIds, { interval: 1 }).toEqual([1]);
  indexer.library.deactivateSources([1]);
  indexer.scanner.watchSources(SCAN_SETTINGS);
  const events = [...indexer.library.events];
  await sleep(500);
  expect([indexer.scanner.getProgress(), indexer.library.scanningSourceIds, indexer.library.events]).toEqual([
    [],
    [],
    events,
  ]);
});

test('a text file is found once a media file has its stem, whichever arrives first', async () => {
  const { env, indexer } = await createWatchedSource({ 'a.flac': 9, 'b.txt': 9, 'c.txt': 9 });
  env.writeSourceFiles({ 'a.txt': 9, 'b.flac': 9 });
  await expect.poll(() => indexer.listCopyPaths()).toEqual(['a.flac', 'a.txt', 'b.flac', 'b.txt']);
});
