import type { Catalog } from '../catalog/catalog.js';
import type { ClusterEventSink, ClusterRecord } from '../model/cluster-events.js';
import type { WarningLogger } from './warning-logger.js';

/** The state shared by the components of a `ClusterConnection`. */
export interface ClusterContext {
  host: string;
  publishesPrivateFiles: boolean;
  /** Includes uncommitted changes. */
  catalog: Catalog;
  /** Includes only committed changes, so no partly classified file is published. */
  committedCatalog: Catalog;
  eventSink: ClusterEventSink;
  commitListeners: Set<() => void>;
  /** By id, the records that the watcher will see once the publisher's writes arrive. */
  expectedRecords: Map<string, ClusterRecord>;
  logWarning: WarningLogger;
}
