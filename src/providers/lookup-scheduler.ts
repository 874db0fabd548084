import type { Catalog } from '../catalog/catalog.js';
import {
  type Lookup,
  type MetadataEventSink,
  MIN_REFRESH_INTERVAL_MS,
  parseRecordKey,
} from '../model/lookup.js';
import { Dispatcher } from './dispatcher.js';
import type { Provider } from './provider.js';
import { ProviderError } from './provider-client.js';
import { type Resolution, resolveQuery } from './resolve-query.js';

const DAY_MS = 24 * 3600 * 1000;
/** A series gains episodes, and a missing work may be added, so only a matched movie is refreshed rarely. */
const REFRESH_INTERVAL_MS = { movie: 90 * DAY_MS, other: 7 * DAY_MS };
/** Each kind has its own slots, so that TVmaze's rate limit does not delay movies. */
const MAX_CONCURRENT_LOOKUPS = 4;
const EXPIRY_CHECK_INTERVAL_MS = 3600 * 1000;

/** Performs the lookups that are due, and ends the wait of the copies that they block. */
export class LookupScheduler {
  private readonly runningLookups = new Map<number, Lookup>();
  readonly dispatcher: Dispatcher;
  /** While it is above 0, blocked copies have no timeout. */
  private holdCount = 0;
  private nextExpiryCheck = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly sink: MetadataEventSink,
    private readonly providers: Provider[],
    private readonly signal: AbortSignal,
    private readonly onLookupEnd: () => void,
  ) {
    this.dispatcher = new Dispatcher((now) => this.dispatchLookups(now), signal);
  }

  /** Retries the failed lookups now. Until the result is disposed, copies wait for their lookups with no timeout. */
  holdCopies(): Disposable {
    for (const { client } of this.providers) client.clearSuspension();
    this.sink.clearRetryDelays();
    this.holdCount++;
    return {
      [Symbol.dispose]: () => {
        this.holdCount--;
        this.dispatcher.notifyWorkAvailable();
      },
    };
  }

  /** Resolves when no copy is blocked by a lookup. */
  waitUntilReleased(signal?: AbortSignal): Promise<void> {
    return this.dispatcher.waitUntil(() => this.catalog.lookups.findNextReleaseTime() === undefined, signal);
  }

  /** Resolves when each lookup that is due has been answered, or has failed. */
  async drainQueue(signal?: AbortSignal): Promise<void> {
    const startTime = Date.now();
    await this.dispatcher.waitUntil(() => !this.catalog.lookups.hasDue(startTime), signal);
    await this.waitUntilReleased(signal);
  }

  private dispatchLookups(now: number): (number | undefined)[] {
    const { lookups } = this.catalog;
    if (now >= this.nextExpiryCheck) {
      this.nextExpiryCheck = now + EXPIRY_CHECK_INTERVAL_MS;
      this.sink.deleteExpiredRecords();
    }
    this.sink.releaseCopies(this.holdCount > 0 ? 0 : now);
    const due = (['movie', 'episode'] as const).flatMap((kind) =>
      lookups.listDue(kind, now, MAX_CONCURRENT_LOOKUPS),
    );
    for (const lookup of due) {
      const sameKind = [...this.runningLookups.values()].filter(
        ({ query }) => query.kind === lookup.query.kind,
      );
      if (!this.runningLookups.has(lookup.id) && sameKind.length < MAX_CONCURRENT_LOOKUPS)
        void this.runLookup(lookup);
    }
    const releaseTime = this.holdCount > 0 ? undefined : lookups.findNextReleaseTime();
    return [lookups.findNextDueTime(now), releaseTime];
  }

  private async runLookup(lookup: Lookup): Promise<void> {
    const { id, query } = lookup;
    this.runningLookups.set(id, lookup);
    try {
      const resolution = await this.resolveLookup(lookup);
      if (this.signal.aborted) return;
      const isMatchedMovie = query.kind === 'movie' && resolution?.result.outcome === 'matched';
      const dueAt = Date.now() + REFRESH_INTERVAL_MS[isMatchedMovie ? 'movie' : 'other'];
      if (resolution) this.sink.recordResult(id, resolution.result, dueAt, resolution.record);
      else this.sink.postponeLookup(id, dueAt);
    } catch (error) {
      if (this.signal.aborted) return;
      if (!(error instanceof ProviderError)) throw error;
      this.sink.recordFailure(id);
    } finally {
      this.runningLookups.delete(id);
      if (!this.signal.aborted) this.onLookupEnd();
      this.dispatcher.notifyWorkAvailable();
    }
  }

  /** Returns undefined if no file needs the lookup to be refreshed. */
  private async resolveLookup({ id, query, result, recordKey }: Lookup): Promise<Resolution | undefined> {
    const { lookups, providerRecords } = this.catalog;
    if (result && !lookups.isInUse(id)) return undefined;
    if (result && recordKey !== null) {
      if ((providerRecords.findFetchTime(recordKey) ?? 0) > Date.now() - MIN_REFRESH_INTERVAL_MS)
        return { result };
      const { provider, kind, id: providerId } = parseRecordKey(recordKey);
      const record = await this.providers
        .find(({ name }) => name === provider)
        ?.fetchRecord(kind, providerId);
      if (record) return { result, record };
    }
    return resolveQuery(this.providers, query, () => ({
      episodes: lookups.findById(id)?.episodeReferences ?? [],
      durations: lookups.listDurations(id),
    }));
  }
}
