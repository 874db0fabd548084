import { expect, it, vi } from 'vitest';
import { Sql } from '../../dist/catalog/sql.js';
import { createEnvironment } from '../support/index.ts';
import { openSyntheticIndexer, runSyntheticScan } from '../support/synthetic-scan.ts';

/** Returns a different string of two characters for each index. */
const encodeIndex = (index: number, zero: string, one: string) =>
  index.toString(2).padStart(10, '0').replaceAll('0', zero).replaceAll('1', one);

/** Each returns the files for one index. All of them compete for one name. */
const GENERATORS: Record<string, (index: number) => string[]> = {
  versions: (index) => [`a/${index}/Heat.1995.mkv`],
  'unsorted names that differ in dropped characters': (index) => [
    `a/clip${encodeIndex(index, '?', '*')}.mkv`,
  ],
  'unsorted names that differ in letter case': (index) => [`a/${encodeIndex(index, 'x', 'X')}.mkv`],
  subtitles: (index) => [
    ...(index === 0 ? ['a/Heat.1995/Heat.1995.mkv'] : []),
    `a/Heat.1995/Subs/${index + 1}_English.srt`,
  ],
  artwork: (index) => [`a/${index}/Heat.1995.mkv`, `a/${index}/poster.jpg`],
};

it.each(Object.keys(GENERATORS))('the number of queries is linear in the number of %s', async (name) => {
  const env = createEnvironment();
  const countQueries = async (count: number) => {
    const indexer = await openSyntheticIndexer(env, ['a'], `state-${count}`);
    const paths = Array.from({ length: count }, (_, index) => GENERATORS[name](index)).flat();
    using spy = vi.spyOn(Sql.prototype, 'prepareStatement');
    runSyntheticScan(
      indexer,
      'a',
      paths.map((path) => ({ path })),
    );
    const queryCount = spy.mock.calls.length;
    expect(indexer.listEntryPaths().length).toBeGreaterThanOrEqual(count);
    return queryCount;
  };
  expect((await countQueries(300)) / (await countQueries(100))).toBeLessThan(3.3);
});

it('numbers subtitles without gaps, and keeps a high number when the video is reconciled again', async () => {
  const indexer = await openSyntheticIndexer(createEnvironment(), ['a']);
  const paths = Array.from({ length: 30 }, (_, index) => GENERATORS.subtitles(index)).flat();
  runSyntheticScan(
    indexer,
    'a',
    paths.map((path) => ({ path })),
  );
  const inodes = indexer.getInodesByPath();
  for (let number = 2; number <= 30; number++)
    expect(inodes).toHaveProperty([`Movies/Heat (1995)/Heat (1995).${number}.en.srt`]);
  expect(indexer.library.relayoutFiles({ dryRun: true })).toEqual([]);
});
