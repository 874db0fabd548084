import { randomUUID } from 'node:crypto';
import { listContentsByCid } from '../../catalog/content-ids.js';
import type {
  ClusterEventSink,
  ClusterRecord,
  HostState,
  OutboxMessage,
} from '../../model/cluster-events.js';
import { toFlag } from '../../model/flag.js';
import { getPeerHost, getPeerRoot } from '../../model/source.js';
import type { Batch } from '../batch.js';
import type { Context } from '../context.js';
import { deleteSource } from '../ingest/deletion.js';
import { closeDirectories } from '../ingest/directories.js';
import { setSourceActive } from '../ingest/sources.js';
import { adoptPeerMidhashOwner, applyHostRecord } from './copies.js';
import { mergePeerCorrections } from './corrections.js';

/** Applies the events from etcd to the catalog. A peer is a source that is never scanned. */
export class PeerEventHandler implements ClusterEventSink {
  constructor(
    private readonly context: Context<'dirty' | 'journal' | 'scans' | 'sources'>,
    private readonly batch: Batch,
  ) {}

  joinCluster(host: string): string {
    const { cluster, outbox, sources, state } = this.context.catalog;
    const { instance, host: previousHost } = state.getValue('membership') ?? {
      instance: randomUUID(),
      host: null,
    };
    if (host === previousHost) {
      // An earlier release, or another value of `etcd-publish-private`, may have treated these differently.
      this.batch.runInTransaction(() => outbox.enqueuePrivateContents());
      return instance;
    }
    this.batch.runInTransaction(() => {
      state.setValue('membership', { instance, host });
      // Records published under the previous name now belong to a peer.
      cluster.deleteUnknownHostVersions(host);
      cluster.deleteAllRecords();
      for (const peer of sources.listPeers()) {
        if (getPeerHost(peer) === host) deletePeer(this.context, peer.id);
        else if (!peer.active) setSourceActive(this.context, peer.id, true);
      }
      outbox.startPublishing();
    });
    return instance;
  }

  leaveCluster(): void {
    const { cluster, outbox, sources, state } = this.context.catalog;
    const membership = state.getValue('membership');
    if (!membership?.host) return;
    this.batch.runInTransaction(() => {
      state.setValue('membership', { ...membership, host: null });
      outbox.stopPublishing();
      cluster.deleteAllRecords();
      for (const peer of sources.listPeers()) setSourceActive(this.context, peer.id, false);
    });
  }

  updateHosts(hosts: HostState[]): void {
    const { context } = this;
    const hostsByName = new Map(hosts.map((host) => [host.name, host]));
    this.batch.applyEvent(() => {
      for (const { name, retired } of hosts)
        if (!retired && name !== getLocalHost(context)) resolvePeerId(context, name);
      for (const peer of context.catalog.sources.listPeers()) {
        const host = hostsByName.get(getPeerHost(peer));
        if (host?.retired) deletePeer(context, peer.id);
        else
          context.sources.updateSource(peer.id, {
            offline: toFlag(!host?.online),
            url: host?.url ?? peer.url,
          });
      }
    });
    this.batch.scheduleEarlyCommit();
  }

  retireHost(host: string): void {
    const sourceId = this.context.catalog.sources.findPeerId(host);
    if (sourceId !== undefined) this.batch.applyEvent(() => deletePeer(this.context, sourceId));
  }

  applyRecords(records: ClusterRecord[], revision?: number): void {
    const { context } = this;
    const localHost = getLocalHost(context);
    this.batch.applyEvent(() => {
      for (const record of records) applyRecord(context, record, localHost);
      mergePeerCorrections(context, records);
      if (revision !== undefined) context.catalog.state.setValue('revision', revision);
    });
  }

  finishSync(): void {
    this.batch.applyEvent(() => {
      const localSourceIds = new Set(this.context.catalog.sources.listWithoutPeers().map(({ id }) => id));
      closeDirectories(this.context, (sourceId) => !localSourceIds.has(sourceId), true);
    });
    this.batch.scheduleEarlyCommit();
  }

  yieldMidhash(midhash: string): void {
    this.batch.applyEvent(() => adoptPeerMidhashOwner(this.context, midhash));
  }

  acknowledgeMessages(messages: OutboxMessage[]): void {
    this.batch.applyEvent(() => {
      for (const message of messages) this.context.catalog.outbox.deleteMessage(message);
    });
  }

  requeueMessages(messages: OutboxMessage[]): void {
    this.batch.applyEvent(() => {
      for (const message of messages) this.context.catalog.outbox.enqueueMessage(message);
    });
  }

  commitEvents(): void {
    this.batch.commitEvents();
  }
}

const getLocalHost = ({ catalog }: Context) => catalog.state.getValue('membership')?.host ?? '';

function applyRecord(
  context: Context<'dirty' | 'scans' | 'sources'>,
  record: ClusterRecord,
  localHost: string,
): void {
  const { cluster, outbox } = context.catalog;
  cluster.setRecordKeys(record.id, record.keys);
  for (const [host, hostRecord] of record.hostRecords) {
    const { midhash, version } = hostRecord;
    const stored = cluster
      .listHostVersions(midhash)
      .find((row) => row.recordId === record.id && row.host === host);
    if (stored && stored.version >= version) continue;
    cluster.saveHostVersion({ recordId: record.id, host, midhash, version });
    if (host !== localHost) applyHostRecord(context, resolvePeerId(context, host), record, hostRecord);
  }
  if (record.isOwnWrite) return;
  if (Object.keys(record.probeResult).length > 0) mergeProbeResults(context, record);

  // The change may have overwritten or deleted something that this host must publish again.
  const midhash =
    record.midhash ??
    [...record.hostRecords.values()][0]?.midhash ??
    listContentsByCid(context.catalog, record.id)[0]?.midhash;
  if (midhash && (record.hasExternalEdits || cluster.hasLocalData(midhash, localHost)))
    outbox.enqueueMessage({ midhash, urgent: toFlag(record.hasExternalEdits) });
}

function mergeProbeResults({ catalog }: Context, record: ClusterRecord): void {
  const hostRecord = record.hostRecords.values().find(({ files }) => files.length > 0);
  for (const { id, fingerprint, probeResult } of listContentsByCid(catalog, record.id)) {
    const merged = JSON.stringify({ ...JSON.parse(probeResult ?? '{}'), ...record.probeResult });
    if (fingerprint === hostRecord?.fingerprint && merged !== probeResult)
      catalog.contents.updateContent(id, { probeResult: merged });
  }
}

/** Returns the source id of `host`, creating the source if necessary. It is offline until its lease is seen. */
function resolvePeerId({ catalog, sources }: Context<'sources'>, host: string): number {
  const existingId = catalog.sources.findPeerId(host);
  if (existingId !== undefined) return existingId;
  const usedNames = new Set(catalog.sources.listWithPeers().map(({ name }) => name));
  let name = host;
  while (usedNames.has(name)) name += ' (host)';
  const id = catalog.sources.insertSource(name, getPeerRoot(host), {});
  sources.updateSource(id, { kind: 'peer', offline: 1 });
  return id;
}

function deletePeer(context: Context<'dirty' | 'scans' | 'sources'>, sourceId: number): void {
  deleteSource(context, sourceId);
  context.catalog.cluster.deleteUnknownHostVersions(getLocalHost(context));
}
