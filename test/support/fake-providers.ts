// Local fakes of TMDB and TVmaze, written from their documented contracts. No test contacts the live services.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export const TMDB_KEY = '0123456789abcdef0123456789abcdef';
export const TMDB_TOKEN = 'eyJ.read-access.token';
const PAGE_SIZE = 20;

export interface FakeEpisode {
  season: number;
  /** Null for a special, which TMDB numbers in season 0. */
  number: number | null;
  title?: string;
  date?: string;
}

/** A series if it has `episodes`, and a movie otherwise. Its TVmaze id is `id` too. */
export interface FakeWork {
  id: number;
  title: string;
  year?: number;
  aliases?: string[];
  imdb?: string;
  tvdb?: number;
  country?: string;
  genres?: string[];
  certification?: string;
  collection?: string;
  plot?: string;
  runtime?: number;
  hasArtwork?: boolean;
  episodes?: FakeEpisode[];
  /** The indexes of `episodes` in TMDB's absolute group. */
  absoluteOrder?: number[];
}

/** Returns true if it has taken over the response. */
export type Interceptor = (url: URL, response: ServerResponse) => unknown;

const splitWords = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** A JPEG signature, then `path`. */
export const getImageBytes = (path: string) =>
  Buffer.concat([Buffer.from('ffd8ffe0', 'hex'), Buffer.from(path)]);

const getDate = ({ year }: FakeWork) => (year ? `${year}-06-15` : '');
const getEpisodeId = ({ id }: FakeWork, index: number) => id * 10_000 + index;

export class FakeProviders implements AsyncDisposable {
  readonly requests: { url: URL; headers: IncomingHttpHeaders }[] = [];
  intercept?: Interceptor;
  origin = '';
  readonly works: FakeWork[];
  readonly #titleWords = new WeakMap<FakeWork, Set<string>[]>();
  readonly #worksByWord = new Map<string, FakeWork[]>();
  readonly #server = createServer((request, response) => {
    const url = new URL(request.url ?? '', this.origin);
    this.requests.push({ url, headers: request.headers });
    if (!this.intercept?.(url, response)) this.#respond(url, request.headers, response);
  });

  constructor(works: FakeWork[]) {
    this.works = works;
  }

  async start(): Promise<this> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  /** Returns a `[metadata]` table. It always sets both URLs, so that no default is used. */
  buildConfig(providers: string[], keyFile: string): string {
    return `[metadata]\nproviders = ${JSON.stringify(providers)}\ntmdb-key-file = "${keyFile}"
tmdb-url = "${this.origin}/tmdb"\ntvmaze-url = "${this.origin}/tvmaze"\n`;
  }

  listRequestPaths(): string[] {
    return this.requests.map(({ url }) => url.pathname);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close().closeAllConnections();
  }

  #respond(url: URL, headers: IncomingHttpHeaders, response: ServerResponse): unknown {
    const [, service, ...path] = url.pathname.split('/');
    const sendJson = (status: number, body: unknown) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (service === 'images') return response.end(getImageBytes(path.join('/')));
    const isAuthorized =
      url.searchParams.get('api_key') === TMDB_KEY || headers.authorization === `Bearer ${TMDB_TOKEN}`;
    if (service === 'tmdb' && !isAuthorized)
      return sendJson(401, { success: false, status_code: 7, status_message: 'Invalid API key' });
    if ((url.searchParams.get('append_to_response')?.split(',').length ?? 0) > 20)
      return sendJson(400, { success: false, status_code: 27 });
    const body =
      service === 'tmdb'
        ? this.#getTmdbBody(path, url.searchParams)
        : this.#getTvmazeBody(path, url.searchParams);
    if (body instanceof URL) return response.writeHead(301, { location: body.href }).end();
    return body ? sendJson(200, body) : sendJson(404, { success: false, status_code: 34 });
  }

  /** Finds the works with a title that contains every word, ignoring case, accents and punctuation. */
  #searchWorks(isSeries: boolean, query: string | null): FakeWork[] {
    const words = splitWords(query ?? '');
    const getWordSets = (work: FakeWork) =>
      this.#titleWords.getOrInsertComputed(work, () =>
        [work.title, ...(work.aliases ?? [])].map((title) => new Set(splitWords(title))),
      );
    const works = this.#worksByWord.getOrInsertComputed(
      words.toSorted((left, right) => right.length - left.length)[0] ?? '',
      (word) => this.works.filter((work) => getWordSets(work).some((set) => set.has(word))),
    );
    return works.filter(
      (work) =>
        Boolean(work.episodes) === isSeries &&
        getWordSets(work).some((set) => words.every((word) => set.has(word))),
    );
  }

  #findWork(isSeries: boolean, id: string | undefined): FakeWork | undefined {
    return this.works.find((work) => work.id === Number(id) && Boolean(work.episodes) === isSeries);
  }

  #getTmdbBody([endpoint, name, ...rest]: string[], parameters: URLSearchParams): unknown {
    if (endpoint === 'configuration') return { images: { secure_base_url: `${this.origin}/images/` } };
    if (endpoint === 'search') {
      const year = parameters.get('primary_release_year') ?? parameters.get('first_air_date_year');
      const found = this.#searchWorks(name === 'tv', parameters.get('query')).filter(
        (work) => !year || work.year === Number(year),
      );
      const page = Number(parameters.get('page') ?? 1);
      const results = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(toTmdbSummary);
      return { page, results, total_pages: Math.ceil(found.length / PAGE_SIZE), total_results: found.length };
    }
    if (endpoint === 'find') {
      const found = this.works.filter(
        (work) => String(parameters.get('external_source') === 'imdb_id' ? work.imdb : work.tvdb) === name,
      );
      const { movie = [], tv = [] } = Object.groupBy(found, (work) => (work.episodes ? 'tv' : 'movie'));
      return { movie_results: movie.map(toTmdbSummary), tv_results: tv.map(toTmdbSummary) };
    }
    const work = this.#findWork(endpoint === 'tv', name === 'episode_group' ? rest[0] : name);
    if (!work) return undefined;
    if (name !== 'episode_group')
      return rest[0] === 'season'
        ? toTmdbSeason(work, Number(rest[1]))
        : toTmdbDetails(work, parameters.get('append_to_response'));
    const episodes = work.absoluteOrder?.map((index, order) => ({ id: getEpisodeId(work, index), order }));
    return { groups: [{ order: 1, episodes: episodes?.toReversed() }] };
  }

  #getTvmazeBody([endpoint, id, detail]: string[], parameters: URLSearchParams): unknown {
    const toShow = (work: FakeWork) => ({
      id: work.id,
      name: work.title,
      premiered: getDate(work) || null,
      genres: work.genres ?? [],
      averageRuntime: null,
      network: work.country ? { country: { code: work.country } } : null,
      webChannel: null,
      externals: { imdb: work.imdb ?? null, thetvdb: work.tvdb ?? null },
      image: work.hasArtwork ? { original: `${this.origin}/images/${work.id}.jpg` } : null,
      summary: work.plot ? `<p>${work.plot}</p>` : null,
    });
    if (endpoint === 'search')
      return this.#searchWorks(true, parameters.get('q'))
        .slice(0, 10)
        .map((work) => ({ score: 1, show: toShow(work) }));
    if (endpoint === 'lookup') {
      const found = this.works.find(
        ({ imdb, tvdb }) => imdb === parameters.get('imdb') || String(tvdb) === parameters.get('thetvdb'),
      );
      return found && new URL(`${this.origin}/tvmaze/shows/${found.id}`);
    }
    const work = this.#findWork(true, id);
    if (!work || !detail) return work && toShow(work);
    if (detail === 'akas') return (work.aliases ?? []).map((name) => ({ name, country: null }));
    if (detail === 'images') return [];
    return work.episodes?.map(({ season, number, title, date }, index) => ({
      id: getEpisodeId(work, index),
      name: title ?? 'TBA',
      season,
      number,
      airdate: date ?? '',
      runtime: null,
      summary: null,
    }));
  }
}

function toTmdbSummary(work: FakeWork) {
  const { id, title, country, plot = '' } = work;
  return work.episodes
    ? {
        id,
        name: title,
        original_name: title,
        first_air_date: getDate(work),
        origin_country: country ? [country] : [],
        overview: plot,
      }
    : { id, title, original_title: title, release_date: getDate(work), overview: plot };
}

const getTmdbSeasonNumber = ({ season, number }: FakeEpisode) => (number === null ? 0 : season);

function toTmdbSeason(work: FakeWork, seasonNumber: number) {
  const episodes = [...(work.episodes ?? []).entries()]
    .filter(([, episode]) => getTmdbSeasonNumber(episode) === seasonNumber)
    .map(([index, { number, title, date }], position) => ({
      id: getEpisodeId(work, index),
      season_number: seasonNumber,
      episode_number: number ?? position + 1,
      name: title ?? `Episode ${number}`,
      air_date: date ?? null,
      runtime: null,
      overview: title ? `The plot of ${title}.` : '',
    }));
  return episodes.length > 0 ? { episodes } : undefined;
}

function toTmdbDetails(work: FakeWork, appended: string | null) {
  const { id, imdb = null, tvdb = null, certification = '', episodes, hasArtwork } = work;
  const subPaths: Record<string, unknown> = {
    alternative_titles: {
      [episodes ? 'results' : 'titles']: (work.aliases ?? []).map((title) => ({ title })),
    },
    translations: { translations: [{ iso_639_1: 'de', data: { title: '', overview: '' } }] },
    external_ids: { imdb_id: imdb, tvdb_id: tvdb },
    release_dates: {
      results: [
        {
          iso_3166_1: 'US',
          release_dates: [
            { certification: '', type: 1 },
            { certification, type: 3 },
          ],
        },
      ],
    },
    content_ratings: { results: [{ iso_3166_1: 'US', rating: certification }] },
    episode_groups: { results: work.absoluteOrder ? [{ id: String(id), type: 2 }] : [] },
  };
  const getSubPath = (name: string) =>
    name.startsWith('season/') ? toTmdbSeason(work, Number(name.slice(7))) : subPaths[name];
  return {
    ...toTmdbSummary(work),
    runtime: work.runtime ?? 0,
    genres: (work.genres ?? []).map((name) => ({ name })),
    belongs_to_collection: work.collection ? { name: work.collection } : null,
    poster_path: hasArtwork ? `/poster${id}.jpg` : null,
    backdrop_path: hasArtwork ? `/backdrop${id}.jpg` : null,
    seasons:
      episodes && [...new Set(episodes.map(getTmdbSeasonNumber))].map((season_number) => ({ season_number })),
    ...Object.fromEntries((appended?.split(',') ?? []).map((name) => [name, getSubPath(name)])),
  };
}
