// The indexer process: it scans, classifies and hashes, and executes commands. It may stall or crash without
// affecting playback.
import { undoNewerMigration } from '../catalog/restore-backup.js';
import { getCatalogPath } from '../config/state-directory.js';
import { ChangeLogPublisher } from '../indexer/change-log-publisher.js';
import { executeDaemonCommand, recheckCopy } from '../indexer/daemon-handlers.js';
import { Indexer } from '../indexer/indexer.js';
import { OptionalServices } from '../indexer/optional-services.js';
import { addScannedSources, hasExactSources } from '../indexer/resolve-sources.js';
import { WriteRecovery } from '../indexer/write-recovery.js';
import { type ControlServer, listenForCommands } from '../ipc/control-socket.js';
import { acceptHandshake } from '../ipc/protocol-version.js';
import { RpcChannel } from '../ipc/rpc-channel.js';
import { createProcessTransport } from '../ipc/transports.js';
import { setParentDeathSignal } from '../linux/capabilities.js';
import { exitImmediately } from '../linux/libc.js';
import type { DaemonState } from '../model/service-host.js';
import type { Settings, SourceSetting } from '../model/settings.js';
import { buildScanSummary, formatScanSummary } from '../reports/scan-summary.js';
import { getErrorMessage, MidfsError, UserError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { CommitEvents, FailureEvents, IndexerMethods, MountEvents } from './protocol.js';

function exitWithError(error: unknown): never {
  const isBug = error instanceof Error && !(error instanceof MidfsError);
  logMessage(`the indexer has to restart: ${isBug ? error.stack : getErrorMessage(error)}`);
  supervisor.notify('failed', getErrorMessage(error));
  return exitImmediately(1) as never;
}

/** A write failure has already suspended indexing by the time that it unwinds a timer or a callback. */
function handleError(error: unknown): void {
  if (error !== indexerProcess?.indexer.writeFailure) exitWithError(error);
}

/** Connects the indexer to the supervisor, the control socket and the optional services. */
class IndexerProcess {
  readonly daemon: DaemonState;
  readonly publisher: ChangeLogPublisher;
  private readonly services: OptionalServices;
  private readonly recovery: WriteRecovery;
  /** Settings are applied one at a time. */
  private lastUpdate: Promise<unknown> = Promise.resolve();
  private readonly activeSourceIds = { fuse: [] as number[], http: [] as number[] };
  private readonly summarizedSourceIds = new Set<number>();

  constructor(readonly indexer: Indexer) {
    this.publisher = new ChangeLogPublisher(indexer, () => supervisor.notify('committed'));
    this.services = new OptionalServices(indexer);
    this.recovery = new WriteRecovery(indexer, () =>
      this.enqueueUpdate(() => this.applySettings(indexer.settings, indexer.settings)).catch(handleError),
    );
    this.daemon = {
      tryResumeIndexing: () => this.recovery.tryResumeIndexing(),
      supervisorPid: process.ppid,
      waitUntilChangesVisible: () => this.publisher.waitUntilApplied(),
      setHttpActiveSources: (sourceIds) => this.setActiveSources('http', sourceIds),
    };
    indexer.daemon = this.daemon;
  }

  async start(previousSettings?: Settings): Promise<void> {
    const { indexer, publisher } = this;
    await this.enqueueUpdate(() => this.applySettings(indexer.settings, previousSettings));
    indexer.commitListeners
      .add(() => publisher.publishChanges())
      .add(() => this.updateAnalysis())
      .add(() => this.logFirstScans());
    const controlServer = await listenForCommands(indexer.settings.stateDirectory, (request, context) =>
      executeDaemonCommand(indexer, request, context),
    );
    process.on('SIGTERM', () => this.stop(controlServer));
    publisher.publishChanges();
  }

  /** Restores the previous settings if `settings` fail partway. */
  async reload(settings: Settings): Promise<void> {
    await this.recovery.tryResumeIndexing();
    await this.enqueueUpdate(async () => {
      const { settings: previousSettings, writeFailure } = this.indexer;
      if (writeFailure) throw writeFailure;
      try {
        await this.applySettings(settings, previousSettings);
      } catch (error) {
        await this.applySettings(previousSettings, settings).catch(handleError);
        throw error;
      }
    });
    await this.indexer.library.views.waitUntilComplete();
  }

  /** Suspends indexing if the state directory caused `error`, and exits otherwise. */
  handleLostEvents(error: unknown): never {
    if (!(error instanceof MidfsError)) return exitWithError(error);
    this.recovery.suspendIndexing(error);
    throw this.indexer.writeFailure;
  }

  setActiveSources(frontend: 'fuse' | 'http', sourceIds: number[]): void {
    this.activeSourceIds[frontend] = sourceIds;
    this.updateAnalysis();
  }

  private enqueueUpdate(update: () => Promise<void>): Promise<void> {
    const result = this.lastUpdate.then(update);
    this.lastUpdate = result.catch(() => {});
    return result;
  }

  /** `previous` is undefined when the daemon starts. */
  private async applySettings(settings: Settings, previous?: Settings): Promise<void> {
    const { indexer } = this;
    const sources = addScannedSources(indexer.catalog, settings.sources, previous?.sources ?? []);
    indexer.settings = settings;
    try {
      if (!indexer.writeFailure) return await this.startIndexing(settings, sources);
    } catch (cause) {
      const error = indexer.translateError(cause);
      // The saved tree must not show the files of a source that `settings` hide.
      const isWriteFailure = error !== cause || error === indexer.writeFailure;
      if (!isWriteFailure || !hasExactSources(indexer.catalog, sources)) throw error;
      this.recovery.suspendIndexing(error as MidfsError);
    }
    await this.services.applySettings({ ...settings, hooks: [], cluster: undefined, metadata: undefined });
  }

  private async startIndexing(settings: Settings, sources: SourceSetting[]): Promise<void> {
    const { indexer } = this;
    const { catalog, library, scanner, analysisScheduler } = indexer;
    this.daemon.configChangeNumber = catalog.changes.getLatestNumber();
    await indexer.registerSources(sources, {
      exclusive: true,
      layout: settings.layout,
      views: settings.views ?? [],
    });
    if (catalog.sources.listActive().length === 0 && !settings.cluster)
      throw new UserError('there is no source yet', {
        remedy: 'give one or more media directories, or list them in the config',
      });
    const mountPoint = settings.mount?.mountPoint;
    if (mountPoint) library.saveMountPoint(mountPoint);
    analysisScheduler.configure(settings.analysis);
    analysisScheduler.setPaused(catalog.state.getValue('paused') ?? false);
    scanner.watchSources(settings.scan);
    await this.services.applySettings(settings);
    // A hook that is added later must not inherit a cursor from before it was configured.
    if (settings.hooks.length === 0) library.saveHookCursors({});
    if (!settings.cluster) library.cluster.leaveCluster();
  }

  private updateAnalysis(): void {
    const { library, analysisScheduler } = this.indexer;
    analysisScheduler.setSourceActivity({
      scanningSourceIds: library.scanningSourceIds,
      playingSourceIds: Object.values(this.activeSourceIds).flat(),
    });
    analysisScheduler.notifyWorkAvailable();
  }

  private logFirstScans(): void {
    const { catalog, scanner } = this.indexer;
    for (const { sourceId, lastReport } of scanner.getProgress()) {
      if (!lastReport || this.summarizedSourceIds.has(sourceId)) continue;
      this.summarizedSourceIds.add(sourceId);
      for (const line of formatScanSummary(buildScanSummary(catalog, lastReport))) logMessage(line);
    }
  }

  private async stop(controlServer: ControlServer): Promise<void> {
    void controlServer.close();
    await this.services.close();
    // The next start repeats a repair that fails here.
    await this.indexer.library.repairJournal().catch(() => {});
    this.indexer.close();
    exitImmediately(0);
  }
}

/** Events and reloads that arrive during start-up wait for this. */
const started = Promise.withResolvers<IndexerProcess>();
let indexerProcess: IndexerProcess | undefined;

const methods: IndexerMethods = {
  async start(settings, { previousSettings, isRollback }) {
    try {
      if (isRollback) await undoNewerMigration(getCatalogPath(settings.stateDirectory));
      const onFatalError = (error: unknown) =>
        indexerProcess?.handleLostEvents(error) ?? exitWithError(error);
      indexerProcess = new IndexerProcess(await Indexer.open(settings, { onFatalError }));
      await indexerProcess.start(previousSettings);
      started.resolve(indexerProcess);
    } catch (error) {
      if (!(error instanceof MidfsError)) exitWithError(error);
      // By then the channel has sent `error` to the supervisor.
      setImmediate(() => exitImmediately(1));
      throw error;
    }
  },
  reload: async (settings) => (await started.promise).reload(settings),
};

const events: MountEvents = {
  async mountChanged(status) {
    (await started.promise).daemon.mount = status;
  },
  changesApplied: async (changeNumber) => (await started.promise).publisher.markApplied(changeNumber),
  activeSourcesChanged: async (sourceIds) => (await started.promise).setActiveSources('fuse', sourceIds),
  copyStale: async (copyId, needsHash) => recheckCopy((await started.promise).indexer, copyId, needsHash),
};

setParentDeathSignal();
// The log may be on a full disk.
process.stderr.on('error', () => {});
// A service manager may send these to every process; the supervisor decides what they mean.
process.on('SIGINT', () => {}).on('SIGHUP', () => {});
process.on('uncaughtException', handleError);
const supervisor = new RpcChannel<object, CommitEvents & FailureEvents>(
  acceptHandshake(createProcessTransport(process)),
  {
    methods,
    events,
    onClose: () => exitImmediately(1),
  },
);
