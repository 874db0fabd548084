// `node bench/matching.ts FILMS.tsv [STEP]` measures the precision and recall of movie matching, through the name
// parser, the TMDB client and a local fake of TMDB that serves the catalog. It queries every STEP-th movie.
// The catalog is tab-separated, with the columns id, title, year, aliases (separated by `|`), genres and imdb_id.
import { readFileSync } from 'node:fs';
import { parseVideoPath } from '../dist/parser/index.js';
import { resolveQuery } from '../dist/providers/resolve-query.js';
import { TmdbProvider } from '../dist/providers/tmdb.js';
import { FakeProviders, type FakeWork, TMDB_KEY } from '../test/support/fake-providers.ts';

const RELEASE_TAGS = ['1080p.BluRay.x264-GRP', '720p.WEB-DL.AAC2.0.H.264-GRP', 'DVDRip.XviD-GRP'];
/** The fake does not have every tenth movie, so any match for one of those is wrong. */
const isWithheld = ({ id }: FakeWork) => id % 10 === 0;

function readCatalog(path: string): FakeWork[] {
  const [, ...lines] = readFileSync(path, 'utf8').trim().split(/\r?\n/);
  return lines.map((line, index) => {
    const [, title = '', year, aliases, , imdb] = line.split('\t');
    return {
      id: index + 1,
      title,
      year: Number(year) || undefined,
      aliases: aliases ? aliases.split('|') : [],
      imdb,
    };
  });
}

/** Drops accents and punctuation, and spells out `&`. */
function formatReleaseName({ id }: FakeWork, title: string, year: number | undefined): string {
  const words = title
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .replaceAll('&', ' and ')
    .match(/[\p{L}\p{N}]+/gu);
  return `${[...(words ?? []), ...(year ? [year] : []), RELEASE_TAGS[id % RELEASE_TAGS.length]].join('.')}.mkv`;
}

function listNames(movie: FakeWork): [variant: string, name: string][] {
  const { id, title, year, aliases: [alias] = [] } = movie;
  const names: [string, string][] = [['no year', formatReleaseName(movie, title, undefined)]];
  if (!year) return names;
  names.push(['release name', formatReleaseName(movie, title, year)]);
  names.push(['year off by one', formatReleaseName(movie, title, year + (id % 4 < 2 ? 1 : -1))]);
  if (alias) names.push(['alternative title', formatReleaseName(movie, alias, year)]);
  return names;
}

const [catalogPath, step = '1'] = process.argv.slice(2);
if (!catalogPath) throw new Error('usage: node bench/matching.ts FILMS.tsv [STEP]');
const movies = readCatalog(catalogPath);
await using fake = await new FakeProviders(movies.filter((movie) => !isWithheld(movie))).start();
process.env.MIDFS_TMDB_KEY = TMDB_KEY;
const provider = new TmdbProvider(
  {
    language: 'en-US',
    requestTimeoutSeconds: 60,
    urls: { tmdb: `${fake.origin}/tmdb`, tvmaze: `${fake.origin}/tvmaze` },
  },
  new AbortController().signal,
  { count: 1, windowMs: 0 },
);

const counts = new Map<string, { names: number; correct: number; wrong: number }>();
for (const movie of movies.filter((_, index) => index % Number(step) === 0))
  for (const [variant, name] of listNames(movie)) {
    const { kind, title, year, certainty } = parseVideoPath(name);
    const { record } =
      kind === 'movie' && certainty !== 'guess'
        ? await resolveQuery([provider], { kind, title, year }, () => ({ episodes: [], durations: [] }))
        : {};
    fake.requests.length = 0;
    const isCorrect = record?.work.ids.imdb === movie.imdb;
    if (record && !isCorrect) console.error(`wrong: ${name} -> ${record.work.title} (${record.work.year})`);
    const hasYear = variant !== 'no year';
    for (const group of isWithheld(movie)
      ? ['not in the catalog', 'all']
      : [variant, ...(hasYear ? ['cataloged, with a year'] : []), 'all']) {
      const count = counts.getOrInsert(group, { names: 0, correct: 0, wrong: 0 });
      count.names++;
      if (record) count[isCorrect ? 'correct' : 'wrong']++;
    }
  }

const formatPercent = (part: number, total: number) => (total ? `${((100 * part) / total).toFixed(2)}%` : '');
console.table(
  Object.fromEntries(
    [...counts].map(([group, count]) => [
      group,
      {
        ...count,
        precision: formatPercent(count.correct, count.correct + count.wrong),
        recall: formatPercent(count.correct, count.names),
      },
    ]),
  ),
);
