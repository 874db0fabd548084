import type { ProviderIds } from './properties.js';

// What metadata providers say about a work, as it appears in `--json` output. The catalog caches it as JSON.

export const PROVIDER_NAMES = ['tmdb', 'tvmaze'] as const;
export type ProviderName = (typeof PROVIDER_NAMES)[number];

export const PROVIDER_DISPLAY_NAMES: Record<ProviderName, string> = { tmdb: 'TMDB', tvmaze: 'TVmaze' };

/** The attribution that each provider's terms require wherever its data is shown. */
export const PROVIDER_NOTICES: Record<ProviderName, string> = {
  tmdb: 'This product uses TMDB and the TMDB APIs but is not endorsed, certified, or otherwise approved by TMDB.',
  tvmaze: 'Series data is from TVmaze (https://www.tvmaze.com), under CC BY-SA.',
};

/** The kinds that providers describe. `episode` stands for the series. */
export type MetadataKind = 'movie' | 'episode';

/** A search result. */
export interface Candidate {
  provider: ProviderName;
  kind: MetadataKind;
  /** Unique for one provider and kind. */
  id: string;
  ids: ProviderIds & { tvmaze?: string };
  title: string;
  originalTitle?: string;
  year?: number;
  /** The ISO 3166-1 codes of a series' countries of origin. */
  countries: string[];
  plot?: string;
  /** The provider's page. */
  url?: string;
}

/** A movie or series. */
export interface WorkMetadata extends Candidate {
  /** `YYYY-MM-DD` */
  premiered?: string;
  genres: string[];
  /** The age rating, such as `PG-13` or `TV-Y7`. */
  certification?: string;
  /** The ISO 3166-1 code of the country that issued `certification`. */
  certificationCountry?: string;
  runtimeMinutes?: number;
  collection?: string;
  posterUrl?: string;
  fanartUrl?: string;
}

export interface EpisodeMetadata {
  /** At the provider of its series. */
  id: string;
  /** 0 for a special. */
  season: number;
  episode: number;
  /** The provider gives this special no number, so `episode` is only its position among the specials. */
  isUnnumbered?: true;
  /** Absent if the provider's lists do not determine it. */
  absolute?: number;
  /** Absent if the provider has only a placeholder. */
  title?: string;
  /** The local air date, as `YYYY-MM-DD`. */
  date?: string;
  plot?: string;
  runtimeMinutes?: number;
}

/** The `metadata` key of `midfs status --json`. The counts are of lookups: distinct titles or ids. */
export interface MetadataStatus {
  matched: number;
  /** The lookups with several equally good candidates, or one that nothing confirms. */
  ambiguous: number;
  unmatched: number;
  pending: number;
  /** The lookups whose last attempt failed. */
  failing: number;
  providers: { name: ProviderName; problem: string | null; notice: string }[];
}

/** A line of `midfs identify --json`. */
export interface ListedCandidate extends Candidate {
  /** The argument of `midfs set` that picks it, such as `tmdb=949`. Null if it has no such id. */
  set: string | null;
  /** It is the current match of the target. */
  matched: boolean;
}

/** The result of the lookup of one work. */
export interface WorkMatch {
  state: 'matched' | 'ambiguous' | 'unmatched' | 'pending';
  /** The reason for `state`, as a phrase. */
  why: string;
  metadata?: WorkMetadata;
  /** All that the provider lists for a series, whether or not the library has them. */
  episodes: EpisodeMetadata[];
  /** The attribution to show with `metadata`. */
  notice?: string;
  /** For `ambiguous`. */
  candidates: Candidate[];
}
