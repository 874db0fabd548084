import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { PRESETS } from '../../src/contracts/config-choices.js';
import type { Properties } from '../../src/contracts/properties.js';
import {
  createLayout,
  getNameKey,
  type Layout,
  listCandidatePaths,
  listSidecarPaths,
  listUnclassifiedPaths,
  sanitizeName,
} from '../../src/layout/index.js';
import { listOwnerCandidates, parsePath } from '../../src/parser/index.js';
import { UserError } from '../../src/util/errors.js';
import { MOVIE, takeFirst } from './helpers.js';

const FUZZ_OPTIONS = { seed: 7, numRuns: 300 };
const EDGE_CASES = [...'./\\ :?*"<>|\0\n\u0301\ud800海😀2ß', '..', 'CON', 'nul', '.mkv', ' - 2', 'Unsorted'];

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...EDGE_CASES), maxLength: 5 }),
  fc.string({ unit: fc.constantFrom(...EDGE_CASES), minLength: 150, maxLength: 400 }),
);
const count = fc.nat(99_999);
const properties: fc.Arbitrary<Properties> = fc.record(
  {
    kind: fc.constantFrom('movie', 'episode', 'track'),
    title: text,
    year: count,
    country: text,
    season: count,
    episodes: fc.array(count, { maxLength: 60, size: 'max' }),
    date: text,
    edition: text,
    part: count,
    resolution: text,
    ids: fc.record({ imdb: text, tmdb: text }, { requiredKeys: [] }),
    extra: fc.record({ type: fc.constantFrom('trailer', 'other'), name: text }),
    discPath: text,
    artist: text,
    album: text,
    disc: count,
    track: count,
  },
  { requiredKeys: ['kind'] },
);
const layout = fc.constantFrom(...PRESETS).map((preset) => createLayout({ preset }));

function isSafeName(name: string): boolean {
  const unsafe = /^$|^[. ]|[. ]$|[<>:"/\\|?*\p{Cc}\p{Cs}]|^(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)/iu;
  return !unsafe.test(name) && Buffer.byteLength(name) <= 255 && name === name.normalize('NFC');
}

function expectSafeAndDistinct(paths: string[][]): void {
  expect(paths.flat().filter((name) => !isSafeName(name))).toEqual([]);
  expect(new Set(paths.map((path) => path.map(getNameKey).join('/'))).size).toBe(paths.length);
}

test('sanitizes any text to a safe name', async () => {
  await fc.assert(
    fc.property(text, (input) => {
      expect(sanitizeName(input)).toSatisfy(isSafeName);
    }),
    { ...FUZZ_OPTIONS, numRuns: 3000 },
  );
});

test('truncates a long name at a character boundary and keeps its extension', () => {
  expect(sanitizeName(`${'😀'.repeat(5000)}.MKV`)).toBe(`${'😀'.repeat(62)}.MKV`);
});

test('any properties give safe, distinct paths in the directory for their kind', async () => {
  const topDirectories = { movie: 'Movies', episode: 'Shows', track: 'Music' };
  await fc.assert(
    fc.property(properties, text, text, layout, (properties, extension, tag, layout) => {
      const paths = takeFirst(14, listCandidatePaths({ properties, extension, contentTag: tag }, layout));
      expectSafeAndDistinct(paths);
      expect(paths.map(([top]) => top)).toEqual(Array(14).fill(topDirectories[properties.kind]));
    }),
    FUZZ_OPTIONS,
  );
});

test('any sidecar of any owner gets safe, distinct paths', async () => {
  const suffix = fc.constantFrom(
    '.zh-Hant.default.forced.sdh.commentary.srt',
    '/poster.jpg',
    '/season.nfo',
    '.nfo',
  );
  await fc.assert(
    fc.property(properties, text, suffix, layout, (properties, stem, suffix, layout) => {
      const [path = []] = listCandidatePaths({ properties, extension: 'mkv', contentTag: 'a' }, layout);
      for (const { role } of listOwnerCandidates(stem + suffix)) {
        const paths = takeFirst(12, listSidecarPaths({ path, properties }, role, suffix.slice(-3), layout));
        expectSafeAndDistinct(paths);
        expect(paths.filter(([top]) => top !== path[0])).toEqual([]);
      }
    }),
    FUZZ_OPTIONS,
  );
});

test('any source path is mirrored safely', async () => {
  await fc.assert(
    fc.property(text, text, (source, path) => {
      expectSafeAndDistinct(takeFirst(12, listUnclassifiedPaths('Incomplete', source, path)));
    }),
    { ...FUZZ_OPTIONS, examples: [['nas', `${'a'.repeat(247)} - 2.mkv`]] },
  );
});

test('any path can be parsed and placed', async () => {
  await fc.assert(
    fc.property(text, fc.constantFrom('mkv', 'mp3'), layout, (stem, extension, layout) => {
      const properties = parsePath(`${stem}.${extension}`);
      expectSafeAndDistinct(
        takeFirst(3, listCandidatePaths({ properties, extension, contentTag: 'a' }, layout)),
      );
    }),
    FUZZ_OPTIONS,
  );
});

test('any template is rejected or stays inside an unreserved directory', async () => {
  const unit = fc.constantFrom(...'/./ <>{}a', '{title}', '{year}', 'Unsorted', '.by-id', '<>', '{{');
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 5 }), text, (prefix, title) => {
      let layout: Layout;
      try {
        layout = createLayout({ preset: 'default', templates: { movie: `${prefix}/{title}` } });
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        return;
      }
      const paths = takeFirst(
        2,
        listCandidatePaths({ properties: { ...MOVIE, title }, extension: 'mkv', contentTag: 'a' }, layout),
      );
      expectSafeAndDistinct(paths);
      expect(paths.filter((path) => path.length < 2 || path[0] === 'Unsorted')).toEqual([]);
    }),
    { ...FUZZ_OPTIONS, numRuns: 1000 },
  );
});
