// Model-labelled source trees of music.
import { testCollection } from '../../support/collections.ts';
import { testPaths } from './paths.ts';

const buildTrack = (expected, artist, album, track, title, tags = {}) => ({
  expected,
  tags: { artist, album, track, title, ...tags },
});

testPaths([
  ['m/Kit/Tidal/Tidal (Disc 2)/03 Kelp.flac', 'Music/Kit/Tidal/2-03 - Kelp.flac'],
  ['m/Kit/Tidal/Bonus Disc/03 Kelp.flac', 'Music/Kit/Tidal/03 - Kelp.flac'],
  ['m/Kit/LP1/03 Kelp.flac', 'Music/Kit/LP1/03 - Kelp.flac'],
  ['m/Kit/Disco 2000/03 Kelp.flac', 'Music/Kit/Disco 2000/03 - Kelp.flac'],
  [
    'm/Ona Reyes/Tidal (2011)/12 Vinyl 02/Ona Reyes - Tidal - 03 - Kelp.flac',
    'Music/Ona Reyes/Tidal (2011)/2-03 - Kelp.flac',
  ],
  ['m/Ona Reyes/Tidal (2011)/Hybrid SACD 01/03 - Kelp.flac', 'Music/Ona Reyes/Tidal (2011)/1-03 - Kelp.flac'],
  ['m/Ona Reyes/Tidal (2011)/Disc Two/03 - Kelp.flac', 'Music/Ona Reyes/Tidal (2011)/2-03 - Kelp.flac'],
  ['m/Ona Reyes/Tidal (2011)/LP2/03 - Kelp.flac', 'Music/Ona Reyes/Tidal (2011)/2-03 - Kelp.flac'],
  ['m/Ona Reyes/Tidal (2011)/Tidal CD2/03 - Kelp.flac', 'Music/Ona Reyes/Tidal (2011)/2-03 - Kelp.flac'],
  ['m/Ona Reyes/Tidal (2011)/Side B/03 - Kelp.flac', 'Music/Ona Reyes/Tidal (2011)/B3 - Kelp.flac'],
  ['m/Ona Reyes/Tidal (2011)/FLAC/03 - Kelp.flac', 'Music/Ona Reyes/Tidal (2011)/03 - Kelp.flac'],
  [
    'm/Ona Reyes - Tidal [CD 2] (2011) [FLAC]/03 - Kelp.flac',
    'Music/Ona Reyes/Tidal (2011)/2-03 - Kelp.flac',
  ],
  ['m/Ona Reyes/Albums/2011. Tidal/03 - Kelp.flac', 'Music/Ona Reyes/Tidal (2011)/03 - Kelp.flac'],
  [
    'm/Ona Reyes - Discography (1999-2015) [FLAC]/2011 - Tidal/03 - Kelp.flac',
    'Music/Ona Reyes/Tidal (2011)/03 - Kelp.flac',
  ],
  ['m/Ona Reyes/[2011-05-02] Tidal/03 Kelp.flac', 'Music/Ona Reyes/Tidal (2011)/03 - Kelp.flac'],
  [
    'm/Ona Reyes - Tidal (2011) {Brine BR-104} [24-96]/03 - Kelp.flac',
    'Music/Ona Reyes/Tidal (2011)/03 - Kelp.flac',
  ],
  [
    'm/Ona Reyes - Tidal (2011) Mp3 320kbps [UPLOADER]/03 - Kelp.mp3',
    'Music/Ona Reyes/Tidal (2011)/03 - Kelp.mp3',
  ],
  ['m/Ona_Reyes-Tidal-2CD-2011-GRP/203-ona_reyes-kelp.mp3', 'Music/Ona Reyes/Tidal (2011)/2-03 - Kelp.mp3'],
  ['m/Ona Reyes - Tidal/Ona Reyes - Tidal - 03 Kelp.flac', 'Music/Ona Reyes/Tidal/03 - Kelp.flac'],
  ['m/Compilations/Pier Sounds/03 Kelp.m4a', 'Music/Various Artists/Pier Sounds/03 - Kelp.m4a'],
  ['m/V.A. - Pier Sounds (2003)/03 Kelp.mp3', 'Music/Various Artists/Pier Sounds (2003)/03 - Kelp.mp3'],
  ['m/Podcasts/Night Desk/012 - The Ferry Strike.mp3', /^Unsorted\//],
]);

testCollection('untagged sides of a record', {
  'm/Ona Reyes/Tidal (2011)/A1. Kelp.flac': 'Music/Ona Reyes/Tidal (2011)/A1 - Kelp.flac',
  'm/Ona Reyes/Tidal (2011)/B1 Foam.flac': 'Music/Ona Reyes/Tidal (2011)/B1 - Foam.flac',
  'm/Ona Reyes/Tidal (2011)/d02 - Salt.flac': 'Music/Ona Reyes/Tidal (2011)/D2 - Salt.flac',
});

testCollection('a side in the track number tag', {
  'm/rip/x.flac': buildTrack('Music/Ona Reyes/Tidal/A1 - Kelp.flac', 'Ona Reyes', 'Tidal', 'A1', 'Kelp'),
  'm/rip/y.mp3': buildTrack('Music/Ona Reyes/Tidal/B2 - Foam.mp3', 'Ona Reyes', 'Tidal', 'B2', 'Foam'),
});

testCollection('a guest on the first track', {
  'm/in/1.mp3': buildTrack(
    'Music/Ona Reyes/Tidal/01 - Kelp.mp3',
    'Ona Reyes ft. Bo Lind',
    'Tidal',
    1,
    'Kelp',
  ),
  'm/in/2.mp3': buildTrack(
    'Music/Ona Reyes/Tidal/02 - Foam.mp3',
    'Ona Reyes (Featuring Kit)',
    'Tidal',
    2,
    'Foam',
  ),
});

testCollection('collaborations on the album of one artist', {
  'm/in/1.mp3': buildTrack('Music/Ona Reyes/Tidal/01 - Kelp.mp3', 'Ona Reyes & Bo Lind', 'Tidal', 1, 'Kelp'),
  'm/in/2.mp3': buildTrack('Music/Ona Reyes/Tidal/02 - Foam.mp3', 'Ona Reyes', 'Tidal', 2, 'Foam'),
  'm/in/3.mp3': buildTrack('Music/Ona Reyes/Tidal/03 - Salt.mp3', 'Kit; Ona Reyes', 'Tidal', 3, 'Salt'),
});

testCollection('a duo keeps its name', {
  'm/in/1.mp3': buildTrack('Music/Reyes & Lind/Two/01 - Kelp.mp3', 'Reyes & Lind', 'Two', 1, 'Kelp'),
  'm/in/2.mp3': buildTrack(
    'Music/Reyes & Lind/Two/02 - Foam.mp3',
    'Reyes & Lind feat. Kit',
    'Two',
    2,
    'Foam',
  ),
});

testCollection('an album artist on only some tracks', {
  'm/in/1.mp3': buildTrack('Music/DJ Orr/Mixed/01 - Kelp.mp3', 'Ona Reyes', 'Mixed', 1, 'Kelp'),
  'm/in/2.mp3': buildTrack('Music/DJ Orr/Mixed/02 - Foam.mp3', 'Kit', 'Mixed', 2, 'Foam', {
    album_artist: 'DJ Orr',
  }),
});

testCollection('a soundtrack with a year on each track', {
  'm/Pier OST/1.mp3': buildTrack('Music/Various Artists/Pier/01 - Kelp.mp3', 'Ona Reyes', 'Pier', 1, 'Kelp', {
    date: 1971,
  }),
  'm/Pier OST/2.mp3': buildTrack('Music/Various Artists/Pier/02 - Foam.mp3', 'Kit', 'Pier', 2, 'Foam', {
    date: 1999,
  }),
  'm/Pier OST/cover.jpg': 'Music/Various Artists/Pier/cover.jpg',
});

testCollection('the year of the directory settles differing years', {
  'm/Kit/Hits (2005)/1.mp3': buildTrack('Music/Kit/Hits (2005)/01 - Kelp.mp3', 'Kit', 'Hits', 1, 'Kelp', {
    date: 1981,
  }),
  'm/Kit/Hits (2005)/2.mp3': buildTrack('Music/Kit/Hits (2005)/02 - Foam.mp3', 'Kit', 'Hits', 2, 'Foam', {
    date: 1990,
  }),
});

testCollection('an untagged track joins its tagged siblings', {
  'm/rip7/01 Kelp.mp3': buildTrack('Music/Kit/Tidal (2011)/01 - Kelp.mp3', 'Kit', 'Tidal', 1, 'Kelp', {
    date: 2011,
  }),
  'm/rip7/02 Foam.mp3': 'Music/Kit/Tidal (2011)/02 - Foam.mp3',
});

testCollection('a disc number in the album tag', {
  'm/a/1.mp3': buildTrack('Music/Kit/Tidal/1-01 - Kelp.mp3', 'Kit', 'Tidal (Disc 1)', 1, 'Kelp'),
  'm/b/1.mp3': buildTrack('Music/Kit/Tidal/2-01 - Foam.mp3', 'Kit', 'Tidal CD2', 1, 'Foam'),
});

testCollection('two discs in one directory, with no disc total', {
  'm/in/a.flac': buildTrack('Music/Kit/Tidal/1-01 - Kelp.flac', 'Kit', 'Tidal', 1, 'Kelp', { disc: 1 }),
  'm/in/b.flac': buildTrack('Music/Kit/Tidal/2-01 - Foam.flac', 'Kit', 'Tidal', 1, 'Foam', { disc: 2 }),
});

testCollection('loose tracks of equally named albums stay apart', {
  'm/Downloads/a.mp3': buildTrack('Music/Kit/Greatest Hits/01 - Kelp.mp3', 'Kit', 'Greatest Hits', 1, 'Kelp'),
  'm/Downloads/b.mp3': buildTrack(
    'Music/Bo Lind/Greatest Hits/04 - Foam.mp3',
    'Bo Lind',
    'Greatest Hits',
    4,
    'Foam',
  ),
  'm/Downloads/c.mp3': buildTrack('Music/Ona Reyes/Tidal/02 - Salt.mp3', 'Ona Reyes', 'Tidal', 2, 'Salt'),
  'm/Downloads/interview.mp3': /^Unsorted\//,
});

testCollection('an untagged compilation', {
  'm/Pier Sounds (2003)/01 - Kit - Kelp.mp3': 'Music/Various Artists/Pier Sounds (2003)/01 - Kit - Kelp.mp3',
  'm/Pier Sounds (2003)/02 - Bo Lind - Foam.mp3':
    'Music/Various Artists/Pier Sounds (2003)/02 - Bo Lind - Foam.mp3',
});

testCollection('an untagged album whose artist is only in the file names', {
  'm/Tidal (2011)/01 - Kit - Kelp.mp3': 'Music/Kit/Tidal (2011)/01 - Kelp.mp3',
  'm/Tidal (2011)/02 - Kit - Foam.mp3': 'Music/Kit/Tidal (2011)/02 - Foam.mp3',
});

testCollection('disc and track in three digits', {
  'm/Kit/Tidal/101 Kelp.mp3': 'Music/Kit/Tidal/1-01 - Kelp.mp3',
  'm/Kit/Tidal/102 Foam.mp3': 'Music/Kit/Tidal/1-02 - Foam.mp3',
  'm/Kit/Tidal/201 Salt.mp3': 'Music/Kit/Tidal/2-01 - Salt.mp3',
});

testCollection('a compilation in disc directories', {
  'm/Pier/CD1/1.mp3': buildTrack('Music/Various Artists/Pier/1-01 - Kelp.mp3', 'Kit', 'Pier', 1, 'Kelp'),
  'm/Pier/CD1/2.mp3': buildTrack('Music/Various Artists/Pier/1-02 - Foam.mp3', 'Bo Lind', 'Pier', 2, 'Foam'),
  'm/Pier/CD2/1.mp3': buildTrack('Music/Various Artists/Pier/2-01 - Salt.mp3', 'Orr', 'Pier', 1, 'Salt'),
  'm/Pier/CD2/2.mp3': buildTrack('Music/Various Artists/Pier/2-02 - Tide.mp3', 'Ona', 'Pier', 2, 'Tide'),
});

testCollection('an album whose title is a number', {
  'm/Kit/19 (2008)/Kit - 19 - 03 - Kelp.flac': 'Music/Kit/19 (2008)/03 - Kelp.flac',
});

testCollection('an untagged scene album with the format after the year', {
  'dl/Ona_Reyes-Tidal-1994-FLAC-GRP/03-ona_reyes-kelp.flac': 'Music/Ona Reyes/Tidal (1994)/03 - Kelp.flac',
});
