import type { Settings } from './settings.js';
import type { DaemonStatus } from './status.js';

/** An optional component of the daemon: hooks, HTTP or the cluster. */
export interface Service {
  close(): Promise<void>;
}

export interface DaemonState extends DaemonStatus {
  /** The latest change number when the current settings were applied. */
  configChangeNumber?: number;
  /** Reports the ids of the sources from which the HTTP server is reading. */
  setHttpActiveSources(sources: number[]): void;
  /** Ends a suspension of indexing if the state directory has free space again. */
  tryResumeIndexing(): Promise<void>;
  /** Resolves once every committed change is visible in the mount. */
  waitUntilChangesVisible(): Promise<void>;
}

/** What every service needs from the indexer. Each service extends it with its own requirements. */
export interface ServiceHost {
  readonly settings: Settings;
  /** Undefined when the indexer runs inside a CLI command. */
  readonly daemon?: DaemonState;
  /** Listeners that are called after every commit. */
  readonly commitListeners: Set<() => void>;
}
