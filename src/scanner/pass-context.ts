import type { Catalog } from '../catalog/catalog.js';
import type { MountInfo } from '../linux/mount-table.js';
import type { ScanEventSink } from '../model/scan-events.js';
import type { ScanCounters } from '../model/scan-report.js';
import type { ScanSettings } from '../model/settings.js';
import type { Source } from '../model/source.js';
import type { BytePath } from '../util/byte-path.js';
import type { DirectoryErrors } from './directory-errors.js';
import type { DirectoryWatches } from './directory-watches.js';
import type { DirtyDirectorySet } from './dirty-directory-set.js';
import type { IgnoreFileCache } from './ignore-file-cache.js';
import type { MountWorkers } from './mount-workers.js';
import type { OrderedQueue } from './ordered-queue.js';
import type { SourceMounts } from './source-mounts.js';
import type { UnsettledFiles } from './unsettled-files.js';
import type { SourceRoot } from './worker/resolve-root.js';

/** The state shared by the components of one pass over a source. */
export interface PassContext {
  catalog: Catalog;
  events: ScanEventSink;
  source: Source;
  root: SourceRoot;
  settings: ScanSettings;
  /** Treats missing files as deleted, even if the source root is empty or unmounted. */
  acceptEmptySource: boolean;
  mounts: SourceMounts;
  getWorkers(mount: MountInfo): MountWorkers;
  watches: DirectoryWatches | undefined;
  unsettledFiles: UnsettledFiles;
  directoryErrors: DirectoryErrors;
  ignoreFiles: IgnoreFileCache;
  /** All events go through this queue, so that their order does not depend on worker timing. */
  eventQueue: OrderedQueue;
  counters: ScanCounters;
  outcome: PassOutcome;
}

export interface PassOutcome {
  /** Paths with errors that another pass may resolve. */
  pathsToRecheck: DirtyDirectorySet;
  missingDirectories: BytePath[];
  /** True if some changes in the source will raise no inotify event. */
  needsPolling: boolean;
}
