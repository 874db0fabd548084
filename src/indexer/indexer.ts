import type { DatabaseSync } from 'node:sqlite';
import { AnalysisScheduler } from '../analysis/analysis-scheduler.js';
import { SidecarCache } from '../analysis/cache/sidecar-cache.js';
import { type Catalog, createWritableCatalog, type WritableCatalog } from '../catalog/catalog.js';
import { openWritableDatabase, translateCatalogError } from '../catalog/open.js';
import { closeAndKeepLogFiles, truncateWriteAheadLog } from '../catalog/write-ahead-log.js';
import { getBlobDirectory, getCatalogPath, getJournalPath } from '../config/state-directory.js';
import { CorrectionJournal } from '../library/corrections/journal.js';
import { Library } from '../library/library.js';
import type { BlobArea } from '../model/blob.js';
import type { DaemonState, ServiceHost } from '../model/service-host.js';
import type { Settings, SourceSetting } from '../model/settings.js';
import type { MetadataService } from '../providers/service.js';
import { Scanner } from '../scanner/scanner.js';
import { BlobStore } from '../storage/blob-store.js';
import type { MidfsError } from '../util/errors.js';
import { limitHeapGrowth } from '../util/heap-growth.js';
import { GeneratedBlobCollector } from './generated-blobs.js';
import { MountWrites } from './mount-writes.js';
import { resolveSources } from './resolve-sources.js';

const DEFAULT_CACHE_BYTES = 5e9;

export interface IndexerOptions {
  /** Called when events are lost. It must exit the process, or call `suspendWriting` and throw. */
  onFatalError(error: unknown): never;
  /** A copy of the catalog to use for a dry run, which writes nothing to the state directory. */
  dryRunCatalogPath?: string;
}

interface SourceRegistrationOptions {
  /** Deactivates the stored sources that are not given. */
  exclusive: boolean;
  layout?: Settings['layout'];
  /** If undefined, the stored views stay as they are. */
  views?: Settings['views'];
}

/** Connects the library to the scanner and the analysis scheduler. Requires the state directory's lock. */
export class Indexer implements ServiceHost {
  readonly catalog: Catalog;
  readonly blobs: Record<BlobArea, BlobStore>;
  // `resumeWriting` replaces these four.
  library!: Library;
  scanner!: Scanner;
  analysisScheduler!: AnalysisScheduler;
  sidecarCache!: SidecarCache;
  /** Set while writing is suspended. */
  writeFailure?: MidfsError;
  readonly mountWrites = new MountWrites(this);
  readonly commitListeners = new Set<() => void>();
  daemon?: DaemonState;
  /** Set while metadata is being looked up. */
  metadataService?: MetadataService;
  private readonly catalogPath: string;
  private readonly database: DatabaseSync;
  private readonly writableCatalog: WritableCatalog;

  private constructor(
    public settings: Settings,
    private readonly options: IndexerOptions,
  ) {
    this.catalogPath = options.dryRunCatalogPath ?? getCatalogPath(settings.stateDirectory);
    this.database = openWritableDatabase(this.catalogPath);
    this.writableCatalog = createWritableCatalog(this.database);
    this.catalog = this.writableCatalog;
    const createStore = (area: BlobArea) => new BlobStore(getBlobDirectory(settings.stateDirectory, area));
    this.blobs = {
      user: createStore('user'),
      generated: createStore('generated'),
      cache: createStore('cache'),
    };
    this.createComponents();
  }

  private createComponents(): void {
    const { settings } = this;
    const { onFatalError, dryRunCatalogPath } = this.options;
    const journal = new CorrectionJournal(getJournalPath(settings.stateDirectory), {
      readOnly: dryRunCatalogPath !== undefined,
    });
    const blobCollector = new GeneratedBlobCollector(this.catalog, this.blobs.generated);
    this.library = new Library(this.writableCatalog, journal, {
      onCommit: () => {
        for (const listener of this.commitListeners) listener();
        if (!this.daemon) return;
        this.sidecarCache.notifyCommit();
        blobCollector.collectIfDue();
      },
      onFatalError: (error) => onFatalError(this.translateError(error)),
    });
    this.scanner = new Scanner(this.catalog, this.library, settings.scan, settings.stateDirectory);
    this.analysisScheduler = new AnalysisScheduler(this.catalog, this.library, settings.analysis, (copy) =>
      this.scanner.recheckCopy(copy),
    );
    this.sidecarCache = new SidecarCache(this.catalog, this.library.cache, this.blobs.cache, {
      getMaxBytes: () => this.settings.cacheBytes ?? DEFAULT_CACHE_BYTES,
      getActivity: () => this.analysisScheduler.getSourceActivity(),
      onStale: (copy) => this.scanner.recheckCopy(copy),
    });
  }

  static async open(settings: Settings, options: IndexerOptions): Promise<Indexer> {
    limitHeapGrowth();
    const indexer = new Indexer(settings, options);
    try {
      await indexer.library.repairJournal();
      await indexer.mountWrites.loadFiles();
      return indexer;
    } catch (error) {
      throw indexer.translateError(error);
    }
  }

  /** Stores the sources, layout, views and hash algorithms. Returns the ids of the selected sources. */
  async registerSources(
    sourceSettings: SourceSetting[],
    { exclusive, layout, views }: SourceRegistrationOptions,
  ): Promise<number[]> {
    const sources = await resolveSources(this, sourceSettings);
    const { algorithms } = this.settings.analysis;
    this.library.metadata.applySettings(this.settings.metadata);
    const sourceIds = this.library.applySettings({ sources, exclusive, layout, algorithms });
    if (views) this.library.views.configureViews(views);
    return sourceIds;
  }

  /** Adds a remedy to `error` if the catalog file caused it. */
  translateError(error: unknown): unknown {
    return translateCatalogError(error, this.catalogPath);
  }

  /** Stops all work. The components' state refers to rows that were rolled back, so they must not write again. */
  suspendWriting(failure: MidfsError): void {
    this.writeFailure = failure;
    this.stopMetadataService();
    this.scanner.close();
    this.analysisScheduler.close();
    this.sidecarCache.close();
    this.library.views.close();
    truncateWriteAheadLog(this.database);
    this.database.exec('PRAGMA query_only = ON');
  }

  /** A full scan must follow, to repeat the events that were lost. */
  resumeWriting(): void {
    this.writeFailure = undefined;
    this.database.exec('PRAGMA query_only = OFF');
    this.createComponents();
  }

  get isDryRun(): boolean {
    return this.options.dryRunCatalogPath !== undefined;
  }

  stopMetadataService(): void {
    void this.metadataService?.close();
    this.metadataService = undefined;
  }

  close(): void {
    this.stopMetadataService();
    this.mountWrites.close();
    this.scanner.close();
    this.analysisScheduler.close();
    this.sidecarCache.close();
    this.library.views.close();
    this.library.commitEvents();
    closeAndKeepLogFiles(this.database, this.catalogPath);
  }
}
