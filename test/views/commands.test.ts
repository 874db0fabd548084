import { expect, it } from 'vitest';
import { loadSettings } from '../../src/config/load-settings.js';
import { getMinimumAge } from '../../src/contracts/certifications.js';
import { createEnvironment } from '../support/index.ts';

it('commands accept paths under Views/, and list each file of the library once', async () => {
  const env = createEnvironment(['Bluey.S01E01.mkv', 'Bluey.S01E03.mkv', 'Heat.1995.mkv']);
  env.writeConfig('[[views]]\nname = "all"\n[[views]]\nname = "kids"\nfilter = { tag = ["kids"] }\n');
  await env.scanSource();
  await env.runCli('set', 'Views/all/Shows/Bluey', 'tags=Kids,holiday');
  const listPaths = async (...args: string[]) =>
    (await env.runCliJson(...args)).map(({ path }) => path).sort();
  const season = 'Views/kids/Shows/Bluey/Season 01';
  const episodes = [`${season}/Bluey - S01E01.mkv`, `${season}/Bluey - S01E03.mkv`];
  const [all, found, inView, newInView, missing, [info], [status], duplicates, exported] = await Promise.all([
    listPaths('ls'),
    listPaths('search', 'heat'),
    listPaths('ls', 'Views/kids'),
    listPaths('ls', '--new', '1d', 'Views/kids'),
    listPaths('missing', 'Views/kids'),
    env.runCliJson('info', episodes[0]),
    env.runCliJson('status'),
    env.runCliJson('duplicates'),
    env.runCli('export'),
  ]);
  expect([all.length, status.files, found.length, duplicates]).toEqual([3, 3, 1, []]);
  expect([inView, newInView, missing]).toEqual([episodes, episodes, [season]]);
  expect(info).toMatchObject({ path: episodes[0], properties: { tags: ['kids', 'holiday'] } });

  const other = createEnvironment(['Bluey.S02E01.mkv']);
  other.writeConfig('[[views]]\nname = "kids"\nfilter = { tag = ["kids"] }\n');
  await other.scanSource();
  await other.runCli('import', other.writeFile('export.jsonl', exported));
  expect(await other.runCliJson('ls', 'Views/kids')).toHaveLength(1);
});

it.each([
  ['filter = { genres = ["Drama"] }', 'key views[1].filter.genres: there is no such filter key'],
  ['filter = { state = "x" }', 'key views[1].filter.state: there is no such filter key'],
  ['filter = { kind = "film" }', 'key views[1].filter.kind[1]: expected one of "movie"'],
  ['filter = { tag = [] }', 'key views[1].filter.tag: expected at least one value'],
  ['filter = { min-year = 2000, max-year = 1990 }', 'key views[1].filter.min-year: it is above max-year'],
  [
    'filter = { max-certification = "mild" }',
    'key views[1].filter.max-certification: expected a certification',
  ],
  ['filter = { audio-language = "xx" }', 'key views[1].filter.audio-language[1]: expected a language code'],
  ['templates = { movie = "{title}" }', 'key views[1].templates: The movie template'],
  ['[[views]]\nname = "Kids"', 'key views[2].name: another view is already named "Kids"'],
  ['[[views]]\nname = "a/b"', 'key views[2].name: expected a directory name'],
  ['[[views]]\nname = ".."', 'key views[2].name: expected a directory name'],
  ['[[hooks]]\ncommand = ["true"]\nview = "kid"', 'key hooks[1].view: there is no view "kid"'],
  ['[templates]\nmovie = "views/{title}"', 'key templates.movie: Views/ is reserved'],
])('an invalid view is reported with its key: %s', async (toml, expected) => {
  const config = createEnvironment().writeConfig(`[[views]]\nname = "kids"\n${toml}\n`);
  await expect(loadSettings({ config })).rejects.toThrow(expected);
});

it('a template may start with Views/ while no view is configured', async () => {
  const config = createEnvironment().writeConfig('[templates]\nmovie = "Views/{title}"\n');
  expect(await loadSettings({ config })).toMatchObject({ views: [] });
});

it('certifications are ordered by age', () => {
  const names = ['tv-y', 'TV-Y7-FV', 'PG', '12A', 'FSK 12', 'PG-13', 'MA15+', 'R', 'NC-17', 'NR', '', '1995'];
  expect(names.map(getMinimumAge)).toEqual([
    0,
    7,
    10,
    12,
    12,
    13,
    15,
    17,
    18,
    undefined,
    undefined,
    undefined,
  ]);
});
