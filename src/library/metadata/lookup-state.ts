import type { EpisodeReference, LookupQuery, LookupSettings } from '../../model/lookup.js';

/** A query, with the episode of the file that asks it. */
export interface LookupRequest {
  query: LookupQuery;
  reference?: EpisodeReference;
}

/** What this process knows about the copies that wait for metadata. */
export class LookupState {
  /** Undefined while no provider is configured. */
  settings?: LookupSettings;
  /** This process performs lookups, so a copy may wait for one. */
  canWait = false;
  /** The lookups that copies have waited for in vain. Further copies do not wait for them. */
  readonly timedOutIds = new Set<number>();
  /** The ambiguous lookups that still block copies, because the running scan may find an episode that decides. */
  readonly provisionalIds = new Set<number>();
  /** By source id, whether its scan was complete. Its round stays open until no copy is blocked. */
  readonly endedScans = new Map<number, boolean>();
  /** Collects the unanswered requests of a command, which cannot wait within its transaction. */
  missedRequests?: LookupRequest[];
}

/** The classification queue identifies a blocking lookup by its negated id, and a directory by its own. */
export const toBlockerId = (lookupId: number) => -lookupId;
