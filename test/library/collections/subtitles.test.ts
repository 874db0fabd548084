import { describe } from 'vitest';
import { testCollection } from '../../support/collections.ts';

describe('subtitles', () => {
  testCollection('Bazarr suffixes', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Ash (1994).es-MX.srt': 'Movies/Ash (1994)/Ash (1994).es-MX.srt',
    'films/Ash (1994)/Ash (1994).fr.forced.srt': 'Movies/Ash (1994)/Ash (1994).fr.forced.srt',
    'films/Ash (1994)/Ash (1994).de.sdh.srt': 'Movies/Ash (1994)/Ash (1994).de.sdh.srt',
  });

  testCollection('a free-text label', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 1/Reef.S01E01.en.synced.srt': 'Shows/Reef/Season 01/Reef - S01E01.en.srt',
    'tv/Reef/Season 1/Reef.S01E02.Fan Edit.pl.srt': 'Shows/Reef/Season 01/Reef - S01E02.pl.srt',
  });

  testCollection('Chinese script abbreviations', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].sc.ass':
      'Shows/Reef/Season 01/Reef - S01E01.zh-Hans.ass',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].tc.ass':
      'Shows/Reef/Season 01/Reef - S01E01.zh-Hant.ass',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].JPSC.ass':
      'Shows/Reef/Season 01/Reef - S01E02.zh-Hans.ass',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].繁日.ass':
      'Shows/Reef/Season 01/Reef - S01E02.zh-Hant.ass',
  });

  testCollection('two languages', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].cht&eng.ass':
      'Shows/Reef/Season 01/Reef - S01E01.zh-Hant.ass',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].chs_jp.ass':
      'Shows/Reef/Season 01/Reef - S01E02.zh-Hans.ass',
  });

  testCollection('a language and a group in the directory names', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/RUS Subs/[Volna]/[Nami] Reef - 01 [720p].ass':
      'Shows/Reef/Season 01/Reef - S01E01.ru.ass',
    'anime/[Nami] Reef [720p]/ENG Subs/[Nami] Reef - 02 [720p].ass':
      'Shows/Reef/Season 01/Reef - S01E02.en.ass',
  });

  testCollection('signs in their own directory', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/Rus Subs/Надписи/[Nami] Reef - 01 [720p].ass':
      'Shows/Reef/Season 01/Reef - S01E01.ru.forced.ass',
    'anime/[Nami] Reef [720p]/Rus Subs/Полные/[Nami] Reef - 01 [720p].ass':
      'Shows/Reef/Season 01/Reef - S01E01.ru.ass',
  });

  testCollection('a directory named after the group', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/Volna/[Nami] Reef - 02 [720p].ass': 'Shows/Reef/Season 01/Reef - S01E02.ass',
  });

  testCollection('a directory named after the language', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Swedish/Ash (1994).srt': 'Movies/Ash (1994)/Ash (1994).sv.srt',
    'films/Ash (1994)/Danish/subtitle.srt': 'Movies/Ash (1994)/Ash (1994).da.srt',
  });

  testCollection('a directory named after the video, and regional language names', {
    'tv/Reef S01/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef S01/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef S01/Reef.S01E01/Spanish (Latin America).srt': 'Shows/Reef/Season 01/Reef - S01E01.es-419.srt',
    'tv/Reef S01/Reef.S01E02/Chinese (Simplified).srt': 'Shows/Reef/Season 01/Reef - S01E02.zh-Hans.srt',
  });

  testCollection('one directory for all seasons', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 2/Reef.S02E01.mkv': 'Shows/Reef/Season 02/Reef - S02E01.mkv',
    'tv/Reef/Subtitles/Reef.S01E02.nl.srt': 'Shows/Reef/Season 01/Reef - S01E02.nl.srt',
    'tv/Reef/Subtitles/Season 2/Reef.S02E01.nl.srt': 'Shows/Reef/Season 02/Reef - S02E01.nl.srt',
  });

  testCollection('bare episode numbers', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 1/S01E01.srt': 'Shows/Reef/Season 01/Reef - S01E01.srt',
    'tv/Reef/Season 1/Subs/02.en.srt': 'Shows/Reef/Season 01/Reef - S01E02.en.srt',
  });

  testCollection('another group and absolute numbers', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/[Volna] Reef - 02 (BD 1080p).ass': 'Shows/Reef/Season 01/Reef - S01E02.ass',
  });

  testCollection('a movie among other movies', {
    'films/Ash.1994.1080p.BluRay.mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Fen.2003.mkv': 'Movies/Fen (2003)/Fen (2003).mkv',
    'films/Ash (1994) DVDRip.it.srt': 'Movies/Ash (1994)/Ash (1994).it.srt',
  });

  testCollection('each part of a movie', {
    'films/Ash (1994)/Ash.1994.CD1.avi': 'Movies/Ash (1994)/Ash (1994) - part1.avi',
    'films/Ash (1994)/Ash.1994.CD2.avi': 'Movies/Ash (1994)/Ash (1994) - part2.avi',
    'films/Ash (1994)/Subs/Ash.1994.XviD.cd2.en.srt': 'Movies/Ash (1994)/Ash (1994) - part2.en.srt',
  });

  testCollection('two versions of a movie', {
    'films/Ash (1994)/Ash (1994) - 1080p.mkv': /^Movies\//,
    'films/Ash (1994)/Ash (1994) - 720p.mkv': /^Movies\//,
    'films/Ash (1994)/Ash (1994).en.srt': /^Movies\/.*\.en\.srt$/,
  });

  testCollection('another series is no owner', {
    'dl/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'dl/Dune.Road.S01E01.en.srt': 'Unsorted/dl/Dune.Road.S01E01.en.srt',
  });

  testCollection('a missing episode is no owner', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 1/Reef.S01E03.srt': 'Unsorted/tv/Reef/Season 1/Reef.S01E03.srt',
    'tv/Reef/Season 2/01.srt': 'Unsorted/tv/Reef/Season 2/01.srt',
  });

  testCollection('a sequel is no owner', {
    'films/Ash.1994.mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash.2.1997.en.srt': 'Unsorted/films/Ash.2.1997.en.srt',
  });

  testCollection('a disc', {
    'films/Ash (1994)/VIDEO_TS/VTS_01_1.VOB': 'Movies/Ash (1994)/VIDEO_TS/VTS_01_1.VOB',
    'films/Ash (1994)/Ash (1994).en.srt': 'Movies/Ash (1994)/Ash (1994).en.srt',
  });

  testCollection(
    'Plex reads one flag after the language',
    {
      'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
      'films/Ash (1994)/Ash (1994).en.default.forced.srt': 'Movies/Ash (1994)/Ash (1994).en.forced.srt',
      'films/Ash (1994)/Ash (1994).fr.commentary.srt': 'Movies/Ash (1994)/Ash (1994).commentary.fr.srt',
    },
    'preset = "plex"',
  );
});

describe('fonts', () => {
  testCollection('inside a subtitle directory', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/Subs/fonts/Brush Bold.OTF': 'Shows/Reef/Fonts/Brush Bold.otf',
  });

  testCollection('of a movie', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/attachments/brush.ttf': 'Movies/Ash (1994)/Subs/Fonts/brush.ttf',
  });

  testCollection('of no video', {
    'files/Ash.1994.mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'files/Design/Logo/brush.ttf': null,
  });
});

testCollection('abbreviated subtitles in a directory beside those of the parts', {
  'dl/Ash.1994.DVDRip.XviD-GRP/CD1/grp-ash-cd1.avi': /^Movies\/Ash \(1994\)\/.*part1\.avi$/,
  'dl/Ash.1994.DVDRip.XviD-GRP/CD2/grp-ash-cd2.avi': /^Movies\/Ash \(1994\)\/.*part2\.avi$/,
  'dl/Ash.1994.DVDRip.XviD-GRP/Subs/grp-ash-cd1.srt': /^Movies\/Ash \(1994\)\/.*part1\.srt$/,
  'dl/Ash.1994.DVDRip.XviD-GRP/Subs/grp-ash-cd2.en.srt': /^Movies\/Ash \(1994\)\/.*part2\.en\.srt$/,
});
