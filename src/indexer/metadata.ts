import type { Service } from '../model/service-host.js';
import type { LookupScheduler } from '../providers/lookup-scheduler.js';
import type { Indexer } from './indexer.js';

/** Requires `settings.metadata`. */
export async function startMetadataService(indexer: Indexer): Promise<Service> {
  const { MetadataService } = await import('../providers/service.js');
  const settings = indexer.settings.metadata;
  if (settings) indexer.metadataService ??= new MetadataService(indexer, settings);
  return { close: async () => indexer.stopMetadataService() };
}

/** Returns undefined if no provider is configured. In a CLI process, the service runs until the indexer closes. */
export async function getLookupScheduler(indexer: Indexer): Promise<LookupScheduler | undefined> {
  if (!indexer.daemon && indexer.settings.metadata) await startMetadataService(indexer);
  return indexer.metadataService?.scheduler;
}

/**
 * Runs `command` once the lookups that it needs have been answered, so that it files and reports the final
 * paths. `hasTimeout`: it waits no longer than a new work does.
 */
export async function runAfterLookups<Result>(
  indexer: Indexer,
  command: (options: { dryRun?: true }) => Result,
  { hasTimeout = true } = {},
): Promise<Result> {
  if (!indexer.settings.metadata) return command({});
  const { library } = indexer;
  if (!indexer.daemon) library.metadata.applySettings(indexer.settings.metadata);
  const requests = library.metadata.collectMissedRequests(() => command({ dryRun: true }));
  const scheduler = await getLookupScheduler(indexer);
  if (requests.length > 0) {
    using _hold = hasTimeout ? undefined : scheduler?.holdCopies();
    library.metadata.enqueueRequests(requests);
    await scheduler?.waitUntilReleased();
  }
  const result = command({});
  await indexer.metadataService?.waitForSidecars();
  library.commitEvents();
  return result;
}
