import { testCollection } from '../../support/collections.ts';
import { listEpisodes, listNumbered, matchDatedEpisode, matchEpisode, matchExtra } from './video-paths.ts';

testCollection('segments with upper-case letters', {
  'tv/Low Tide/Low.Tide.S01E04A.720p.WEB-GRP.mkv': matchEpisode('Low Tide', 1, 4, ' - part1'),
  'tv/Low Tide/Low.Tide.S01E04B.720p.WEB-GRP.mkv': matchEpisode('Low Tide', 1, 4, ' - part2'),
  'tv/Low Tide/Low.Tide.S01E04C.720p.WEB-GRP.mkv': matchEpisode('Low Tide', 1, 4, ' - part3'),
});

testCollection('segments in cross notation', {
  'tv/Low Tide/Season 1/Low Tide - 1x04a - One.avi': matchEpisode('Low Tide', 1, 4, ' - part1'),
  'tv/Low Tide/Season 1/Low Tide - 1x04b - Two.avi': matchEpisode('Low Tide', 1, 4, ' - part2'),
});

testCollection('segments of bare numbers', {
  'tv/Low Tide/Season 1/04a - One.avi': matchEpisode('Low Tide', 1, 4, ' - part1'),
  'tv/Low Tide/Season 1/04b - Two.avi': matchEpisode('Low Tide', 1, 4, ' - part2'),
});

testCollection(
  'segments with a decimal',
  listNumbered('tv/Low Tide/Season 1/Low Tide - S01E04.# - Name.mkv', [1, 2], (part) =>
    matchEpisode('Low Tide', 1, 4, ` - part${part}`),
  ),
);

testCollection('a half episode in a fansub release', {
  'dl/[Grp] Low Tide - 12 [720p].mkv': matchEpisode('Low Tide', 1, 12),
  'dl/[Grp] Low Tide - 12.5 [720p].mkv': matchExtra('Shows/Low Tide/Season 01/Extras', '12.5'),
});

testCollection('a half episode in an organized library', {
  'tv/Low Tide/Season 02/Low Tide - S02E07 - Name.mkv': matchEpisode('Low Tide', 2, 7),
  'tv/Low Tide/Season 02/Low Tide - S02E07.5 - Recap.mkv': matchExtra(
    'Shows/Low Tide/Season 02/Extras',
    'E07.5',
  ),
});

testCollection('a title or audio layout that starts with 5 is no half episode', {
  'dl/Low.Tide.S01E02.5.Days.Later.720p.WEB-GRP.mkv': matchEpisode('Low Tide', 1, 2),
  'dl/Low.Tide.S01E03.5.1.AC3.720p.WEB-GRP.mkv': matchEpisode('Low Tide', 1, 3),
});

testCollection(
  'two parts of one episode',
  listNumbered('dl/Low.Tide.S03E09.Finale.Part.#.720p.WEB-GRP.mkv', [1, 2], (part) =>
    matchEpisode('Low Tide', 3, 9, ` - part${part}`),
  ),
);

testCollection(
  'two episodes of one story have no part',
  listEpisodes('tv/Low Tide/Season 1/Low Tide - S01E## - The Storm Part #.mkv', 'Low Tide'),
);

testCollection(
  'two parts of one date',
  listNumbered('tv/Low Tide/Low Tide - 2020-05-06 - Part #.mkv', [1, 2], (part) =>
    matchDatedEpisode('Low Tide', '2020-05-06', ` - part${part}`),
  ),
);

testCollection('two parts of one date in words', {
  'dl/Low.Tide.2020.05.06.Part.One.720p.HDTV-GRP.mkv': matchDatedEpisode(
    'Low Tide',
    '2020-05-06',
    ' - part1',
  ),
  'dl/Low.Tide.2020.05.06.Part.Two.720p.HDTV-GRP.mkv': matchDatedEpisode(
    'Low Tide',
    '2020-05-06',
    ' - part2',
  ),
});

testCollection('episode zero and a four-digit season', {
  'tv/Low Tide/Season 1/Low Tide S01E00 Pilot.mkv': matchEpisode('Low Tide', 1, 0),
  'tv/Toons/Season 1948/Toons - S1948E12 - Name.mkv': matchEpisode('Toons', 1948, 12),
});

testCollection('a season and episode without a letter between them', {
  'dl/Low.Tide.S0215.400p.WEB-DL.avi': matchEpisode('Low Tide', 2, 15),
});

testCollection('the last episode number of an NFO file', {
  'tv/Low Tide/Season 1/Low Tide S01E01-E03.mkv': matchEpisode('Low Tide', 1, 1, '-E03'),
  'tv/Low Tide/Season 1/Low Tide S01E01-E03.nfo': {
    expected: matchEpisode('Low Tide', 1, 1, '-E03'),
    content:
      '<episodedetails><season>1</season><episode>1</episode><episodenumberend>3</episodenumberend></episodedetails>',
  },
});

testCollection('two series with one title and different ids', {
  'tv/Low Tide {tvdb-11}/Season 1/Low Tide - S01E01.mkv': matchEpisode('Low Tide', 1, 1),
  'tv/Low Tide {tvdb-22}/Season 1/Low Tide - S01E01.mkv':
    /^Shows\/Low Tide \{tvdb-22\}\/Season 01\/[^/]+ - S01E01\.mkv$/,
});

testCollection(
  'episode ids do not split a series',
  listEpisodes('tv/Low Tide/Season 1/Low Tide - S01E## [tvdbid-90#].mkv', 'Low Tide'),
);

testCollection('parts of one episode with numerals and letters', {
  'tv/Low Tide/Low Tide S01E01 Pilot Part I.mkv': matchEpisode('Low Tide', 1, 1, ' - part1'),
  'tv/Low Tide/Low Tide S01E01 Pilot Part II.mkv': matchEpisode('Low Tide', 1, 1, ' - part2'),
  'tv/Low Tide/Low Tide S01E02 (a).mkv': matchEpisode('Low Tide', 1, 2, ' - part1'),
  'tv/Low Tide/Low Tide S01E02 (b).mkv': matchEpisode('Low Tide', 1, 2, ' - part2'),
});

testCollection('two broadcasts of one date with different titles', {
  'tv/Low Tide/Low Tide - 2020-05-06 - Early Edition.mkv': matchDatedEpisode(
    'Low Tide',
    '2020-05-06',
    ' - part1',
  ),
  'tv/Low Tide/Low Tide - 2020-05-06 - Late Edition.mkv': matchDatedEpisode(
    'Low Tide',
    '2020-05-06',
    ' - part2',
  ),
  'tv/Low Tide/Low Tide - 2020-05-07 - Episode 70.mkv': matchDatedEpisode('Low Tide', '2020-05-07'),
});
