import { testCollection } from '../../support/collections.ts';
import { listEpisodes, matchEpisode, matchExtra, matchMovie, withSize } from './video-paths.ts';

testCollection('unmarked clips beside a movie', {
  'movies/Gull (1982)/Gull (1982).mkv': withSize(64, matchMovie('Gull (1982)')),
  'movies/Gull (1982)/Building the Lighthouse.mkv': withSize(
    5,
    matchExtra('Movies/Gull (1982)/Extras', 'Lighthouse'),
  ),
  'movies/Gull (1982)/Interview with the Director.mkv': withSize(
    6,
    matchExtra('Movies/Gull (1982)/Interviews', 'Director'),
  ),
});

testCollection('a clip with the title beside a movie', {
  'movies/Gull (1982)/Gull.mkv': withSize(64, matchMovie('Gull (1982)')),
  'movies/Gull (1982)/Gull - Storyboards.mkv': withSize(
    5,
    matchExtra('Movies/Gull (1982)/Extras', 'Storyboards'),
  ),
});

testCollection('an extras label after the year', {
  'movies/Gull (1982)/Gull (1982).mkv': matchMovie('Gull (1982)'),
  'movies/Gull (1982)/Gull (1982) - Alternate Ending.mkv': matchExtra(
    'Movies/Gull (1982)/Deleted Scenes',
    'Alternate Ending',
  ),
  'movies/Gull (1982)/Gull (1982) - Cast Interviews.mkv': matchExtra(
    'Movies/Gull (1982)/Interviews',
    'Interviews',
  ),
});

testCollection('a release of extras', {
  'dl/Gull.1982.EXTRAS.720p.BluRay.x264-GRP.mkv': matchExtra('Movies/Gull (1982)/Extras', 'Extras'),
});

testCollection('extras directories in other languages', {
  'disk/Möwe (1982)/Bonusmaterial/Drehorte.mkv': matchExtra('Movies/Möwe (1982)/Extras', 'Drehorte'),
  'disk/Mouette (1983)/Bandes-annonces/VF.mkv': matchExtra('Movies/Mouette (1983)/Trailers', 'VF'),
  'disk/Mouette (1983)/Scènes coupées/Le port.mkv': matchExtra(
    'Movies/Mouette (1983)/Deleted Scenes',
    'Le port',
  ),
});

testCollection('nested extras directories', {
  'movies/Gull (1982)/Featurettes/Disc 2/Production/Sound.mkv': matchExtra(
    'Movies/Gull (1982)/Featurettes',
    'Sound',
  ),
});

testCollection('an extras directory with the title', {
  'movies/Gull (1982)/Gull Extras/Sound.mkv': matchExtra('Movies/Gull (1982)/Extras', 'Sound'),
});

testCollection('extras grouped by season', {
  'tv/Low Tide (2005)/Featurettes/Season 2/Sound.mkv': matchExtra(
    'Shows/Low Tide (2005)/Season 02/Featurettes',
    'Sound',
  ),
});

testCollection('extras of a series outside a category', {
  'disk/Low Tide (2005)/Season 1/Low Tide S01E01.mkv': matchEpisode('Low Tide (2005)', 1, 1),
  'disk/Low Tide (2005)/Extras/Sound.mkv': matchExtra('Shows/Low Tide (2005)/Extras', 'Sound'),
});

testCollection('bloopers among episodes', {
  ...listEpisodes('tv/Low Tide/Season 1/Low Tide S01E##.mkv', 'Low Tide'),
  'tv/Low Tide/Season 1/Gag Reel.mkv': matchExtra('Shows/Low Tide/Season 01/Extras', 'Gag Reel'),
});

testCollection('deleted scenes of an episode', {
  'dl/Low.Tide.S01E02.720p.BluRay-GRP.mkv': matchEpisode('Low Tide', 1, 2),
  'dl/Low.Tide.S01E02.Deleted.Scenes.720p.BluRay-GRP.mkv': matchExtra(
    'Shows/Low Tide/Season 01/Deleted Scenes',
    'S01E02',
  ),
});

testCollection('an episode titled like an extra', {
  'tv/Low Tide/Season 1/Low Tide - S01E04 - The Interview.mkv': matchEpisode('Low Tide', 1, 4),
  'dl/Low.Tide.S01E05.Behind.the.Scenes.720p.WEB-GRP.mkv': matchEpisode('Low Tide', 1, 5),
});

testCollection('openings and endings in a batch', {
  ...listEpisodes('dl/Low Tide/[Grp] Low Tide - ## [720p].mkv', 'Low Tide'),
  'dl/Low Tide/[Grp] Low Tide - NCOP 01 [720p].mkv': matchExtra('Shows/Low Tide/Extras', 'NCOP'),
  'dl/Low Tide/[Grp] Low Tide - ED2 [720p].mkv': matchExtra('Shows/Low Tide/Extras', 'ED2'),
  'dl/Low Tide/[Grp] Low Tide - Creditless Opening [720p].mkv': matchExtra(
    'Shows/Low Tide/Extras',
    'Opening',
  ),
});

testCollection('a directory of creditless clips', {
  'dl/[Grp] Low Tide [BD]/[Grp] Low Tide - 01 [BD].mkv': matchEpisode('Low Tide', 1, 1),
  'dl/[Grp] Low Tide [BD]/NC/NCED1.mkv': matchExtra('Shows/Low Tide/Extras', 'NCED1'),
});

testCollection('promotional clips in brackets', {
  'dl/[Grp] Low Tide [1080p]/SPs/[Grp] Low Tide [PV02][1080p].mkv':
    /^Shows\/Low Tide\/(Extras|Trailers)\/.*PV02/,
});

testCollection('numbered and unnumbered OVAs', {
  ...listEpisodes('disk/Low Tide/Low Tide - ##.mkv', 'Low Tide'),
  'disk/Low Tide/Low Tide - OVA 2.mkv': matchEpisode('Low Tide', 0, 2),
  'disk/Low Tide/Low Tide - Special.mkv': matchExtra('Shows/Low Tide/Extras', 'Special'),
});

testCollection('a movie among episodes', {
  ...listEpisodes('dl/[Grp] Low Tide - ## [720p].mkv', 'Low Tide'),
  'dl/[Grp] Low Tide The Movie (2012) [720p].mkv': matchMovie('Low Tide The Movie (2012)'),
});

testCollection('a special with only a title', {
  'tv/Low Tide/Specials/A Winter Voyage.mkv': matchExtra('Shows/Low Tide/Extras', 'A Winter Voyage'),
});

testCollection('a clip among episodes outside a category', {
  ...listEpisodes('disk/Low Tide (2005)/Low Tide S01E##.mkv', 'Low Tide (2005)'),
  'disk/Low Tide (2005)/Unaired Pilot.mkv': matchExtra('Shows/Low Tide (2005)/Extras', 'Unaired Pilot'),
  'disk/Low Tide (2005)/Low Tide S01E01-deleted.mkv': /^Shows\/Low Tide \(2005\)\/.*Deleted Scenes\//,
});

testCollection('the clips of an anime movie', {
  'anime/[Grp] Gull [BD]/[Grp] Gull [BD 1080p].mkv': 'Movies/Gull/Gull.mkv',
  'anime/[Grp] Gull [BD]/[Grp] Gull [Menu][BD 1080p].mkv': matchExtra('Movies/Gull/Extras', 'Menu'),
});
