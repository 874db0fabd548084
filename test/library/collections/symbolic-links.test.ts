// Model-labelled source trees. A link is never listed as a copy, so its own expected path is null.
import { testCollection } from '../../support/collections.ts';

const RONIN = 'Movies/Ronin (1998)/Ronin (1998)';
const linkTo = (symlinkTo: string) => ({ expected: null, symlinkTo });

testCollection('names a file after a link in an earlier source', {
  'library/Ronin (1998)/Ronin (1998).mkv': linkTo('store/7f3a.mkv'),
  'store/7f3a.mkv': `${RONIN}.mkv`,
});

testCollection('prefers a curated link to the name of a download', {
  'store/Ronin.Der.Auftrag.1998.1080p.BluRay.x264-AAA.mkv': `${RONIN}.mkv`,
  'library/Ronin (1998)/Ronin (1998).mkv': linkTo('store/Ronin.Der.Auftrag.1998.1080p.BluRay.x264-AAA.mkv'),
});

testCollection('ignores a link with a less informative name', {
  'media/Ronin.1998.mkv': `${RONIN}.mkv`,
  'media/tonight.mkv': linkTo('media/Ronin.1998.mkv'),
});

testCollection('follows a chain of links', {
  'store/7f3a.mkv': `${RONIN}.mkv`,
  'store/by-hash/7f': linkTo('store/7f3a.mkv'),
  'library/Ronin (1998).mkv': linkTo('store/by-hash/7f'),
});

testCollection('names the files in a linked directory', {
  'store/c41d/S01E01.mkv': 'Shows/Dark (2017)/Season 01/Dark (2017) - S01E01.mkv',
  'store/c41d/S01E02.mkv': 'Shows/Dark (2017)/Season 01/Dark (2017) - S01E02.mkv',
  'library/Dark (2017)': linkTo('store/c41d'),
});

testCollection('attaches the sidecars beside a link', {
  'library/Ronin (1998)/Ronin (1998).mkv': linkTo('store/7f3a.mkv'),
  'library/Ronin (1998)/Ronin (1998).en.srt': `${RONIN}.en.srt`,
  'library/Ronin (1998)/poster.jpg': 'Movies/Ronin (1998)/poster.jpg',
  'store/7f3a.mkv': `${RONIN}.mkv`,
});

testCollection('reads the NFO file beside a link', {
  'store/7f3a.mkv': `${RONIN}.mkv`,
  'library/video.mkv': linkTo('store/7f3a.mkv'),
  'library/video.nfo': {
    expected: `${RONIN}.nfo`,
    content: '<movie><title>Ronin</title><year>1998</year></movie>',
  },
});

testCollection('ignores cycles and links to an ancestor', {
  'media/a/Ronin.1998.mkv': `${RONIN}.mkv`,
  'media/a/parent': linkTo('media'),
  'media/Heat (1995).mkv': linkTo('media/Alien (1979).mkv'),
  'media/Alien (1979).mkv': linkTo('media/Heat (1995).mkv'),
});

testCollection('ignores a link that is named as another type of file', {
  'store/7f3a.mkv': 'Unsorted/store/7f3a.mkv',
  'library/Ronin (1998).txt': linkTo('store/7f3a.mkv'),
});
