// Model-labelled source trees: which version gets the name without a label.

import { testCollection } from '../../support/collections.ts';
import { generateBytes } from '../../support/index.ts';

const RONIN = 'Movies/Ronin (1998)/Ronin (1998)';
const withSize = (kibibytes: number, expected) => ({
  expected,
  content: generateBytes(`${expected}`, kibibytes * 1024),
});

testCollection('orders three resolutions in three sources', {
  'a/Ronin.1998.720p.BluRay.x264-AAA.mkv': `${RONIN} - 720p.mkv`,
  'b/Ronin.1998.1080p.BluRay.x264-BBB.mkv': `${RONIN} - 1080p.mkv`,
  'c/Ronin.1998.2160p.UHD.BluRay.x265-CCC.mkv': `${RONIN}.mkv`,
});

testCollection('reads 4K as 2160p', {
  'a/Ronin 1998 1080p.mkv': `${RONIN} - 1080p.mkv`,
  'a/Ronin 1998 4K HDR.mkv': `${RONIN}.mkv`,
});

testCollection('prefers a remux to a web rip of the same resolution', {
  'a/Ronin.1998.1080p.AMZN.WEBRip.x264-AAA.mkv': `${RONIN} - 1080p.mkv`,
  'a/Ronin.1998.1080p.BluRay.REMUX.AVC-ZZZ.mkv': `${RONIN}.mkv`,
});

testCollection('prefers the larger of two files with the same tags', {
  'a/Ronin.1998.1080p.BluRay.x264-AAA.mkv': withSize(8, `${RONIN} - 1080p.mkv`),
  'a/Ronin.1998.1080p.BluRay.x264-ZZZ.mkv': withSize(40, `${RONIN}.mkv`),
});

testCollection('prefers a higher resolution to a larger file', {
  'a/Ronin.1998.576p.BluRay.x264-AAA.mkv': withSize(40, `${RONIN} - 576p.mkv`),
  'b/Ronin.1998.1080p.BluRay.x265-ZZZ.mkv': withSize(24, `${RONIN}.mkv`),
});

testCollection('prefers a proper to the release that it replaces', {
  'a/Fargo.S02E03.720p.HDTV.x264-AAA.mkv': 'Shows/Fargo/Season 02/Fargo - S02E03 - 720p.mkv',
  'a/Fargo.S02E03.PROPER.720p.HDTV.x264-ZZZ.mkv': 'Shows/Fargo/Season 02/Fargo - S02E03.mkv',
});

testCollection('prefers an HD file to a DVD rip in another container', {
  'a/Ronin.1998.DVDRip.XviD-AAA.avi': `${RONIN} - 2.avi`,
  'b/Ronin.1998.720p.WEB-DL.mp4': `${RONIN}.mp4`,
});

testCollection('prefers a large file with no tags to a small 720p file', {
  'a/Ronin.1998.720p.mkv': withSize(8, `${RONIN} - 720p.mkv`),
  'b/Ronin (1998).mkv': withSize(90, `${RONIN}.mkv`),
});

testCollection('prefers a large 1080p file to a small file with no tags', {
  'a/Ronin (1998).mkv': withSize(8, `${RONIN} - 2.mkv`),
  'b/Ronin.1998.1080p.mkv': withSize(90, `${RONIN}.mkv`),
});

for (const tag of ['CAM', 'HDTS', 'TELESYNC', 'HD-TC', 'DVDSCR'])
  testCollection(`prefers a 480p file to a larger 1080p ${tag}`, {
    [`a/Ronin.1998.1080p.${tag}.x264-AAA.mkv`]: withSize(40, /\(1998\) - [^/]+\.mkv$/),
    'b/Ronin.1998.480p.WEB-DL.mkv': withSize(8, `${RONIN}.mkv`),
  });

testCollection('reads the source tag from the release directory', {
  'a/Ronin.1998.1080p.HDCAM.x264-AAA/aaa-ronin.mkv': /\(1998\) - [^/]+\.mkv$/,
  'a/Ronin.1998.720p.BluRay.x264-ZZZ/zzz-ronin.mkv': `${RONIN}.mkv`,
});

testCollection('does not read a title or an extension as a CAM tag', {
  'a/Cam.2018.1080p.WEB-DL.ts': 'Movies/Cam (2018)/Cam (2018).ts',
  'a/Cam.2018.720p.WEB-DL.mkv': 'Movies/Cam (2018)/Cam (2018) - 720p.mkv',
});

testCollection('gives the only version no label, even if it is a CAM', {
  'a/Ronin.1998.HDCAM.x264-AAA.mkv': `${RONIN}.mkv`,
});

testCollection('labels each 3D format as media servers expect', {
  'a/Hugo.2011.1080p.3D.HSBS.BluRay.x264-AAA.mkv': 'Movies/Hugo (2011)/Hugo (2011) - 3D.HSBS.mkv',
  'a/Hugo.2011.1080p.BluRay.Half-OU.x264-AAA.mkv': 'Movies/Hugo (2011)/Hugo (2011) - 3D.HTAB.mkv',
  'a/Hugo.2011.3D.1080p.BluRay.x264-AAA.mkv': 'Movies/Hugo (2011)/Hugo (2011) - 3D.mkv',
  'a/Hugo.2011.720p.BluRay.x264-AAA.mkv': 'Movies/Hugo (2011)/Hugo (2011).mkv',
});

testCollection('does not read a title as a 3D tag', {
  'a/Piranha 3D (2010)/Piranha 3D (2010).mkv': 'Movies/Piranha 3D (2010)/Piranha 3D (2010).mkv',
});

testCollection('excludes the adverts in a release directory', {
  'a/Ronin.1998.1080p.BluRay.x264-ETRG/ETRG.mp4': withSize(4, null),
  'a/Ronin.1998.1080p.BluRay.x264-ETRG/Ronin.1998.1080p.BluRay.x264-ETRG.mp4': withSize(64, `${RONIN}.mp4`),
  'a/Ronin.1998.1080p.BluRay.x264-ETRG/www.example-tracker.org.mp4': withSize(5, null),
});

testCollection('lists a movie whose title is a domain name', {
  'a/Startup.com (2001)/Startup.com.mkv': /^Movies\/Startup.com \(2001\)\/Startup.com \(2001\)\.mkv$/i,
});

testCollection('moves each subtitle with its version', {
  'a/Ronin.1998.720p.mkv': `${RONIN} - 720p.mkv`,
  'a/Ronin.1998.720p.en.srt': `${RONIN} - 720p.en.srt`,
  'b/Ronin.1998.1080p.mkv': `${RONIN}.mkv`,
  'b/Ronin.1998.1080p.en.srt': `${RONIN}.en.srt`,
});

testCollection('orders the versions of each edition separately', {
  'a/Ronin.1998.1080p.mkv': `${RONIN}.mkv`,
  'a/Ronin.1998.Extended.1080p.mkv': `${RONIN} - Extended - 1080p.mkv`,
  'a/Ronin.1998.Extended.2160p.mkv': `${RONIN} - Extended.mkv`,
});

testCollection('gives all parts of one release the same label', {
  'a/Ronin.1998.DVDRip.XviD-AAA/Ronin.1998.DVDRip.XviD-AAA.CD1.avi': withSize(30, `${RONIN} - part1.avi`),
  'a/Ronin.1998.DVDRip.XviD-AAA/Ronin.1998.DVDRip.XviD-AAA.CD2.avi': withSize(20, `${RONIN} - part2.avi`),
  'a/Ronin.1998.DVDRip.XviD-BBB/Ronin.1998.DVDRip.XviD-BBB.CD1.avi': withSize(21, `${RONIN} - 2 - part1.avi`),
  'a/Ronin.1998.DVDRip.XviD-BBB/Ronin.1998.DVDRip.XviD-BBB.CD2.avi': withSize(22, `${RONIN} - 2 - part2.avi`),
});

testCollection('gives the directory of a movie to its video file, even if its disc is found first', {
  'a/Ronin (1998)/VIDEO_TS/VTS_01_1.VOB': 'Movies/Ronin (1998) - DVD/VIDEO_TS/VTS_01_1.VOB',
  'a/z/Ronin.1998.mkv': `${RONIN}.mkv`,
});

testCollection('labels a curated hard link with the 3D format of its download', {
  'a/Ronin (1998)/Ronin (1998).mkv': `${RONIN} - 3D.HSBS.mkv`,
  'b/Ronin.1998.3D.HSBS.mkv': {
    expected: `${RONIN} - 3D.HSBS.mkv`,
    hardLinkTo: 'a/Ronin (1998)/Ronin (1998).mkv',
  },
});
