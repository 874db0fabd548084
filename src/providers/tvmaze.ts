import { DomUtils, parseDocument } from 'htmlparser2';
import * as z from 'zod';
import type { Candidate, EpisodeMetadata, MetadataKind } from '../contracts/metadata.js';
import type { ProviderIds } from '../contracts/properties.js';
import type { MetadataSettings, ProviderRecord } from '../model/lookup.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { assignAbsoluteNumbers } from './absolute-numbers.js';
import type { CandidateDetails, Provider, SearchResult } from './provider.js';
import { ProviderClient } from './provider-client.js';
import {
  cleanText,
  createOptionalList,
  createOptionalObject,
  omitPlaceholder,
  optionalCount,
  optionalDate,
  optionalId,
  optionalImdbId,
  optionalMinutes,
  optionalName,
  optionalPlot,
  optionalUrl,
  parseYear,
  requiredId,
} from './reply-values.js';

const summary = optionalPlot.transform((html = '') =>
  cleanText(DomUtils.textContent(parseDocument(html.replace(/<(?:br|\/p)\b/gi, ' $&')))),
);
const channel = createOptionalObject({ country: createOptionalObject({ code: optionalName }) });
const showSchema = z.object({
  id: requiredId,
  name: optionalName,
  url: optionalUrl,
  premiered: optionalDate,
  genres: createOptionalList(optionalName),
  averageRuntime: optionalMinutes,
  network: channel,
  webChannel: channel,
  externals: createOptionalObject({ imdb: optionalImdbId, thetvdb: optionalId }),
  image: createOptionalObject({ original: optionalUrl }),
  summary,
});
const searchSchema = z.array(z.object({ show: showSchema }));
const aliasesSchema = z.array(z.object({ name: optionalName }));
const episodesSchema = z.array(
  z.object({
    id: requiredId,
    name: optionalName,
    season: optionalCount,
    number: optionalCount,
    airdate: optionalDate,
    runtime: optionalMinutes,
    summary,
  }),
);
const imagesSchema = createOptionalList(
  z.object({ type: optionalName, resolutions: z.object({ original: z.object({ url: optionalUrl }) }) }),
);

function toCandidate(show: z.infer<typeof showSchema>): Candidate {
  const { id, name = '', premiered, network, webChannel, externals } = show;
  return {
    provider: 'tvmaze',
    kind: 'episode',
    id,
    ids: omitUndefined({ tvmaze: id, tvdb: externals?.thetvdb, imdb: externals?.imdb }),
    title: name,
    year: parseYear(premiered),
    countries: [network, webChannel].flatMap((owner) => owner?.country?.code ?? []),
    plot: show.summary,
    url: show.url,
  };
}

/** TVmaze gives specials no number, so they are counted in airing order as season 0. */
function toEpisodes(rows: z.infer<typeof episodesSchema>): EpisodeMetadata[] {
  let specialCount = 0;
  return rows.map(({ id, name, season, number, airdate, runtime, summary: plot }) => ({
    id,
    ...(season === undefined || number === undefined
      ? { season: 0, episode: ++specialCount, isUnnumbered: true as const }
      : { season, episode: number }),
    title: omitPlaceholder(name),
    date: airdate,
    plot,
    runtimeMinutes: runtime,
  }));
}

export class TvmazeProvider implements Provider {
  readonly name = 'tvmaze';
  readonly kinds: MetadataKind[] = ['episode'];
  readonly client: ProviderClient;

  constructor({ urls, requestTimeoutSeconds }: MetadataSettings, signal: AbortSignal) {
    this.client = new ProviderClient({
      displayName: 'TVmaze',
      url: urls.tvmaze,
      urlSettingName: 'metadata.tvmaze-url',
      timeoutSeconds: requestTimeoutSeconds,
      rateLimit: { count: 20, windowMs: 10_000 },
      signal,
    });
  }

  async searchTitle(_kind: MetadataKind, title: string): Promise<SearchResult> {
    // TVmaze finds `SHIELD`, but not `S H I E L D`.
    const q = title.replace(/(?<!\S)\p{L}(?: \p{L}(?!\S)){2,}/gu, (letters) => letters.replaceAll(' ', ''));
    const results = await this.client.fetchJson('search/shows', { q }, searchSchema);
    return { candidates: (results ?? []).map(({ show }) => toCandidate(show)), isComplete: true };
  }

  async resolveIds(_kind: MetadataKind, { tvdb, imdb }: ProviderIds): Promise<string | undefined> {
    for (const [name, id] of Object.entries({ thetvdb: tvdb, imdb })) {
      const show = id && (await this.client.fetchJson('lookup/shows', { [name]: id }, showSchema));
      if (show) return show.id;
    }
    return undefined;
  }

  async fetchDetails(_kind: MetadataKind, id: string): Promise<CandidateDetails> {
    const aliases = await this.client.fetchJson(`shows/${id}/akas`, {}, aliasesSchema);
    return { aliases: (aliases ?? []).flatMap(({ name }) => name ?? []) };
  }

  async fetchRecord(_kind: MetadataKind, id: string): Promise<ProviderRecord | undefined> {
    const show = await this.client.fetchJson(`shows/${id}`, {}, showSchema);
    if (!show?.name) return undefined;
    const episodes = await this.client.fetchJson(`shows/${id}/episodes`, { specials: '1' }, episodesSchema);
    const images = await this.client.fetchJson(`shows/${id}/images`, {}, imagesSchema);
    return {
      work: {
        ...toCandidate(show),
        premiered: show.premiered,
        genres: show.genres,
        runtimeMinutes: show.averageRuntime,
        posterUrl: show.image?.original,
        fanartUrl: images?.find(({ type }) => type === 'background')?.resolutions.original.url,
      },
      episodes: assignAbsoluteNumbers(toEpisodes(episodes ?? [])),
      fetchedAt: Date.now(),
    };
  }
}
