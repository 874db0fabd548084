import { expect, test } from 'vitest';
import { parseRename } from '../../../src/library/writing/rename-fields.ts';
import { parsePath } from '../../../src/parser/index.ts';
import { isMediaName } from '../../../src/parser/media-name.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const EPISODE = 'Shows/Lost (2004)/Season 01/Lost (2004) - S01E02.mkv';
const TRACK = 'Music/Artist/Album (1999)/01 - Song.flac';
const UNSORTED = 'Unsorted/src/a1.mkv';

test.each([
  [HEAT, HEAT, 'Movies/Heat (1995)/Ronin (1998).mkv', { title: 'Ronin', year: '1998' }],
  [HEAT, HEAT, 'Movies/Ronin (1998)/Heat (1995).mkv', { title: 'Ronin', year: '1998' }],
  [HEAT, HEAT, 'Movies/Heat (1995)/Heat (1986).mkv', { year: '1986' }],
  [HEAT, HEAT, 'Movies/Heat (1995)/Heat (1995) - Extended.mkv', { edition: 'Extended' }],
  [
    HEAT,
    HEAT,
    'Shows/Lost/Season 01/Lost S01E03.mkv',
    expect.objectContaining({ kind: 'episode', title: 'Lost', year: '', episode: '3' }),
  ],
  [HEAT, 'Movies/Heat (1995)', 'Movies/Ronin', { title: 'Ronin', year: '' }],
  [HEAT, 'Movies/Heat (1995)', 'Movies/Heat (1995) [imdbid-tt0113277]', { imdb: 'tt0113277' }],
  [HEAT, 'Movies/Heat (1995)', 'Movies/New folder', {}],
  [HEAT, HEAT, 'Movies/Heat (1995).mkv', {}],
  [HEAT, HEAT, 'Unsorted/src/xyz.mkv', {}],
  [HEAT, HEAT, 'Unsorted/src/Heat (1995).mkv', {}],
  [HEAT, HEAT, 'Shows/Heat (1995).mkv', {}],
  [EPISODE, EPISODE, 'Shows/Lost (2004)/Season 01/Lost (2004) - S01E05.mkv', { episode: '5' }],
  [EPISODE, EPISODE, 'Shows/Lost (2004)/Season 01/Lost (2004) - S02E02.mkv', { season: '2' }],
  [EPISODE, EPISODE, 'Shows/Lost (2004)/Season 01/Fargo S01E02.mkv', { title: 'Fargo', year: '' }],
  [EPISODE, EPISODE, 'Shows/Lost (2004)/Specials/Lost (2004) - S01E02.mkv', { season: '0' }],
  [EPISODE, EPISODE, 'Shows/Lost (2004)/Season 01/xyz.mkv', {}],
  [EPISODE, EPISODE, 'Shows/Lost (2004) - S01E02.mkv', {}],
  [
    EPISODE,
    EPISODE,
    'Movies/Heat (1995)/Lost (2004) - S01E02.mkv',
    expect.objectContaining({ kind: 'movie', title: 'Heat' }),
  ],
  [EPISODE, 'Shows/Lost (2004)', 'Shows/Fargo (2014)', { title: 'Fargo', year: '2014' }],
  [TRACK, TRACK, 'Music/Artist/Album (1999)/02 - Other.flac', { track: '2', title: 'Other' }],
  [TRACK, 'Music/Artist', 'Music/Band', { artist: 'Band' }],
  [
    UNSORTED,
    UNSORTED,
    'Unsorted/src/Heat (1995).mkv',
    expect.objectContaining({ title: 'Heat', year: '1995' }),
  ],
  [UNSORTED, UNSORTED, 'Movies/Heat/a1.mkv', expect.objectContaining({ kind: 'movie', title: 'Heat' })],
  [UNSORTED, UNSORTED, 'Movies/a1.mkv', {}],
  [UNSORTED, UNSORTED, 'Shows/Lost/a1.mkv', {}],
  [UNSORTED, UNSORTED, 'Shows/Lost/Season 01/a1.mkv', {}],
])('%s: renaming %s to %s', (path, from, to, expected) => {
  const oldPath = from.split('/');
  const current = path === UNSORTED ? undefined : parsePath(path);
  const innerPath = path.split('/').slice(oldPath.length);
  expect(parseRename({ current, oldPath, newPath: to.split('/'), innerPath })).toEqual(expected);
});

test('the temporary names of a media file count as media, and those of a sidecar do not', () => {
  const mediaNames = ['a.MKV', 'a.flac', 'a.mkv.part', '.a.mkv.Xy12ab', 'a.mp4.17'];
  const otherNames = [
    'a.srt.part',
    '.a.srt.Xy12ab',
    '._a.mkv',
    'a.mkv.nfo',
    'sedAb12Cd',
    '.goutputstream-AB12CD',
  ];
  expect([...mediaNames, ...otherNames].filter(isMediaName)).toEqual(mediaNames);
});
