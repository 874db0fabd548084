import { describe, expect, it } from 'vitest';
import { createEnvironment, generateBytes } from '../support/index.ts';
import {
  generateScanEvents,
  getSourceId,
  listTree,
  openSyntheticIndexer,
  runSyntheticScan,
  type SyntheticFile,
} from '../support/synthetic-scan.ts';

const SOURCES = ['a', 'b', 'c'];
const SEEDS = process.env.MIDFS_SEEDS?.split(',').map(Number) ?? [1, 2, 3, 10];
const ORDER_COUNT = 3;
const HEAT = 'Movies/Heat (1995)/Heat (1995)';

function createRandom(seed: string) {
  const bytes = generateBytes(seed, 1 << 16);
  let offset = 0;
  const pickIndex = (length: number) => bytes.readUInt16LE((offset++ * 2) % bytes.length) % length;
  const pick = (values) => values[pickIndex(values.length)];
  const shuffle = (values) => {
    const remaining = [...values];
    return values.map(() => remaining.splice(pickIndex(remaining.length), 1)[0]);
  };
  return { pick, shuffle };
}

/** Few titles in many spellings, so that most files compete with another for a name. */
function generateFiles({ pick }: ReturnType<typeof createRandom>): SyntheticFile[] {
  const generateMediaPath = () => {
    const movie = pick(['Léon', 'Leon', 'LEON', 'Se7en', 'Seven', 'WALL-E', 'Wall E']);
    const series = pick(['Mr. Robot', 'Mr Robot', 'MR ROBOT', 'Dark']);
    const year = pick(['', '', ' (2015)', ' (2015)', ' (1980)']);
    const tags = pick(['', '.720p', '.1080p', '.1080p.BluRay', '.2160p', '.HDCAM', '.3D.HSBS', '.Extended']);
    const number = pick([1, 2, 3]);
    const extension = pick(['mkv', 'mkv', 'mp4']);
    return pick([
      `${movie}.1994${tags}.${extension}`,
      `${movie}.1994${tags}-GRP/${movie}.1994${tags}-GRP.${extension}`,
      `${movie} (1994)/${movie} (1994)${pick(['', ' {tmdb-101}', ' - 1080p'])}.${extension}`,
      `Movies/${movie}${tags}.${extension}`,
      `${series}${year} S01E0${number}${tags}.${extension}`,
      `${series}${year}/Season 01/${series}${year} - S01E0${number}.${extension}`,
      `${series}${year}/Specials/${series} - S00E01.${extension}`,
      `Music/${pick(['ABBA', 'Abba'])}/${pick(['Arrival', 'Arrival (1976)', 'Voulez-Vous'])}/0${number} - Song.flac`,
      `${pick(['clips', 'Clips'])}/clip${pick(['', '?', '*'])}.${extension}`,
    ]);
  };
  const files = new Map<string, SyntheticFile>();
  const addFile = (file: SyntheticFile) => files.getOrInsert(file.path, file);
  const videos: SyntheticFile[] = [];
  for (let index = 0; index < 40; index++) {
    const path = `${pick(SOURCES)}/${generateMediaPath()}`;
    const original = path.endsWith('.flac') ? undefined : pick([undefined, undefined, pick(videos)]);
    const fileId = (pick([true, false]) && original?.fileId) || `inode ${index}`;
    const file = addFile({ content: path, size: pick([4096, 4096, 65_536]), ...original, path, fileId });
    if (!path.endsWith('.flac')) videos.push(file);
    const stem = path.replace(/\.\w+$/, '');
    const directory = path.slice(0, path.lastIndexOf('/'));
    const sidecarPaths = [
      `${stem}.en.srt`,
      `${stem}.eng.srt`,
      `${stem}-poster.jpg`,
      `${directory}/poster.jpg`,
    ];
    for (const sidecarPath of sidecarPaths)
      if (pick([true, false, false]))
        addFile({ path: sidecarPath, content: pick([sidecarPath, sidecarPath.slice(-4)]) });
    if (path.includes('1994') && pick([true, false, false, false]))
      addFile({
        path: `${stem}.nfo`,
        nfo: { kind: 'movie', title: pick(['Léon', 'The Professional']), year: 1994 },
      });
  }
  return [...files.values()];
}

it.each(SEEDS)(
  'the tree does not depend on the order of sources, directories or events, seed %i',
  async (seed) => {
    const env = createEnvironment();
    const files = generateFiles(createRandom(`files ${seed}`));
    const trees = [];
    for (let order = 0; order < ORDER_COUNT; order++) {
      const { pick, shuffle } = createRandom(`order ${seed} ${order}`);
      const indexer = await openSyntheticIndexer(env, shuffle(SOURCES), `state-${order}`);
      for (const name of shuffle(SOURCES)) indexer.library.beginScan(getSourceId(indexer, name));
      // A source that is listed many times runs faster than the others.
      let scans = SOURCES.flatMap((name) =>
        Array(pick([1, 1, 30])).fill(generateScanEvents(indexer, name, files, shuffle)),
      );
      while (scans.length > 0) {
        const scan = pick(scans);
        if (scan.next().done) scans = scans.filter((other) => other !== scan);
        if (pick([true, false, false, false, false])) indexer.library.commitEvents();
      }
      indexer.library.commitEvents();
      trees.push(listTree(indexer));
    }
    expect(Object.keys(trees[0]).length).toBeGreaterThan(30);
    for (const tree of trees.slice(1)) expect(tree).toEqual(trees[0]);
  },
);

describe('while a scan is running', () => {
  it('lists each file at once, with the best version so far under the name without a label', async () => {
    const indexer = await openSyntheticIndexer(createEnvironment(), ['a']);
    const files = ['a/1/Heat.1995.720p.mkv', 'a/2/Heat.1995.1080p.mkv', 'a/3/Alien.1979.mkv'];
    indexer.library.beginScan(1);
    const scan = generateScanEvents(
      indexer,
      'a',
      files.map((path) => ({ path })),
    );
    const scanDirectory = () => {
      scan.next();
      scan.next();
      indexer.library.commitEvents();
      return listTree(indexer);
    };
    expect(scanDirectory()).toEqual({ [`${HEAT}.mkv`]: files[0] });
    expect(scanDirectory()).toEqual({ [`${HEAT}.mkv`]: files[1], [`${HEAT} - 720p.mkv`]: files[0] });
  });

  it('names the files of other sources while one hangs, and a later arrival renames nothing', async () => {
    const indexer = await openSyntheticIndexer(createEnvironment(), ['hung', 'a']);
    indexer.library.beginScan(getSourceId(indexer, 'hung'));
    runSyntheticScan(indexer, 'a', [{ path: 'a/Leon.1994.1080p.mkv' }, { path: 'a/Léon.1994.720p.mkv' }]);
    const tree = listTree(indexer);
    expect(tree).toEqual({
      'Movies/Léon (1994)/Léon (1994).mkv': 'a/Leon.1994.1080p.mkv',
      'Movies/Léon (1994)/Léon (1994) - 720p.mkv': 'a/Léon.1994.720p.mkv',
    });

    runSyntheticScan(indexer, 'a', [{ path: 'a/Leon.1994.2160p.mkv' }]);
    Array.from(generateScanEvents(indexer, 'hung', []));
    expect(listTree(indexer)).toEqual({
      ...tree,
      'Movies/Léon (1994)/Léon (1994) - 2160p.mkv': 'a/Leon.1994.2160p.mkv',
    });
  });
});

describe('a later scan', () => {
  it('leaves a better version labelled until relayout, which also moves the subtitles', async () => {
    const indexer = await openSyntheticIndexer(createEnvironment(), ['a']);
    for (const stem of ['a/Heat.1995.720p', 'a/Heat.1995.2160p'])
      runSyntheticScan(indexer, 'a', [{ path: `${stem}.mkv` }, { path: `${stem}.en.srt` }]);
    const inodes = indexer.getInodesByPath();
    expect(listTree(indexer)[`${HEAT}.mkv`]).toBe('a/Heat.1995.720p.mkv');

    indexer.library.relayoutFiles({ dryRun: false });
    expect(indexer.getInodesByPath()).toEqual({
      [`${HEAT}.mkv`]: inodes[`${HEAT} - 2160p.mkv`],
      [`${HEAT}.en.srt`]: inodes[`${HEAT} - 2160p.en.srt`],
      [`${HEAT} - 720p.mkv`]: inodes[`${HEAT}.mkv`],
      [`${HEAT} - 720p.en.srt`]: inodes[`${HEAT}.en.srt`],
    });
    expect(indexer.library.relayoutFiles({ dryRun: true })).toEqual([]);
  });

  it('adds an equal version, which relayout does not swap', async () => {
    const indexer = await openSyntheticIndexer(createEnvironment(), ['a']);
    for (const path of ['a/z/Heat.1995.mkv', 'a/b/Heat.1995.mkv']) runSyntheticScan(indexer, 'a', [{ path }]);
    expect(listTree(indexer)[`${HEAT}.mkv`]).toBe('a/z/Heat.1995.mkv');
    expect(indexer.library.relayoutFiles({ dryRun: true })).toEqual([]);
  });

  it('keeps the one entry of a download that gains a curated hard link, until relayout', async () => {
    const indexer = await openSyntheticIndexer(createEnvironment(), ['a', 'b']);
    const file = { content: 'movie', fileId: 'inode' };
    runSyntheticScan(indexer, 'a', [{ ...file, path: 'a/Fuego.Contra.Fuego.1995.mkv' }]);
    const tree = listTree(indexer);
    runSyntheticScan(indexer, 'b', [{ ...file, path: 'b/Heat (1995)/Heat (1995).mkv' }]);
    expect(listTree(indexer)).toEqual(tree);
    expect(indexer.library.relayoutFiles({ dryRun: true })).toEqual([
      { from: Object.keys(tree)[0], to: `${HEAT}.mkv` },
    ]);
  });
});

it('prefers the names and versions of a source with a higher priority, but not its CAM', async () => {
  const indexer = await openSyntheticIndexer(createEnvironment(), ['a', 'b']);
  indexer.addSource('/synthetic/b', { priority: 1 });
  const files = [
    { path: 'a/Seven (1995)/Seven (1995).mkv', content: 'seven' },
    { path: 'b/Se7en.1995.mkv', content: 'seven' },
    { path: 'a/Heat.1995.2160p.mkv' },
    { path: 'b/Heat.1995.720p.mkv' },
    { path: 'b/Heat.1995.1080p.HDCAM.mkv' },
  ];
  indexer.library.beginScan(2);
  runSyntheticScan(indexer, 'a', files);
  runSyntheticScan(indexer, 'b', files);
  expect(listTree(indexer)).toEqual({
    'Movies/Se7en (1995)/Se7en (1995).mkv': files[0].path,
    [`${HEAT} - 2160p.mkv`]: files[2].path,
    [`${HEAT}.mkv`]: files[3].path,
    [`${HEAT} - CAM.mkv`]: files[4].path,
  });
});
