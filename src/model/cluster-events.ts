import type { JournalLine } from '../contracts/corrections.js';
import type { PeerClassification } from '../contracts/etcd.js';
import type { FileType } from '../contracts/properties.js';
import type { BytePath } from '../util/byte-path.js';

// Events that the cluster service sends to the library. All values are already validated.

/** One file on a host. */
export interface HostFile {
  /** The source name, followed by the path in that source. */
  path: BytePath;
  type: FileType;
  mtime: number;
  /** The file is world-readable on its host. */
  isPublic: boolean;
  /** For a hard-linked file: the link count, and an id that is unique on its host. */
  links?: { count: number; file: string };
  /** Absent for a sidecar, and for a file that a correction classifies. */
  peerClassification?: PeerClassification;
}

/** One host's copies of one content. An empty `files` is a tombstone. */
export interface HostRecord {
  /** Increases with every change, so that old values from a restored etcd are ignored. */
  version: number;
  size: number;
  midhash: string;
  fingerprint: string;
  sha256?: string;
  /** No file has changed since `sha256` was computed from it. */
  verified: boolean;
  files: HostFile[];
}

/** The keys of one record in etcd, without `/file/{id}/`, and their values. */
export type RecordKeys = Record<string, string>;

/** Marks a midhash whose etcd records may be out of date. */
export interface OutboxMessage {
  /** Increases on every enqueue, so acknowledging an in-flight message cannot delete a newer one. */
  sequenceNumber: number;
  midhash: string;
  /** Set for a correction, which must not wait behind the messages of a first scan. */
  urgent: 0 | 1;
}

/** A record that changed in etcd. A missing key does not imply a deletion. */
export interface ClusterRecord {
  id: string;
  /** Present if the id is a midhash. */
  midhash?: string;
  keys: RecordKeys;
  /** By host name. */
  hostRecords: Map<string, HostRecord>;
  corrections: JournalLine[];
  /** The ffprobe results, such as `video/codec`. */
  probeResult: Record<string, string>;
  /** Another program has modified the naming keys. */
  hasExternalEdits: boolean;
  /** The record is exactly as this host wrote it, so it needs no further synchronization. */
  isOwnWrite?: true;
}

export interface HostState {
  name: string;
  /** Undefined if the `url` key is missing or invalid. */
  url?: string;
  online: boolean;
  retired: boolean;
}

export interface ClusterEventSink {
  /**
   * Shares the catalog under the name `host`. Returns the instance id, which detects a host name conflict.
   */
  joinCluster(host: string): string;
  /** Hides the files of all peers without deleting them. Called if no etcd is configured. */
  leaveCluster(): void;
  /** `hosts` lists every host in etcd. Any other known host is marked offline. */
  updateHosts(hosts: HostState[]): void;
  /** Removes `host` and its files permanently. */
  retireHost(host: string): void;
  /** If `revision` is given, all changes up to that revision have now been sent. */
  applyRecords(records: ClusterRecord[], revision?: number): void;
  /** No more records are pending, so copies that wait for their whole directory can be classified. */
  finishSync(): void;
  /** Gives up the id `midhash`, which a peer's different content owns in etcd. */
  yieldMidhash(midhash: string): void;
  /** Removes `messages` from the outbox, once their records are up to date in etcd. */
  acknowledgeMessages(messages: OutboxMessage[]): void;
  /** Enqueues `messages` again, because a record changed while their transaction was in flight. */
  requeueMessages(messages: OutboxMessage[]): void;
  commitEvents(): void;
}
