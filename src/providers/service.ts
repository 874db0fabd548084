import type { Catalog } from '../catalog/catalog.js';
import type { Candidate } from '../contracts/metadata.js';
import {
  buildRecordKey,
  type LookupQuery,
  type MetadataEventSink,
  type MetadataSettings,
} from '../model/lookup.js';
import type { Service, ServiceHost } from '../model/service-host.js';
import type { BlobStore } from '../storage/blob-store.js';
import { logMessage } from '../util/log.js';
import { searchCandidates } from './candidates.js';
import { createProviders } from './create-providers.js';
import { LookupScheduler } from './lookup-scheduler.js';
import type { Provider } from './provider.js';
import { SidecarGenerator } from './sidecar-generator.js';
import { SidecarScheduler } from './sidecar-scheduler.js';

export interface MetadataHost extends ServiceHost {
  readonly catalog: Catalog;
  readonly blobs: { generated: BlobStore };
  /** Nothing may be written to the state directory. */
  readonly isDryRun: boolean;
  readonly library: { metadata: MetadataEventSink };
}

/** Fills the catalog's cache from the providers. The queue is in the catalog, so it survives a restart. */
export class MetadataService implements Service {
  readonly scheduler: LookupScheduler;
  private readonly sidecarScheduler?: SidecarScheduler;
  private readonly providers: Provider[];
  private loggedProblems: Record<string, string | null> = {};
  private readonly abortController = new AbortController();

  constructor(
    private readonly host: MetadataHost,
    private readonly settings: MetadataSettings,
  ) {
    const { signal } = this.abortController;
    this.providers = createProviders(settings, signal);
    const { catalog, library, blobs } = host;
    this.scheduler = new LookupScheduler(catalog, library.metadata, this.providers, signal, () =>
      this.logNewProblems(),
    );
    const generator = new SidecarGenerator(catalog, blobs.generated, this.providers);
    if (!host.isDryRun)
      this.sidecarScheduler = new SidecarScheduler(catalog, library.metadata, generator, signal);
    library.metadata.clearRetryDelays();
    host.commitListeners.add(this.notifyWorkAvailable);
    this.notifyWorkAvailable();
  }

  private readonly notifyWorkAvailable = (): void => {
    this.scheduler.dispatcher.notifyWorkAvailable();
    this.sidecarScheduler?.dispatcher.notifyWorkAvailable();
  };

  /** Resolves when each lookup and download that is due has succeeded or failed. */
  async drainQueues(signal: AbortSignal): Promise<void> {
    await this.scheduler.drainQueue(signal);
    await this.sidecarScheduler?.drainQueue(signal);
  }

  /** Waits for the generated files of the works that are already matched, but no longer than a new work waits. */
  async waitForSidecars(): Promise<void> {
    await this.sidecarScheduler?.drainQueue(AbortSignal.timeout(Math.ceil(this.settings.waitSeconds * 1000)));
  }

  /** Returns why the latest request failed, by provider name. */
  getProblems(): Record<string, string | null> {
    return Object.fromEntries(this.providers.map(({ name, client }) => [name, client.problem]));
  }

  /** Searches every provider. Throws a `ProviderError` if one failed and the others found nothing. */
  async listCandidates(queries: LookupQuery[]): Promise<Candidate[]> {
    const results = await Promise.allSettled(
      this.providers.flatMap((provider) => queries.map((query) => searchCandidates(provider, query))),
    );
    const candidates = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure && candidates.length === 0) throw failure.reason;
    return [...new Map(candidates.map((candidate) => [buildRecordKey(candidate), candidate])).values()];
  }

  async close(): Promise<void> {
    this.host.commitListeners.delete(this.notifyWorkAvailable);
    this.abortController.abort();
  }

  /** A command prints the problems itself. */
  private logNewProblems(): void {
    if (!this.host.daemon) return;
    const problems = this.getProblems();
    for (const [name, problem] of Object.entries(problems))
      if (problem && problem !== this.loggedProblems[name]) logMessage(problem);
    this.loggedProblems = problems;
  }
}
