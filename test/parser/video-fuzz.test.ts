import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseVideoPath } from '../../src/parser/index.js';

const FRAGMENTS = [
  ...'. _-/()[]{}【】~#&第話集\u0301\ud800\0\n',
  ...'S E x v 0 1 05 12 1999 1080p Season Episode Part CD of Cut Tide Sample Extras BDMV 海 Гавань .mkv'.split(
    ' ',
  ),
  ' - ',
];

const pathArbitrary = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 100 }),
  fc.string({ unit: fc.constantFrom(...FRAGMENTS), maxLength: 40, size: 'max' }),
);
const hintArbitrary = fc.constantFrom(undefined, 'movies', 'shows', 'music');

test('parses any string, and returns only non-negative safe integers', async () => {
  await fc.assert(
    fc.property(pathArbitrary, hintArbitrary, (path, hint) => {
      const {
        title,
        certainty,
        year = 0,
        season = 0,
        episodes = [],
        absolute = [],
      } = parseVideoPath(path, hint);
      const numbers = [year, season, ...episodes, ...absolute];
      expect(numbers.every((number) => Number.isSafeInteger(number) && number >= 0)).toBe(true);
      if (certainty !== 'guess') expect(title).toBeTruthy();
    }),
    { seed: 11, numRuns: 10_000 },
  );
});

// A quadratic algorithm would far exceed the test timeout on a million characters.
test.each([
  ...FRAGMENTS,
  'a.',
  '1-',
  'S01E01',
  '[a]',
  '1999 ',
  'Season 1/',
  '{edition-',
  `${'1 '.repeat(200)}/`,
])('parses a million characters of %j within the timeout', (fragment) => {
  const longText = fragment.repeat(Math.ceil(1_000_000 / fragment.length));
  for (const path of [longText, `Tide ${longText}.mkv`, `${longText}/${longText}/S01E01.mkv`]) {
    expect(parseVideoPath(path).kind).toBeDefined();
  }
});
