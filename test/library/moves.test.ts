import { appendFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { createEnvironment, generateBytes, generateLargeContent, MIB, waitUntil } from '../support/index.ts';
import { HEAT, openLibrary } from '../support/library.ts';

const MOVIE = generateLargeContent('movie');
const UHD_PATH = 'Movies/Heat (1995)/Heat (1995) - 2160p.mkv';

describe('a move by a copy and a deletion', () => {
  /** Watches two sources, with a version of one movie in each. */
  async function watchLibrary() {
    const env = createEnvironment({ 'Heat.1995.1080p.mkv': MOVIE, 'keep.txt': 'keep' });
    const indexer = await env.openIndexer();
    await indexer.scanSource();
    indexer.addSource(env.createDirectory('second', ['Heat.1995.2160p.mkv']));
    await indexer.watchSources();
    const listMovies = () =>
      Object.entries(indexer.getInodesByPath()).filter(([path]) => path.startsWith('Movies/'));
    const expected = listMovies();
    expect(expected.map(([path]) => path).sort()).toEqual([UHD_PATH, HEAT]);
    const { changes } = indexer.catalog;
    const firstChangeNumber = changes.getLatestNumber();
    const expectNoChange = async (directory: string) => {
      const sourceId = directory === 'second' ? 2 : 1;
      const isMoved = () =>
        indexer
          .listCopies(sourceId)
          .some(({ path, size }) => path.startsWith('new/') && size === MOVIE.length);
      await waitUntil(() => isMoved() && indexer.library.scanningSourceIds.length === 0);
      indexer.library.commitEvents();
      expect(listMovies()).toEqual(expected);
      const listingChanges = changes
        .listAfter(firstChangeNumber, 1000)
        .filter(({ kind }) => kind !== 'changed');
      const movieDirectoryInode = indexer.catalog.entries.findParentInode(expected[0][1]);
      expect(listingChanges.filter(({ parentInode }) => parentInode === movieDirectoryInode)).toEqual([]);
    };
    return { env, indexer, expectNoChange };
  }

  it.each(['src', 'second'])('into %s never changes the listing', async (directory) => {
    const { env, indexer, expectNoChange } = await watchLibrary();
    // The scanner sees a smaller size first, and ignores further writes until the file has settled.
    const path = env.writeFile(`${directory}/new/Heat.1995.1080p.mkv`, MOVIE.subarray(0, 1000), new Date());
    await waitUntil(() => indexer.library.events.includes('entered /new'));
    appendFileSync(path, MOVIE.subarray(1000));
    rmSync(env.resolveSourcePath('Heat.1995.1080p.mkv'));
    await expectNoChange(directory);
  });

  it.each(['Heat.1995.1080p.mkv', 'Heat (1995).mkv'])('that stalls is incomplete, as %s', async (name) => {
    const { env, indexer, expectNoChange } = await watchLibrary();
    const path = env.writeFile(`second/new/${name}`, MOVIE.subarray(0, MIB), new Date());
    await waitUntil(() => indexer.listEntryPaths().includes(`Incomplete/second/new/${name}`));
    appendFileSync(path, MOVIE.subarray(MIB));
    rmSync(env.resolveSourcePath('Heat.1995.1080p.mkv'));
    await expectNoChange('second');
    expect(indexer.listEntryPaths()).toEqual([UHD_PATH, HEAT]);
  });

  it('into a polled source never changes the listing', async () => {
    const env = createEnvironment({ 'Heat.1995.mkv': MOVIE, 'keep.txt': 'keep' });
    const indexer = await env.openIndexer();
    indexer.addSource(env.createDirectory('second', ['Ran.1985.mkv']));
    await indexer.watchSources({ watch: false, pollIntervalSeconds: 3600 });
    const expected = indexer.getInodesByPath();
    const firstChangeNumber = indexer.catalog.changes.getLatestNumber();
    env.writeFile('second/Heat.1995.mkv', MOVIE);
    rmSync(env.resolveSourcePath('Heat.1995.mkv'));
    await indexer.scanSource();
    await waitUntil(
      () => indexer.library.scanningSourceIds.length === 0 && indexer.listCopies(2).length === 2,
    );
    indexer.library.commitEvents();
    expect(indexer.getInodesByPath()).toEqual(expected);
    const changeKinds = indexer.catalog.changes.listAfter(firstChangeNumber, 1000).map(({ kind }) => kind);
    expect(changeKinds).not.toContain('removed');
    expect(indexer.library.events.filter((event) => event === 'began 1')).toHaveLength(1);
  });

  it('does not delay a deletion until an unrelated download has finished', async () => {
    const { env, indexer } = await watchLibrary();
    const path = env.writeFile('second/Ran.1985.mkv', 'start', new Date());
    rmSync(env.resolveSourcePath('Heat.1995.1080p.mkv'));
    const before = indexer.getInodesByPath()[HEAT];
    await waitUntil(() => {
      appendFileSync(path, 'more');
      return indexer.getInodesByPath()[HEAT] !== before;
    });
  });
});

describe('two versions', () => {
  it.each([
    ['one scan', false],
    ['two scans', true],
  ])('that %s found have their original paths after one was moved out and back', async (_, isAddedLater) => {
    const laterFiles = ['b/Heat.1995.2160p.avi', 'b/Heat.1995.2160p.en.srt'];
    const env = createEnvironment([
      'a/Heat.1995.2160p.mkv',
      'b/keep.txt',
      ...(isAddedLater ? [] : laterFiles),
    ]);
    const library = await openLibrary(env);
    // File timestamps lag the clock by up to one kernel tick.
    await sleep(20);
    if (isAddedLater) env.writeSourceFiles(laterFiles);
    const before = await library.scanSources();
    const directory = HEAT in before ? 'a' : 'b';
    renameSync(env.resolveSourcePath(directory), env.resolvePath('outside'));
    const during = await library.scanSources();
    if (isAddedLater) expect(Object.keys(during)).toContain(HEAT.replace('.mkv', '.avi'));
    else expect(before).toMatchObject(during);
    renameSync(env.resolvePath('outside'), env.resolveSourcePath(directory));
    expect(await library.scanSources()).toEqual(before);
  });

  it.each([
    ['before', true],
    ['while', false],
  ])('keep their paths if the second is added %s the source of the first is hidden', async (_, isEarly) => {
    const env = createEnvironment(['Heat.1995.mkv']);
    const secondSource = env.createDirectory('second', ['keep.txt']);
    const library = await openLibrary(env, [env.sourceDirectory, secondSource]);
    const first = library.getInodes();
    await sleep(20);
    if (!isEarly) await library.selectSources([secondSource]);
    env.writeFile('second/Heat.1995.mkv');
    await library.scanSources();
    const second = await library.selectSources([secondSource]);
    expect(Object.keys(second)).toEqual(['Movies/Heat (1995)/Heat (1995) - 2.mkv']);
    expect(await library.selectSources([env.sourceDirectory, secondSource])).toEqual({ ...first, ...second });
  });
});

it('lists a new name of a content with many copies, if the daemon stopped before reconciling it', async () => {
  const bytes = generateBytes('movie');
  const env = createEnvironment(
    Object.fromEntries(Array.from({ length: 70 }, (_, index) => [`${index}/Heat.1995.mkv`, bytes])),
  );
  const { TestIndexer } = await import('../support/indexer.ts');
  {
    using indexer = new TestIndexer(env.stateDirectory).addSource(env.sourceDirectory);
    await indexer.scanSource();
    utimesSync(env.resolveSourcePath('0/Heat.1995.mkv'), 1, 1);
    await indexer.scanSource();
    // The daemon stops before this scan has ended.
    indexer.library.endScan = () => {};
    env.writeSourceFile('Alien.1979.mkv', bytes);
    await indexer.scanSource();
    expect(indexer.listEntryPaths()).toEqual([HEAT]);
  }
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(['Movies/Alien (1979)/Alien (1979).mkv', HEAT]);
});
