import type { Catalog } from '../catalog/catalog.js';
import type { HostRecordVersion } from '../catalog/cluster.js';
import { FULL_ALGORITHMS } from '../contracts/algorithms.js';
import { type Correction, isNamingRule, type JournalLine } from '../contracts/corrections.js';
import { DIGEST_KEYS, HOST_RECORD_PREFIX } from '../contracts/etcd.js';
import { cidOf } from '../hashing/cid.js';
import { takesPrecedence } from '../library/corrections/merging.js';
import type { ClusterRecord, HostRecord } from '../model/cluster-events.js';
import { decodePath, ROOT_PATH } from '../util/byte-path.js';
import { translateCopyPath } from './copy-paths.js';
import { encodeHostRecord, hasFiles, isSameContent, parseHostRecord } from './host-record.js';
import {
  buildRecordKey,
  getJournalKey,
  getMaxValueSize,
  isJournalKey,
  isProbeKey,
  splitKey,
} from './keys.js';
import { type LocalHostRecord, listLocalHostRecords } from './local-host-records.js';
import { computeNamingUpdate, type ExpectedKeys, type HostRecordEntries } from './naming-keys.js';
import { encodeCorrection } from './original-kinds.js';
import { parseRecord } from './parse-record.js';
import type { PrivateCopies } from './private-copies.js';
import type { WarningLogger } from './warning-logger.js';

/** Replaces the path of a private copy in a correction that also applies to a published copy. */
const REDACTED_PATH = '/(private)';

/** Returns true for the keys that midfs computes from a record's files: names, hashes and probe results. */
const isDerivedKey = (name: string) =>
  getMaxValueSize(name) !== undefined && !name.startsWith(HOST_RECORD_PREFIX) && !isJournalKey(name);

/** Writes that must be in one transaction. A null `value` deletes the key. */
export type SyncStep = [key: string, value: string | null][];

/** The writes that bring the records of one midhash up to date. Unchanged keys are omitted. */
export class SyncPlan {
  /** In execution order. If only some are executed, the next plan contains the rest. */
  readonly steps: SyncStep[] = [];
  /** The records that the plan is based on. It is valid only while they are unchanged. */
  readonly records = new Map<string, ClusterRecord>();
  /** The records after all steps. Empty if another plan may be needed. */
  resultingRecords: ClusterRecord[] = [];
  /** A peer's different content owns this midhash id in etcd, so the local content must give it up. */
  shouldYieldMidhash = false;
  /** A file appears deleted, but an unfinished initial scan may still find it. */
  isPostponed = false;
  /** The record whose id is the midhash. */
  readonly midhashRecord: ClusterRecord;
  private readonly knownVersions: HostRecordVersion[];
  private readonly corrections: Correction[];
  /** The host records that have files after all steps. */
  private readonly liveHostRecords: HostRecord[] = [];
  /** The last step that withdraws a private file. */
  private withdrawalStep?: SyncStep;

  constructor(
    private readonly catalog: Catalog,
    private readonly host: string,
    private readonly midhash: string,
    private readonly privateCopies: PrivateCopies,
    private readonly logWarning: WarningLogger,
  ) {
    this.midhashRecord = this.loadRecord(cidOf('midhash', midhash), { midhash });
    this.knownVersions = catalog.cluster.listHostVersions(midhash);
    this.corrections = catalog.corrections
      .listByMidhash(midhash)
      .filter((line) => !privateCopies.isOriginOf(line) || this.findPublishedLine(line));
    const localRecords = this.groupLocalRecordsById();
    for (const { recordId } of this.knownVersions) this.loadRecord(recordId);

    const editedCorrectionIds = new Set<string>();
    for (const record of this.records.values())
      this.planRecordUpdate(record, localRecords.get(record.id), editedCorrectionIds);
    const rules = catalog.rules
      .listByMidhash(midhash)
      .filter((line) => !privateCopies.isOriginOf(line) || this.findPublishedLine(line));
    const lines = [...this.corrections, ...rules, ...catalog.corrections.listRemovals(midhash)];
    const unpublished = lines.filter(
      (line) => !editedCorrectionIds.has(line.id) && this.needsPublishing(line),
    );
    const steps = unpublished.map((line) => this.buildCorrectionStep(line));
    this.withdrawalStep?.push(...this.buildCorrectionWithdrawal());
    if (
      editedCorrectionIds.size + unpublished.length > 0 ||
      this.withdrawalStep ||
      this.isPostponed ||
      this.shouldYieldMidhash
    )
      this.resultingRecords = [];
    this.steps.unshift(...steps.filter((step) => step.length > 0));
  }

  private loadRecord(id: string, hashes?: { midhash: string }): ClusterRecord {
    const record =
      this.records.get(id) ??
      parseRecord(id, this.catalog.cluster.getRecordKeys(id), this.logWarning, hashes);
    if (!record) throw new Error(`invalid record id ${id}`);
    this.records.set(id, record);
    return record;
  }

  /** The content already in the midhash record keeps it. A colliding content uses its SHA-256, once known. */
  private groupLocalRecordsById(): Map<string, LocalHostRecord> {
    const peerRecords = [...this.midhashRecord.hostRecords].filter(
      ([host, peerRecord]) => host !== this.host && hasFiles(peerRecord),
    );
    const localRecords = new Map<string, LocalHostRecord>();
    for (const localRecord of listLocalHostRecords(this.catalog, this.midhash, this.privateCopies)) {
      const { content, hostRecord } = localRecord;
      const { sha256 } = hostRecord;
      const matchesPeers = peerRecords.every(([, peerRecord]) => isSameContent(peerRecord, hostRecord));
      this.shouldYieldMidhash ||= content.ownsMidhashId === 1 && !matchesPeers;
      if (content.ownsMidhashId && matchesPeers) localRecords.set(this.midhashRecord.id, localRecord);
      else if (sha256) localRecords.set(this.loadRecord(cidOf('sha256', sha256)).id, localRecord);
    }
    return localRecords;
  }

  private planRecordUpdate(
    record: ClusterRecord,
    localRecord: LocalHostRecord | undefined,
    editedCorrectionIds: Set<string>,
  ): void {
    const { id, keys } = record;
    const hostRecords = new Map(record.hostRecords);
    const expectedKeys: ExpectedKeys = {};
    const ownValue = this.encodeOwnHostRecord(record, localRecord);
    if (ownValue) {
      expectedKeys[HOST_RECORD_PREFIX + this.host] = ownValue;
      // Parse the encoded value as peers will, so that all hosts compute the same naming keys.
      hostRecords.set(this.host, parseHostRecord(JSON.parse(ownValue), { midhash: this.midhash }));
    }
    const [first, ...rest] = [...hostRecords]
      .filter(([, hostRecord]) => hasFiles(hostRecord))
      .sort(([left], [right]) => (left < right ? -1 : 1));
    this.liveHostRecords.push(...hostRecords.values().filter(hasFiles));
    const step: SyncStep = [];
    const isWithdrawn = !first && !this.privateCopies.isEmpty && hostRecords.has(this.host);
    if (isWithdrawn) for (const name of Object.keys(keys).filter(isDerivedKey)) expectedKeys[name] = null;
    if (first?.[1].midhash === this.midhash) {
      const liveRecords: HostRecordEntries = [first, ...rest];
      const naming = computeNamingUpdate(keys, liveRecords, this.corrections, (key, reason) =>
        this.logWarning(buildRecordKey(id, key), reason),
      );
      Object.assign(
        expectedKeys,
        this.buildContentKeys(record, liveRecords, localRecord),
        naming.expectedKeys,
      );
      if (naming.correction) {
        if (editedCorrectionIds.has(naming.correction.id)) return;
        editedCorrectionIds.add(naming.correction.id);
        step.push(...this.buildCorrectionStep(naming.correction));
      }
    }
    step.push(...this.buildStep(record, expectedKeys));
    if (step.length === 0) return;
    this.steps.push(step);
    if (isWithdrawn) this.withdrawalStep = step;
    const updatedKeys = { ...keys };
    for (const [key, value] of step) {
      if (value === null) delete updatedKeys[splitKey(key)[1]];
      else updatedKeys[splitKey(key)[1]] = value;
    }
    this.resultingRecords.push({
      isOwnWrite: true,
      ...record,
      keys: updatedKeys,
      hostRecords,
      corrections: [],
      hasExternalEdits: false,
    });
  }

  /** Returns the new value of this host's key in `record`, or undefined if it needs no write. */
  private encodeOwnHostRecord(record: ClusterRecord, localRecord?: LocalHostRecord): string | undefined {
    const published = record.hostRecords.get(this.host);
    const knownVersion =
      this.knownVersions.find((row) => row.recordId === record.id && row.host === this.host)?.version ?? 0;
    if (!localRecord && knownVersion === 0) return undefined;
    const isCurrent = published !== undefined && published.version >= knownVersion;
    if (!localRecord && isCurrent && !hasFiles(published)) return undefined;
    if (!localRecord && this.privateCopies.isEmpty && this.catalog.sources.hasUnscannedSource()) {
      this.isPostponed = true;
      return undefined;
    }
    // A deletion needs an explicit tombstone, because a missing key may only mean that etcd lost data.
    const hostRecord = localRecord?.hostRecord ?? {
      midhash: this.midhash,
      size: 0,
      fingerprint: '',
      verified: false,
      files: [],
    };
    const encodeVersion = (version: number) =>
      encodeHostRecord({ version, ...hostRecord }, record === this.midhashRecord);
    if (isCurrent && encodeVersion(published.version).text === record.keys[HOST_RECORD_PREFIX + this.host])
      return undefined;
    const { text, omittedCount } = encodeVersion(Math.max(Date.now(), knownVersion + 1));
    if (omittedCount > 0)
      this.logWarning(
        buildRecordKey(record.id),
        `the host record cannot hold ${omittedCount} copies of ${decodePath(hostRecord.files[0]?.path ?? ROOT_PATH)}`,
      );
    return text;
  }

  /** Returns the keys derived from the content: size, hashes and probe results. */
  private buildContentKeys(
    { keys }: ClusterRecord,
    liveRecords: HostRecordEntries,
    localRecord: LocalHostRecord | undefined,
  ): ExpectedKeys {
    const [[, { size, fingerprint }]] = liveRecords;
    const sha256 = liveRecords.find(([, hostRecord]) => hostRecord.sha256)?.[1].sha256;
    const contentKeys: ExpectedKeys = {
      size: String(size),
      fingerprint,
      cid_midhash256: cidOf('midhash-raw', this.midhash),
    };
    if (sha256) contentKeys[DIGEST_KEYS.sha256] = cidOf('sha256', sha256);
    const hasContentChanged = ['fingerprint', DIGEST_KEYS.sha256].some(
      (name) => keys[name] && contentKeys[name] && keys[name] !== contentKeys[name],
    );
    if (hasContentChanged)
      for (const name of [...Object.values(DIGEST_KEYS), ...Object.keys(keys).filter(isProbeKey)])
        contentKeys[name] ??= null;
    if (!localRecord) return contentKeys;

    const localSha256 = localRecord.hostRecord.sha256;
    const digests = localSha256 ? this.catalog.contents.getDigests(localSha256) : {};
    for (const algorithm of FULL_ALGORITHMS) {
      const digest = digests[algorithm];
      if (digest) contentKeys[DIGEST_KEYS[algorithm]] = cidOf(algorithm, digest);
    }
    // ffprobe versions give different results, so the first published value is kept.
    const probeResult: Record<string, string> = JSON.parse(localRecord.content.probeResult ?? '{}');
    for (const [name, value] of Object.entries(probeResult))
      if (isProbeKey(name) && (hasContentChanged || keys[name] === undefined)) contentKeys[name] = value;
    return contentKeys;
  }

  private findPublishedLine({ id }: JournalLine): JournalLine | undefined {
    // A rule and its removal have different keys.
    const lines = this.midhashRecord.corrections.filter((line) => line.id === id);
    return lines.sort((left, right) => (takesPrecedence(left, right) ? -1 : 1))[0];
  }

  private hasLiveContent(line: JournalLine): boolean {
    return this.liveHostRecords.some((hostRecord) => 'removed' in line || isSameContent(line, hostRecord));
  }

  private hasPrivatePath(line: JournalLine): boolean {
    return !('removed' in line) && this.privateCopies.isOriginOf(line);
  }

  /** A correction has a title and a path, so it is first published only while some host publishes its file. */
  private needsPublishing(line: JournalLine): boolean {
    const published = this.findPublishedLine(line);
    // A rule for later files outlives the file that it was entered for.
    const isLive =
      this.hasLiveContent(line) ||
      (!published && isNamingRule(line) && this.privateCopies.isPublicRule(line));
    if (!published) return isLive || ('removed' in line && this.privateCopies.isEmpty);
    if (!isLive && !this.privateCopies.isEmpty && !('removed' in line)) return false;
    return (
      takesPrecedence(line, published) ||
      this.hasPrivatePath(translateCopyPath(this.catalog, this.host, published, 'toLocal'))
    );
  }

  /** Done only with the rest of a withdrawal, because a 0.1.0 host restores these keys each time. */
  private buildCorrectionWithdrawal(): SyncStep {
    return this.midhashRecord.corrections
      .filter((line) => !('removed' in line) && !this.hasLiveContent(line))
      .map((line) => [buildRecordKey(this.midhashRecord.id, getJournalKey(line)), null]);
  }

  /** A correction includes its hashes, so the midhash record also stores those of colliding contents. */
  private buildCorrectionStep(line: JournalLine): SyncStep {
    const value = encodeCorrection(
      this.hasPrivatePath(line)
        ? { ...line, copy: `${this.host}:${REDACTED_PATH}` }
        : translateCopyPath(this.catalog, this.host, line, 'toCluster'),
    );
    return this.buildStep(this.midhashRecord, { [getJournalKey(line)]: value });
  }

  /** Skips a value that the watcher would ignore, because it would be rewritten indefinitely. */
  private buildStep({ id, keys }: ClusterRecord, expectedKeys: ExpectedKeys): SyncStep {
    const step: SyncStep = [];
    for (const [name, value] of Object.entries(expectedKeys)) {
      if ((keys[name] ?? null) === value) continue;
      if (Buffer.byteLength(value ?? '') <= (getMaxValueSize(name) ?? -1))
        step.push([buildRecordKey(id, name), value]);
      else this.logWarning(buildRecordKey(id, name), 'the value is too long, or the key name is invalid');
    }
    return step;
  }
}
