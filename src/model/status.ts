import type { DriverName } from '../contracts/config-choices.js';
import type { ConnectionPhase, HashingState } from '../contracts/status.js';

// The runtime state that the daemon's components report.

export interface MountStatus {
  mountPoint: string;
  driver: DriverName;
  /** Null while the FUSE server is restarting. */
  serverPid: number | null;
  passthrough: boolean;
  /** Why reads are copied: for all files if `passthrough` is false, otherwise for the latest such file. */
  fallbackReason: string | null;
  /** The number of open handles, and of the backing ids that they use. */
  handleCount: number;
  backingIdCount: number;
}

/** The state of the daemon's connection to etcd. */
export interface ClusterConnectionState {
  phase: ConnectionPhase;
  problem: string | null;
  /** When etcd last responded. */
  lastResponseAt: number | null;
}

export interface DaemonStatus {
  supervisorPid: number;
  mount?: MountStatus;
  /** Set while the cluster service runs. */
  clusterConnection?: ClusterConnectionState;
  /** The URL at which the HTTP server listens. */
  url?: string;
  /** The file or environment variable that contains the HTTP token. */
  tokenAt?: string;
}

/** The files that are queued for full hashing. */
export interface Backlog {
  files: number;
  bytes: number;
  /** The number of files whose last attempt failed. */
  failing: number;
}

export interface AnalysisProgress extends Backlog {
  bytesPerSecond: number;
  /** Null while no file is being read. */
  secondsLeft: number | null;
  state: HashingState;
}
