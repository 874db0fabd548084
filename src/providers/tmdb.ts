import type { Candidate, EpisodeMetadata, MetadataKind, WorkMetadata } from '../contracts/metadata.js';
import type { ProviderIds } from '../contracts/properties.js';
import type { MetadataSettings, ProviderRecord } from '../model/lookup.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { assignAbsoluteNumbers } from './absolute-numbers.js';
import type { CandidateDetails, Provider, SearchResult } from './provider.js';
import { ProviderClient } from './provider-client.js';
import { omitPlaceholder, parseYear } from './reply-values.js';
import { readTmdbCredential } from './tmdb-key.js';
import {
  appendedSeasonsSchema,
  configurationSchema,
  detailsSchema,
  episodeGroupSchema,
  findSchema,
  searchSchema,
  seasonSchema,
  type TmdbDetails,
  type TmdbSummary,
} from './tmdb-schemas.js';

type TmdbSettings = Pick<MetadataSettings, 'urls' | 'requestTimeoutSeconds' | 'tmdbKeyFile' | 'language'>;

const ENDPOINTS = {
  movie: { path: 'movie', yearParameter: 'primary_release_year', appended: 'release_dates' },
  episode: { path: 'tv', yearParameter: 'first_air_date_year', appended: 'content_ratings,episode_groups' },
};
const RATE_LIMIT = { count: 40, windowMs: 1000 };
const MAX_PAGE_COUNT = 5;
const MAX_APPENDED_COUNT = 20;
const MAX_SEASON_COUNT = 300;
const MAX_ABSOLUTE_GROUP_COUNT = 4;
const ABSOLUTE_GROUP_TYPE = 2;
const THEATRICAL_RELEASE_TYPE = 3;

const compareOrder = (left: { order: number }, right: { order: number }) => left.order - right.order;

function toCandidate(kind: MetadataKind, summary: TmdbSummary): Candidate {
  return {
    provider: 'tmdb',
    kind,
    id: summary.id,
    ids: { tmdb: summary.id },
    title: summary.title ?? summary.name ?? '',
    originalTitle: summary.original_title ?? summary.original_name,
    year: parseYear(summary.release_date ?? summary.first_air_date),
    countries: summary.origin_country,
    plot: summary.overview,
    url: `https://www.themoviedb.org/${ENDPOINTS[kind].path}/${summary.id}`,
  };
}

function findCertification(
  details: TmdbDetails,
  country: string | undefined,
): Partial<WorkMetadata> | undefined {
  const isOfCountry = ({ iso_3166_1 }: { iso_3166_1?: string }) => iso_3166_1 === country;
  const releases = details.release_dates?.results.find(isOfCountry)?.release_dates ?? [];
  const rated = releases.filter((release) => release.certification);
  const certification =
    (rated.find(({ type }) => type === THEATRICAL_RELEASE_TYPE) ?? rated[0])?.certification ??
    details.content_ratings?.results.find(isOfCountry)?.rating;
  return certification ? { certification, certificationCountry: country } : undefined;
}

export class TmdbProvider implements Provider {
  readonly name = 'tmdb';
  readonly kinds: MetadataKind[] = ['movie', 'episode'];
  readonly client: ProviderClient;
  private readonly language: string;
  private imageBaseUrl?: string;

  constructor(
    { urls, requestTimeoutSeconds, tmdbKeyFile, language }: TmdbSettings,
    signal: AbortSignal,
    rateLimit = RATE_LIMIT,
  ) {
    this.language = language;
    this.client = new ProviderClient({
      displayName: 'TMDB',
      url: urls.tmdb,
      urlSettingName: 'metadata.tmdb-url',
      timeoutSeconds: requestTimeoutSeconds,
      rateLimit,
      readCredential: () => readTmdbCredential(tmdbKeyFile),
      signal,
    });
  }

  async searchTitle(kind: MetadataKind, query: string, year?: number): Promise<SearchResult> {
    const { path, yearParameter } = ENDPOINTS[kind];
    const searchPages = async (maxPageCount: number, filter = {}): Promise<SearchResult> => {
      const candidates: Candidate[] = [];
      for (let page = 1; ; page++) {
        const parameters = { query, language: this.language, page: String(page), ...filter };
        const reply = await this.client.fetchJson(`search/${path}`, parameters, searchSchema);
        candidates.push(...(reply?.results ?? []).map((summary) => toCandidate(kind, summary)));
        const isComplete = page >= (reply?.total_pages ?? 0);
        if (isComplete || page === maxPageCount) return { candidates, isComplete };
      }
    };
    const result = await searchPages(year === undefined ? MAX_PAGE_COUNT : 1);
    if (result.isComplete || year === undefined) return result;
    const results = await Promise.all(
      [year, year - 1, year + 1].map((other) =>
        searchPages(MAX_PAGE_COUNT, { [yearParameter]: String(other) }),
      ),
    );
    return {
      candidates: results.flatMap(({ candidates }) => candidates),
      isComplete: results.every(({ isComplete }) => isComplete),
    };
  }

  async resolveIds(kind: MetadataKind, { tmdb, imdb, tvdb }: ProviderIds): Promise<string | undefined> {
    if (tmdb) return tmdb;
    for (const [source, id] of Object.entries({ imdb_id: imdb, tvdb_id: tvdb })) {
      if (!id) continue;
      const reply = await this.client.fetchJson(`find/${id}`, { external_source: source }, findSchema);
      // One id can fill several arrays with unrelated works.
      const results = reply?.[kind === 'movie' ? 'movie_results' : 'tv_results'];
      if (results?.length === 1) return results[0]?.id;
    }
    return undefined;
  }

  async fetchDetails(kind: MetadataKind, id: string): Promise<CandidateDetails> {
    const { alternative_titles, translations, runtime } = (await this.requestDetails(kind, id)) ?? {};
    const titles = [
      ...[alternative_titles?.titles, alternative_titles?.results].flatMap((list = []) =>
        list.map(({ title }) => title),
      ),
      ...(translations?.translations ?? []).map(({ data }) => data.title ?? data.name),
    ];
    return { aliases: titles.filter((title) => title !== undefined), runtimeMinutes: runtime };
  }

  async fetchRecord(kind: MetadataKind, id: string): Promise<ProviderRecord | undefined> {
    const details = await this.requestDetails(kind, id);
    if (!details) return undefined;
    const { external_ids, translations } = details;
    const english = translations?.translations.find(
      ({ iso_639_1, data }) => iso_639_1 === 'en' && data.overview,
    );
    const work: WorkMetadata = {
      ...toCandidate(kind, details),
      ids: omitUndefined({
        tmdb: id,
        imdb: details.imdb_id ?? external_ids?.imdb_id,
        tvdb: external_ids?.tvdb_id,
      }),
      plot: details.overview ?? english?.data.overview,
      premiered: details.release_date ?? details.first_air_date,
      genres: details.genres.flatMap(({ name }) => name ?? []),
      ...(findCertification(details, new Intl.Locale(this.language).maximize().region) ??
        findCertification(details, 'US')),
      runtimeMinutes: details.runtime,
      collection: details.belongs_to_collection?.name,
      posterUrl: await this.buildImageUrl('w780', details.poster_path),
      fanartUrl: await this.buildImageUrl('w1280', details.backdrop_path),
    };
    return {
      work,
      episodes: kind === 'episode' ? await this.fetchEpisodes(details) : [],
      fetchedAt: Date.now(),
    };
  }

  private requestDetails(kind: MetadataKind, id: string): Promise<TmdbDetails | undefined> {
    const { path, appended } = ENDPOINTS[kind];
    const append_to_response = `alternative_titles,translations,external_ids,${appended}`;
    return this.client.fetchJson(
      `${path}/${id}`,
      { language: this.language, append_to_response },
      detailsSchema,
    );
  }

  private async buildImageUrl(size: string, path: string | undefined): Promise<string | undefined> {
    if (!path) return undefined;
    this.imageBaseUrl ??= (
      await this.client.fetchJson('configuration', {}, configurationSchema)
    )?.images?.secure_base_url;
    return this.imageBaseUrl && `${this.imageBaseUrl}${size}${path}`;
  }

  private async fetchEpisodes({ id, seasons, episode_groups }: TmdbDetails): Promise<EpisodeMetadata[]> {
    const numbers = seasons.flatMap(({ season_number }) => season_number ?? []).slice(0, MAX_SEASON_COUNT);
    const episodes = await this.fetchSeasons(id, numbers, this.language);
    // TMDB does not fall back to English for untranslated text.
    const untranslated = this.language.startsWith('en')
      ? []
      : episodes.filter(({ title, plot }) => !title || !plot);
    const englishEpisodes = await this.fetchSeasons(
      id,
      [...new Set(untranslated.map(({ season }) => season))],
      'en-US',
    );
    const englishById = new Map(englishEpisodes.map((episode) => [episode.id, episode]));
    for (const episode of untranslated) {
      episode.title ??= englishById.get(episode.id)?.title;
      episode.plot ??= englishById.get(episode.id)?.plot;
    }
    const groups = (episode_groups?.results ?? []).filter(({ type }) => type === ABSOLUTE_GROUP_TYPE);
    const orders = await Promise.all(
      groups.slice(0, MAX_ABSOLUTE_GROUP_COUNT).map((group) => this.fetchAbsoluteOrder(group.id)),
    );
    return assignAbsoluteNumbers(
      episodes,
      orders.filter((order) => order.length > 0),
    );
  }

  private async fetchSeasons(id: string, numbers: number[], language: string): Promise<EpisodeMetadata[]> {
    const episodes: EpisodeMetadata[] = [];
    for (let start = 0; start < numbers.length; start += MAX_APPENDED_COUNT) {
      const batch = numbers.slice(start, start + MAX_APPENDED_COUNT);
      const append_to_response = batch.map((season) => `season/${season}`).join();
      const appended = await this.client.fetchJson(
        `tv/${id}`,
        { language, append_to_response },
        appendedSeasonsSchema,
      );
      for (const season of batch) {
        // TMDB's specification does not promise appended seasons.
        const reply =
          appended?.[`season/${season}`] ??
          (await this.client.fetchJson(`tv/${id}/season/${season}`, { language }, seasonSchema));
        for (const row of reply?.episodes ?? [])
          if (row.episode_number !== undefined)
            episodes.push({
              id: row.id,
              season,
              episode: row.episode_number,
              title: omitPlaceholder(row.name),
              date: row.air_date,
              plot: row.overview,
              runtimeMinutes: row.runtime,
            });
      }
    }
    return episodes;
  }

  /** Returns episode ids. Specials that have a group of their own are omitted. */
  private async fetchAbsoluteOrder(groupId: string): Promise<string[]> {
    const reply = await this.client.fetchJson(`tv/episode_group/${groupId}`, {}, episodeGroupSchema);
    return (reply?.groups ?? [])
      .filter(({ episodes }) => episodes.some(({ season_number }) => season_number !== 0))
      .toSorted(compareOrder)
      .flatMap(({ episodes }) => episodes.toSorted(compareOrder).map(({ id }) => id));
  }
}
