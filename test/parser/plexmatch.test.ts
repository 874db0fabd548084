import { expect, test } from 'vitest';
import { parsePlexMatch } from '../../src/parser/plexmatch.js';

test.each([
  [
    '\uFEFFTitle: Low Tide: Rescue\r\nYEAR: 2005\r\n# season: 9\r\nTvdbId: 11\r\nImdbId: \r\n',
    { title: 'Low Tide: Rescue', year: 2005, ids: { tvdb: '11' } },
  ],
  ['show: Ebbe\nseason: 2\nguid: tmdb://7', { title: 'Ebbe', season: 2, ids: { tmdb: '7' } }],
  ['guid: plex://show/5d9c\nep: 1: a.mkv\nyear: soon', undefined],
])('parses %j', (text, expected) => {
  expect(parsePlexMatch(Buffer.from(text))).toEqual(expected);
});
