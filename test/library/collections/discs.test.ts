import { testCollection } from '../../support/collections.ts';
import { listNumbered, listUnsorted, matchExtra, matchMovie, UNSORTED, withSize } from './video-paths.ts';

testCollection('the largest title of a rip is the movie', {
  'rips/Gull (1982)/Gull_t00.mkv': withSize(5, matchExtra('Movies/Gull (1982)/Extras', 't00')),
  'rips/Gull (1982)/Gull_t01.mkv': withSize(6, matchExtra('Movies/Gull (1982)/Extras', 't01')),
  'rips/Gull (1982)/Gull_t02.mkv': withSize(64, matchMovie('Gull (1982)')),
});

testCollection('titles named by their position on the disc', {
  'rips/Gull (1982)/A1_t00.mkv': withSize(5, matchExtra('Movies/Gull (1982)/Extras', 't00')),
  'rips/Gull (1982)/B1_t01.mkv': withSize(64, matchMovie('Gull (1982)')),
});

testCollection('titles with an attached number', {
  'rips/Gull (1982)/title00.mkv': withSize(64, matchMovie('Gull (1982)')),
  'rips/Gull (1982)/title01.mkv': withSize(5, matchExtra('Movies/Gull (1982)/Extras', 'title01')),
});

testCollection('titles of a series disc have no episode numbers', {
  ...listUnsorted('tv/Low Tide/Season 1/Disc 1/title_t##.mkv'),
  ...listUnsorted('rips/LOW_TIDE_S2_D1/title_t##.mkv'),
});

testCollection('stream files of a Blu-ray', {
  'movies/Gull (1982)/00001.m2ts': withSize(5, matchExtra('Movies/Gull (1982)/Extras', '00001')),
  'movies/Gull (1982)/00800.m2ts': withSize(64, matchMovie('Gull (1982)')),
});

testCollection(
  'VOB files outside VIDEO_TS',
  listNumbered('movies/Gull (1982)/VTS_01_#.VOB', [1, 2, 3], (part) =>
    matchMovie('Gull (1982)', ` - part${part}`),
  ),
);

testCollection('a disc label below the movie directory', {
  'movies/Gull (1982)/GULL_WS/VIDEO_TS/VTS_01_1.VOB': 'Movies/Gull (1982)/VIDEO_TS/VTS_01_1.VOB',
});

testCollection('a bonus disc', {
  'movies/Gull (1982)/Disc 1/VIDEO_TS/VTS_01_1.VOB':
    /^Movies\/Gull \(1982\)\/[^/]*part1\/VIDEO_TS\/VTS_01_1\.VOB$/,
  'movies/Gull (1982)/Bonus Disc/VIDEO_TS/VTS_01_1.VOB':
    /^Movies\/Gull \(1982\)\/Extras\/Bonus Disc\/VIDEO_TS\/VTS_01_1\.VOB$/,
});

testCollection(
  'discs of a season pack',
  listNumbered(
    'dl/Low.Tide.S02D##.COMPLETE.BLURAY-GRP/BDMV/index.bdmv',
    [1, 2],
    (disc) => new RegExp(`^Shows/Low Tide/Season 02/[^/]*part${disc}/BDMV/index\\.bdmv$`),
  ),
);

testCollection('a disc directory of two episodes', {
  'tv/Low Tide/Low Tide S01E01-E02/BDMV/index.bdmv':
    'Shows/Low Tide/Season 01/Low Tide - S01E01-E02/BDMV/index.bdmv',
});

testCollection(
  'disc images of a movie',
  listNumbered('movies/Gull (1982)/Disc #.iso', [1, 2], (part) =>
    matchMovie('Gull (1982)', ` - part${part}`),
  ),
);

testCollection('a camcorder card', { 'disk/Lisbon 2014/PRIVATE/AVCHD/BDMV/STREAM/00001.MTS': UNSORTED });
