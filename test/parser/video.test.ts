import { describe, expect, test } from 'vitest';
import { type ParseResult, parseVideoPath } from '../../src/parser/index.js';

type TestCase = [name: string, expected: Partial<ParseResult>];

const MOVIE = { kind: 'movie', title: 'Salt Road', year: 1999 } as const;
const SERIES = { kind: 'episode', title: 'Low Tide' } as const;

const parseStem = (name: string) => parseVideoPath(`${name}.mkv`);
const parseNumbering = (name: string) => {
  const { kind, title, season, episodes, absolute } = parseStem(name);
  return { kind, title, season, episodes, absolute };
};

describe('movies', () => {
  test.each([
    'Salt.Road.1999.1080p.BluRay.x264-GRP',
    'salt.road.1999.720p.web-dl.h264-grp',
    'Salt Road (1999)',
    'Salt Road [1999] [1080p]',
    'Salt-Road-1999-1080p',
    'Salt_Road_1999_DVDRip',
    '(1999) Salt Road',
    'Salt Road (Route du Sel) (1999)',
    'Salt Road [BDRip 1080p] (1999)',
    'Salt.Road.AKA.Route.du.Sel.1999',
    'Salt Road a.k.a. Route du Sel (1999)',
    'Salt.Road.MULTi.1999.1080p',
    'Salt.Road.German.1999.DVDRip',
    'Salt.Road.1999.REMASTERED.2019.1080p',
    'Salt.Road.1999DVDRip',
    'Salt Road1999 DVDRip',
    'Salt Road 1999 Hindi 720p WEB-DL DD 5.1 x264 - 1.2GB',
    'www.example.org - Salt Road (1999) Tamil HDRip',
    '[ www.example.com ] - Salt.Road.1999',
    '@Channel - Salt Road (1999)',
    'Соляной путь (Salt Road) 1999 BDRip',
    '盐之路.Salt.Road.1999.1080p.BluRay',
  ])('%s', (name) => {
    expect(parseStem(name)).toMatchObject({ ...MOVIE, certainty: 'confident' });
  });

  test.each([
    ['Salt.Road.Part.2.2011.1080p', 'Salt Road Part 2'],
    ['Salt.Road.Episode.IV.A.New.Tide.1977', 'Salt Road Episode IV A New Tide'],
    ['Salt.Road.13.1080p.BluRay', 'Salt Road 13'],
    ['Salt.Road.2077.1080p', 'Salt Road 2077'],
    ['Salt.Road.FRENCH.DVDRip.XviD-GRP', 'Salt Road'],
    ['Salt.Road.BD1080p', 'Salt Road'],
    ['The.Tall.German.2006.1080p', 'The Tall German'],
    ['Salt.Proper.Road.2010', 'Salt Proper Road'],
    ['Salt Road, The (2010)', 'The Salt Road'],
    ['S.A.L.T.2010', 'S.A.L.T.'],
    ['[SALT].2007', 'SALT'],
  ])('%s has the title %s', (name, title) => {
    expect(parseStem(name)).toMatchObject({ kind: 'movie', title });
  });

  test.each<TestCase>([
    ['Salt.Road.Directors.Cut.1999', { edition: "Director's Cut" }],
    ['Salt.Road.60th.Anniversary.Edition.1999', { edition: 'Anniversary Edition' }],
    ['Salt Road (1999) {edition-Black and White}', { edition: 'Black and White' }],
    ['Salt Road (1999) - Moon Cut', { edition: 'Moon Cut' }],
    ['Salt Road (1999) [Moon Cut] [1080p]', { edition: 'Moon Cut', resolution: '1080p' }],
    ['Salt.Road.1999.Moon.Cut.1080p.BluRay', { edition: 'Moon Cut' }],
    ['Salt Road (1999)/Salt Road (1999) - Moon Cut', { edition: 'Moon Cut' }],
    ['Salt Road (1999) 1920x800', { resolution: '1080p' }],
    ['Salt Road (1999) [imdbid-tt0000001] {tmdb-12}', { ids: { imdb: 'tt0000001', tmdb: '12' } }],
    ['Salt Road (1999) [1A2B3C4D]', { crc32: '1a2b3c4d' }],
  ])('%s has %j', (name, details) => {
    expect(parseStem(name)).toMatchObject({ ...MOVIE, ...details });
  });

  test.each(['Salt.Road.1999.English.Version', 'Salt Road - Moon Cut (1999)'])(
    '%s has no edition',
    (name) => {
      expect(parseStem(name).edition).toBeUndefined();
    },
  );
});

describe('episodes', () => {
  test.each([
    'Low.Tide.S02E05.720p.HDTV.x264-GRP',
    'low.tide.205.hdtv-grp',
    'Low Tide - 2x05 - 100 Boats',
    'Low Tide - 2x05 - Return to S01E03',
    'Low Tide [S02E05] Name',
    'Low Tide S2 - 05',
    'Low Tide 2.05 Name',
    'Low Tide Season02Episode05',
    'Low Tide Season Two Episode Five',
    'Low Tide Series 2 5of6 Name',
    'Low Tide Saison 2 Ep 5 VF',
    'Low Tide Staffel 2 Folge 5',
    'Low Tide Stagione 2 Puntata 5',
    'Low Tide 2ª Temporada Episódio 5',
    'Low Tide - Temporada 2 [HDTV 720p][Cap.205]',
    'Low Tide T02C05',
    'Low Tide Säsong 2 Avsnitt 5',
    'Low Tide 2. Sezon 5. Bölüm',
    'Low Tide 2 сезон 05 серия',
    'Low Tide الموسم 2 الحلقة 5',
    'Low Tide 第二季 第５集',
    'Low.Tide.ITA.2x05',
    '[Grp] Low Tide 2nd Season - 05v2 [720p]',
    '低潮.Low.Tide.S02E05.1080p.WEB-DL',
  ])('%s', (name) => {
    expect(parseNumbering(name)).toEqual({ ...SERIES, season: 2, episodes: [5] });
  });

  test.each([
    'Low.Tide.S02E05E06E07',
    'Low Tide S02E05-E07',
    'Low Tide S02E05-S02E07',
    'Low Tide - S02E05-06-07 - Name',
    'Low Tide 2x05x06x07',
    'Low Tide - S02xE05xE06xE07',
    'Low Tide Se.2 afl.5-6-7',
  ])('%s has three episodes', (name) => {
    expect(parseNumbering(name)).toEqual({ ...SERIES, season: 2, episodes: [5, 6, 7] });
  });

  test.each([
    '[Grp] Low Tide - 15 (1080p) [1A2B3C4D]',
    '[Grp]_Low_Tide_15_[XviD]',
    '[Grp] Low Tide 15END [720p]',
    '[Grp] Low Tide #15',
    '[Grp][Low Tide][15][1080P]',
    '[Grp][Low Tide][2019][15][1080P]',
    '【字幕组】★04月新番★[低潮 Low Tide][15][720p]',
    'Low Tide 第十五話',
    'Low Tide - 015 - The Episode 1 Story',
    '[Grp] Low Tide [720p] - 015',
    '[Grp] Low Tide015 [720p]',
    'Low.Tide.2016.Part.15.720p.HDTV',
  ])('%s has an absolute episode number', (name) => {
    expect(parseNumbering(name)).toEqual({ ...SERIES, episodes: [15] });
  });

  test.each<TestCase>([
    ['Low Tide - S02E05 - 017 - Name', { season: 2, episodes: [5], absolute: [17] }],
    ['[Grp] Low Tide - 17 (S02E05)', { season: 2, episodes: [5], absolute: [17] }],
    ['Low Tide - 103, 104 - Name', { episodes: [103, 104] }],
    ['[Grp] Low Tide OVA 2 [720p]', { season: 0, episodes: [2] }],
    ['Low.Tide.US.2019.S01E01', { year: 2019, country: 'US' }],
    ['Low.Tide.S01E05.2020.1080p', { episodeYear: 2020 }],
  ])('%s has %j', (name, details) => {
    expect(parseStem(name)).toMatchObject({ ...SERIES, ...details });
  });

  test.each([
    'Low.Tide.2019.05.13.Guest.720p',
    'Low.Tide.20190513.720p',
    'Low Tide (13.05.2019)',
    'Low Tide 5-13-2019',
    'Low Tide 13th of May 2019',
    'Low Tide May 13, 2019',
    'Low Tide 2019 May 13',
    'Low Tide 13 maggio 2019',
  ])('%s has an air date', (name) => {
    expect(parseStem(name)).toMatchObject({ ...SERIES, date: '2019-05-13', certainty: 'confident' });
  });
});

describe('numbers in a title are not parsed as a year or episode', () => {
  test.each<TestCase>([
    ['1917.2019', { kind: 'movie', title: '1917', year: 2019 }],
    ['2012.2009', { kind: 'movie', title: '2012', year: 2009 }],
    ['Blade.Runner.2049.2017', { kind: 'movie', title: 'Blade Runner 2049', year: 2017 }],
    ['24.S01E01', { title: '24', season: 1, episodes: [1] }],
    ['1883.S01E02', { title: '1883', season: 1, episodes: [2] }],
    ['[Grp] Show - 1071 [1080p]', { title: 'Show', episodes: [1071] }],
    ['[Grp] Tide 100 - 05', { title: 'Tide 100', episodes: [5] }],
    ['[Grp] Tide - 2 - 05', { title: 'Tide - 2', episodes: [5] }],
  ])('%s', (name, expected) => {
    expect(parseStem(name)).toMatchObject({ ...expected, certainty: 'confident' });
  });
});

test('series are distinguished by country, but not by letter case', () => {
  const results = ['The.Office.S01E01', 'the.office.s01e02', 'The.Office.UK.S01E01'].map(parseStem);
  expect(results.map(({ title, country }) => [title, country])).toEqual([
    ['The Office', undefined],
    ['The Office', undefined],
    ['The Office', 'UK'],
  ]);
});

describe('certainty', () => {
  test.each([
    'IMG_1234.MOV',
    'VID_20190704_120000.mp4',
    'VID-20190704-WA0001.mp4',
    'PXL_20230101_123456789.mp4',
    'GX010123.MP4',
    '00012.MTS',
    '2019-07-04 12.00.00.mp4',
    '2019-07-04 Beach.mp4',
    'Screen Recording 2020-01-02 at 10.11.12.mov',
    'Replay 2023-01-02 10-11-12.mkv',
    'Emma birthday 2019.mp4',
    'Italy 2019.mov',
    'Skiing 2019-02-03.avi',
    'Lake 03.mp4',
    'Home Videos/Paris 2015.mp4',
    'Holiday 2019/Day 1.mp4',
    'Salt Road.mkv',
  ])('%s is a guess', (path) => {
    expect(parseVideoPath(path).certainty).toBe('guess');
  });

  test('a movie without a year is "likely" given release tags, a category directory or a hint', () => {
    const likely = { kind: 'movie', title: 'Salt Road', certainty: 'likely' };
    expect(parseStem('Salt.Road.1080p.BluRay')).toMatchObject(likely);
    expect(parseStem('Films/Salt Road')).toMatchObject(likely);
    expect(parseVideoPath('Salt Road.mkv', 'movies')).toMatchObject(likely);
  });

  test('a hint does not override an unambiguous name', () => {
    expect(parseVideoPath('Low.Tide.S01E02.mkv', 'movies')).toMatchObject(SERIES);
  });
});
