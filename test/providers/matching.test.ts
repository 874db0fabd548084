import { expect, test } from 'vitest';
import { listMissingEpisodes } from '../../dist/reports/missing-episodes.js';
import { openMetadataLibrary } from '../support/metadata.ts';
import { MOVIES, SERIES, WORKS } from './works.ts';

test('a match gives the canonical name, and a tie or a near miss gives none', async () => {
  const expected = {
    'amelie.of.the.quay.2002.1080p.mkv': 'Movies/Amélie of the Quay (2001)/Amélie of the Quay (2001).mkv',
    'Le.Quai.Fabuleux.2001.720p.mkv': 'Movies/Amélie of the Quay (2001)/Amélie of the Quay (2001) - 720p.mkv',
    'Salt.and.Iron.1995.mkv': 'Movies/Salt & Iron (1995)/Salt & Iron (1995).mkv',
    'Wrong Name (1960) {imdb-tt0000006}.mkv': 'Movies/Low Tide (1980)/Low Tide (1980).mkv',
    'Salt and Iron (1999).mkv': 'Movies/Salt and Iron (1999)/Salt and Iron (1999).mkv',
    'Amelie.2001.mkv': 'Movies/Amelie (2001)/Amelie (2001).mkv',
    'twin.peak.2005.mkv': 'Movies/Twin Peak (2005)/Twin Peak (2005).mkv',
  };
  const { scanSource, getPaths, getInfo } = await openMetadataLibrary(WORKS, Object.keys(expected));
  await scanSource();
  expect(getPaths()).toEqual(expected);
  expect(getInfo('amelie')).toMatchObject({
    why: expect.stringContaining('matched TMDB 1 by its title and a year that differs by 1'),
    properties: { tmdb: '1', imdb: 'tt0000001', genres: ['Comedy', 'Romance'], certification: 'R' },
  });
  expect(getInfo('twin').why).toContain('2 results fit equally well');
  expect(getInfo('twin').properties.tmdb).toBeUndefined();
});

test.for(['tmdb', 'tvmaze'])('%s maps aliases, absolute numbers, dates and titles', async (provider) => {
  const getPath = (season, name) =>
    `Shows/Harbour Lights (2010)/Season 0${season}/Harbour Lights - ${name}.mkv`;
  const expected = {
    'Harbour.Lights.S01E01.mkv': getPath(1, 'S01E01 - Arrival'),
    'Minato.no.Hikari.S01E02.mkv': getPath(1, 'S01E02 - The Fog'),
    '[Group] Minato no Hikari - 04 [1080p].mkv': getPath(2, 'S02E01 - Return'),
    'Harbour.Lights.2011.03.08.720p.HDTV.mkv': getPath(2, 'S02E02 - Storm'),
    'Harbour Lights/Season 1/Last Ferry.mkv': getPath(1, 'S01E03 - Last Ferry'),
    'Harbour Lights - Winter Special.mkv': getPath(0, 'S00E01 - Winter Special'),
    'Harbour.Lights.S02E03.Arrival.720p.mkv': getPath(2, 'S02E03'),
    'Harbour.Lights.S01E01.en.srt': getPath(1, 'S01E01 - Arrival').replace('.mkv', '.en.srt'),
  };
  const { scanSource, getPaths, fake } = await openMetadataLibrary(WORKS, Object.keys(expected), {
    providers: [provider],
    topLevelConfig: `probe = false\n[templates]
episode = "Shows/{title} ({year})/Season {season}/{title} - {episode}< - {episode-title}>"`,
  });
  await scanSource();
  expect(getPaths()).toEqual(expected);
  expect(fake.listRequestPaths().filter((path) => !path.startsWith('/images')).length).toBeLessThan(8);
});

test('the country, the year or the episode list tells two series apart', async () => {
  const getMatchedId = async (name) => {
    const { scanSource, getInfo } = await openMetadataLibrary(WORKS, [name]);
    await scanSource();
    return getInfo(name).properties.tmdb;
  };
  const names = [
    'The.Depot.UK.S01E01.mkv',
    'The.Depot.2005.S01E01.mkv',
    'The.Depot.S02E01.mkv',
    'The.Depot.S01E01.mkv',
  ];
  expect(await Array.fromAsync(names, getMatchedId)).toEqual(['21', '22', '22', undefined]);
});

test('a search with many pages is repeated for each allowed year', async () => {
  const others = Array.from({ length: 70 }, (_, index) => ({
    id: 100 + index,
    title: `Tide ${index}`,
    year: 1940 + index,
  }));
  const works = [...others, { id: 7, title: 'TIDE', year: 1991 }];
  const { scanSource, getPaths } = await openMetadataLibrary(works, ['tide.1990.mkv']);
  await scanSource();
  expect(Object.values(getPaths())).toEqual(['Movies/TIDE (1991)/TIDE (1991).mkv']);
});

test('templates have the genre and the collection', async () => {
  const { scanSource, getPaths } = await openMetadataLibrary(
    MOVIES,
    ['Salt.and.Iron.1995.mkv', 'Unknown.1990.mkv'],
    {
      topLevelConfig: 'probe = false\n[templates]\nmovie = "Movies/{genre}/{collection}/{title}"',
    },
  );
  await scanSource();
  expect(Object.values(getPaths())).toEqual([
    'Movies/Crime/Salt Collection/Salt & Iron.mkv',
    'Movies/Unknown.mkv',
  ]);
});

test('identify lists a tie, set picks one, and a correction outranks the match', async () => {
  const { scanSource, runOnFiles, getPaths, getInfo } = await openMetadataLibrary(MOVIES, [
    'twin.peak.2005.mkv',
    'Low.Tide.1980.mkv',
  ]);
  await scanSource();
  expect((await runOnFiles('identify', 'twin')).map(({ set }) => set)).toEqual(['tmdb=3', 'tmdb=4']);
  expect(await runOnFiles('identify', 'twin', { queryText: 'low tide 2020' })).toMatchObject([
    { year: 2020 },
    { year: 1980 },
  ]);

  await runOnFiles('set', 'twin', { fields: { tmdb: '4' } });
  expect(getPaths()['twin.peak.2005.mkv']).toBe('Movies/Twin Peak! (2005)/Twin Peak! (2005).mkv');
  await runOnFiles('set', 'twin', { fields: { title: 'TWIN PEAK' } });
  expect(getInfo('twin').properties).toMatchObject({ title: 'TWIN PEAK', tmdb: '4' });

  await runOnFiles('set', 'Low', { fields: { year: '2020' } });
  expect(getInfo('Low').properties).toMatchObject({ year: 2020, ids: { tmdb: '5' } });
  await runOnFiles('unset', 'Low');
  expect(getInfo('Low').properties).toMatchObject({ year: 1980, ids: { tmdb: '6', imdb: 'tt0000006' } });
});

test('a correction of a matched series covers later episodes that use an alias', async () => {
  const { env, scanSource, runOnFiles, getPaths } = await openMetadataLibrary(SERIES, [
    'Minato.no.Hikari.S01E01.mkv',
  ]);
  await scanSource();
  await runOnFiles('set', 'Minato', { fields: { title: 'Lights' }, hasDirectoryTarget: true });
  env.writeSourceFile('Minato.no.Hikari.S01E02.mkv');
  await scanSource();
  expect(new Set(Object.values(getPaths()).map((path) => path.split('/')[1]))).toEqual(
    new Set(['Lights (2010)']),
  );
});

test('missing lists the aired episodes and seasons that the provider has', async () => {
  const { scanSource, getIndexer } = await openMetadataLibrary(SERIES, [
    'Harbour.Lights.S01E02.mkv',
    'Unknown.S01E02.mkv',
  ]);
  await scanSource();
  expect(listMissingEpisodes(getIndexer().catalog)).toMatchObject([
    { path: 'Shows/Harbour Lights (2010)', season: 2, episodes: [1, 2] },
    { path: 'Shows/Harbour Lights (2010)/Season 01', season: 1, episodes: [1, 3] },
    { path: 'Shows/Unknown/Season 01', season: 1, episodes: [1] },
  ]);
});

test('files that wait for a lookup get the names that they would get without waiting', async () => {
  const files = [
    'a/Salt.and.Iron.1995.720p.mkv',
    'b/Salt.and.Iron.1995.2160p.mkv',
    'b/poster.jpg',
    'Harbour Lights (2010)/Harbour.Lights.S01E01.mkv',
    'Harbour Lights (2010)/Featurettes/On Set.mkv',
    'Harbour Lights (2010)/poster.jpg',
  ];
  const { scanSource, getPaths } = await openMetadataLibrary(WORKS, files);
  await scanSource();
  expect(getPaths()).toEqual({
    [files[0]]: 'Movies/Salt & Iron (1995)/Salt & Iron (1995) - 720p.mkv',
    [files[1]]: 'Movies/Salt & Iron (1995)/Salt & Iron (1995).mkv',
    [files[2]]: 'Movies/Salt & Iron (1995)/poster.jpg',
    [files[3]]: 'Shows/Harbour Lights (2010)/Season 01/Harbour Lights (2010) - S01E01.mkv',
    [files[4]]: expect.stringMatching(/^Shows\/Harbour Lights \(2010\)\/\w+\/On Set.mkv$/),
    [files[5]]: 'Shows/Harbour Lights (2010)/poster.jpg',
  });
});
