import { describe, expect, test } from 'vitest';
import { PRESETS } from '../../src/contracts/config-choices.js';
import type { Properties } from '../../src/contracts/properties.js';
import { type ParseResult, parseVideoPath } from '../../src/parser/index.js';
import { getFirstPath } from '../layout/helpers.js';

type TestCase = [path: string, expected: Partial<ParseResult>];

const MOVIE = { kind: 'movie', title: 'Film', year: 1968 } as const;

describe('takes the series title and numbering from directories', () => {
  test.each<TestCase>([
    ['Show.S05E04.2160p-GRP/a8f3k2.mkv', { season: 5, episodes: [4], resolution: '2160p' }],
    ['Show (2010)/Season 2/03 - Name.mkv', { year: 2010, season: 2, episodes: [3] }],
    ['Show/Staffel 2/Folge 3.mkv', { season: 2, episodes: [3] }],
    ['Show/Season 12/1205.mkv', { season: 12, episodes: [5] }],
    ['Show/Specials/01.mkv', { season: 0, episodes: [1] }],
    ['Show/Season 1/Episode 5/video.mkv', { season: 1, episodes: [5] }],
    ['Show.S01.720p.BluRay-GRP/grp-sh-105.mkv', { season: 1, episodes: [5] }],
    ['TV/Show/2019/2019-05-12.mkv', { date: '2019-05-12' }],
  ])('%s', (path, expected) => {
    expect(parseVideoPath(path)).toMatchObject({
      kind: 'episode',
      title: 'Show',
      certainty: 'confident',
      ...expected,
    });
  });
});

describe('versions, parts, discs and extras parse as the same movie', () => {
  test.each<TestCase>([
    ['Film.1968.1080p.mkv', { resolution: '1080p' }],
    ['Film.1968.2160p.mkv', { resolution: '2160p' }],
    ['Film.1968.720p-GRP/grp-flm-720p.mkv', { resolution: '720p' }],
    ['Film.1968/CD1/flm.avi', { part: 1 }],
    ['Film.1968/CD2/flm.avi', { part: 2 }],
    ['Film.1968.cd2.avi', { part: 2 }],
    ['Film.1968/VIDEO_TS/VTS_01_1.VOB', { discPath: 'VIDEO_TS/VTS_01_1.VOB' }],
    ['Film.1968/BDMV/STREAM/00001.m2ts', { discPath: 'BDMV/STREAM/00001.m2ts' }],
    ['Film.1968/Featurettes/Making.mkv', { extra: { type: 'featurette', name: 'Making' } }],
    ['Film.1968/Early-trailer.mkv', { extra: { type: 'trailer', name: 'Early' } }],
  ])('%s', (path, expected) => {
    expect(parseVideoPath(path)).toMatchObject({ ...MOVIE, ...expected });
  });
});

describe('samples', () => {
  test.each(['Film.1968/Sample/s.mkv', 'Film.1968.720p-sample.mkv', 'Film.1968/sample.mkv'])(
    '%s is a sample',
    (path) => expect(parseVideoPath(path).sample).toBe(true),
  );

  test.each([
    'Film.1968/Film.1968.mkv',
    'Free.Samples.2012.mkv',
    'Toons.S01E36.mkv',
    'Blood.Sample.2012.mkv',
  ])('%s is not a sample', (path) => {
    const { sample, extra, certainty } = parseVideoPath(path);
    expect({ sample, extra, certainty }).toEqual({ certainty: 'confident' });
  });
});

describe('keeps the full title of a directory named in two scripts', () => {
  test.each([
    'Гавань Harbour/Season 1/01.mkv',
    'Гавань Harbour/Season 1/Harbour.S01E02.mkv',
    'Гавань Harbour/Season 1/Гавань.S01E02.mkv',
    'Гавань Harbour (2010)/Season 1/Гавань Harbour S01E03.mkv',
    'Movies/Гавань Harbour/VIDEO_TS/VIDEO_TS.IFO',
    'Гавань Harbour (2010)/movie.mkv',
    'Гавань Harbour (2010)/Harbour.2010.1080p.mkv',
  ])('%s', (path) => {
    expect(parseVideoPath(path).title).toBe('Гавань Harbour');
  });
});

describe.each(PRESETS)('paths of the %s preset parse to their original properties', (preset) => {
  test.each<Properties>([
    { ...MOVIE, edition: 'Moon Cut' },
    { ...MOVIE, edition: 'Moon Cut', part: 2 },
    { ...MOVIE, title: '海の道 Sea Road' },
    { ...MOVIE, title: '海の道 Sea Road', extra: { type: 'other', name: 'Tide' } },
    { kind: 'episode', title: 'Гавань Harbour', season: 1, episodes: [2] },
    { kind: 'episode', title: '港のGirls', date: '2019-05-12' },
  ])('%j', (properties) => {
    expect(parseVideoPath(getFirstPath(properties, { preset }))).toMatchObject(properties);
  });
});
