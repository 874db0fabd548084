import { expect, it, vi } from 'vitest';
import { MAX_SIBLING_COUNT } from '../../dist/library/classify/siblings.js';
import { createEnvironment } from '../support/index.ts';

const padNumber = (number: number) => String(number).padStart(2, '0');
const getEpisodePath = (episode: number) =>
  `Shows/Low Tide/Season 01/Low Tide - S01E${padNumber(episode)}.mkv`;
const listNumbers = (length: number) => Array.from({ length }, (_, index) => index + 1);

it('a commit after each file gives the same tree as one commit', async () => {
  const env = createEnvironment(listNumbers(4).map((number) => `Low Tide (1998)/Part ${number}.mkv`));
  const indexer = await env.openIndexer();
  indexer.library.onFileFound = () => indexer.library.commitEvents();
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(
    listNumbers(4).map((number) => getEpisodePath(number).replaceAll('Tide', 'Tide (1998)')),
  );
});

it('later siblings classify the unsorted files of a directory', async () => {
  const env = createEnvironment(['Low Tide/01.mkv', 'Low Tide/02.mkv']);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(['Unsorted/src/Low Tide/01.mkv', 'Unsorted/src/Low Tide/02.mkv']);
  env.writeFile('src/Low Tide/03.mkv');
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(listNumbers(3).map(getEpisodePath));
});

it('later siblings move no classified file until a relayout', async () => {
  const env = createEnvironment(['Saga/10 First Light (1999).mkv']);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  const [filedPath] = indexer.listEntryPaths();
  env.writeFile('src/Saga/09 Last Call (1998).mkv');
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual([filedPath, 'Movies/Last Call (1998)/Last Call (1998).mkv']);
  expect(indexer.library.relayoutFiles({ dryRun: true })).toEqual([
    { from: filedPath, to: 'Movies/First Light (1999)/First Light (1999).mkv' },
  ]);
});

it('a file that arrives in a large directory reads a bounded number of siblings', async () => {
  const fileCount = MAX_SIBLING_COUNT + 20;
  const env = createEnvironment(listNumbers(fileCount).map((number) => `Low Tide/${padNumber(number)}.mkv`));
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  const listSiblings = vi.spyOn(indexer.catalog.relations, 'listSiblings');
  env.writeFile(`src/Low Tide/${fileCount + 1}.mkv`);
  await indexer.scanSource();
  expect(listSiblings.mock.results.map(({ value }) => value.length)).toEqual([MAX_SIBLING_COUNT]);
  expect(indexer.listEntryPaths().toSorted()).toEqual(
    listNumbers(fileCount + 1)
      .map(getEpisodePath)
      .toSorted(),
  );
});
