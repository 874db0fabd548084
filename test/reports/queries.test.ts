import { expect, test } from 'vitest';
import { createScannedEnvironment } from '../support/index.ts';

test('search ignores case, accents, punctuation and word order, and matches directories too', async () => {
  const env = await createScannedEnvironment([
    'Amélie.2001.mkv',
    'Amélie.2001.en.srt',
    "Ocean's Eleven (2001).mkv",
    'The.Atlantic.2019.mkv',
    'Heat.1995.mkv',
    'Voyage.S01E99.mkv',
    'Voyage.S01E100.mkv',
    'Holiday/100%_clip.mkv',
  ]);
  const search = async (...words: string[]) =>
    (await env.runCliJson('search', ...words)).map(({ path }) => path.split('/').at(-1));
  const results = await Promise.all(
    [
      ['AMELIE'],
      ['2001', 'oceans'],
      ['héat'],
      ['voyage'],
      ['season voyage e100'],
      ['holiday'],
      ['%'],
      ['nothing'],
    ].map((words) => search(...words)),
  );
  expect(results).toEqual([
    ['Amélie (2001).mkv'],
    ["Ocean's Eleven (2001).mkv"],
    ['Heat (1995).mkv'],
    ['Voyage - S01E99.mkv', 'Voyage - S01E100.mkv'],
    ['Voyage - S01E100.mkv'],
    ['100%_clip.mkv'],
    ['100%_clip.mkv'],
    [],
  ]);
  expect(await env.tryCli('search', ' ')).toMatchObject({ status: 2 });
});

test('missing lists the gaps in each season', async () => {
  const env = await createScannedEnvironment(
    [
      ...['S01E02', 'S01E03-E04', 'S01E08', 'S01E10', 'S00E05', 'S02E01', 'S02E03'].map(
        (name) => `Voyage.2010.${name}`,
      ),
      ...['S01E01', 'S01E02', 'S02E03', 'S02E04'].map((name) => `Continuous.${name}`),
      '[Group] Long - 1071 [1080p]',
      '[Group] Long - 1073 [1080p]',
      'Daily.2020.01.02',
      'Heat.1995',
    ].map((name) => `${name}.mkv`),
  );
  expect(await env.runCli('missing')).toBe(
    'Shows/Long/Season 01: S01E1072\n' +
      'Shows/Voyage (2010)/Season 01: S01E01 S01E05-E07 S01E09\n' +
      'Shows/Voyage (2010)/Season 02: S02E02\n',
  );
  expect(await env.runCliJson('missing', 'Shows/Voyage (2010)/Season 02')).toEqual([
    { path: 'Shows/Voyage (2010)/Season 02', title: 'Voyage', year: 2010, season: 2, episodes: [2] },
  ]);
  expect(await env.tryCli('missing', 'Movies/Heat (1995)/Heat (1995).mkv')).toMatchObject({ status: 2 });
});
