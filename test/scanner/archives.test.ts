import { hash } from 'node:crypto';
import { chmodSync, chownSync, linkSync, mkdirSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { iterateDuplicateGroups } from '../../dist/reports/duplicates.js';
import { FileOpener } from '../../dist/vfs/file-opener.js';
import {
  createEnvironment,
  flipByte,
  generateBytes,
  generateLargeContent,
  MIB,
  UNSAMPLED_OFFSET,
} from '../support/index.ts';
import { buildRarSet } from '../support/rar.ts';

const MOVIE = generateLargeContent('movie');
const RELEASE = 'Heat.1995.1080p.BluRay.x264-GRP';
const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const MEMBER = `${RELEASE}/grp-heat.rar/grp-heat.mkv`;
const MIDDLE_VOLUME = `${RELEASE}/grp-heat.r01`;
const VOLUMES = buildRarSet(`${RELEASE}/grp-heat`, { 'grp-heat.mkv': MOVIE }, { volumeBytes: 700_000 });

async function scanFiles(files) {
  const env = createEnvironment(files);
  const indexer = await env.openIndexer();
  const report = await indexer.scanSource();
  const openFile = (path) => new FileOpener(indexer.catalog, () => {}).open(indexer.getInodesByPath()[path]);
  return { env, indexer, report, openFile };
}

async function readRange(file, position = 0, length = file.size) {
  const bytes = Buffer.alloc(length);
  return bytes.subarray(0, await file.read(bytes, position));
}

async function hashCopies(indexer) {
  const { scheduler } = indexer.createScheduler();
  for (const copy of indexer.listCopies())
    indexer.library.recordHashes(copy, await scheduler.rehashCopy(copy, ['sha256']));
  indexer.library.commitEvents();
}

test('members are classified as if they were unpacked, with the sidecars inside and beside the set', async () => {
  const inner = { 'Subs/grp-heat.fr.srt': generateBytes('fr'), 'grp-heat.en.srt': generateBytes('en') };
  const { indexer, report } = await scanFiles({
    ...buildRarSet(
      `${RELEASE}/grp-heat`,
      { 'grp-heat.mkv': MOVIE, ...inner, 'setup.exe': generateBytes('exe') },
      { volumeBytes: MIB },
    ),
    [`${RELEASE}/grp-heat.de.srt`]: 'de',
    ...buildRarSet(
      'Alien.1979.720p',
      { 'a8f3kq0zx7.mkv': generateBytes('alien') },
      { format: 5, volumeBytes: 900 },
    ),
    'LOST.S01/A.RAR': buildRarSet('a', {
      'Lost.S01E01.mkv': generateBytes('1'),
      'Lost.S01E02.mkv': generateBytes('2'),
    })['a.rar'],
  });
  expect(indexer.listEntryPaths()).toEqual([
    'Movies/Alien (1979)/Alien (1979).mkv',
    'Movies/Heat (1995)/Heat (1995).de.srt',
    'Movies/Heat (1995)/Heat (1995).en.srt',
    'Movies/Heat (1995)/Heat (1995).fr.srt',
    HEAT,
    'Shows/Lost/Season 01/Lost - S01E01.mkv',
    'Shows/Lost/Season 01/Lost - S01E02.mkv',
  ]);
  expect(report.skipCounts).toEqual({ other: 1 });
});

test('reads any range, also after the set is moved', async () => {
  const { env, indexer, openFile } = await scanFiles(VOLUMES);
  const inodes = indexer.getInodesByPath();
  const file = await openFile(HEAT);
  renameSync(env.resolveSourcePath(RELEASE), env.resolveSourcePath(`${RELEASE}.moved`));
  for (const [position, length] of [
    [0, 4 * MIB],
    [699_999, 2],
    [700_000, 700_000],
    [MOVIE.length - 1, 9],
    [MOVIE.length, 9],
  ])
    expect(
      (await readRange(file, position, length)).equals(MOVIE.subarray(position, position + length)),
    ).toBe(true);
  file.close();
  await indexer.scanSource();
  expect(indexer.getInodesByPath()).toEqual(inodes);
});

test('a rescan reads neither a listed set nor a skipped one', async () => {
  const compressed = buildRarSet('packed', [{ name: 'a.mkv', content: MOVIE, isCompressed: true }], {
    volumeBytes: 2 * MIB,
  });
  const { indexer, report } = await scanFiles({ ...VOLUMES, ...compressed });
  expect(report).toMatchObject({ fileCount: 1, readCount: 1, skipCounts: { archive: 2 } });
  indexer.library.recordArchive = () => expect.unreachable();
  expect(await indexer.scanSource()).toEqual({ ...report, readCount: 0 });
});

test.each([
  ['overwritten', (env) => env.writeSourceFile(MIDDLE_VOLUME, flipByte(VOLUMES[MIDDLE_VOLUME], 690_000))],
  ['truncated', (env) => truncateSync(env.resolveSourcePath(MIDDLE_VOLUME), 100)],
  ['deleted', (env) => rmSync(env.resolveSourcePath(MIDDLE_VOLUME))],
  [
    'replaced',
    (env) =>
      renameSync(
        env.writeFile('new', flipByte(VOLUMES[MIDDLE_VOLUME], 690_000)),
        env.resolveSourcePath(MIDDLE_VOLUME),
      ),
  ],
])('a member fails to open once a volume is %s', async (_change, changeVolume) => {
  const { env, openFile } = await scanFiles(VOLUMES);
  const file = await openFile(HEAT);
  changeVolume(env);
  await expect(openFile(HEAT)).rejects.toThrow(/has changed|no such file/i);
  await expect(file.revalidate(false)).rejects.toThrow('volume grp-heat.r01 has changed');
  file.close();
});

test('an open member fails to read a volume that has been written to', async () => {
  const { env, openFile } = await scanFiles(VOLUMES);
  const file = await openFile(HEAT);
  await readRange(file);
  env.writeSourceFile(MIDDLE_VOLUME, flipByte(VOLUMES[MIDDLE_VOLUME], 5000), new Date());
  expect(file.tryRead(Buffer.alloc(10), 1_400_000)).toBe(false);
  await expect(readRange(file)).rejects.toThrow('volume grp-heat.r01 has changed');
  file.close();
});

test('a hard link to the volumes keeps the member readable, and has its own volume names', async () => {
  const { env, indexer, openFile } = await scanFiles(VOLUMES);
  mkdirSync(env.resolveSourcePath('seed'));
  for (const path of Object.keys(VOLUMES))
    linkSync(env.resolveSourcePath(path), env.resolveSourcePath(`seed/other${path.slice(-4)}`));
  (await openFile(HEAT)).close();
  await indexer.scanSource();
  await hashCopies(indexer);
  const [{ copies, reclaimable }] = iterateDuplicateGroups(indexer.catalog);
  expect([copies.map(({ status }) => status), reclaimable]).toEqual([['original', 'hardlink'], 0]);
});

test('a member has the permissions of its most restricted volume', async () => {
  const { env, indexer } = await scanFiles(VOLUMES);
  const volumePath = env.resolveSourcePath(MIDDLE_VOLUME);
  for (const path of Object.keys(VOLUMES)) chmodSync(env.resolveSourcePath(path), 0o644);
  chmodSync(volumePath, 0o640);
  await indexer.scanSource();
  expect(indexer.getCopy(MEMBER)).toMatchObject({ mode: 0o440, uid: 0, gid: 0 });
  chownSync(volumePath, 1234, 5678);
  await indexer.scanSource();
  expect(indexer.getCopy(MEMBER)).toMatchObject({ mode: 0o440, uid: 1234, gid: 5678 });
  chmodSync(env.resolveSourcePath(`${RELEASE}/grp-heat.rar`), 0o640);
  await indexer.scanSource();
  expect(indexer.getCopy(MEMBER).mode).toBe(0);
});

test('a watched set appears when its download completes, and disappears with a volume', async () => {
  const { [MIDDLE_VOLUME]: lastToArrive, ...otherVolumes } = VOLUMES;
  const env = createEnvironment(otherVolumes);
  const indexer = await env.openIndexer();
  await indexer.watchSources();
  const waitForPaths = (paths) => expect.poll(() => indexer.listEntryPaths()).toEqual(paths);
  expect(indexer.listEntryPaths()).toEqual([]);
  env.writeSourceFile(MIDDLE_VOLUME, lastToArrive, new Date());
  await waitForPaths([HEAT]);
  const inodes = indexer.getInodesByPath();
  for (const path of [MIDDLE_VOLUME, `${RELEASE}/grp-heat.rar`]) {
    rmSync(env.resolveSourcePath(path));
    await waitForPaths([]);
    env.writeSourceFile(path, VOLUMES[path]);
    await waitForPaths([HEAT]);
  }
  expect(indexer.getInodesByPath()).toEqual(inodes);
});

test('a set with a download marker waits for its removal', async () => {
  const { env, indexer } = await scanFiles({ ...VOLUMES, [`${MIDDLE_VOLUME}.aria2`]: 'marker' });
  expect(indexer.listEntryPaths()).toEqual([]);
  rmSync(env.resolveSourcePath(`${MIDDLE_VOLUME}.aria2`));
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual([HEAT]);
});

test('only unpacked copies are reclaimable, and only once the member is verified too', async () => {
  const unpackedPath = `${RELEASE}/grp-heat.mkv`;
  const secondSet = buildRarSet('backup/Heat.1995', { 'Heat.1995.mkv': MOVIE }, { format: 5 });
  const { env, indexer } = await scanFiles({ [unpackedPath]: MOVIE, ...VOLUMES, ...secondSet });
  const getGroup = () => iterateDuplicateGroups(indexer.catalog).next().value;
  expect(indexer.listEntryPaths()).toEqual([HEAT]);
  expect(getGroup()).toMatchObject({ reclaimable: 0, probablyReclaimable: MOVIE.length });
  await hashCopies(indexer);
  expect(indexer.getContent(MEMBER).sha256).toBe(hash('sha256', MOVIE));
  expect(getGroup()).toMatchObject({
    reclaimable: MOVIE.length,
    copies: [
      { path: env.resolveSourcePath(MEMBER), status: 'original' },
      { path: env.resolveSourcePath('backup/Heat.1995.rar/Heat.1995.mkv'), status: 'archived' },
      { path: env.resolveSourcePath(unpackedPath), status: 'verified' },
    ],
  });
});

test('a member whose full hash shows a wrong CRC leaves the library until its volume is repaired', async () => {
  const firstVolume = `${RELEASE}/grp-heat.rar`;
  const { env, indexer } = await scanFiles({
    ...VOLUMES,
    [firstVolume]: flipByte(VOLUMES[firstVolume], UNSAMPLED_OFFSET),
  });
  await hashCopies(indexer);
  expect((await indexer.scanSource()).skipCounts).toEqual({ archive: 1 });
  expect(indexer.listEntryPaths()).toEqual([]);
  env.writeSourceFile(firstVolume, VOLUMES[firstVolume]);
  await indexer.scanSource();
  await hashCopies(indexer);
  expect(indexer.listEntryPaths()).toEqual([HEAT]);
});

test('member names cannot leave the archive or put control characters in the tree', async () => {
  const names = ['../../Heat.1995.mkv', '/root/a\n\x1b.mkv', '__MACOSX/._b.mkv', 'inner.rar'];
  const members = names.map((name) => ({ name, content: generateBytes(name) }));
  const { indexer, report } = await scanFiles(buildRarSet('x', members, { format: 5 }));
  expect(indexer.listCopyPaths()).toEqual(['x.rar/root/a__.mkv']);
  expect(report.skipCounts).toEqual({ archive: 2, ignored: 1 });
});

test('an ignore file applies to members', async () => {
  const members = { 'Heat.1995.mkv': generateBytes('heat'), 'Bonus/Alien.1979.mkv': generateBytes('alien') };
  const { env, indexer } = await scanFiles({ ...buildRarSet('a/x', members), '.ignore': 'Bonus/' });
  expect(indexer.listEntryPaths()).toEqual([HEAT]);
  rmSync(env.resolveSourcePath('.ignore'));
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toHaveLength(2);
});

test('sets in one directory keep their own subtitles and disc files, although the member names are equal', async () => {
  const buildSet = (stem, names) =>
    buildRarSet(
      stem,
      names.map((name) => ({ name, content: generateBytes(stem + name) })),
    );
  const discFiles = ['VIDEO_TS/VIDEO_TS.IFO', 'VIDEO_TS/VTS_01_1.VOB'];
  const { indexer } = await scanFiles({
    ...buildSet('Alien.1979', ['video.mkv', 'video.en.srt']),
    ...buildSet('Heat.1995', ['video.mkv', 'video.fr.srt']),
    ...buildSet('Dune (1984)/a', discFiles),
    ...buildSet('Dune (1984)/b', discFiles),
  });
  const paths = indexer.listEntryPaths();
  expect(paths.filter((path) => path.endsWith('.srt'))).toEqual([
    'Movies/Alien (1979)/Alien (1979).en.srt',
    'Movies/Heat (1995)/Heat (1995).fr.srt',
  ]);
  const getDisc = (path) => JSON.parse(indexer.getCopy(`Dune (1984)/${path}`).details).disc;
  expect(['a', 'b'].map((stem) => discFiles.map((name) => getDisc(`${stem}.rar/${name}`)))).toEqual([
    [0, 0],
    [1, 1],
  ]);
  expect(paths).toHaveLength(8);
});

test('a set with a hole in a volume is incomplete', async () => {
  const env = createEnvironment(buildRarSet('a', { 'Heat.1995.mkv': MOVIE }));
  await env.runCommand([
    'fallocate',
    '--punch-hole',
    '--offset=256K',
    '--length=512K',
    env.resolveSourcePath('a.rar'),
  ]);
  const indexer = await env.openIndexer();
  expect((await indexer.scanSource({ settleSeconds: 0 })).skipCounts).toEqual({ archive: 1 });
});
