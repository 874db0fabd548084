// The RPC interface between the indexer's main thread and the HTTP thread.
import type { HttpSettings } from '../model/settings.js';

export interface HttpThreadMethods {
  /** Resolves with the server's URL. */
  start(options: { stateDirectory: string; http: HttpSettings; token: string }): Promise<string>;
  stop(): Promise<void>;
}

export interface HttpThreadEvents {
  /** A copy is missing, or differs from the catalog. */
  copyStale(copyId: number, needsHash?: boolean): void;
  /** The set of sources that have an open file has changed. */
  activeSourcesChanged(sourceIds: number[]): void;
}
