// Model-labelled source trees of audiobooks.
import { testCollection } from '../../support/collections.ts';
import { testPaths } from './paths.ts';

const BOOK = 'Audiobooks/Iris Holt/The Glass Pier';

testPaths([
  ['audiobooks/H/Iris Holt/Q/01.mp3', 'Audiobooks/Iris Holt/Q/Q - 01.mp3'],
  ['audiobooks/Iris Holt/Harbour/Harbour 2 - Low Tide.m4b', 'Audiobooks/Iris Holt/Low Tide/Low Tide.m4b'],
  ['audiobooks/Iris Holt/Pier-22.m4b', 'Audiobooks/Iris Holt/Pier-22/Pier-22.m4b'],
  ['audiobooks/Iris Holt/Berth 451.mp3', 'Audiobooks/Iris Holt/Berth 451/Berth 451.mp3'],
  ['audiobooks/Iris Holt/Iris Holt - Fog 02.mp3', 'Audiobooks/Iris Holt/Fog/Fog - 02.mp3'],
  ['audiobooks/Low Tide - Iris Holt/Low Tide.m4b', 'Audiobooks/Iris Holt/Low Tide/Low Tide.m4b'],
  ['audiobooks/Iris Holt/Fog/Fog CD02 - 03.mp3', 'Audiobooks/Iris Holt/Fog/Fog - Disc 2 - 03.mp3'],
  ['nas/Audiobooks/Iris Holt/The Glass Pier/The Glass Pier.m4b', `${BOOK}/The Glass Pier.m4b`],
  ['nas/Audiobooks/Iris Holt/The Glass Pier.mp3', `${BOOK}/The Glass Pier.mp3`],
  ['nas/Audio Books/Iris Holt - The Glass Pier/03.mp3', `${BOOK}/The Glass Pier - 03.mp3`],
  [
    'nas/Hörbücher/Holt, Iris/The Glass Pier/CD 2/03 Fog.mp3',
    `${BOOK}/The Glass Pier - Disc 2 - 03 - Fog.mp3`,
  ],
  [
    'audiobooks/Iris Holt/Harbour Saga/Vol 2 - 1994 - The Glass Pier {Tom Ash}/03.mp3',
    `${BOOK} (1994)/The Glass Pier - 03.mp3`,
  ],
  ['audiobooks/Iris Holt/Harbour Saga/2. The Glass Pier/03.mp3', `${BOOK}/The Glass Pier - 03.mp3`],
  [
    'audiobooks/Iris Holt/Harbour Saga/Book 2 - The Glass Pier [B01ABCDE23]/book.m4b',
    `${BOOK}/The Glass Pier.m4b`,
  ],
  [
    'audiobooks/Iris Holt/The Glass Pier - Iris Holt/The Glass Pier-Part03.mp3',
    `${BOOK}/The Glass Pier - 03.mp3`,
  ],
  ['audiobooks/Iris Holt/The Glass Pier/The Glass Pier (03 of 12).mp3', `${BOOK}/The Glass Pier - 03.mp3`],
  ['audiobooks/Iris Holt/1984/1984 - 03.mp3', 'Audiobooks/Iris Holt/1984/1984 - 03.mp3'],
  [
    'audiobooks/Iris Holt/Death by Water/01.mp3',
    'Audiobooks/Iris Holt/Death by Water/Death by Water - 01.mp3',
  ],
  ['audiobooks/Fiction/Iris Holt/The Glass Pier/01.mp3', `${BOOK}/The Glass Pier - 01.mp3`],
  ['downloads/Iris Holt - The Glass Pier.m4b', `${BOOK}/The Glass Pier.m4b`],
  ['downloads/The Glass Pier by Iris Holt.m4b', `${BOOK}/The Glass Pier.m4b`],
  [
    'downloads/Iris Holt - The Glass Pier (Unabridged) [64kbps]/Part 3.mp3',
    `${BOOK}/The Glass Pier - 03.mp3`,
  ],
  [
    'downloads/Iris_Holt-The_Glass_Pier-AUDIOBOOK-WEB-EN-2019-GRP/03.mp3',
    `${BOOK} (2019)/The Glass Pier - 03.mp3`,
  ],
  ['downloads/Iris Holt - The Glass Pier (read by Tom Ash)/03.mp3', `${BOOK}/The Glass Pier - 03.mp3`],
  ['stuff/Iris Holt/The Glass Pier/Chapter 03 - Fog.mp3', `${BOOK}/The Glass Pier - 03 - Fog.mp3`],
  [
    'music/Kit/Chapter Two (1999)/03 - Chapter and Verse.mp3',
    'Music/Kit/Chapter Two (1999)/03 - Chapter and Verse.mp3',
  ],
  ['music/The Books/Lemon (2002)/03 - Kelp.mp3', 'Music/The Books/Lemon (2002)/03 - Kelp.mp3'],
]);

testCollection('a Libation download', {
  'Books/The Glass Pier [B01ABCDE23]/The Glass Pier [B01ABCDE23].m4b': {
    tags: {
      artist: 'Iris Holt',
      album: 'The Glass Pier (Unabridged)',
      title: 'The Glass Pier',
      composer: 'Tom Ash',
    },
    expected: `${BOOK}/The Glass Pier.m4b`,
  },
  'Books/The Glass Pier [B01ABCDE23]/The Glass Pier [B01ABCDE23].jpg': `${BOOK}/cover.jpg`,
});

testCollection('a genre on only one file', {
  'in/x/1.mp3': {
    tags: { artist: 'Iris Holt', album: 'The Glass Pier', track: 1, title: 'Fog', genre: 'Hörbuch' },
    expected: `${BOOK}/The Glass Pier - 01 - Fog.mp3`,
  },
  'in/x/2.mp3': {
    tags: { artist: 'Iris Holt', album: 'The Glass Pier', track: 2, title: 'Rain' },
    expected: `${BOOK}/The Glass Pier - 02 - Rain.mp3`,
  },
});

testCollection('two books of one author in one directory', {
  'audiobooks/Iris Holt/The Glass Pier.m4b': `${BOOK}/The Glass Pier.m4b`,
  'audiobooks/Iris Holt/Low Tide 2.m4b': 'Audiobooks/Iris Holt/Low Tide 2/Low Tide 2.m4b',
});

testCollection('part directories that restart the numbering', {
  'audiobooks/Iris Holt/The Glass Pier/Part 1/01.mp3': `${BOOK}/The Glass Pier - Disc 1 - 01.mp3`,
  'audiobooks/Iris Holt/The Glass Pier/Part 2/01.mp3': `${BOOK}/The Glass Pier - Disc 2 - 01.mp3`,
  'audiobooks/Iris Holt/The Glass Pier/folder.jpg': `${BOOK}/cover.jpg`,
});
