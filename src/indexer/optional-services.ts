import { isDeepStrictEqual } from 'node:util';
import type { Service } from '../model/service-host.js';
import type { Settings } from '../model/settings.js';
import { executeDaemonCommand, recheckCopy } from './daemon-handlers.js';
import type { Indexer } from './indexer.js';
import { startMetadataService } from './metadata.js';

interface ServiceDefinition {
  /** Returns the settings that the service depends on, or undefined if it is disabled. */
  selectSettings(settings: Settings): unknown;
  startService(indexer: Indexer): Promise<Service>;
}

async function startHttpFrontend(indexer: Indexer): Promise<Service> {
  const { startHttpService } = await import('../http/service.js');
  return startHttpService(indexer.settings, {
    executeCommand: (request, context) => executeDaemonCommand(indexer, request, context),
    copyStale: (copyId, needsHash) => recheckCopy(indexer, copyId, needsHash),
    activeSourcesChanged: (sourceIds) => indexer.daemon?.setHttpActiveSources(sourceIds),
    setAddress({ url, tokenAt }) {
      if (indexer.daemon) [indexer.daemon.url, indexer.daemon.tokenAt] = [url, tokenAt];
    },
  });
}

// In start order: the cluster service publishes the address of the HTTP server.
const SERVICE_DEFINITIONS: ServiceDefinition[] = [
  {
    selectSettings: ({ hooks }) => (hooks.length > 0 ? hooks : undefined),
    startService: async (indexer) => (await import('../hooks/service.js')).startHookService(indexer),
  },
  { selectSettings: ({ metadata }) => metadata, startService: startMetadataService },
  { selectSettings: ({ http }) => http, startService: startHttpFrontend },
  {
    selectSettings: ({ cluster, http }) => cluster && [cluster, http],
    startService: async (indexer) => (await import('../cluster/service.js')).startClusterService(indexer),
  },
];

/** The services that are loaded only when configured, and restarted when their settings change. */
export class OptionalServices {
  private readonly runningServices = new Map<ServiceDefinition, { settings: unknown; service: Service }>();

  constructor(private readonly indexer: Indexer) {}

  async applySettings(allSettings: Settings): Promise<void> {
    for (const definition of SERVICE_DEFINITIONS) {
      const settings = definition.selectSettings(allSettings);
      const running = this.runningServices.get(definition);
      if (isDeepStrictEqual(running?.settings, settings)) continue;
      this.runningServices.delete(definition);
      await running?.service.close();
      if (!settings) continue;
      const service = await definition.startService(this.indexer);
      this.runningServices.set(definition, { settings, service });
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.runningServices.values()].map(({ service }) => service.close()));
  }
}
