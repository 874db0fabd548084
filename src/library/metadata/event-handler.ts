import { isDeepStrictEqual } from 'node:util';
import { PROVIDER_NAMES } from '../../contracts/metadata.js';
import type { AttachmentChange } from '../../model/attachment.js';
import {
  ARTWORK_ACTION,
  buildRecordKey,
  type LookupResult,
  type LookupSettings,
  type MetadataEventSink,
  type ProviderRecord,
  type SidecarJob,
} from '../../model/lookup.js';
import { updateAttachments } from '../attachments/updating.js';
import type { Batch } from '../batch.js';
import type { Context } from '../context.js';
import { processPendingCopies } from '../pipeline.js';
import { leaveScanRound } from '../versions/final-names.js';
import { listGeneratedAttachments } from './generated-sidecars.js';
import { type LookupRequest, toBlockerId } from './lookup-state.js';
import { registerRequest } from './requests.js';
import { startWaiting } from './waiting.js';
import { linkExistingWorks, markWorkChanged } from './work-lookups.js';

const DAY_MS = 24 * 3600 * 1000;
/** TMDB's terms allow 6 months. TVmaze's have no limit. */
const MAX_TMDB_RECORD_AGE_MS = 180 * DAY_MS;
const MIN_RETRY_DELAY_MS = 5000;
const MAX_RETRY_DELAY_MS = 15 * 60 * 1000;

/** A URL may contain a credential, so it is not stored. */
const pickLookupSettings = ({ providers, language, includesPrivateFiles, waitSeconds }: LookupSettings) => ({
  providers,
  language,
  includesPrivateFiles,
  waitSeconds,
});

/** Writes what the metadata service reports to the cache, and releases the copies that waited for it. */
export class MetadataEventHandler implements MetadataEventSink {
  constructor(
    private readonly context: Context<'dirty' | 'scans' | 'sources' | 'views'>,
    private readonly batch: Batch,
  ) {
    context.scans.lookups.settings = context.catalog.state.getValue('lookupSettings') ?? undefined;
  }

  /** Deletes what was cached from other providers or in another language. With `settings`, lookups must follow. */
  applySettings(settings: LookupSettings | undefined): void {
    const { catalog, scans } = this.context;
    const previous = scans.lookups.settings;
    if (!settings && !previous) return;
    this.batch.runInTransaction(() => {
      catalog.state.setValue('lookupSettings', settings ? pickLookupSettings(settings) : null);
      const { providers = [], language } = settings ?? {};
      for (const provider of PROVIDER_NAMES)
        if (!providers.includes(provider) || (provider === 'tmdb' && language !== previous?.language))
          this.deleteRecords(
            catalog.providerRecords.listKeysFetchedBefore(provider, Number.MAX_SAFE_INTEGER),
          );
      if (!isDeepStrictEqual([providers, language], [previous?.providers, previous?.language]))
        catalog.lookups.resetResults(providers);
      if (settings) linkExistingWorks(this.context, settings);
    });
    scans.lookups.settings = settings;
    scans.lookups.canWait = settings !== undefined;
    if (settings) this.deleteExpiredRecords();
    else this.releaseCopies(Number.MAX_SAFE_INTEGER);
  }

  /** Returns the requests that `dryRun` found unanswered. */
  collectMissedRequests(dryRun: () => unknown): LookupRequest[] {
    const { lookups } = this.context.scans;
    const requests: LookupRequest[] = [];
    lookups.missedRequests = requests;
    try {
      dryRun();
      return requests;
    } finally {
      lookups.missedRequests = undefined;
    }
  }

  enqueueRequests(requests: LookupRequest[]): void {
    this.batch.runInTransaction(() => {
      for (const request of requests)
        startWaiting(this.context, registerRequest(this.context.catalog, request));
    });
  }

  clearRetryDelays(): void {
    this.context.scans.lookups.timedOutIds.clear();
    this.batch.applyEvent(() => {
      this.context.catalog.lookups.clearRetryDelays();
      this.context.catalog.sidecarJobs.clearRetryDelays();
    });
  }

  recordResult(lookupId: number, result: LookupResult, dueAt: number, record?: ProviderRecord): void {
    const { catalog, scans } = this.context;
    this.batch.applyEvent(() => {
      const previous = catalog.lookups.findById(lookupId);
      if (!previous) return;
      const recordKey = record
        ? buildRecordKey(record.work)
        : result.outcome === 'matched'
          ? previous.recordKey
          : null;
      catalog.lookups.updateLookup(lookupId, { result, recordKey, dueAt, failureCount: 0 });
      if (record) this.saveRecord(record);
      if (recordKey !== previous.recordKey)
        for (const workId of catalog.lookups.listWorkIds(lookupId)) {
          markWorkChanged(this.context, workId);
          catalog.sidecarJobs.enqueueWork(workId, ARTWORK_ACTION.discard);
        }
      scans.lookups.timedOutIds.delete(lookupId);
      if (previous.releaseAt === null) return;
      if (result.outcome === 'ambiguous' && previous.query.kind === 'episode')
        scans.lookups.provisionalIds.add(lookupId);
      else this.releaseLookup(lookupId);
    });
  }

  recordFailure(lookupId: number): void {
    const { lookups } = this.context.catalog;
    this.batch.applyEvent(() => {
      const { failureCount = 0 } = lookups.findById(lookupId) ?? {};
      const delayMs = Math.min(MIN_RETRY_DELAY_MS * 2 ** failureCount, MAX_RETRY_DELAY_MS);
      lookups.updateLookup(lookupId, { failureCount: failureCount + 1, dueAt: Date.now() + delayMs });
      this.releaseLookup(lookupId);
    });
  }

  recordSidecars(job: SidecarJob, changes: AttachmentChange[], retryAt?: number): void {
    const { sidecarJobs, items } = this.context.catalog;
    this.batch.applyEvent(() => {
      processPendingCopies(this.context, false);
      if (!sidecarJobs.isCurrent(job)) return;
      const hasOwner = ({ ownerItemId, blob }: AttachmentChange) => {
        const owner = items.findById(ownerItemId);
        return owner?.ownerItemId === null && (blob === null || owner.workId === job.workId);
      };
      updateAttachments(this.context, changes.filter(hasOwner));
      if (retryAt === undefined) sidecarJobs.deleteJob(job.workId);
      else sidecarJobs.postponeJob(job, retryAt);
    });
  }

  /** Call it when a generated file of the item was detached because its blob is damaged. */
  regenerateSidecars(ownerItemId: number): void {
    const { items, sidecarJobs } = this.context.catalog;
    const workId = items.findById(ownerItemId)?.workId;
    if (workId) this.batch.applyEvent(() => sidecarJobs.enqueueWork(workId));
  }

  postponeLookup(lookupId: number, dueAt: number): void {
    this.batch.applyEvent(() => this.context.catalog.lookups.updateLookup(lookupId, { dueAt }));
  }

  releaseCopies(time: number): void {
    const { catalog, scans } = this.context;
    const { provisionalIds, timedOutIds, endedScans } = scans.lookups;
    const timedOut = catalog.lookups.listIdsToRelease(time);
    const isFinal = (id: number) => scans.startTimes.size === 0 && catalog.lookups.findById(id)?.dueAt !== 0;
    for (const id of timedOut) timedOutIds.add(id);
    for (const id of [...timedOut, ...provisionalIds.values().filter(isFinal)])
      this.batch.applyEvent(() => this.releaseLookup(id));
    if (endedScans.size === 0 || catalog.lookups.findNextReleaseTime() !== undefined) return;
    this.batch.applyEvent(() => {
      processPendingCopies(this.context, false);
      const ended = [...endedScans];
      endedScans.clear();
      for (const [sourceId, isComplete] of ended)
        if (!scans.startTimes.has(sourceId)) leaveScanRound(this.context, sourceId, isComplete);
    });
  }

  deleteExpiredRecords(): void {
    const keys = this.context.catalog.providerRecords.listKeysFetchedBefore(
      'tmdb',
      Date.now() - MAX_TMDB_RECORD_AGE_MS,
    );
    if (keys.length > 0) this.batch.applyEvent(() => this.deleteRecords(keys));
  }

  private releaseLookup(lookupId: number): void {
    const { catalog, scans } = this.context;
    scans.lookups.provisionalIds.delete(lookupId);
    // An unclassified file beside an episode may be named by an episode title.
    if (catalog.lookups.findById(lookupId)?.recordKey?.includes('/episode/'))
      catalog.classificationQueue.enqueueUnclassifiedBeside(toBlockerId(lookupId));
    catalog.classificationQueue.unblockDirectory(toBlockerId(lookupId));
    catalog.lookups.updateLookup(lookupId, { releaseAt: null });
  }

  private saveRecord(record: ProviderRecord): void {
    const { lookups, providerRecords, sidecarJobs } = this.context.catalog;
    const hasChanged = providerRecords.saveRecord(record);
    for (const { id } of lookups.listWorksByRecord(buildRecordKey(record.work))) {
      if (hasChanged) markWorkChanged(this.context, id);
      // The terms that limit the age of a record apply to its images too.
      sidecarJobs.enqueueWork(id, ARTWORK_ACTION.refresh);
    }
  }

  /** Also detaches the files that were generated from the records, since no service may be running. */
  private deleteRecords(recordKeys: string[]): void {
    const { catalog } = this.context;
    for (const recordKey of recordKeys) {
      for (const { id } of catalog.lookups.listWorksByRecord(recordKey)) {
        const removals = listGeneratedAttachments(catalog, id).map((attachment) => ({
          ...attachment,
          blob: null,
        }));
        updateAttachments(this.context, removals);
        markWorkChanged(this.context, id);
      }
      catalog.providerRecords.deleteRecord(recordKey);
    }
  }
}
