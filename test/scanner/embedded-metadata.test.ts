import { expect, test } from 'vitest';
import { createEnvironment, generateTaggedAudio, MIB } from '../support/index.ts';

const MOVIE_NFO = '<movie><title>Heat</title><year>1995</year></movie>';

const generateTrack = (extension: string, track: number) =>
  generateTaggedAudio(extension, {
    artist: 'Portishead',
    album: 'Dummy',
    date: 1994,
    track,
    title: `Song ${track}`,
  });

test('a track is classified by its tags in every audio format', async () => {
  const formats = ['flac', 'mp3', 'm4a', 'ogg'];
  const env = createEnvironment();
  for (const [index, format] of formats.entries())
    env.writeSourceFile(`x.${format}`, await generateTrack(format, index + 1));
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toEqual(
    formats.map(
      (format, index) => `Music/Portishead/Dummy (1994)/0${index + 1} - Song ${index + 1}.${format}`,
    ),
  );
});

test('an NFO classifies the video in its directory', async () => {
  const indexer = await createEnvironment({ 'x/abc.mkv': 9, 'x/movie.nfo': MOVIE_NFO }).openIndexer();
  await indexer.scanSource();
  expect(indexer.listEntryPaths()).toContain('Movies/Heat (1995)/Heat (1995).mkv');
});

test.each([
  [1, ['Heat.1995.1080p.mkv', 'Heat.1995.2160p.mkv', 'Heat.1995-trailer.mkv', 'sample.mkv']],
  [1, ['Heat.1995.CD1.avi', 'Heat.1995.CD2.avi']],
  [0, ['Heat.1995.mkv', 'Ronin.1998.mkv']],
  [0, ['Heat.1995.mkv', 'Heat.1986.mkv']],
])('the single-movie flag of a directory with movie.nfo is %i for %j', async (expected, videos) => {
  const env = createEnvironment({ 'x/movie.nfo': MOVIE_NFO, 'y/Heat.1995.mkv': 9 });
  for (const video of videos) env.writeSourceFiles({ [`x/${video}`]: 9 });
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  expect([indexer.findDirectory('x')?.hasSingleMovie, indexer.findDirectory('y')?.hasSingleMovie]).toEqual([
    expected,
    0,
  ]);
});

test('corrupt tags and NFOs yield no metadata and do not fail the scan', async () => {
  const oversizedBox = Buffer.from(
    '\0\0\0\x10ftypM4A \0\0\0\0\x7f\xff\xff\xffmoov\x7f\xff\xff\x00udta',
    'latin1',
  );
  const files = {
    'cut.flac': (await generateTrack('flac', 1)).subarray(0, 50),
    'noise.mp3': 8 * MIB,
    'noise.ogg': MIB,
    'noise.ape': 999,
    'claims.mp3': Buffer.from('ID3\x04\0\0\x7f\x7f\x7f\x7fTIT2', 'latin1'),
    'claims.m4a': oversizedBox,
    'endless.wav': Buffer.concat([
      Buffer.from('RIFF\xff\xff\xff\x7fWAVE', 'latin1'),
      Buffer.alloc(8 * MIB, 'JUNK\0\0\0\0'),
    ]),
    'deep.nfo': '<movie>'.repeat(300_000),
    'noise.nfo': 2 * MIB,
  };
  const indexer = await createEnvironment(files).openIndexer();
  expect(await indexer.scanSource()).toMatchObject({ readCount: 9, skipCounts: {}, problem: null });
  expect(indexer.listCopyPaths().map((path) => indexer.getContent(path).embeddedMetadata)).toEqual(
    Array(9).fill(null),
  );
});
