import { chmodSync, mkdirSync, renameSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  createEnvironment,
  generateFileSet,
  mountFileSystem,
  mountFuse,
  mountRemovableDisk,
  writeFixtures,
} from '../support/index.ts';

const FILES = { 'Films/Heat.1995.mkv': 99, 'Films/Ronin.1998.mkv': 99 };

test('a missing or empty source is offline and keeps its copies, until a scan accepts it as empty', async () => {
  const env = createEnvironment(FILES);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  renameSync(env.sourceDirectory, env.resolvePath('moved'));
  expect((await indexer.scanSource()).problem).toBe(
    `cannot read ${env.sourceDirectory}: no such file or directory`,
  );
  mkdirSync(env.sourceDirectory);
  expect((await indexer.scanSource()).problem).toBe(
    `cannot read ${env.sourceDirectory}: the directory is empty`,
  );
  expect([indexer.getSource().offline, indexer.listCopyPaths().length]).toEqual([1, 2]);
  expect((await indexer.scanSource({}, { acceptEmptySource: true })).problem).toBeNull();
  expect(indexer.listCopyPaths()).toEqual([]);
});

test('a missing source that is accepted as empty has no copies', async () => {
  const env = createEnvironment(FILES);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  rmSync(env.sourceDirectory, { recursive: true });
  await indexer.scanSource({}, { acceptEmptySource: true });
  expect(indexer.listCopyPaths()).toEqual([]);
});

test.each([
  ['an unrelated file', { 'stray.mkv': 9 }],
  ['the same directories', { 'Films/stray.txt': 9 }],
])(
  'an unmounted source with %s under its mount point is offline, and is not reread after remounting',
  async (_, underlyingFiles) => {
    const env = createEnvironment(underlyingFiles);
    const disk = mountRemovableDisk(env, env.sourceDirectory, FILES);
    const indexer = await env.openIndexer();
    await indexer.scanSource();
    const before = indexer.getInodesByPath();
    disk.detach();
    for (const _ of ['first scan', 'second scan'])
      expect((await indexer.scanSource()).problem).toContain(`nothing is mounted at ${env.sourceDirectory}`);
    expect([indexer.getSource().offline, indexer.getInodesByPath()]).toEqual([1, before]);
    disk.attach();
    expect(await indexer.scanSource()).toMatchObject({ readCount: 0, problem: null });
    expect([indexer.getSource().offline, indexer.getInodesByPath()]).toEqual([0, before]);
  },
);

test('a source that is unmounted during a scan keeps its copies', async () => {
  const env = createEnvironment({ 'stray.mkv': 9, '1599/stray.txt': 9 });
  const disk = mountRemovableDisk(
    env,
    env.sourceDirectory,
    generateFileSet(600, (index) => `${1000 + index}/x.mkv`),
  );
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  env.writeSourceFiles(generateFileSet(1500, (index) => `0/${index}.mkv`));
  indexer.library.onFileFound = () => {
    indexer.library.onFileFound = () => {};
    disk.detach();
  };
  await indexer.scanSource();
  expect(indexer.getSource().offline).toBe(1);
  expect(indexer.listCopyPaths().filter((path) => path.endsWith('x.mkv'))).toHaveLength(600);
});

test('a missing nested mount is reported, whether or not its mount point exists', async () => {
  const env = createEnvironment({ 'Alien.1979.mkv': 99 });
  const disk = mountRemovableDisk(env, env.resolveSourcePath('usb'), FILES);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  const problem = `cannot read usb: nothing is mounted at ${env.sourceDirectory}/usb`;
  disk.detach();
  expect((await indexer.scanSource()).problem).toBe(problem);
  rmdirSync(env.resolveSourcePath('usb'));
  expect((await indexer.scanSource()).problem).toBe(problem);
  expect([indexer.getSource().offline, indexer.listCopyPaths().length]).toEqual([0, 3]);
  disk.attach();
  expect(await indexer.scanSource()).toMatchObject({ readCount: 0, problem: null });
});

test('a watched source and a nested mount go offline and recover without a manual scan', async () => {
  const env = createEnvironment();
  const secondSource = env.createDirectory('second', { 'Alien.1979.mkv': 99 });
  const disks = [
    mountRemovableDisk(env, env.sourceDirectory, FILES),
    mountRemovableDisk(env, join(secondSource, 'usb'), FILES),
  ];
  const indexer = await env.openIndexer();
  indexer.addSource(secondSource);
  await indexer.watchSources();
  for (const disk of disks) disk.detach();
  await expect
    .poll(() => [indexer.getSource().offline, indexer.getSource(2).problem])
    .toEqual([1, expect.stringContaining('usb')]);
  for (const disk of disks) disk.attach();
  await expect.poll(() => [indexer.getSource().offline, indexer.getSource(2).problem]).toEqual([0, null]);
  expect([indexer.listCopyPaths(1).length, indexer.listCopyPaths(2).length]).toEqual([2, 3]);
});

test('a disk first mounted after the scan is detected, at the source root or below it', async () => {
  const env = createEnvironment();
  const secondSource = env.createDirectory('second', { 'usb/notes.txt': 9 });
  const indexer = await env.openIndexer();
  indexer.addSource(secondSource);
  await indexer.watchSources();
  for (const mountPoint of [env.sourceDirectory, join(secondSource, 'usb')])
    mountRemovableDisk(env, mountPoint, FILES);
  await expect.poll(() => [indexer.listCopyPaths(1).length, indexer.listCopyPaths(2).length]).toEqual([2, 2]);
});

test('unreadable paths are counted, and the copies below them are kept', async () => {
  const env = createEnvironment();
  const backingDirectory = env.createDirectory('backing', { ...FILES, 'a.mkv': 9 });
  // bindfs runs without DAC capabilities, so it returns EACCES even to root.
  await mountFuse(env, env.sourceDirectory, [
    'setpriv',
    '--bounding-set=-dac_override,-dac_read_search',
    'bindfs',
    '-f',
    backingDirectory,
  ]);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  writeFixtures(backingDirectory, { 'secret.mkv': 9 });
  for (const name of ['Films', 'secret.mkv']) chmodSync(join(backingDirectory, name), 0);
  expect(await indexer.scanSource()).toMatchObject({
    skipCounts: { unreadable: 2 },
    problem: 'cannot read Films: permission denied',
  });
  expect(indexer.listCopyPaths()).toEqual([...Object.keys(FILES), 'a.mkv']);
});

test('a source whose FUSE server was killed is offline', async () => {
  const env = createEnvironment();
  const server = await mountFuse(env, env.sourceDirectory, [
    'bindfs',
    '-f',
    env.createDirectory('backing', FILES),
  ]);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  server.process.kill('SIGKILL');
  await indexer.scanSource();
  expect([indexer.getSource().offline, indexer.listCopyPaths().length]).toEqual([1, 2]);
});

test('a hung source does not block other sources, and is offline after the timeout', {
  timeout: 90_000,
}, async () => {
  const env = createEnvironment();
  const server = await mountFuse(env, env.sourceDirectory, [
    'bindfs',
    '-f',
    env.createDirectory('backing', FILES),
  ]);
  const indexer = await env.openIndexer();
  indexer.addSource(env.createDirectory('second', { 'Alien.1979.mkv': 99 }));
  await indexer.scanSource();
  server.process.kill('SIGSTOP');
  const blockedScan = indexer.scanSource();
  expect(await indexer.scanSource({}, { sourceId: 2 })).toMatchObject({ readCount: 1 });
  expect((await blockedScan).problem).toContain('no answer for 40 s');
  expect([indexer.getSource().offline, indexer.listCopyPaths().length]).toEqual([1, 2]);
  server.process.kill('SIGCONT');
  await expect.poll(() => indexer.scanSource()).toMatchObject({ readCount: 0, problem: null });
});

test('an rclone mount is remote, and its inode numbers are ignored', async () => {
  const env = createEnvironment();
  await mountFuse(env, env.sourceDirectory, [
    'rclone',
    'mount',
    '--config=/dev/null',
    env.createDirectory('backing', FILES),
  ]);
  const indexer = await env.openIndexer();
  expect(await indexer.scanSource()).toMatchObject({ readCount: 2 });
  expect([indexer.getSource().kind, indexer.getCopy('Films/Heat.1995.mkv').fileId]).toEqual(['remote', '']);
  expect(await indexer.addSource(env.sourceDirectory, { kind: 'local' }).scanSource()).toMatchObject({
    readCount: 0,
  });
  expect(indexer.getSource().kind).toBe('local');
});

test('a midfs mount is never accessed, whether nested in a source, bind-mounted there or behind a symlink', async () => {
  const env = createEnvironment({ 'a.mkv': 9 });
  const server = await mountFuse(env, env.resolveSourcePath('mnt'), [
    'bindfs',
    '-f',
    '-o',
    'subtype=midfs',
    env.createDirectory('backing', FILES),
  ]);
  mountFileSystem(env.resolveSourcePath('bound'), '--bind', env.resolveSourcePath('mnt/Films'));
  const linkDirectory = env.createDirectory('links');
  symlinkSync(env.resolveSourcePath('mnt/Films'), join(linkDirectory, 'films'));
  server.process.kill('SIGSTOP');
  const indexer = await env.openIndexer();
  indexer.addSource(join(linkDirectory, 'films'));
  expect(await indexer.scanSource()).toMatchObject({ fileCount: 1, skipCounts: { ignored: 2 } });
  expect((await indexer.scanSource({}, { sourceId: 2 })).problem).toContain(
    'is a midfs mount; choose a source outside it',
  );
});
