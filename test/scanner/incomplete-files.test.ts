import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  openSync,
  readFileSync,
  rmSync,
  truncateSync,
  utimesSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createEnvironment, MIB, markSettled, mountFileSystem } from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';

function fillRanges(path: string, ...ranges: [fromMib: number, toMib: number][]): void {
  const fd = openSync(path, 'r+');
  for (const [from, to] of ranges) writeSync(fd, randomBytes((to - from) * MIB), 0, null, from * MIB);
  closeSync(fd);
  markSettled(path);
}

function createSparseSource(name: string, sizeMib: number) {
  const env = createEnvironment();
  const path = env.writeSourceFile(name, '');
  truncateSync(path, sizeMib * MIB);
  return { env, path };
}

test('a preallocated download is incomplete until it is fully written, even after a recheck', async () => {
  const env = createEnvironment();
  const image = env.writeFile('disk.img', '');
  truncateSync(image, 48 * MIB);
  await env.runCommand(['mkfs.ext4', '-q', image]);
  const path = `${mountFileSystem(env.sourceDirectory, '-o', 'loop', image)}/Heat.1995.mkv`;
  await env.runCommand(['fallocate', '--length', '16MiB', path]);
  fillRanges(path, [0, 1], [7, 9], [15, 16]);
  readFileSync(path);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(['Incomplete/src/Heat.1995.mkv']);
  // These bytes are still only in the page cache.
  fillRanges(path, [1, 7], [9, 15]);
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual([HEAT]);
});

test('a download that is padded with zeros and has only its middle is incomplete', async () => {
  const env = createEnvironment({ 'Heat.1995.mkv': Buffer.alloc(16 * MIB) });
  fillRanges(env.resolveSourcePath('Heat.1995.mkv'), [7, 9]);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(['Incomplete/src/Heat.1995.mkv']);
});

test('a sparse download is incomplete until its last hole is filled', async () => {
  const { env, path } = createSparseSource('Heat.1995.mkv', 16);
  const indexer = await env.openIndexer();
  for (const ranges of [
    [
      [0, 1],
      [15, 16],
    ],
    [[6, 10]],
  ] as [number, number][][]) {
    fillRanges(path, ...ranges);
    await indexer.scanSource();
    expect(indexer.listEntryPaths()).toEqual(['Incomplete/src/Heat.1995.mkv']);
    expect(indexer.getContent('Heat.1995.mkv').midhash).toBeNull();
  }
  fillRanges(path, [1, 6], [10, 15]);
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual([HEAT]);
});

test('a disc image with few holes is complete', async () => {
  const { env, path } = createSparseSource('Heat.1995.iso', 32);
  fillRanges(path, [0, 3], [4, 32]);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect(indexer.getCopy('Heat.1995.iso').incomplete).toBeNull();
  expect((await indexer.scanSource()).readCount).toBe(0);
});

test('a zero-filled middle marks a file as incomplete, unless it is small or its format may contain zeros', async () => {
  const zeros = Buffer.alloc(2 * MIB);
  const indexer = await createEnvironment({
    'a.mkv': zeros,
    'b.wav': zeros,
    'c.iso': zeros,
    'd.mkv': zeros.subarray(MIB),
  }).openIndexer();
  await indexer.scanSource();
  expect(indexer.listCopies().map((copy) => copy.incomplete)).toEqual(['blank', null, null, null]);
});

test('a download marker makes a file, or a whole directory, incomplete while the marker exists', async () => {
  const env = createEnvironment({ 'Heat.1995.mkv': 99, 'Pack/Deep/Show.S01E01.mkv': 99 });
  const markers = [env.resolveSourcePath('Heat.1995.mkv.aria2'), env.resolveSourcePath('Pack.aria2')];
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  for (const marker of markers) writeFileSync(marker, 'x');
  await indexer.scanSource();
  expect(indexer.listCopies().map((copy) => copy.incomplete)).toEqual(['marker', 'marker']);
  expect((await indexer.scanSource()).readCount).toBe(0);
  for (const marker of markers) rmSync(marker);
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual([HEAT, 'Shows/Show/Season 01/Show - S01E01.mkv']);
});

test('incomplete files are classified only with includeIncomplete', async () => {
  const { env, path } = createSparseSource('Heat.1995.mkv', 8);
  fillRanges(path, [0, 1]);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  await indexer.scanSource({ includeIncomplete: true });
  expect(indexer.listEntryPaths()).toEqual([HEAT]);
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(['Incomplete/src/Heat.1995.mkv']);
});

test('temporary names and empty files are skipped', async () => {
  const indexer = await createEnvironment({
    'x.mkv.part': 9,
    'x.mkv.!qB': 9,
    '_UNPACK_x/x.mkv': 9,
    'empty.mkv': '',
  }).openIndexer();
  expect(await indexer.scanSource()).toMatchObject({ fileCount: 0, skipCounts: { temporary: 3, empty: 1 } });
});

test('a single scan indexes new and future-dated files, and skips a file that is still growing', async () => {
  const env = createEnvironment();
  for (const name of ['new.mkv', 'future.mkv', 'growing.mkv'])
    writeFileSync(env.resolveSourcePath(name), name);
  utimesSync(env.resolveSourcePath('future.mkv'), 4_000_000_000, 4_000_000_000);
  const appendTimer = setInterval(() => appendFileSync(env.resolveSourcePath('growing.mkv'), 'more'), 20);
  onTestFinished(() => clearInterval(appendTimer));
  const indexer = await env.openIndexer();
  expect(await indexer.scanSource({ settleSeconds: 1.5 })).toMatchObject({
    fileCount: 3,
    readCount: 2,
    unsettledCount: 1,
  });
  expect(indexer.listCopyPaths()).toEqual(['future.mkv', 'new.mkv']);
  clearInterval(appendTimer);
  expect(await indexer.scanSource()).toMatchObject({ fileCount: 3, readCount: 1, unsettledCount: 0 });
});

test('a video is not indexed until its NFO has settled', async () => {
  const env = createEnvironment({ 'x/Heat.1986.mkv': 99 });
  writeFileSync(
    env.resolveSourcePath('x/Heat.1986.nfo'),
    '<movie><title>Heat</title><year>1995</year></movie>',
  );
  const indexer = await env.openIndexer();
  expect(await indexer.scanSource({ settleSeconds: 1.5 })).toMatchObject({
    fileCount: 2,
    readCount: 2,
    unsettledCount: 0,
  });
  expect(indexer.library.events.filter((event) => event.startsWith('found'))).toEqual([
    'found x/Heat.1986.nfo',
    'found x/Heat.1986.mkv',
  ]);
});
