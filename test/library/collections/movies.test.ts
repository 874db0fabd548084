import { testCollection } from '../../support/collections.ts';
import { listEpisodes, listNumbered, listUnsorted, matchMovie } from './video-paths.ts';

testCollection('a collection with unpadded indexes', {
  'disk/Saga/1 - First Light (1999).mkv': matchMovie('First Light (1999)'),
  'disk/Saga/2 - Second Wind (2002).mkv': matchMovie('Second Wind (2002)'),
  'disk/Saga/10 - Last Call (2015).mkv': matchMovie('Last Call (2015)'),
});

testCollection('a collection with indexes and no delimiter', {
  'disk/Saga/01 First Light (1999).mkv': matchMovie('First Light (1999)'),
  'disk/Saga/02 Second Wind (2002).mkv': matchMovie('Second Wind (2002)'),
  'disk/Saga/03 Last Call (2015).mkv': matchMovie('Last Call (2015)'),
});

testCollection('a collection of release names with indexes', {
  'dl/Top.250/001.First.Light.1999.1080p.BluRay-GRP.mkv': matchMovie('First Light (1999)'),
  'dl/Top.250/002.Second.Wind.2002.1080p.BluRay-GRP.mkv': matchMovie('Second Wind (2002)'),
  'dl/Top.250/112.Last.Call.2015.1080p.BluRay-GRP.mkv': matchMovie('Last Call (2015)'),
});

testCollection('a collection with its name before each index', {
  'disk/Agent Grey/Agent Grey 01 - First Light (1962).mkv': matchMovie('First Light (1962)'),
  'disk/Agent Grey/Agent Grey 02 - Second Wind (1963).mkv': matchMovie('Second Wind (1963)'),
  'disk/Agent Grey/Agent Grey 03 - Last Call (1964).mkv': matchMovie('Last Call (1964)'),
});

testCollection('a collection of numbered directories', {
  'movies/Saga Collection/01 - First Light (1999)/01 - First Light (1999).mkv':
    matchMovie('First Light (1999)'),
  'movies/Saga Collection/12 - Last Call (2015)/movie.mkv': matchMovie('Last Call (2015)'),
});

testCollection('titles that start with numbers keep them', {
  'movies/10 Salt Roads (1999).mkv': matchMovie('10 Salt Roads (1999)'),
  'movies/12 Angry Gulls (1957).mkv': matchMovie('12 Angry Gulls (1957)'),
  'movies/28 Tides Later (2002).mkv': matchMovie('28 Tides Later (2002)'),
});

testCollection('sequels are no episodes', {
  'movies/Boxer/Boxer 1.avi': matchMovie('Boxer 1'),
  'movies/Boxer/Boxer 2.avi': matchMovie('Boxer 2'),
  'movies/Boxer/Boxer 3.avi': matchMovie('Boxer 3'),
  ...listUnsorted('disk/Racer/Racer #.avi'),
});

testCollection('sequels with parts and their own years', {
  'disk/Don/The Don Part 1 (1972).mkv': matchMovie('The Don Part 1 (1972)'),
  'disk/Don/The Don Part 2 (1974).mkv': matchMovie('The Don Part 2 (1974)'),
  'disk/Don/The Don Part 3 (1990).mkv': matchMovie('The Don Part 3 (1990)'),
});

testCollection('years before titles', {
  'disk/Director/1957 - First Light.mkv': matchMovie('First Light (1957)'),
  'disk/Director/1964 - Second Wind.mkv': matchMovie('Second Wind (1964)'),
  'disk/Director/1980 - Last Call.mkv': matchMovie('Last Call (1980)'),
});

testCollection('years before titles with no delimiter', {
  'movies/Director/1957 First Light.avi': matchMovie('First Light (1957)'),
  'movies/Director/1964 Second Wind.avi': matchMovie('Second Wind (1964)'),
  'movies/Director/1980 Last Call.avi': matchMovie('Last Call (1980)'),
});

testCollection('a directory with a range of years is no movie', {
  'movies/Studio (1995-2010)/First Light.mkv': matchMovie('First Light'),
  'movies/Studio (1995-2010)/Second Wind.mkv': matchMovie('Second Wind'),
});

testCollection('a movie in two lettered files', {
  'dl/Salt.Road.1999.DVDRip.XviD-GRP/grp-sr-a.avi': matchMovie('Salt Road (1999)', ' - part1'),
  'dl/Salt.Road.1999.DVDRip.XviD-GRP/grp-sr-b.avi': matchMovie('Salt Road (1999)', ' - part2'),
});

testCollection(
  'a movie in two numbered files',
  listNumbered('disk/Salt Road (1999)/#.avi', [1, 2], (part) =>
    matchMovie('Salt Road (1999)', ` - part${part}`),
  ),
);

testCollection(
  'a movie in two parts without a year in their names',
  listNumbered('disk/Salt Road (1999)/Salt Road Part #.avi', [1, 2], (part) =>
    matchMovie('Salt Road (1999)', ` - part${part}`),
  ),
);

testCollection(
  'a movie in files counted with a total',
  listNumbered('movies/Salt Road (1999)/Salt Road (1999) #of2.avi', [1, 2], (part) =>
    matchMovie('Salt Road (1999)', ` - part${part}`),
  ),
);

testCollection('an abbreviation that looks like an episode', {
  'dl/Room.237.2012.720p.BluRay.x264-GRP/grp-room.237-720p.mkv': matchMovie('Room 237 (2012)'),
});

testCollection('an abbreviation with the year', {
  'movies/Salt Road (1999)/grp-sr.1999.720p.mkv': matchMovie('Salt Road (1999)'),
});

testCollection('an obfuscated directory in a release', {
  'dl/Salt.Road.1999.1080p.BluRay-GRP/6f1c2a9e-77b1-4c0d-9e55-0a1b2c3d4e5f/6f1c2a9e-77b1-4c0d-9e55-0a1b2c3d4e5f.mkv':
    matchMovie('Salt Road (1999)'),
});

testCollection('a source that is one release', {
  'Salt.Road.1999.1080p.BluRay-GRP/grp-sr.mkv': matchMovie('Salt Road (1999)'),
});

testCollection('a source of movies without years', {
  'Filme/Die Salzstraße.mkv': matchMovie('Die Salzstraße'),
});

testCollection('genre directories', {
  'media/Movies/Family/Salt Road (1999).mp4': matchMovie('Salt Road (1999)'),
  'media/Movies/Holidays/Christmas Tide (2004).mkv': matchMovie('Christmas Tide (2004)'),
  'media/Movies/Shorts/Gull (2010).mkv': matchMovie('Gull (2010)'),
});

testCollection('a movie in a source of series', {
  'anime/Salt Road 2 (2004)/Salt Road 2 (2004).mkv': matchMovie('Salt Road 2 (2004)'),
  'anime/Harbour 13 (1995).mkv': matchMovie('Harbour 13 (1995)'),
});

testCollection(
  'a series in a source of movies',
  listEpisodes('movies/Low Tide/Low Tide - ##.mkv', 'Low Tide'),
);

testCollection('titles with words for extras', {
  'movies/The Interview (2014)/The Interview (2014).mkv': matchMovie('The Interview (2014)'),
  'movies/Trailer Town (2003)/Trailer Town.mkv': matchMovie('Trailer Town (2003)'),
  'dl/The.Making.of.a.Sailor.2012.720p.WEB-GRP.mkv': matchMovie('The Making of a Sailor (2012)'),
});

testCollection('titles with brackets', {
  'movies/[Tide] (2007).mkv': /^Movies\/\[?Tide\]? \(2007\)\//,
  'movies/I Am (Not) a Gull (2007).mkv': matchMovie('I Am (Not) a Gull (2007)'),
  'movies/Gull (or The Virtue of Flight) (2014).mkv': matchMovie('Gull (or The Virtue of Flight) (2014)'),
});

testCollection('two movies with different IMDb ids', {
  'movies/Gull (2018) [imdbid-tt0000001]/Gull (2018).mkv': matchMovie('Gull (2018)'),
  'movies/Gull (2018) [imdbid-tt0000002]/Gull (2018).mkv': matchMovie('Gull (2018) {imdb-tt0000002}'),
});

testCollection('two movies with different ids after one without', {
  'movies/a/Gull (2018).mkv': /^Movies\/Gull \(2018\)\//,
  'movies/b/Gull (2018) {tmdb-1}.mkv': /^Movies\/Gull \(2018\)\//,
  'movies/c/Gull (2018) {tmdb-2}.mkv': matchMovie('Gull (2018) {tmdb-2}'),
});

testCollection('ids of different providers are one movie', {
  'movies/a/Gull (2018) {imdb-tt0000001}.mkv': /^Movies\/Gull \(2018\)\//,
  'movies/b/Gull (2018) {tmdb-2}.mkv': /^Movies\/Gull \(2018\)\//,
});

testCollection('a collection with a zero-padded index on each directory', {
  'movies/Top 100/001 First Light (1999)/001 First Light (1999).mkv': matchMovie('First Light (1999)'),
  'movies/Top 100/002 12 Gulls (2002)/002 12 Gulls (2002).mkv': matchMovie('12 Gulls (2002)'),
  'movies/009 Returns (2012)/009 Returns (2012).mkv': matchMovie('009 Returns (2012)'),
});

testCollection('a director and a year before each title', {
  'movies/a/Reyes - 1954 - First Light.avi': matchMovie('First Light (1954)'),
  'movies/a/Reyes - 1959 - Second Wind.avi': matchMovie('Second Wind (1959)'),
  'movies/b/Gull - 1984 - Ona Reyes.avi': matchMovie('Gull (1984)'),
  'movies/b/Ash - 1994 - Ona Reyes.avi': matchMovie('Ash (1994)'),
});
