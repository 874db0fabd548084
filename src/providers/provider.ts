import type { Candidate, MetadataKind, ProviderName } from '../contracts/metadata.js';
import type { ProviderIds } from '../contracts/properties.js';
import type { ProviderRecord } from '../model/lookup.js';
import type { ProviderClient } from './provider-client.js';

export interface SearchResult {
  candidates: Candidate[];
  /** False if the provider has further pages, which may contain an equally good candidate. */
  isComplete: boolean;
}

/** What the matcher needs beyond a search result. */
export interface CandidateDetails {
  /** Alternative and translated titles. */
  aliases: string[];
  runtimeMinutes?: number;
}

/** An online database of movies or series. Every method throws a `ProviderError` if a request fails. */
export interface Provider {
  readonly name: ProviderName;
  readonly kinds: MetadataKind[];
  readonly client: ProviderClient;
  /** The result has at least the candidates within one year of `year`. */
  searchTitle(kind: MetadataKind, title: string, year?: number): Promise<SearchResult>;
  /** Returns the provider's own id, or undefined if it does not know `ids`. */
  resolveIds(kind: MetadataKind, ids: ProviderIds): Promise<string | undefined>;
  fetchDetails(kind: MetadataKind, id: string): Promise<CandidateDetails>;
  /** Returns undefined if the provider has no such work. */
  fetchRecord(kind: MetadataKind, id: string): Promise<ProviderRecord | undefined>;
}
