import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PRESETS } from '../../src/contracts/config-choices.js';
import type { Properties } from '../../src/contracts/properties.js';
import { createLayout, listCandidatePaths, listSidecarPaths } from '../../src/layout/index.js';
import type { SidecarRole } from '../../src/model/sidecar-role.js';
import { getStemKey, listOwnerCandidates, parsePath } from '../../src/parser/index.js';
import { getFirstPath, listPaths, MOVIE, takeFirst } from './helpers.js';

const FUZZ_OPTIONS = { seed: 7, numRuns: 200 };

const words = fc
  .array(fc.constantFrom('Salt', 'Road', 'Tide', 'The Depot', "Ada's", 'Renée', 'Harbour'), {
    minLength: 1,
    maxLength: 3,
  })
  .map((words) => words.join(' '));
const title = fc.oneof(
  words,
  fc.constantFrom('海の道', '1931', '36', 'Salt Road 2049', 'Salt & Tide', 'Tide - Harbour'),
);
const year = fc.integer({ min: 1930, max: 2024 });
const id = fc.integer({ min: 1, max: 999_999 }).map(String);
const episodes = fc
  .tuple(fc.integer({ min: 1, max: 1200 }), fc.integer({ min: 1, max: 3 }))
  .map(([first, length]) => Array.from({ length }, (_, index) => first + index));

const movie = fc.record(
  {
    kind: fc.constant('movie'),
    title,
    year,
    edition: fc.constantFrom("Director's Cut", 'Extended'),
    part: fc.integer({ min: 1, max: 4 }),
  },
  { requiredKeys: ['kind', 'title', 'year'] },
);
const episode = fc.record(
  {
    kind: fc.constant('episode'),
    title,
    year,
    country: fc.constantFrom('UK', 'US'),
    season: fc.nat(40),
    episodes,
  },
  { requiredKeys: ['kind', 'title', 'season', 'episodes'] },
);
const datedEpisode = fc.record({
  kind: fc.constant('episode'),
  title: words,
  date: year.map((year) => `${year}-03-14`),
});
const disc = fc.record({
  kind: fc.constant('movie'),
  title,
  year,
  discPath: fc.constantFrom('VIDEO_TS/VTS_01_1.VOB', 'BDMV/STREAM/00001.m2ts'),
});
const extra = fc.record({
  kind: fc.constant('movie'),
  title,
  year,
  extra: fc.record({ type: fc.constant('other'), name: words }),
});
const track = fc.record(
  {
    kind: fc.constant('track'),
    artist: words,
    album: words,
    year,
    disc: fc.integer({ min: 1, max: 12 }),
    track: fc.integer({ min: 1, max: 99 }),
    title: fc.constantFrom('Night Ferry', '99 Boats', 'Pier - Reprise'),
  },
  { requiredKeys: ['kind', 'artist', 'album', 'track', 'title'] },
);

const KINDS: [string, fc.Arbitrary<Properties>][] = [
  ['a movie', movie],
  ['an episode', episode],
  ['a dated episode', datedEpisode],
  ['a disc', disc],
  ['an extra', extra],
  ['a track', track],
];

describe.each(PRESETS)('the %s preset', (preset) => {
  test.each(KINDS)('round-trips %s, with any version label', async (_, arbitrary) => {
    await fc.assert(
      fc.property(arbitrary, fc.nat(11), (properties, version) => {
        // A version label after a free-text name is indistinguishable from the name.
        const count = properties.kind === 'track' || properties.extra ? 1 : version + 1;
        const path = listPaths(count, properties, { preset }).at(-1) ?? '';
        const result = parsePath(path);
        expect(result, path).toMatchObject({ ...properties, certainty: 'confident' });
        expect(getFirstPath(result, { preset })).toBe(getFirstPath(properties, { preset }));
      }),
      FUZZ_OPTIONS,
    );
  });
});

test.each(['jellyfin', 'plex', 'kodi'] as const)('the %s preset round-trips provider IDs', async (preset) => {
  const ids = fc.oneof(fc.record({ tmdb: id }), fc.record({ tvdb: id }), fc.constant({ imdb: 'tt0000001' }));
  await fc.assert(
    fc.property(fc.oneof(movie, episode), ids, (properties, ids) => {
      expect(parsePath(getFirstPath({ ...properties, ids }, { preset }))).toMatchObject({
        ...properties,
        ids,
      });
    }),
    FUZZ_OPTIONS,
  );
});

test('a generated subtitle path has its video as an owner candidate', () => {
  const layout = createLayout({ preset: 'default' });
  const role: SidecarRole = { type: 'subtitle', scope: 'file', language: 'pt-BR', flags: ['forced', 'sdh'] };
  for (const path of takeFirst(
    11,
    listCandidatePaths({ properties: MOVIE, extension: 'mkv', contentTag: 'k3x9q2' }, layout),
  )) {
    for (const subtitle of takeFirst(2, listSidecarPaths({ path, properties: MOVIE }, role, 'srt', layout))) {
      const candidate = listOwnerCandidates(subtitle.join('/')).find(
        ({ stem }) => stem === getStemKey(path.at(-1) ?? ''),
      );
      expect(candidate).toMatchObject({ levelsUp: 0, role });
    }
  }
});
