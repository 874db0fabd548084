import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { FILE_KEY_PREFIX, HOST_KEY_PREFIX } from '../contracts/etcd.js';
import type { ClusterRecord, RecordKeys } from '../model/cluster-events.js';
import type { ClusterContext } from './cluster-context.js';
import { translateCopyPath } from './copy-paths.js';
import { type EtcdClient, getRangeEnd, type KeyChange } from './etcd-client.js';
import { HostRegistry } from './host-registry.js';
import { getMaxValueSize, splitKey } from './keys.js';
import { listFileKeys } from './list-file-keys.js';
import { parseRecord } from './parse-record.js';

/** Records per event loop turn, few enough not to delay commands and lease renewal. */
const RECORDS_PER_SLICE = 64;
/** Directories count as complete after this long with no change, or after `MAX_SYNC_DELAY_MS` at most. */
const SYNC_DEBOUNCE_MS = 200;
const MAX_SYNC_DELAY_MS = 10_000;

type KeysByRecordId = Map<string, RecordKeys>;

/** Emits the contents of etcd as events, for the lifetime of one connection. */
export class EtcdWatcher {
  private readonly hosts: HostRegistry;
  private debounceTimer?: NodeJS.Timeout;
  private syncStartTime?: number;

  constructor(
    private readonly context: ClusterContext,
    private readonly etcd: EtcdClient,
    private readonly signal: AbortSignal,
  ) {
    this.hosts = new HostRegistry(context.logWarning);
    context.expectedRecords.clear();
    signal.addEventListener('abort', () => this.syncStartTime !== undefined && this.finishSync());
  }

  /**
   * Reads every key, emits the records that differ from the catalog, and returns the revision. Resuming a
   * watch would be unsafe: a wiped or restored etcd keeps its cluster id and reuses revisions.
   */
  async loadSnapshot(): Promise<number> {
    const { catalog, eventSink } = this.context;
    let revision = 0;
    for await (const page of this.etcd.readPages(HOST_KEY_PREFIX, getRangeEnd(HOST_KEY_PREFIX))) {
      revision = page.revision;
      for (const pair of page.pairs) this.hosts.applyChange(pair);
    }
    this.signal.throwIfAborted();
    eventSink.updateHosts(this.hosts.states);

    const unlistedIds = new Set(catalog.cluster.listRecordIds());
    for await (const pairs of listFileKeys(this.etcd, revision)) {
      const records = this.applyChanges(pairs, () => ({}));
      for (const [id, keys] of records)
        if (unlistedIds.delete(id) && isDeepStrictEqual(keys, catalog.cluster.getRecordKeys(id)))
          records.delete(id);
      await this.emitRecords(records);
    }
    await this.emitRecords(new Map([...unlistedIds].map((id) => [id, {}])));
    eventSink.applyRecords([], revision);
    this.finishSync();
    eventSink.commitEvents();
    return revision;
  }

  /** Runs until it throws. */
  async watchChanges(revision: number): Promise<void> {
    await Promise.race([this.watchHosts(revision), this.watchFiles(revision)]);
  }

  private async watchHosts(revision: number): Promise<void> {
    for await (const { events } of this.etcd.watchPrefix(HOST_KEY_PREFIX, revision)) {
      this.signal.throwIfAborted();
      for (const event of events) this.hosts.applyChange(event);
      this.context.eventSink.updateHosts(this.hosts.states);
    }
  }

  private async watchFiles(startRevision: number): Promise<void> {
    const { catalog, eventSink } = this.context;
    for await (const { events, revision } of this.etcd.watchPrefix(FILE_KEY_PREFIX, startRevision)) {
      this.signal.throwIfAborted();
      const records = this.applyChanges(events, (id) => catalog.cluster.getRecordKeys(id));
      const hasCorrection = await this.emitRecords(records);
      eventSink.applyRecords([], revision);
      if (hasCorrection) eventSink.commitEvents();
      this.scheduleFinishSync();
    }
  }

  /** Returns the records that `changes` affect, with the changes applied. */
  private applyChanges(changes: KeyChange[], getPreviousKeys: (id: string) => RecordKeys): KeysByRecordId {
    const records: KeysByRecordId = new Map();
    for (const { key, value } of changes) {
      const [id, name] = splitKey(key);
      const maxBytes = getMaxValueSize(name);
      if (maxBytes === undefined) continue;
      const keys = records.getOrInsertComputed(id, getPreviousKeys);
      if (value && value.length > maxBytes)
        this.context.logWarning(key, `the value is longer than ${maxBytes} bytes`);
      if (value && value.length <= maxBytes) keys[name] = value.toString();
      else delete keys[name];
    }
    return records;
  }

  /** Returns true if any record involves a correction, which a user may be waiting for. */
  private async emitRecords(records: KeysByRecordId): Promise<boolean> {
    const { catalog, eventSink, host, logWarning } = this.context;
    const recordEntries = [...records];
    let hasCorrection = false;
    for (let start = 0; start < recordEntries.length; start += RECORDS_PER_SLICE) {
      if (start > 0) await setImmediate();
      this.signal.throwIfAborted();
      const slice = recordEntries.slice(start, start + RECORDS_PER_SLICE);
      const parsedRecords = slice.flatMap(
        ([id, keys]) => this.takeOwnWrite(id, keys) ?? parseRecord(id, keys, logWarning) ?? [],
      );
      for (const record of parsedRecords) {
        record.corrections = record.corrections.map((line) =>
          translateCopyPath(catalog, host, line, 'toLocal'),
        );
        hasCorrection ||= record.hasExternalEdits || record.corrections.length > 0;
      }
      this.syncStartTime ??= performance.now();
      eventSink.applyRecords(parsedRecords);
    }
    this.signal.throwIfAborted();
    return hasCorrection;
  }

  private takeOwnWrite(id: string, keys: RecordKeys): ClusterRecord | undefined {
    const record = this.context.expectedRecords.get(id);
    this.context.expectedRecords.delete(id);
    return record && isDeepStrictEqual(record.keys, keys) ? record : undefined;
  }

  private scheduleFinishSync(): void {
    clearTimeout(this.debounceTimer);
    if (this.syncStartTime === undefined) return;
    if (performance.now() - this.syncStartTime > MAX_SYNC_DELAY_MS) this.finishSync();
    else this.debounceTimer = setTimeout(() => this.finishSync(), SYNC_DEBOUNCE_MS);
  }

  private finishSync(): void {
    clearTimeout(this.debounceTimer);
    this.syncStartTime = undefined;
    this.context.eventSink.finishSync();
  }
}
