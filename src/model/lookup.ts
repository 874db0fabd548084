import type {
  Candidate,
  EpisodeMetadata,
  MetadataKind,
  ProviderName,
  WorkMetadata,
} from '../contracts/metadata.js';
import type { Properties, ProviderIds } from '../contracts/properties.js';
import type { AttachmentChange } from './attachment.js';

/** All that is sent to a provider. It has either `ids` or a `title`. */
export interface LookupQuery {
  kind: MetadataKind;
  title?: string;
  year?: number;
  /** It is compared with the results, and not sent. */
  country?: string;
  ids?: ProviderIds;
}

/** How a file name identifies an episode. Without `season`, `episodes` are absolute numbers. */
export type EpisodeReference = Pick<Properties, 'season' | 'episodes' | 'date' | 'episodeTitle'>;

/** What the files say besides their query. It breaks ties, and is never sent. */
export interface LookupEvidence {
  /** The first and the last episode of each season. */
  episodes: EpisodeReference[];
  /** In seconds, of the files that are a whole movie. */
  durations: number[];
}

export interface LookupResult {
  outcome: 'matched' | 'ambiguous' | 'unmatched';
  /** A phrase that explains `outcome`. */
  reason: string;
  /** For `ambiguous`. */
  candidates?: Candidate[];
}

/** One query, which any number of files share, with its cached result. */
export interface Lookup {
  id: number;
  query: LookupQuery;
  episodeReferences: EpisodeReference[];
  /** Null until a provider has answered. */
  result: LookupResult | null;
  /** The matched work. It outlives the record, so that a refresh cannot match another work. */
  recordKey: string | null;
  /** When it must be looked up, retried or refreshed. */
  dueAt: number;
  /** The number of consecutive failed attempts. */
  failureCount: number;
  /** When the copies that it blocks are classified without it. Null if it blocks none. */
  releaseAt: number | null;
}

/** All that is cached about one work. */
export interface ProviderRecord {
  work: WorkMetadata;
  episodes: EpisodeMetadata[];
  fetchedAt: number;
}

/** The settings that the cache and classification depend on. The catalog stores them. */
export interface LookupSettings {
  /** In order of preference. */
  providers: ProviderName[];
  /** A language tag, such as `de-DE`. */
  language: string;
  /** Also looks up the files that other users of this host may not read. */
  includesPrivateFiles: boolean;
  /** How long the files of a new work wait for its lookup. */
  waitSeconds: number;
}

export interface MetadataSettings extends LookupSettings {
  requestTimeoutSeconds: number;
  urls: Record<ProviderName, string>;
  /** An absolute path. */
  tmdbKeyFile?: string;
}

export const isMetadataKind = (kind: string): kind is MetadataKind => kind === 'movie' || kind === 'episode';

export const buildRecordKey = ({ provider, kind, id }: Pick<Candidate, 'provider' | 'kind' | 'id'>) =>
  `${provider}/${kind}/${id}`;

export function parseRecordKey(recordKey: string): Pick<Candidate, 'provider' | 'kind' | 'id'> {
  const [provider, kind, id] = recordKey.split('/') as [ProviderName, MetadataKind, string];
  return { provider, kind, id };
}

/** Returns `properties` without a provider's text, which must reach neither the journal nor other hosts. */
export function omitProviderText(properties: Properties): Properties {
  const { episodeTitle: _episodeTitle, genre: _genre, collection: _collection, ...others } = properties;
  return others;
}

/** A record is not fetched again within this time, even if it lacks an episode. */
export const MIN_REFRESH_INTERVAL_MS = 3600 * 1000;

/** What a sidecar job does with the artwork that a work already has. A higher value takes precedence. */
export const ARTWORK_ACTION = {
  keep: 0,
  /** Downloads it again, and keeps it if that fails. */
  refresh: 1,
  /** It may be that of another match. */
  discard: 2,
} as const;

/** A work whose generated NFO files and artwork may be out of date. */
export interface SidecarJob {
  workId: number;
  /** Increases whenever the work is enqueued again. */
  version: number;
  artworkAction: number;
}

/** Receives the results of the metadata service. */
export interface MetadataEventSink {
  /** Without `record`, a match keeps its cached one. The lookup is repeated at `dueAt`. */
  recordResult(lookupId: number, result: LookupResult, dueAt: number, record?: ProviderRecord): void;
  recordFailure(lookupId: number): void;
  /** Ignores an outdated `job`. With `retryAt`, the job is repeated then. */
  recordSidecars(job: SidecarJob, changes: AttachmentChange[], retryAt?: number): void;
  postponeLookup(lookupId: number, dueAt: number): void;
  /** Classifies the copies whose wait ends by `time`, or whose lookup can no longer change. */
  releaseCopies(time: number): void;
  clearRetryDelays(): void;
  deleteExpiredRecords(): void;
}
