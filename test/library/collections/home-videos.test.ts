import { testCollection } from '../../support/collections.ts';
import { listUnsorted, matchMovie, UNSORTED } from './video-paths.ts';

testCollection('numbered clips of an occasion', {
  ...listUnsorted('disk/Wedding/##.avi'),
  ...listUnsorted('disk/Urlaub 2009/##.mpg'),
});

testCollection('numbered clips from a camera', {
  ...listUnsorted('disk/Lisbon/##.mov'),
  ...listUnsorted('disk/Lisbon/000##.MTS'),
});

testCollection('numbered tapes', {
  ...listUnsorted('disk/VHS/Tape ##.mkv'),
  ...listUnsorted('disk/Hi8/Kassette ##.avi'),
});

testCollection('a source of home videos', {
  'Home Movies/Lisbon 2014.mp4': UNSORTED,
  'Home Movies/Lisbon (2015)/Day 1.mkv': UNSORTED,
});

testCollection('home video directories in other languages', {
  'nas/Familienvideos/Lissabon 2014.mp4': UNSORTED,
  'nas/Vidéos de famille/Lisbonne 2014.mp4': UNSORTED,
  'nas/Videos caseros/Lisboa 2014.avi': UNSORTED,
});

testCollection('a dated clip beside camera files', {
  'nas/Lisbon/IMG_0001.MOV': UNSORTED,
  'nas/Lisbon/IMG_0002.MOV': UNSORTED,
  'nas/Lisbon/Lisbon 2014.mp4': UNSORTED,
});

testCollection('a release beside camera files', {
  'dl/IMG_0001.MOV': UNSORTED,
  'dl/IMG_0002.MOV': UNSORTED,
  'dl/Salt.Road.1999.720p.BluRay-GRP.mp4': matchMovie('Salt Road (1999)'),
});

testCollection('personal clips in a source named Movies', {
  'Movies/Emma birthday.mov': UNSORTED,
  'Movies/IMG_0001.MOV': UNSORTED,
  'Movies/2021-03-04 18-22-10.mkv': UNSORTED,
  'Movies/My Movie 2.mp4': UNSORTED,
});

testCollection('names from cameras and recorders', {
  'nas/a/C0001.MP4': UNSORTED,
  'nas/a/P1010023.MOV': UNSORTED,
  'nas/a/M2U00012.MPG': UNSORTED,
  'nas/a/2019_0704_153012_001.MP4': UNSORTED,
  'nas/a/Harbour Quest 2021.03.04 - 18.22.10.02.DVR.mp4': UNSORTED,
});

testCollection('a date before a description', {
  'nas/video/2016-07-04 Fireworks.mp4': UNSORTED,
  'nas/video/2016/2016-08-01 - Lake.mkv': UNSORTED,
});

testCollection('an occasion after "Our", with a bracketed year', {
  'nas/Videos/Our Honeymoon (2011).mp4': UNSORTED,
  'nas/Videos/Our Long Summer (2012).mp4': matchMovie('Our Long Summer (2012)'),
});
