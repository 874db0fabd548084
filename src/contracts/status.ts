import type { DriverName } from './config-choices.js';
import type { MetadataStatus } from './metadata.js';

/** The output of `midfs status --json` and of `GET /api/status`. */
export interface Status {
  running: boolean;
  /** Present only while the state directory cannot be written, as when its disk is full. */
  problem?: string;
  /** The process ids of the supervisor, the FUSE server and the indexer. */
  pids: { keeper: number | null; server: number | null; librarian: number | null };
  mountpoint: string | null;
  /** The URL of the web application. */
  http: string | null;
  /** The file or environment variable that contains the HTTP token. */
  tokenAt: string | null;
  driver: DriverName | null;
  passthrough: boolean;
  /** Why reads do not use passthrough. */
  copyingBecause: string | null;
  handles: number;
  backingIds: number;
  /** The number and total size of the files in the tree. */
  files: number;
  bytes: number;
  /** The number of copies whose bytes changed while their size and mtime did not. */
  damaged: number;
  sources: SourceStatus[];
  /** Present only if this host is in a cluster. */
  cluster?: ClusterStatus;
  /** Present only if a metadata provider is configured. */
  metadata?: MetadataStatus;
  /** The number of sources being scanned, of unsettled files, and of files queued for full hashing. */
  queues: { scan: number; settle: number; hash: number };
  hashing: HashingStatus;
}

export interface SourceStatus {
  name: string;
  path: string;
  kind: 'local' | 'remote' | 'peer';
  /** `hidden`: the latest daemon was started without this source. */
  state: 'online' | 'scanning' | 'offline' | 'hidden';
  problem: string | null;
  /** The number of missing files that stay listed until `midfs forget`. */
  held: number;
  /** When the last full scan ended, in ISO 8601. */
  scannedAt: string | null;
  /** The number of media files found by the running daemon's latest scan. */
  files: number | null;
}

export type HashingState = 'idle' | 'working' | 'yielding' | 'paused' | 'outside hours';

export interface HashingStatus {
  /** The number and total size of the files queued for full hashing. */
  files: number;
  bytes: number;
  /** The number of queued files whose last attempt failed. */
  failing: number;
  bytesPerSecond: number;
  /** Null while no file is being read. */
  secondsLeft: number | null;
  state: HashingState | 'stopped';
}

/** `reading`: the host is listing all records, as it does after it first connects. */
export type ConnectionPhase = 'connecting' | 'reading' | 'following' | 'unreachable';

export interface ClusterStatus {
  host: string;
  state: ConnectionPhase | 'stopped';
  problem: string | null;
  lag: {
    /** The number of contents whose latest change etcd has not confirmed. */
    unpublished: number;
    /** The age of the oldest such change or the duration of the etcd outage, whichever is greater. */
    seconds: number;
  };
  /** The other hosts. */
  hosts: HostStatus[];
}

export interface HostStatus {
  name: string;
  /** Null if the host serves no files. */
  url: string | null;
  /** The last state read from etcd. */
  state: 'online' | 'offline';
  /** The number of its copies, including sidecars. */
  files: number;
}
