import { describe } from 'vitest';
import { testCollection } from '../../support/collections.ts';

describe('external audio', () => {
  testCollection('a dub with a language code', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Ash (1994).rus.ac3': 'Movies/Ash (1994)/Ash (1994).ru.ac3',
    'films/Ash (1994)/Ash (1994).srt': 'Movies/Ash (1994)/Ash (1994).srt',
  });

  testCollection('a dub with a studio name', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Ash (1994).Nordfilm.rus.dts': 'Movies/Ash (1994)/Ash (1994).Nordfilm.ru.dts',
    'films/Ash (1994)/Ash (1994).ukr.eac3': 'Movies/Ash (1994)/Ash (1994).uk.eac3',
  });

  testCollection('a commentary in a music format', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Ash (1994).commentary.mp3': 'Movies/Ash (1994)/Ash (1994).commentary.mp3',
    'films/Ash (1994)/poster.jpg': 'Movies/Ash (1994)/poster.jpg',
  });

  testCollection('a track named only after its language', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/German.ac3': 'Movies/Ash (1994)/Ash (1994).de.ac3',
    'films/Ash (1994)/Audio/French.aac': 'Movies/Ash (1994)/Ash (1994).fr.aac',
  });

  testCollection('one directory for each dubbing studio', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/RUS Sound/[Volna]/[Nami] Reef - 01 [720p].mka':
      'Shows/Reef/Season 01/Reef - S01E01.Volna.ru.mka',
    'anime/[Nami] Reef [720p]/RUS Sound/[Mayak]/[Nami] Reef - 01 [720p].mka':
      'Shows/Reef/Season 01/Reef - S01E01.Mayak.ru.mka',
    'anime/[Nami] Reef [720p]/RUS Sound/[Mayak]/[Nami] Reef - 02 [720p].mka':
      'Shows/Reef/Season 01/Reef - S01E02.Mayak.ru.mka',
  });

  testCollection('the studio in the name of the audio directory', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/Sound [Volna]/[Nami] Reef - 02 [720p].mka':
      'Shows/Reef/Season 01/Reef - S01E02.Volna.mka',
  });

  testCollection('the studio after the name of the video', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].[Volna].mka':
      'Shows/Reef/Season 01/Reef - S01E01.Volna.mka',
  });

  testCollection('a Cyrillic audio directory', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/Озвучка/[Nami] Reef - 01 [720p].aac': 'Shows/Reef/Season 01/Reef - S01E01.aac',
  });

  testCollection('lossless audio beside an episode', {
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 02 [720p].mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'anime/[Nami] Reef [720p]/[Nami] Reef - 01 [720p].flac': 'Shows/Reef/Season 01/Reef - S01E01.flac',
  });

  testCollection('a dub from another release', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 1/Reef.S01E02.WEB-DL.rus.ac3': 'Shows/Reef/Season 01/Reef - S01E02.WEB DL.ru.ac3',
  });

  testCollection('a track keeps its album beside its video', {
    'music/Ida Moss/Pines (2004)/01 - Resin.flac': 'Music/Ida Moss/Pines (2004)/01 - Resin.flac',
    'music/Ida Moss/Pines (2004)/02 - Bark.flac': 'Music/Ida Moss/Pines (2004)/02 - Bark.flac',
    'music/Ida Moss/Pines (2004)/01 - Resin.mp4': /./,
    'music/Ida Moss/Pines (2004)/cover.jpg': 'Music/Ida Moss/Pines (2004)/cover.jpg',
  });

  testCollection('a DTS album is music', {
    'music/Ida Moss/Pines (2004)/01 - Resin.dts': 'Music/Ida Moss/Pines (2004)/01 - Resin.dts',
    'music/Ida Moss/Pines (2004)/02 - Bark.dts': 'Music/Ida Moss/Pines (2004)/02 - Bark.dts',
  });

  testCollection('a dub without its video is no album', {
    'films/Ash (1994)/Ash (1994).rus.ac3': 'Unsorted/films/Ash (1994)/Ash (1994).rus.ac3',
  });

  testCollection('the dub of a sample is excluded', {
    'dl/Ash.1994.720p-GRP/Ash.1994.720p-GRP.mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'dl/Ash.1994.720p-GRP/Sample/ash-sample.mkv': null,
    'dl/Ash.1994.720p-GRP/Sample/ash-sample.ac3': null,
  });
});

describe('themes', () => {
  testCollection('a theme in another format', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Theme.flac': 'Movies/Ash (1994)/theme.flac',
    'films/Ash (1994)/fanart.jpg': 'Movies/Ash (1994)/fanart.jpg',
  });

  testCollection('a directory of theme music', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/theme-music/01 Opening.mp3': 'Shows/Reef/theme-music/01 Opening.mp3',
    'tv/Reef/theme-music/Closing.ogg': 'Shows/Reef/theme-music/Closing.ogg',
    'tv/Reef/poster.jpg': 'Shows/Reef/poster.jpg',
  });

  testCollection('theme videos', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/backdrops/loop.mp4': 'Movies/Ash (1994)/backdrops/loop.mp4',
    'films/Ash (1994)/movie.nfo': 'Movies/Ash (1994)/movie.nfo',
  });

  testCollection('a track named Theme', {
    'music/Ida Moss/Pines (2004)/01 - Resin.mp3': 'Music/Ida Moss/Pines (2004)/01 - Resin.mp3',
    'music/Ida Moss/Pines (2004)/Theme.mp3': 'Music/Ida Moss/Pines (2004)/Theme.mp3',
  });

  testCollection('a soundtrack does not take the artwork of its movie', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Soundtrack/01 - Embers.mp3': /^Music\//,
    'films/Ash (1994)/poster.jpg': 'Movies/Ash (1994)/poster.jpg',
    'films/Ash (1994)/English.srt': 'Movies/Ash (1994)/Ash (1994).en.srt',
  });
});
