import { describe } from 'vitest';
import { testCollection } from '../../support/collections.ts';

describe('artwork', () => {
  testCollection('numbered backdrops', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/backdrop.jpg': 'Movies/Ash (1994)/fanart.jpg',
    'films/Ash (1994)/backdrop1.jpg': 'Movies/Ash (1994)/backdrop1.jpg',
    'films/Ash (1994)/fanart-2.png': 'Movies/Ash (1994)/backdrop2.png',
  });

  testCollection('extrafanart', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/extrafanart/fanart1.jpg': 'Shows/Reef/extrafanart/fanart1.jpg',
    'tv/Reef/extrafanart/fanart2.jpg': 'Shows/Reef/extrafanart/fanart2.jpg',
  });

  testCollection(
    'numbered backdrops for Kodi',
    {
      'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
      'films/Ash (1994)/Ash (1994)-fanart1.jpg': 'Movies/Ash (1994)/fanart1.jpg',
      'films/Ash (1994)/extrafanart/fanart2.jpg': 'Movies/Ash (1994)/fanart2.jpg',
    },
    'preset = "kodi"',
  );

  testCollection(
    'numbered backdrops for Plex',
    {
      'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
      'films/Ash (1994)/backdrop3.jpg': 'Movies/Ash (1994)/fanart-3.jpg',
    },
    'preset = "plex"',
  );

  testCollection('tinyMediaManager types', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Ash (1994)-keyart.jpg': 'Movies/Ash (1994)/keyart.jpg',
    'films/Ash (1994)/Ash (1994)-clearlogo.png': 'Movies/Ash (1994)/clearlogo.png',
    'films/Ash (1994)/characterart.png': 'Movies/Ash (1994)/characterart.png',
  });

  testCollection('all seasons and specials', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/season-all-poster.jpg': 'Shows/Reef/season-all-poster.jpg',
    'tv/Reef/season-specials.tbn': 'Shows/Reef/season-specials-poster.jpg',
    'tv/Reef/season01-landscape.jpg': 'Shows/Reef/season01-landscape.jpg',
  });

  testCollection('season artwork with other separators', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 1/Season 1.jpg': 'Shows/Reef/season01-poster.jpg',
    'tv/Reef/season_01_banner.jpg': 'Shows/Reef/season01-banner.jpg',
  });

  testCollection('episode images in a metadata directory', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 1/metadata/Reef.S01E02.jpg': 'Shows/Reef/Season 01/Reef - S01E02-thumb.jpg',
  });

  testCollection('named after the movie, not the file', {
    'films/Ash (1994)/ash.1994.720p-grp.mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Ash (1994).jpg': 'Movies/Ash (1994)/poster.jpg',
    'films/Ash (1994)/Ash-fanart.jpg': 'Movies/Ash (1994)/fanart.jpg',
  });

  testCollection('named after the series', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Reef.jpg': 'Shows/Reef/poster.jpg',
    'tv/Reef/Reef-banner.jpg': 'Shows/Reef/banner.jpg',
  });

  testCollection('named after the album', {
    'music/Ida Moss/2004 - Pines/01 - Resin.flac': 'Music/Ida Moss/Pines (2004)/01 - Resin.flac',
    'music/Ida Moss/2004 - Pines/02 - Bark.flac': 'Music/Ida Moss/Pines (2004)/02 - Bark.flac',
    'music/Ida Moss/2004 - Pines/Ida Moss - Pines - Front.jpg': 'Music/Ida Moss/Pines (2004)/cover.jpg',
    'music/Ida Moss/2004 - Pines/Scans/Ida Moss - Pines (back).jpg': 'Music/Ida Moss/Pines (2004)/back.jpg',
  });

  testCollection('a series with a movie inside', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Movies/Reef Rising (2011).mkv': /^Movies\//,
    'tv/Reef/poster.jpg': 'Shows/Reef/poster.jpg',
  });

  testCollection('the poster of a collection has no owner', {
    'films/Ash Collection/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash Collection/Ash Again (1997).mkv': /^Movies\//,
    'films/Ash Collection/poster.jpg': null,
  });

  testCollection('the image of an artist is no cover', {
    'music/Ida Moss/folder.jpg': null,
    'music/Ida Moss/Pines (2004)/CD1/01 - Resin.flac': 'Music/Ida Moss/Pines (2004)/1-01 - Resin.flac',
    'music/Ida Moss/Pines (2004)/CD1/folder.jpg': 'Music/Ida Moss/Pines (2004)/cover.jpg',
  });

  testCollection('audiobooks, music videos and web videos', {
    'a/Audiobooks/Ann Lee/Deep Well/Deep Well.m4b': 'Audiobooks/Ann Lee/Deep Well/Deep Well.m4b',
    'a/Audiobooks/Ann Lee/Deep Well/Deep Well.jpg': 'Audiobooks/Ann Lee/Deep Well/cover.jpg',
    'a/Music Videos/Ida Moss/Ida Moss - Resin.mp4': 'Music Videos/Ida Moss/Ida Moss - Resin.mp4',
    'a/Music Videos/Ida Moss/Ida Moss - Resin.eng.srt': 'Music Videos/Ida Moss/Ida Moss - Resin.en.srt',
    'a/youtube/Kiln/20200106 - Fins [Zw8eR2tY6uI].mp4': /^Web Videos\/Kiln\/.*\]\.mp4$/,
    'a/youtube/Kiln/20200106 - Fins [Zw8eR2tY6uI].webp': /^Web Videos\/Kiln\/.*\]-thumb\.webp$/,
  });

  testCollection('photos are not artwork', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Screens/shot1.png': null,
    'films/Ash (1994)/IMG_0042.jpg': null,
  });
});

describe('edit lists, chapters and lyrics', () => {
  testCollection('Comskip output', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 1/Reef.S01E01.edl': 'Shows/Reef/Season 01/Reef - S01E01.edl',
    'tv/Reef/Season 1/Reef.S01E01.txt': 'Shows/Reef/Season 01/Reef - S01E01.txt',
    'tv/Reef/Season 1/Reef.S01E02.VPrj': 'Shows/Reef/Season 01/Reef - S01E02.Vprj',
    'tv/Reef/Season 1/readme.txt': null,
  });

  testCollection('chapter files', {
    'tv/Reef/Season 1/Reef.S01E01.mkv': 'Shows/Reef/Season 01/Reef - S01E01.mkv',
    'tv/Reef/Season 1/Reef.S01E02.mkv': 'Shows/Reef/Season 01/Reef - S01E02.mkv',
    'tv/Reef/Season 1/Reef.S01E01.mkv.chapters.xml': 'Shows/Reef/Season 01/Reef - S01E01.mkv.chapters.xml',
    'tv/Reef/Season 1/Reef.S01E02_chapters.txt': 'Shows/Reef/Season 01/Reef - S01E02.chapters.txt',
  });

  testCollection('an edit list without its video', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/Fen (2003).edl': null,
  });

  testCollection('lyrics', {
    'music/Ida Moss/2004 - Pines/01 Resin.flac': 'Music/Ida Moss/Pines (2004)/01 - Resin.flac',
    'music/Ida Moss/2004 - Pines/02 Bark.flac': 'Music/Ida Moss/Pines (2004)/02 - Bark.flac',
    'music/Ida Moss/2004 - Pines/01 Resin.txt': 'Music/Ida Moss/Pines (2004)/01 - Resin.txt',
    'music/Ida Moss/2004 - Pines/02 Bark.elrc': 'Music/Ida Moss/Pines (2004)/02 - Bark.elrc',
    'music/Ida Moss/2004 - Pines/Lyrics/01 Resin.lrc': 'Music/Ida Moss/Pines (2004)/01 - Resin.lrc',
    'music/Ida Moss/2004 - Pines/info.txt': null,
  });

  testCollection('stream files', {
    'tv/Reef/Season 1/Reef S01E01.strm': {
      expected: 'Shows/Reef/Season 01/Reef - S01E01.strm',
      content: 'https://example.com/1\n',
    },
    'tv/Reef/Season 1/Reef S01E01.en.srt': 'Shows/Reef/Season 01/Reef - S01E01.en.srt',
    'tv/Reef/tvshow.nfo': 'Shows/Reef/tvshow.nfo',
  });
});

describe('cue sheets', () => {
  testCollection('an image with a generic name', {
    'music/Ida Moss/2004 - Pines/CDImage.ape': 'Music/Ida Moss/Pines (2004)/CDImage.ape',
    'music/Ida Moss/2004 - Pines/CDImage.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/CDImage.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "CDImage.ape" WAVE\r\n  TRACK 01 AUDIO\r\n',
    },
  });

  testCollection('the sheet names the album', {
    'dl/rip 17/Range.flac': 'Music/Ida Moss/Pines (2004)/Range.flac',
    'dl/rip 17/Range.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/Range.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "Range.flac" WAVE\r\n  TRACK 01 AUDIO\r\n',
    },
  });

  testCollection('the sheet names the file before compression', {
    'music/Ida Moss/2004 - Pines/Pines.flac': 'Music/Ida Moss/Pines (2004)/Pines.flac',
    'music/Ida Moss/2004 - Pines/Pines.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/Pines.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "Pines.wav" WAVE\r\n  TRACK 01 AUDIO\r\n',
    },
  });

  testCollection('the sheet has another name', {
    'music/Ida Moss/2004 - Pines/image.wv': 'Music/Ida Moss/Pines (2004)/image.wv',
    'music/Ida Moss/2004 - Pines/Ida Moss - Pines.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/image.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "image.wv" WAVE\r\n  TRACK 01 AUDIO\r\n',
    },
  });

  testCollection('a double extension', {
    'music/Ida Moss/2004 - Pines/image.flac': 'Music/Ida Moss/Pines (2004)/image.flac',
    'music/Ida Moss/2004 - Pines/image.flac.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/image.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "image.flac" WAVE\r\n  TRACK 01 AUDIO\r\n',
    },
  });

  testCollection('the audio was renamed after ripping', {
    'music/Ida Moss/2004 - Pines/Pines.flac': 'Music/Ida Moss/Pines (2004)/CDImage.flac',
    'music/Ida Moss/2004 - Pines/Pines.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/CDImage.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "CDImage.flac" WAVE\r\n  TRACK 01 AUDIO\r\n',
    },
  });

  testCollection('two discs with one file name', {
    'music/Ida Moss/2004 - Pines/CD1/CDImage.flac': 'Music/Ida Moss/Pines (2004)/Disc 1/CDImage.flac',
    'music/Ida Moss/2004 - Pines/CD1/CDImage.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/Disc 1/CDImage.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "CDImage.flac" WAVE\r\n  TRACK 01 AUDIO\r\n',
    },
    'music/Ida Moss/2004 - Pines/CD2/CDImage.flac': 'Music/Ida Moss/Pines (2004)/Disc 2/CDImage.flac',
    'music/Ida Moss/2004 - Pines/CD2/CDImage.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/Disc 2/CDImage.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "CDImage.flac" WAVE\r\n  TRACK 01 AUDIO\r\nREM 2',
    },
    'music/Ida Moss/2004 - Pines/folder.jpg': 'Music/Ida Moss/Pines (2004)/cover.jpg',
  });

  testCollection('UTF-16', {
    'music/Ida Moss/2004 - Pines/Été.flac': 'Music/Ida Moss/Pines (2004)/Été.flac',
    'music/Ida Moss/2004 - Pines/a.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/Été.cue',
      content: Buffer.from('\uFEFFFILE "Été.flac" WAVE\r\n', 'utf16le'),
    },
  });

  testCollection('a legacy code page', {
    'music/Ida Moss/2004 - Pines/Été.flac': 'Music/Ida Moss/Pines (2004)/Été.flac',
    'music/Ida Moss/2004 - Pines/Été.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/Été.cue',
      content: Buffer.from('TITLE "Été"\r\nFILE "Été.flac" WAVE\r\n', 'latin1'),
    },
  });

  testCollection('tracks that keep their names', {
    'music/Ida Moss/2004 - Pines/01 - Resin.flac': 'Music/Ida Moss/Pines (2004)/01 - Resin.flac',
    'music/Ida Moss/2004 - Pines/02 - Bark.flac': 'Music/Ida Moss/Pines (2004)/02 - Bark.flac',
    'music/Ida Moss/2004 - Pines/Pines.cue': {
      expected: 'Music/Ida Moss/Pines (2004)/Pines.cue',
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "01 - Resin.flac" WAVE\r\n  TRACK 01 AUDIO\r\nFILE "02 - Bark.flac" WAVE\r\n  TRACK 02 AUDIO\r\n',
    },
  });

  testCollection('tracks that are renamed', {
    'music/Ida Moss/2004 - Pines/01. Resin.flac': 'Music/Ida Moss/Pines (2004)/01 - Resin.flac',
    'music/Ida Moss/2004 - Pines/02. Bark.flac': 'Music/Ida Moss/Pines (2004)/02 - Bark.flac',
    'music/Ida Moss/2004 - Pines/Pines.cue': {
      expected: null,
      content:
        'PERFORMER "Ida Moss"\r\nTITLE "Pines"\r\nREM DATE 2004\r\nFILE "01. Resin.flac" WAVE\r\n  TRACK 01 AUDIO\r\nFILE "02. Bark.flac" WAVE\r\n  TRACK 02 AUDIO\r\n',
    },
  });

  testCollection('the sheet of a data disc', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/game.cue': { expected: null, content: 'FILE "game.bin" BINARY\n' },
  });
});

describe('layout', () => {
  testCollection(
    'Kodi reads a trailer beside its movie',
    {
      'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
      'films/Ash (1994)/Trailers/Teaser.mp4': 'Movies/Ash (1994)/Ash (1994)-trailer.mp4',
      'films/Ash (1994)/Trailers/Theatrical.mp4': 'Movies/Ash (1994)/Extras/Theatrical.mp4',
    },
    'preset = "kodi"',
  );

  testCollection('a disc does not hide a video file', {
    'films/Ash (1994)/Ash (1994).mkv': 'Movies/Ash (1994)/Ash (1994).mkv',
    'films/Ash (1994)/VIDEO_TS/VIDEO_TS.IFO': 'Movies/Ash (1994) - DVD/VIDEO_TS/VIDEO_TS.IFO',
    'films/Ash (1994)/VIDEO_TS/VTS_01_1.VOB': 'Movies/Ash (1994) - DVD/VIDEO_TS/VTS_01_1.VOB',
  });
});
