import { expect, it, onTestFinished, vi } from 'vitest';
import { createEnvironment } from '../support/index.ts';
import { openSyntheticIndexer, runSyntheticScan } from '../support/synthetic-scan.ts';

const DAY_MS = 24 * 3600_000;
const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const BAMBI = 'Movies/Bambi (1942)/Bambi (1942).mkv';
const getEpisodePath = (episode: number) => `Shows/Bluey/Season 01/Bluey - S01E0${episode}.mkv`;

/** Scans `paths` as the source `a`. The source `b` is for later files. */
async function openScannedIndexer(paths) {
  const indexer = await openSyntheticIndexer(createEnvironment(), ['a', 'b']);
  const scanFiles = (files, source = 'a') =>
    runSyntheticScan(
      indexer,
      source,
      files
        .map((file) => (typeof file === 'string' ? { path: file } : file))
        .map((file) => ({ content: file.path, ...file, path: `${source}/${file.path}` })),
    );
  scanFiles(paths);
  const setFields = (targets: string[], fields, options?) =>
    indexer.library.setCorrections(
      targets.map((path) => indexer.getCopy(path).id),
      fields,
      options,
    );
  const recordProbe = (path: string, properties) => {
    indexer.library.recordProbeResult(indexer.getCopy(path), properties);
    indexer.library.commitEvents();
  };
  return Object.assign(indexer, { scanFiles, setFields, recordProbe });
}

it('an item must satisfy every key, and an unknown value satisfies none', async () => {
  const indexer = await openScannedIndexer([
    'Heat.1995.2160p.mkv',
    'Bambi.1942.mkv',
    'Bluey.S01E01.720p.mkv',
    'clip.mkv',
  ]);
  indexer.scanFiles(['Bambi.1942.mkv'], 'b');
  indexer.recordProbe('Bambi.1942.mkv', { 'video/height': '480', 'audio/languages': 'ger,eng' });
  const episode = getEpisodePath(1);
  for (const [filter, expected] of [
    [{}, [BAMBI, HEAT, episode, 'Unsorted/a/clip.mkv']],
    [{ kind: ['episode', 'track'] }, [episode]],
    [{ source: ['B'] }, [BAMBI]],
    [{ 'min-year': 1995 }, [HEAT]],
    [{ 'max-year': 1995 }, [BAMBI, HEAT]],
    [{ 'max-year': 1995, 'min-height': 720 }, [HEAT]],
    [{ 'max-height': 720 }, [BAMBI, episode]],
    [{ 'audio-language': ['de'] }, [BAMBI]],
    [{ 'audio-language': ['EN-us', 'fr'] }, [BAMBI]],
    [{ 'audio-language': ['fra'] }, []],
    [{ tag: ['kids'] }, []],
    [{ genre: ['Drama'] }, []],
    [{ 'max-certification': 'NC-17' }, []],
  ]) {
    await indexer.configureViews({ name: 'v', filter });
    expect(indexer.listViewPaths('v'), JSON.stringify(filter)).toEqual(expected);
  }
});

it('genres and certifications come from the match of the work', async () => {
  const indexer = await openScannedIndexer(['Heat.1995.mkv', 'Bambi.1942.mkv', 'Up.2009.mkv']);
  const { lookups, providerRecords } = indexer.catalog;
  for (const [id, genres, certification] of [
    ['Heat.1995.mkv', ['Crime'], 'R'],
    ['Bambi.1942.mkv', ['Animation', 'Sci-Fi & Fantasy'], 'G'],
    ['Up.2009.mkv', [], 'NR'],
  ] as const) {
    const { id: lookupId } = lookups.insertLookup({ kind: 'movie', title: id });
    lookups.updateLookup(lookupId, { recordKey: `tmdb/movie/${id}` });
    lookups.setWorkLookup(indexer.getCopy(id).workId, { lookupId, isNamedByMatch: 0 });
    const work = { provider: 'tmdb', kind: 'movie', id, genres, certification };
    providerRecords.saveRecord({ work, episodes: [], fetchedAt: Date.now() });
  }
  await indexer.configureViews(
    { name: 'genre', filter: { genre: ['sci-fi and fantasy'] } },
    { name: 'children', filter: { 'max-certification': 'PG-13' } },
    { name: 'adults', filter: { 'max-certification': '18' } },
  );
  expect(['genre', 'children', 'adults'].map((name) => indexer.listViewPaths(name))).toEqual([
    [BAMBI],
    [BAMBI],
    [BAMBI, HEAT],
  ]);
});

it('a probe result adds a file with its sidecars, and a cropped movie keeps its height', async () => {
  const indexer = await openScannedIndexer(['Heat.1995.mkv', 'Heat.1995.en.srt']);
  await indexer.configureViews({ name: 'v', filter: { 'min-height': 2160 } });
  expect(indexer.listViewPaths('v')).toEqual([]);
  indexer.recordProbe('Heat.1995.mkv', { 'video/width': '3840', 'video/height': '1600' });
  expect(indexer.listViewPaths('v')).toEqual([HEAT.replace('mkv', 'en.srt'), HEAT]);
  indexer.recordProbe('Heat.1995.mkv', { 'video/width': '1920', 'video/height': '1080' });
  expect(indexer.listViewPaths('v')).toEqual([]);
});

it('a year that a later episode gives admits the earlier episodes', async () => {
  const indexer = await openScannedIndexer(['Bluey.S01E01.mkv']);
  await indexer.configureViews({ name: 'v', filter: { 'min-year': 2000 } });
  indexer.scanFiles(['Bluey.2018.S01E02.mkv'], 'b');
  expect(indexer.listViewPaths('v')).toEqual([getEpisodePath(1), getEpisodePath(2)]);
});

it('added-within-days expires files as time passes, and the series keeps its poster', async () => {
  const now = Date.now();
  const indexer = await openScannedIndexer([
    { path: 'Bluey/Bluey.S01E01.mkv', ctime: now - 6 * DAY_MS },
    { path: 'Bluey/Bluey.S01E01.en.srt', ctime: now },
    { path: 'Bluey/Bluey.S01E02.mkv', ctime: now - DAY_MS },
    { path: 'Bluey/poster.jpg', ctime: now - 100 * DAY_MS },
  ]);
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const skipDays = async (dayCount: number) => {
    vi.setSystemTime(Date.now() + dayCount * DAY_MS);
    vi.runOnlyPendingTimers();
    await indexer.library.views.waitUntilComplete();
  };
  await indexer.configureViews({ name: 'v', filter: { 'added-within-days': 7 } });
  const inodes = indexer.getViewInodes('v');
  expect(Object.keys(inodes)).toHaveLength(4);
  await skipDays(2);
  const [episode, poster] = [getEpisodePath(2), 'Shows/Bluey/poster.jpg'];
  expect(indexer.getViewInodes('v')).toEqual({ [episode]: inodes[episode], [poster]: inodes[poster] });
  await skipDays(5);
  expect(indexer.listViewPaths('v')).toEqual([]);
});

it('the versions of a movie have the labels of the main tree, unless the filter omits one', async () => {
  const indexer = await openScannedIndexer(['x/Heat.1995.720p.mkv', 'x/poster.jpg', 'y/Heat.1995.2160p.mkv']);
  await indexer.configureViews(
    { name: 'all' },
    { name: 'uhd', filter: { 'min-height': 2160 } },
    { name: 'hd', filter: { 'max-height': 720 } },
  );
  expect(indexer.listViewPaths('all')).toEqual(indexer.listEntryPaths());
  for (const name of ['uhd', 'hd'])
    expect(indexer.listViewPaths(name)).toEqual([HEAT, 'Movies/Heat (1995)/poster.jpg']);
});

it('a view without movie directories gives each version its poster, and the main tree is unchanged', async () => {
  const indexer = await openScannedIndexer([
    'x/Heat.1995.720p.mkv',
    'y/Heat.1995.2160p.mkv',
    { path: 'x/poster.jpg', content: 'poster' },
    { path: 'y/poster.jpg', content: 'poster' },
  ]);
  const mainInodes = indexer.getInodesByPath();
  await indexer.configureViews({
    name: 'v',
    layout: { preset: 'default', templates: { movie: 'Films/{title}' } },
  });
  expect(indexer.listViewPaths('v')).toEqual([
    'Films/Heat - 720p-poster.jpg',
    'Films/Heat - 720p.mkv',
    'Films/Heat-poster.jpg',
    'Films/Heat.mkv',
  ]);
  expect(indexer.getInodesByPath()).toEqual(mainInodes);
});

it('a view that is removed and added again regains its inodes, and follows what changed meanwhile', async () => {
  const indexer = await openScannedIndexer(['Heat.1995.mkv', 'Bambi.1924.mkv', 'Bambi.1924.en.srt']);
  const { catalog } = indexer;
  await indexer.configureViews({ name: 'default' });
  const inodes = indexer.getViewInodes('default');
  await indexer.configureViews();
  expect(catalog.entries.listChildren(1).map(({ name }) => name)).toEqual(['Movies']);
  indexer.setFields(['Bambi.1924.mkv'], { year: '1942' });
  await indexer.configureViews({ name: 'default' });
  expect(indexer.getViewInodes('default')).toEqual(
    Object.fromEntries(
      Object.entries(inodes).map(([path, inode]) => [path.replaceAll('1924', '1942'), inode]),
    ),
  );
  await indexer.configureViews();
  indexer.library.forgetDeletedFiles([]);
  expect(catalog.views.listNamedViews()).toEqual([]);
  expect(catalog.entries.findByInode(inodes[HEAT])).toBeUndefined();
});

it('a new layout moves no file of a view until relayout', async () => {
  const indexer = await openScannedIndexer(['Heat.1995.mkv']);
  await indexer.configureViews({ name: 'v' });
  await indexer.configureViews({
    name: 'v',
    layout: { preset: 'default', templates: { movie: 'Films/{title}' } },
  });
  expect(indexer.listViewPaths('v')).toEqual([HEAT]);
  expect(indexer.library.relayoutFiles({ dryRun: false })).toEqual([
    { from: `Views/v/${HEAT}`, to: 'Views/v/Films/Heat.mkv' },
  ]);
});

it('files that a template has put in Views/ keep their paths, and never mix with views', async () => {
  const indexer = await openScannedIndexer([]);
  const layout = { preset: 'default', templates: { movie: 'Views/{title}' } } as const;
  indexer.library.applySettings({ sources: [], layout });
  indexer.scanFiles(['Heat.1995.mkv']);
  await expect(indexer.configureViews({ name: 'v' })).rejects.toThrow('the library has files in Views/');
  expect(indexer.listEntryPaths()).toEqual(['Views/Heat.mkv']);

  indexer.library.relayoutFiles({ layout: { preset: 'default' }, dryRun: false });
  await indexer.configureViews({ name: 'v' });
  indexer.library.applySettings({ sources: [], layout });
  indexer.scanFiles(['Bambi.1942.mkv'], 'b');
  expect(indexer.listEntryPaths()).toEqual([HEAT, 'Views - 2/Bambi.mkv']);
});

it('an interrupted view is completed by the next configuration', async () => {
  const indexer = await openScannedIndexer(
    Array.from({ length: 600 }, (_, index) => `Bluey.S01E${index + 1}.mkv`),
  );
  const pending = indexer.configureViews({ name: 'v' });
  indexer.library.views.close();
  await pending;
  expect(indexer.listViewPaths('v').length).toBeLessThan(600);
  await indexer.configureViews({ name: 'v' });
  expect(indexer.listViewPaths('v')).toEqual(indexer.listEntryPaths());
});

it('later episodes inherit the tags of a series, which survive a new title', async () => {
  const episodes = ['Blooey.S01E01.mkv', 'Blooey.S01E02.mkv'];
  const indexer = await openScannedIndexer([...episodes, 'Heat.1995.mkv']);
  await indexer.configureViews({ name: 'v', filter: { tag: ['KIDS'] } });
  indexer.setFields(episodes, { tags: ' Kids, holiday' }, { hasDirectoryTarget: true });
  indexer.setFields(episodes, { title: 'Bluey' }, { hasDirectoryTarget: true });
  indexer.scanFiles(['Blooey.S01E03.mkv', 'Bluey.S01E04.mkv'], 'b');
  expect(indexer.listViewPaths('v')).toEqual([1, 2, 3, 4].map(getEpisodePath));

  indexer.setFields([episodes[0]], { tags: '' });
  indexer.setFields([episodes[1]], { tags: 'short' });
  expect(indexer.listViewPaths('v')).toEqual([2, 3, 4].map(getEpisodePath));
  indexer.library.unsetCorrections([indexer.getCopy(episodes[1]).id], { isRule: true });
  expect(indexer.listViewPaths('v')).toEqual([]);
});

it('the tags of a file apply to it alone, and unset removes them', async () => {
  const indexer = await openScannedIndexer(['Bluey.S01E01.mkv', 'clip.mkv']);
  await indexer.configureViews({ name: 'v', filter: { tag: ['kids'] } });
  indexer.setFields(['Bluey.S01E01.mkv', 'clip.mkv'], { tags: 'kids' });
  indexer.scanFiles(['Bluey.S01E02.mkv'], 'b');
  expect(indexer.listViewPaths('v')).toEqual([getEpisodePath(1), 'Unsorted/a/clip.mkv']);
  indexer.setFields(['clip.mkv'], { hidden: 'true' });
  indexer.library.unsetCorrections([indexer.getCopy('Bluey.S01E01.mkv').id]);
  expect(indexer.listViewPaths('v')).toEqual([]);
});
