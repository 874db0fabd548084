// The indexer and the FUSE server are linked only to the supervisor, which forwards their events.
import type { MountRequest } from '../fuse/direct-mount.js';
import type { DriverStatus } from '../fuse/driver.js';
import type { FuseConnection } from '../fuse/kernel-driver.js';
import type { AllowOtherOptions, Settings, WriteOptions } from '../model/settings.js';
import type { MountStatus } from '../model/status.js';

/** The variable that holds the descriptor of a `Handover`. It must not change. */
export const HANDOVER_VARIABLE = 'MIDFS_HANDOVER_FD';

export interface IndexerStartOptions {
  /** The settings of this daemon's previous indexer, if any. */
  previousSettings?: Settings;
  /** A newer release has failed to start, and may have migrated the catalog. */
  isRollback?: boolean;
}

export interface IndexerMethods {
  /** Resolves once the catalog is migrated and has the sources in `settings`, and so can be served. */
  start(settings: Settings, options: IndexerStartOptions): Promise<void>;
  /** If it rejects, the previous settings remain in effect. */
  reload(settings: Settings): Promise<void>;
}

/** From either child to the supervisor. */
export interface FailureEvents {
  /** The child is about to exit because of an unexpected error. */
  failed(message: string): void;
}

/** From the indexer, through the supervisor, to the FUSE server. */
export interface CommitEvents {
  /** The change log may have grown. */
  committed(): void;
}

export interface FuseServerOptions {
  request: MountRequest;
  allowOther?: AllowOtherOptions;
  writing?: WriteOptions;
  /** Absent for the fuse-native driver, which mounts by itself. */
  connection?: FuseConnection;
  /** The last change that a previous FUSE server applied. Absent for the first one. */
  appliedChangeNumber?: number;
}

export interface FuseServerMethods {
  /** Opens the catalog. The previous FUSE server may still be serving. */
  open(options: FuseServerOptions): void;
  start(): Promise<void>;
  /**
   * Prepares for a restart of the daemon. From then on, the server shows the current state of the catalog, even
   * during a migration, and outlives its channel. SIGTERM makes it finish its requests and exit.
   */
  freeze(): void;
}

/** From the FUSE server, through the supervisor, to the indexer. */
export interface ForwardedEvents {
  /** The kernel has dropped whatever the change log invalidates, up to `changeNumber`. */
  changesApplied(changeNumber: number): void;
  /** A copy is missing, or differs from the catalog. */
  copyStale(copyId: number, needsHash?: boolean): void;
  /** The set of sources that have an open file has changed. */
  activeSourcesChanged(sourceIds: number[]): void;
}

/** From the FUSE server to the supervisor. */
export interface FuseServerEvents extends ForwardedEvents {
  /** The first of these means that the tree is being served. */
  statusChanged(status: DriverStatus): void;
  /** The kernel has closed the FUSE connection. */
  connectionClosed(): void;
}

/** From the supervisor to the indexer. */
export interface MountEvents extends ForwardedEvents {
  mountChanged(status: MountStatus): void;
}
