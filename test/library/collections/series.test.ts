import { testCollection } from '../../support/collections.ts';

testCollection('abbreviated names in a season pack, ending in a frame height', {
  'dl/Deadwood.S02.720p.BluRay-SiN/sin-dw201-720.mkv': 'Shows/Deadwood/Season 02/Deadwood - S02E01.mkv',
  'dl/Deadwood.S02.720p.BluRay-SiN/sin-dw-202-1080.mkv': 'Shows/Deadwood/Season 02/Deadwood - S02E02.mkv',
  'dl/Deadwood.S02.720p.BluRay-SiN/sin-dw203.mkv': 'Shows/Deadwood/Season 02/Deadwood - S02E03.mkv',
});

import {
  listEpisodes,
  listNumbered,
  listUnsorted,
  matchDatedEpisode,
  matchEpisode,
  UNSORTED,
} from './video-paths.ts';

testCollection('bare numbers in a series directory', listEpisodes('disk/Low Tide/##.mkv', 'Low Tide'));

testCollection('bare numbers without padding', listEpisodes('disk/Low Tide/#.avi', 'Low Tide'));

testCollection(
  'bare numbers in a directory with a year',
  listEpisodes('disk/Low Tide (1998)/##.mkv', 'Low Tide (1998)'),
);

testCollection('numbers before episode titles', {
  'disk/Low Tide/01 - Arrival.avi': matchEpisode('Low Tide', 1, 1),
  'disk/Low Tide/02 - The Long Night.avi': matchEpisode('Low Tide', 1, 2),
  'disk/Low Tide/03 - Departure.avi': matchEpisode('Low Tide', 1, 3),
});

testCollection('unpadded numbers before episode titles', {
  'disk/Low Tide/1 Arrival.mkv': matchEpisode('Low Tide', 1, 1),
  'disk/Low Tide/2 The Long Night.mkv': matchEpisode('Low Tide', 1, 2),
  'disk/Low Tide/3 Departure.mkv': matchEpisode('Low Tide', 1, 3),
});

testCollection('padded numbers after the title', listEpisodes('disk/old/Low Tide ##.avi', 'Low Tide'));

testCollection('numbers attached to the title', listEpisodes('disk/Low Tide/lowtide##.avi', 'Low Tide'));

testCollection('numbers after an underscore', listEpisodes('disk/Low Tide/Low_Tide_##.ogm', 'Low Tide'));

testCollection('three digits are a season and an episode', {
  ...listEpisodes('disk/Low Tide/1##.avi', 'Low Tide'),
  ...listEpisodes('disk/Low Tide/2##.avi', 'Low Tide', 2),
});

testCollection(
  'three digits that cross a hundred are absolute',
  listNumbered('disk/Low Tide/#.mkv', [99, 100, 101, 102], (episode) => matchEpisode('Low Tide', 1, episode)),
);

testCollection(
  'a word for episode and no title',
  listEpisodes('disk/Ebbe und Flut/Folge #.mp4', 'Ebbe und Flut'),
);

testCollection(
  'bare numbers in a season pack',
  listEpisodes('dl/Low.Tide.S02.1080p.BluRay.x264-GRP/##.mkv', 'Low Tide', 2),
);

testCollection(
  'bare numbers in a fansub batch',
  listEpisodes('dl/[Grp] Low Tide [BD 720p]/##.mkv', 'Low Tide'),
);

testCollection(
  'a fansub batch with one-digit numbers',
  listEpisodes('dl/[Grp] Low Tide # [720p].mkv', 'Low Tide'),
);

testCollection(
  'a miniseries with a year and parts',
  listEpisodes(
    'dl/Low.Tide.1977.1080p.BluRay-GRP/Low.Tide.1977.Part.#.1080p.BluRay-GRP.mkv',
    'Low Tide (1977)',
  ),
);

testCollection(
  'a miniseries with only parts',
  listEpisodes('disk/Low Tide (1977)/Part #.mkv', 'Low Tide (1977)'),
);

testCollection(
  'a miniseries in German',
  listEpisodes('Serien/Die Ebbe (1985)/Die Ebbe Teil #.mkv', 'Die Ebbe (1985)'),
);

testCollection('a miniseries with Roman numerals', {
  'tv/Low Tide (1977)/Low Tide Part I.mkv': matchEpisode('Low Tide (1977)', 1, 1),
  'tv/Low Tide (1977)/Low Tide Part II.mkv': matchEpisode('Low Tide (1977)', 1, 2),
});

testCollection('chapters of a series', listEpisodes('tv/Low Tide/Chapter #.mkv', 'Low Tide'));

testCollection(
  'a season directory with a subtitle',
  listEpisodes('disk/Low Tide/Season 2 - The Return/##.mkv', 'Low Tide', 2),
);

testCollection(
  'a season directory with a year',
  listEpisodes('disk/Low Tide/Season 2 (2007)/## Name.mkv', 'Low Tide', 2),
);

testCollection(
  'a season directory that repeats the title',
  listEpisodes('disk/Low Tide/Low Tide Season 2/Episode #.mkv', 'Low Tide', 2),
);

testCollection('a book as a season', listEpisodes('tv/Low Tide/Book 2 - Earth/## - Name.mkv', 'Low Tide', 2));

testCollection('an ordinal season directory', listEpisodes('disk/Ebbe/2. Staffel/##.mkv', 'Ebbe', 2));

testCollection('a Russian season directory', listEpisodes('disk/Отлив/Сезон 2/## серия.avi', 'Отлив', 2));

testCollection(
  'a Spanish season directory',
  listEpisodes('disk/Marea Baja/Temporada 2/Capítulo #.mkv', 'Marea Baja', 2),
);

testCollection(
  'a British series directory with the title',
  listEpisodes('tv/Low Tide/Low Tide Series 2/## Name.avi', 'Low Tide', 2),
);

testCollection(
  'a complete series pack',
  listEpisodes(
    'dl/Low Tide (2005) Season 1-3 S01-S03 (1080p BluRay x265)/Season 2/S02E## - Name.mkv',
    'Low Tide (2005)',
    2,
  ),
);

testCollection(
  'a complete collection directory',
  listEpisodes('disk/Low Tide - The Complete Collection/Season 2/##.mkv', 'Low Tide', 2),
);

testCollection(
  'a quality directory below the season',
  listEpisodes('tv/Low Tide/Season 2/720p/##.mkv', 'Low Tide', 2),
);

testCollection(
  'a disc directory below the season',
  listEpisodes('tv/Low Tide/Season 2/Disc 1/S02E##.mkv', 'Low Tide', 2),
);

testCollection(
  'initials in file names',
  listEpisodes('tv/Low Tide Rescue/Season 2/ltr.s02e##.avi', 'Low Tide Rescue', 2),
);

testCollection(
  'a group prefix in file names',
  listEpisodes('tv/Low Tide/Season 2/grp-lowtide-s02e##.mkv', 'Low Tide', 2),
);

testCollection('episode titles before the marker', {
  'disk/Low Tide/Season 1/Arrival S01E01.mkv': matchEpisode('Low Tide', 1, 1),
  'disk/Low Tide/Season 1/The Long Night S01E02.mkv': matchEpisode('Low Tide', 1, 2),
  'disk/Low Tide/Season 1/Departure S01E03.mkv': matchEpisode('Low Tide', 1, 3),
});

testCollection('a misplaced episode keeps its own series', {
  ...listEpisodes('tv/Low Tide/Season 1/Low.Tide.S01E##.mkv', 'Low Tide'),
  'tv/Low Tide/Season 1/Salt.Road.S01E04.720p.HDTV-GRP.mkv': matchEpisode('Salt Road', 1, 4),
});

testCollection('episodes of several series in one directory', {
  'tv/Watch Later/Low.Tide.S01E01.mkv': matchEpisode('Low Tide', 1, 1),
  'tv/Watch Later/Salt.Road.S01E02.mkv': matchEpisode('Salt Road', 1, 2),
  'tv/Watch Later/Harbour.S01E03.mkv': matchEpisode('Harbour', 1, 3),
});

testCollection('a source that is one series', listEpisodes('Low Tide/Season 2/## - Name.mkv', 'Low Tide', 2));

testCollection(
  'a source that is one season pack',
  listEpisodes('Low.Tide.S02.720p.WEB-GRP/e##.mkv', 'Low Tide', 2),
);

testCollection('a source named as a category', {
  'TV Shows 2/Low Tide/05.mp4': matchEpisode('Low Tide', 1, 5),
});

testCollection('a source named as a disk is no title', listUnsorted('disk2/Season 1/##.mkv'));

testCollection('a series named by a number', {
  'tv/24/Season 2/24 - S02E03.mkv': matchEpisode('24', 2, 3),
  'tv/1883/Season 1/1883.S01E02.1080p.WEB-GRP.mkv': matchEpisode('1883', 1, 2),
  'tv/90210/Season 1/04 - Name.mkv': matchEpisode('90210', 1, 4),
});

testCollection(
  'a series named like an extras directory',
  listEpisodes('tv/Extras/Season 1/Extras - S01E##.mkv', 'Extras'),
);

testCollection('a genre directory named Family', {
  'media/TV/Family/Low Tide/Season 1/02.mp4': matchEpisode('Low Tide', 1, 2),
});

testCollection('an episode title with a year is no movie', {
  'tv/Low Tide/Season 1/Summer of Storms (1969).mkv': UNSORTED,
});

testCollection('an episode title that starts with a year', {
  'tv/Low Tide/Season 1/05 - 1969.mkv': matchEpisode('Low Tide', 1, 5),
});

testCollection('recordings of Windows Media Center', {
  'Recorded TV/Low Tide_BBC ONE_2014_03_04_20_00_00.wtv': matchDatedEpisode('Low Tide', '2014-03-04'),
});

testCollection('recordings with a time of day', {
  'tv/Low Tide (2010)/Season 2019/Low Tide (2010) - 2019-03-04 20 00 00 - Name.ts': matchDatedEpisode(
    'Low Tide (2010)',
    '2019-03-04',
  ),
});

testCollection('recordings of a set-top box', {
  'recordings/20190304 2015 - Das Erste HD - Ebbe.ts': matchDatedEpisode('Ebbe', '2019-03-04'),
});

testCollection('recordings with a channel number', { 'recordings/1021_20190304200000.ts': UNSORTED });

testCollection(
  'downloads from a catch-up service',
  listEpisodes('dl/Low_Tide_Series_2_-_##._Name_b0abc12#_original.mp4', 'Low Tide', 2),
);

testCollection('volumes as seasons', listEpisodes('tv/Low Tide/Volume 2/##.mkv', 'Low Tide', 2));

testCollection('numbers that restart on a later disc', {
  ...listEpisodes('tv/Low Tide/Season 1/Disc 1/##.mkv', 'Low Tide'),
  ...listUnsorted('tv/Low Tide/Season 1/Disc 2/##.mkv'),
});

testCollection('a .plexmatch file names its series, and is not listed', {
  'tv/lt/.plexmatch': { expected: null, content: 'Title: Low Tide\nYear: 2005\n' },
  ...listEpisodes('tv/lt/Season 1/S01E##.mkv', 'Low Tide (2005)'),
});

testCollection(
  'abbreviated names before the group in a season pack',
  listEpisodes('dl/Low.Tide.S02.DVDRip.XviD-GRP/lt2##-grp.avi', 'Low Tide', 2),
);

testCollection('partly abbreviated titles in a series directory', {
  'tv/Harbor Patrol Unit Nine/S01/PU9 S01E03.avi': matchEpisode('Harbor Patrol Unit Nine', 1, 3),
  'tv/Harbor Patrol Unit Nine/S02/Harbor.PU9.S02E04.avi': matchEpisode('Harbor Patrol Unit Nine', 2, 4),
});

testCollection('the series directory overrides an adjacent year only', {
  'tv/Low Tide (2004)/Season 2/Low.Tide.2003.S02E01.mkv': matchEpisode('Low Tide (2004)', 2, 1),
  'tv/Low Tide (2004)/Season 2/Low.Tide.1978.S02E02.mkv': matchEpisode('Low Tide (1978)', 2, 2),
});

testCollection(
  'a six-digit date after the episode number',
  listEpisodes('dl/Low.Tide.E##.19121#.1080p-GRP.mp4', 'Low Tide'),
);

testCollection('a fansub revision is the main version', {
  'dl/[Grp] Low Tide - 03 (1080p).mkv': matchEpisode('Low Tide', 1, 3, ' - 1080p'),
  'dl/[Grp] Low Tide - 03v2 (1080p).mkv': matchEpisode('Low Tide', 1, 3),
});

testCollection('a "Downloaded from" advert is not listed', {
  'dl/Low.Tide.S01E01.720p-GRP/low.tide.s01e01.720p-grp.mkv': matchEpisode('Low Tide', 1, 1),
  'dl/Low.Tide.S01E01.720p-GRP/Downloaded from example.com.mkv': { expected: null, content: 'advert' },
});

testCollection(
  'numbered episodes of one date',
  listNumbered('dl/Low.Tide.2020.02.13.Episode.#.720p.mkv', [1, 2], (part) =>
    matchDatedEpisode('Low Tide', '2020-02-13', ` - part${part}`),
  ),
);

testCollection(
  'bare numbers with later episodes missing',
  listNumbered('disk/Low Tide/#.avi', [1, 2, 3, 10], (episode) => matchEpisode('Low Tide', 1, episode)),
);

testCollection('Roman numerals in a series directory', {
  'tv/Low Tide/Low Tide I.mkv': matchEpisode('Low Tide', 1, 1),
  'tv/Low Tide/Low Tide II.mkv': matchEpisode('Low Tide', 1, 2),
  'tv/Low Tide/Low Tide IV.mkv': matchEpisode('Low Tide', 1, 4),
});
