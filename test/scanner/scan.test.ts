import {
  chmodSync,
  chownSync,
  cpSync,
  linkSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { expect, test } from 'vitest';
import { getUserPermission } from '../../dist/model/access.js';
import { MAX_INLINE_STAT_FILES } from '../../dist/scanner/limits.js';
import { createEnvironment, generateFileSet, MIB, markSettled, SETTLED_MTIME } from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';

test('scan events are ordered: NFOs, media, sidecars, then subdirectories', async () => {
  const indexer = await createEnvironment({
    'b/x.mkv': 9,
    'a/z.nfo': 9,
    'a/a.srt': 9,
    'a/n.mkv': 9,
    'a/m.mkv': 8 * MIB,
    'a/a/y.mkv': 9,
  }).openIndexer();
  expect(await indexer.scanSource()).toEqual({
    sourceId: 1,
    fileCount: 6,
    readCount: 6,
    unsettledCount: 0,
    skipCounts: {},
    problem: null,
  });
  expect(indexer.library.events.join(', ')).toBe(
    'began 1, entered /, entered /a, found a/z.nfo, found a/m.mkv, found a/n.mkv, found a/a.srt, ' +
      'entered /a/a, found a/a/y.mkv, left /a/a, left /a, entered /b, found b/x.mkv, left /b, left /, ended 1',
  );
});

test('the event order holds in a large directory and across many small ones', async () => {
  const files = {
    ...generateFileSet(1500, (index) => `a/${1000 + index}.mkv`),
    ...generateFileSet(500, (index) => `b/${1000 + index}/c/x.mkv`),
  };
  const indexer = await createEnvironment(files).openIndexer();
  await indexer.scanSource();
  const foundEvents = indexer.library.events.filter((event) => event.startsWith('found'));
  expect(foundEvents).toEqual(Object.keys(files).map((path) => `found ${path}`));
  expect(await indexer.scanSource()).toMatchObject({ fileCount: 2000, readCount: 0 });
});

test('file names may be invalid UTF-8 or contain a newline', async () => {
  const env = createEnvironment({ 'Two\nLines.2001.mkv': 9 });
  const directory = Buffer.concat([Buffer.from(env.sourceDirectory), Buffer.from('/caf\xe9', 'latin1')]);
  const file = Buffer.concat([directory, Buffer.from('/Am\xe9lie.2001.mkv', 'latin1')]);
  mkdirSync(directory);
  writeFileSync(file, 'film');
  markSettled(file);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect(indexer.listCopies().map((copy) => copy.path)).toEqual([
    'Two\nLines.2001.mkv',
    'caf\xe9/Am\xe9lie.2001.mkv',
  ]);
  expect(await indexer.scanSource()).toMatchObject({ fileCount: 2, readCount: 0 });
});

test('system files, symlinks and special files are counted and skipped', async () => {
  const systemDirectories = ['@eaDir', '#recycle', '$RECYCLE.BIN', '.Trash-1000', '.zfs'];
  const env = createEnvironment({
    ...generateFileSet(systemDirectories.length, (index) => `${systemDirectories[index]}/a.mkv`),
    ...{ '._x.mkv': 9, 'X.MKV': 9, '...And Justice for All (1979).mkv': 9, 'notes.txt': 9 },
  });
  await env.runCommand(['mkfifo', env.resolveSourcePath('x.mkv')]);
  symlinkSync('.', env.resolveSourcePath('loop'));
  symlinkSync(env.writeFile('outside/y.mkv', 9), env.resolveSourcePath('y.mkv'));
  const indexer = await env.openIndexer();
  expect((await indexer.scanSource()).skipCounts).toEqual({ ignored: 6, link: 2, special: 1, other: 1 });
  expect(indexer.listCopyPaths()).toEqual(['...And Justice for All (1979).mkv', 'X.MKV']);
});

test('ignore patterns match names at any depth, and paths from the root', async () => {
  const names = ['a/Privé/x.mkv', 'a/b.sample.mkv', 'top/x.mkv', 'a/top/x.mkv', 'a/b/c.avi', 'c.avi'];
  const indexer = await createEnvironment(names).openIndexer({
    ignore: ['privé/', '*.sample.*', '/top', 'a/**/*.avi', ''],
  });
  await indexer.scanSource();
  expect(indexer.listCopyPaths()).toEqual(['a/top/x.mkv', 'c.avi']);
});

test('a known file is missing once it is deleted, truncated, ignored or replaced by a symlink', async () => {
  const env = createEnvironment(generateFileSet(5, (index) => `${index}.mkv`));
  env.writeSourceFiles({ 'gone/deep/x.mkv': 9 });
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  for (const name of ['0.mkv', '1.mkv', 'gone']) rmSync(env.resolveSourcePath(name), { recursive: true });
  symlinkSync('4.mkv', env.resolveSourcePath('1.mkv'));
  env.writeSourceFiles({ '2.mkv': '' });
  await indexer.addSource(env.sourceDirectory, { ignore: ['3.*'] }).scanSource();
  expect(indexer.listCopyPaths()).toEqual(['4.mkv']);
});

test('an unchanged file is not reread, even after a rename', async () => {
  const env = createEnvironment({ 'old/Heat.1995.mkv': 2 * MIB, 'old/Heat.1995.en.srt': 9 });
  linkSync(env.resolveSourcePath('old/Heat.1995.mkv'), env.resolveSourcePath('abc.mkv'));
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  const before = indexer.getInodesByPath();
  expect(await indexer.scanSource()).toMatchObject({ fileCount: 3, readCount: 0 });
  renameSync(env.resolveSourcePath('old'), env.resolveSourcePath('new'));
  expect(await indexer.scanSource()).toMatchObject({ fileCount: 3, readCount: 0 });
  expect(indexer.listCopyPaths()).toEqual(['abc.mkv', 'new/Heat.1995.en.srt', 'new/Heat.1995.mkv']);
  expect(indexer.getInodesByPath()).toEqual(before);
});

test('deleting the last file of a directory is detected at any directory size', async () => {
  const fileCounts = [1, MAX_INLINE_STAT_FILES, MAX_INLINE_STAT_FILES + 1, MAX_INLINE_STAT_FILES + 2];
  const env = createEnvironment();
  for (const fileCount of fileCounts)
    env.writeSourceFiles({
      ...generateFileSet(fileCount - 1, (index) => `${fileCount}/${index}.mkv`),
      [`${fileCount}/z.mkv`]: 9,
    });
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  for (const fileCount of fileCounts) rmSync(env.resolveSourcePath(`${fileCount}/z.mkv`));
  await indexer.scanSource();
  expect(indexer.listCopyPaths().filter((path) => path.endsWith('z.mkv'))).toEqual([]);
});

test('new content with the same name, size and mtime is detected', async () => {
  const env = createEnvironment({ 'Heat.1995.mkv': 100 });
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  const { midhash } = indexer.getContent('Heat.1995.mkv');
  env.writeSourceFiles({ 'Heat.1995.mkv': 100 });
  await indexer.scanSource();
  expect(indexer.getContent('Heat.1995.mkv').midhash).not.toBe(midhash);
});

test('inodes are unchanged when the source is replaced by a copy, or its mtimes shift', async () => {
  const env = createEnvironment({ 'a/Heat.1995.mkv': 2 * MIB, 'Show.S01E02.mkv': 99 });
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  const before = indexer.getInodesByPath();
  expect(before).toHaveProperty([HEAT]);
  renameSync(env.sourceDirectory, env.resolvePath('old'));
  cpSync(env.resolvePath('old'), env.sourceDirectory, { recursive: true, preserveTimestamps: true });
  await indexer.scanSource();
  expect(indexer.getInodesByPath()).toEqual(before);
  const hourLater = SETTLED_MTIME.getTime() / 1000 + 3600;
  for (const path of indexer.listCopyPaths()) utimesSync(env.resolveSourcePath(path), hourLater, hourLater);
  await indexer.scanSource();
  expect(indexer.getInodesByPath()).toEqual(before);
});

test('files deleted during a scan are counted, and the others are indexed', async () => {
  const env = createEnvironment(
    generateFileSet(3000, (index) => `${index < 10 ? 'a' : 'b'}/${1000 + index}.mkv`),
  );
  const indexer = await env.openIndexer();
  indexer.library.onFileFound = () => {
    if (indexer.listCopies().length === 11) rmSync(env.resolveSourcePath('b'), { recursive: true });
  };
  const report = await indexer.scanSource();
  expect(report.skipCounts.vanished).toBeGreaterThan(0);
  expect(report.problem).toBeNull();
  expect(indexer.listCopyPaths()).toHaveLength(10);
});

test('a scan skips the state directory and nested sources', async () => {
  const env = createEnvironment({ 'a.mkv': 9, 'inner/b.mkv': 9, 'state/c.mkv': 9 });
  const indexer = await env.openIndexer({ stateDirectory: env.resolveSourcePath('state') });
  indexer.addSource(env.resolveSourcePath('inner'));
  await Promise.all([indexer.scanSource(), indexer.scanSource({}, { sourceId: 2 })]);
  expect([indexer.listCopyPaths(1), indexer.listCopyPaths(2)]).toEqual([['a.mkv'], ['b.mkv']]);
});

test("a directory's traverse permission includes all its ancestors, also outside the source", async () => {
  const env = createEnvironment({ 'open/a.mkv': 9, 'team/deep/b.mkv': 9 });
  chmodSync(env.rootDirectory, 0o700);
  chownSync(env.resolveSourcePath('team'), 0, 1234);
  chmodSync(env.resolveSourcePath('team'), 0o750);
  const indexer = await env.openIndexer();
  const getTraversePermissions = () =>
    ['open', 'team/deep'].map((path) => indexer.findDirectory(path)?.traversePermission);
  await indexer.scanSource();
  expect(getTraversePermissions()).toEqual([
    getUserPermission(process.getuid()),
    getUserPermission(process.getuid()),
  ]);
  chmodSync(env.rootDirectory, 0o755);
  await indexer.scanSource();
  expect(getTraversePermissions()).toEqual([null, 1234]);
});

test('a source given as a symlink is scanned, and its real path is stored', async () => {
  const env = createEnvironment();
  env.writeFile('real/a.mkv', 9);
  symlinkSync('real/../real', env.resolvePath('link'));
  const indexer = await env.openIndexer({ root: env.resolvePath('link') });
  await indexer.scanSource();
  expect(indexer.listCopyPaths()).toEqual(['a.mkv']);
  expect(indexer.getSource()).toMatchObject({
    realRoot: env.resolvePath('real'),
    kind: 'local',
    disk: expect.any(String),
  });
});
