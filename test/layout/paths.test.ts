import { describe, expect, test } from 'vitest';
import type { Preset } from '../../src/contracts/config-choices.js';
import type { Properties } from '../../src/contracts/properties.js';
import { listUnclassifiedPaths } from '../../src/layout/index.js';
import { EPISODE, getFirstPath, listPaths, MOVIE, TRACK, takeFirst } from './helpers.js';

const MOVIE_DIR = 'Movies/Salt Road (1995)';

describe('the default preset', () => {
  test.each<[Properties, string]>([
    [MOVIE, `${MOVIE_DIR}/Salt Road (1995).mkv`],
    [{ ...MOVIE, year: undefined }, 'Movies/Salt Road/Salt Road.mkv'],
    [{ ...MOVIE, edition: 'Extended', part: 2 }, `${MOVIE_DIR}/Salt Road (1995) - Extended - part2.mkv`],
    [{ ...MOVIE, ids: { imdb: 'tt0000001' } }, `${MOVIE_DIR}/Salt Road (1995).mkv`],
    [{ kind: 'movie', title: '???' }, 'Movies/Untitled/Untitled.mkv'],
    [EPISODE, 'Shows/Low Tide/Season 01/Low Tide - S01E02.mkv'],
    [{ ...EPISODE, year: 2010 }, 'Shows/Low Tide (2010)/Season 01/Low Tide (2010) - S01E02.mkv'],
    [{ ...EPISODE, season: 0 }, 'Shows/Low Tide/Season 00/Low Tide - S00E02.mkv'],
    [{ ...EPISODE, episodes: [2, 3] }, 'Shows/Low Tide/Season 01/Low Tide - S01E02-E03.mkv'],
    [{ ...EPISODE, episodes: [2, 5] }, 'Shows/Low Tide/Season 01/Low Tide - S01E02E05.mkv'],
    [{ ...EPISODE, absolute: [14] }, 'Shows/Low Tide/Season 01/Low Tide - S01E02.mkv'],
    [{ ...EPISODE, season: undefined, episodes: [1071] }, 'Shows/Low Tide/Season 01/Low Tide - S01E1071.mkv'],
    [{ ...EPISODE, date: '2020-03-04' }, 'Shows/Low Tide/Season 01/Low Tide - S01E02.mkv'],
    [{ kind: 'episode', title: 'News', date: '2020-03-04' }, 'Shows/News/Season 2020/News - 2020-03-04.mkv'],
    [{ ...EPISODE, episodes: undefined }, 'Shows/Low Tide/Season 01/Low Tide - S01.mkv'],
    [{ kind: 'episode', title: 'Low Tide' }, 'Shows/Low Tide/Low Tide.mkv'],
    [TRACK, 'Music/The Pilots/Night Ferry (2001)/01 - Harbour.flac'],
    [{ ...TRACK, disc: 2 }, 'Music/The Pilots/Night Ferry (2001)/2-01 - Harbour.flac'],
    [{ kind: 'track', title: 'Harbour', disc: 2 }, 'Music/Unknown Artist/Unknown Album/Harbour.flac'],
  ])('%j', (properties, path) => {
    expect(getFirstPath(properties)).toBe(path);
  });

  test.each([
    ['Signal: Lost', 'Signal - Lost'],
    ['Who?', 'Who'],
    ['Up/Down', 'Up-Down'],
    ['R.A.I.D.', 'R.A.I.D'],
    ['.net', 'net'],
    ['Con', 'Con_'],
    ['Rene\u0301e', 'Renée'],
    ['Two\nLines', 'Two Lines'],
    ['Caf\udce9', 'Caf\ufffd'],
    ['../..', '-'],
  ])('the title %j gets a directory name that is valid on Windows', (title, directory) => {
    expect(getFirstPath({ ...EPISODE, title }).split('/')[1]).toBe(directory);
  });

  test('includes the country in the series title', () => {
    expect(getFirstPath({ ...EPISODE, country: 'UK' })).toBe(
      'Shows/Low Tide (UK)/Season 01/Low Tide (UK) - S01E02.mkv',
    );
  });

  test('truncates a long title and keeps the year and episode number', () => {
    const truncated = `${'海'.repeat(53)} (2010)`;
    expect(listPaths(2, { ...EPISODE, title: '海'.repeat(80), year: 2010, resolution: '2160p' })).toEqual([
      `Shows/${truncated}/Season 01/${truncated} - S01E02.mkv`,
      `Shows/${truncated}/Season 01/${truncated} - S01E02 - 2160p.mkv`,
    ]);
  });

  test('truncates a long title and a long edition and keeps the year', () => {
    const name = getFirstPath({ ...MOVIE, title: 'a'.repeat(300), edition: 'b'.repeat(300) }).split('/')[2];
    expect(name).toMatch(/^a+ \(1995\) - b+\.mkv$/);
  });

  test('places extras in the directory of their movie, series or season', () => {
    const extra = { type: 'featurette', name: 'Making' } as const;
    expect(listPaths(2, { ...MOVIE, extra })).toEqual([
      `${MOVIE_DIR}/Featurettes/Making.mkv`,
      `${MOVIE_DIR}/Featurettes/Making - 2.mkv`,
    ]);
    expect(getFirstPath({ kind: 'episode', title: 'Low Tide', extra })).toBe(
      'Shows/Low Tide/Featurettes/Making.mkv',
    );
    expect(getFirstPath({ ...EPISODE, extra })).toBe('Shows/Low Tide/Season 01/Featurettes/Making.mkv');
  });
});

describe('versions', () => {
  test('are labelled by resolution, then by number, then by content tag', () => {
    const labels = ['2160p', 2, 3, 4, 5, 6, 7, 8, 9, 'k3x9q2', 'k3x9q2-2', 'k3x9q2-3'];
    expect(listPaths(13, { ...MOVIE, resolution: '2160p' }).slice(1)).toEqual(
      labels.map((label) => `${MOVIE_DIR}/Salt Road (1995) - ${label}.mkv`),
    );
  });

  test('keep the part label last', () => {
    expect(listPaths(2, { ...MOVIE, part: 1 })[1]).toBe(`${MOVIE_DIR}/Salt Road (1995) - 2 - part1.mkv`);
  });

  test('of a disc get sibling directories', () => {
    expect(listPaths(2, { ...MOVIE, discPath: 'BDMV/STREAM/00001.m2ts' })).toEqual([
      `${MOVIE_DIR}/BDMV/STREAM/00001.m2ts`,
      `${MOVIE_DIR} - 2/BDMV/STREAM/00001.m2ts`,
    ]);
    expect(getFirstPath({ ...MOVIE, part: 2, discPath: 'VIDEO_TS/VIDEO_TS.IFO' })).toBe(
      `${MOVIE_DIR}/Salt Road (1995) - part2/VIDEO_TS/VIDEO_TS.IFO`,
    );
  });
});

describe('presets', () => {
  const ids = { imdb: 'tt0000001', tmdb: '7', tvdb: '8' };

  test.each<[Preset, string]>([
    ['jellyfin', 'Salt Road (1995) [tmdbid-7]/Salt Road (1995) [tmdbid-7] - Uncut'],
    ['plex', 'Salt Road (1995) {tmdb-7} {edition-Uncut}/Salt Road (1995) {tmdb-7} {edition-Uncut}'],
    ['kodi', 'Salt Road (1995) {tmdb-7}/Salt Road (1995) {tmdb-7} {edition-Uncut}'],
  ])('%s formats the ID and edition of a movie', (preset, path) => {
    expect(getFirstPath({ ...MOVIE, ids, edition: 'Uncut' }, { preset })).toBe(`Movies/${path}.mkv`);
  });

  test.each<[Preset, string]>([
    ['jellyfin', 'Low Tide [tvdbid-8]/Season 01/Low Tide - S01E01-E03'],
    ['plex', 'Low Tide {tvdb-8}/Season 01/Low Tide - S01E01-E03'],
    ['kodi', 'Low Tide {tvdb-8}/Season 01/Low Tide - S01E01E02E03'],
  ])('%s formats a series ID and a multi-episode file', (preset, path) => {
    expect(getFirstPath({ ...EPISODE, ids, episodes: [1, 2, 3] }, { preset })).toBe(`Shows/${path}.mkv`);
  });

  test.each<[Preset, string[]]>([
    ['default', ['Trailers/Clip', 'Extras/Clip']],
    ['jellyfin', ['Trailers/Clip', 'Extras/Clip']],
    ['plex', ['Trailers/Clip', 'Other/Clip']],
    ['kodi', ['Salt Road (1995)-trailer', 'Extras/Clip']],
  ])('%s has its own paths for extras', (preset, stems) => {
    const paths = (['trailer', 'other'] as const).map((type) =>
      getFirstPath({ ...MOVIE, extra: { type, name: 'Clip' } }, { preset }),
    );
    expect(paths).toEqual(stems.map((stem) => `${MOVIE_DIR}/${stem}.mkv`));
  });
});

test('an unclassified file mirrors its source path, with safe names', () => {
  expect(takeFirst(2, listUnclassifiedPaths('Unsorted', 'nas', '.old/Trip: Rome/what?.MOV'))).toEqual([
    ['Unsorted', 'nas', 'old', 'Trip - Rome', 'what.MOV'],
    ['Unsorted', 'nas', 'old', 'Trip - Rome', 'what - 2.MOV'],
  ]);
});
