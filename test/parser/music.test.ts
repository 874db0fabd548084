import type { ICommonTagsResult } from 'music-metadata';
import { describe, expect, test } from 'vitest';
import { parseAudioTags, parsePath } from '../../src/parser/index.js';

const TRACK = { artist: 'The Pilots', album: 'Night Ferry', track: 3, title: 'Harbour' };
const EXPECTED_RESULT = { kind: 'track', ...TRACK, certainty: 'confident' };

describe('paths', () => {
  test.each([
    'The Pilots/Night Ferry/03 - Harbour.flac',
    'Music/The Pilots/Night Ferry/03. Harbour.mp3',
    'The_Pilots/Night_Ferry/03_Harbour.MP3',
    'Downloads/The Pilots - Night Ferry [FLAC]/03 Harbour.flac',
    'The Pilots/Night Ferry/03 - The Pilots - Harbour.ogg',
    'The Pilots/Night Ferry/The Pilots - 03 - Harbour.ogg',
    'The Pilots - Night Ferry - 03 - Harbour.m4a',
    'Mix (2020)/The Pilots - Night Ferry - 03 - Harbour.m4a',
  ])('%s', (path) => {
    expect(parsePath(path)).toStrictEqual(EXPECTED_RESULT);
  });

  test.each([
    'The Pilots/Night Ferry (2001)',
    'The Pilots/2001 - Night Ferry',
    'The Pilots/[2001] Night Ferry',
    'The Pilots/(2001) - Night Ferry (MP3 320kbps)',
    'The Pilots - 2001 - Night Ferry',
    'The Pilots - Night Ferry - 2001',
    'The_Pilots-Night_Ferry-WEB-2001-GRP',
  ])('parses the year in %s', (directory) => {
    expect(parsePath(`${directory}/03-Harbour.flac`)).toStrictEqual({ ...EXPECTED_RESULT, year: 2001 });
  });

  test.each([
    'Night Ferry/CD2/03 Harbour',
    'Night Ferry/Disc 2 - Live/03 Harbour',
    'Night Ferry (Disc 2)/03 Harbour',
    'Night Ferry/2-03 Harbour',
    'Night Ferry/CD 02/203 - Harbour',
  ])('parses the disc number in %s', (path) => {
    expect(parsePath(`The Pilots/${path}.flac`)).toStrictEqual({ ...EXPECTED_RESULT, disc: 2 });
  });

  test.each([
    ['The Pilots/1989/03 - 99 Boats.mp3', { album: '1989', track: 3, title: '99 Boats' }],
    ['The Pilots - 1989/Track 03.wav', { artist: 'The Pilots', album: '1989', track: 3 }],
    [
      'Rock/The Pilots - Ferry - Live (2001)/112 - Harbour.mp3',
      { artist: 'The Pilots', album: 'Ferry - Live', track: 112 },
    ],
    ['The Pilots/Ferry/03 - 12 - Harbour.mp3', { artist: 'The Pilots', track: 3, title: '12 - Harbour' }],
    ['The Pilots/Ferry/03 - Route - 66 - Live.mp3', { album: 'Ferry', track: 3, title: 'Route - 66 - Live' }],
    ['The Pilots/Singles (2001)/03 - Harbour.mp3', { album: 'Singles', year: 2001 }],
    ['The Pilots/Ferry (2001)/Harbour.mp3', { title: 'Harbour', certainty: 'likely' }],
  ])('%s', (path, expected) => {
    expect(parsePath(path)).toMatchObject(expected);
  });

  test.each([
    'Harbour.mp3',
    '03 - Harbour.mp3',
    'Downloads/50 Boats - Harbour.mp3',
    'Voice Memos/001.m4a',
    'Phone/2021-03-04 12.30.m4a',
    'Phone/04-03-2021 lecture.m4a',
    'Work/Meetings/budget.wav',
  ])('%s is a guess', (path) => {
    expect(parsePath(path).certainty).toBe('guess');
  });

  test('the music hint makes an album without track numbers "likely"', () => {
    expect(parsePath('The Pilots/Night Ferry/Harbour.mp3', 'music').certainty).toBe('likely');
  });
});

describe('tags', () => {
  const parseTags = (tags: Partial<ICommonTagsResult>) => parseAudioTags(tags);

  test('supply the album and track properties', () => {
    const tags = { ...TRACK, title: ' Harbour\0', trackNumber: 3, date: '2001-05-01' };
    expect(parseTags(tags)).toStrictEqual({ ...TRACK, year: 2001 });
  });

  test('use the album artist or Various Artists instead of the track artist', () => {
    expect(parseTags({ artist: 'Guest', albumArtist: 'The Pilots', compilation: true }).artist).toBe(
      'The Pilots',
    );
    expect(parseTags({ artist: 'Guest', compilation: true }).artist).toBe('Various Artists');
  });

  test.each([
    [1, 1, undefined],
    [1, undefined, undefined],
    [1, 2, 1],
    [2, undefined, 2],
  ])('disc %s of %s is %s', (discNumber, discTotal, disc) => {
    expect(parseTags({ discNumber, discTotal }).disc).toBe(disc);
  });

  test('are ignored when blank, placeholders or out of range', () => {
    const tags = { title: ' ', artist: 'Unknown Artist', album: '<unknown>', year: 0, trackNumber: -1 };
    expect(parseTags(tags)).toStrictEqual({});
  });
});
