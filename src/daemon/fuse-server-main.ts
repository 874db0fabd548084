// The FUSE server process: it handles kernel requests from the catalog, which it opens read-only.

import { createCatalog } from '../catalog/catalog.js';
import { openReadOnlyDatabase } from '../catalog/open.js';
import { getCatalogPath } from '../config/state-directory.js';
import type { DriverContext, FuseDriver } from '../fuse/driver.js';
import { acceptHandshake } from '../ipc/protocol-version.js';
import { RpcChannel } from '../ipc/rpc-channel.js';
import { createProcessTransport } from '../ipc/transports.js';
import { setParentDeathSignal } from '../linux/capabilities.js';
import { exitImmediately } from '../linux/libc.js';
import { isMediaName } from '../parser/media-name.js';
import { getErrorMessage, MidfsError, UserError } from '../util/errors.js';
import { FileOpener } from '../vfs/file-opener.js';
import { Vfs } from '../vfs/vfs.js';
import { WritableVfs } from '../vfs/writable-vfs.js';
import type {
  CommitEvents,
  FailureEvents,
  FuseServerEvents,
  FuseServerMethods,
  FuseServerOptions,
} from './protocol.js';

/** There may be thousands of opens per second, and each event wakes two other processes. */
const REPORT_DELAY_MS = 50;

class FuseServer {
  private readonly context: DriverContext;
  private driver?: FuseDriver & { drainRequests?(): Promise<void> };
  isFrozen = false;
  /** By copy id, whether the stale copy also needs a full hash. */
  private readonly staleCopies = new Map<number, boolean>();
  private readonly lastSentJsonByEvent = new Map<string, string>();
  private reportTimer?: NodeJS.Timeout;

  constructor(private readonly options: FuseServerOptions) {
    const { stateDirectory } = options.request;
    const file = getCatalogPath(stateDirectory);
    const database = openReadOnlyDatabase(file);
    if (!database) throw new UserError(`the catalog ${file} has been removed or replaced; mount again`);
    const catalog = createCatalog(database);
    const onStaleCopy = (copyId: number, needsHash = false) => {
      this.staleCopies.set(copyId, this.staleCopies.get(copyId) || needsHash);
      this.scheduleReport();
    };
    this.context = {
      catalog,
      vfs: options.writing
        ? new WritableVfs(catalog, options.allowOther, options.writing.gid)
        : new Vfs(catalog, options.allowOther),
      opener: new FileOpener(catalog, onStaleCopy, stateDirectory),
      onChangesApplied: (changeNumber) => supervisor.notify('changesApplied', changeNumber),
      onActivity: () => this.scheduleReport(),
      onUnmounted: () => supervisor.notify('connectionClosed'),
    };
  }

  async start(): Promise<void> {
    const { context } = this;
    const { request, connection, writing } = this.options;
    const { vfs } = context;
    // The kernel has cached nothing of a new mount, so no earlier change affects it.
    const appliedChangeNumber = this.options.appliedChangeNumber ?? context.catalog.changes.getLatestNumber();
    context.onChangesApplied(appliedChangeNumber);
    if (connection) {
      const { startKernelDriver } = await import('../fuse/kernel-driver.js');
      this.driver = startKernelDriver(context, connection, {
        passthrough: request.passthrough,
        appliedChangeNumber,
        writing:
          writing && vfs instanceof WritableVfs
            ? {
                ...writing,
                vfs,
                stateDirectory: request.stateDirectory,
                isNewMount: this.options.appliedChangeNumber === undefined,
                isMediaName,
              }
            : undefined,
      });
    } else {
      const { startFuseNativeDriver } = await import('../fuse/native-driver.js');
      this.driver = await startFuseNativeDriver(context, request);
    }
    this.sendReport();
    this.applyChanges();
  }

  freeze(): void {
    const { catalog } = this.context;
    this.isFrozen = true;
    catalog.beginSnapshot();
    // SQLite takes the snapshot at the first read.
    catalog.changes.getLatestNumber();
    process.on('SIGTERM', async () => {
      await this.driver?.drainRequests?.();
      exitImmediately(0);
    });
  }

  applyChanges(): void {
    this.driver?.applyPendingChanges();
  }

  private scheduleReport(): void {
    this.reportTimer ??= setTimeout(() => this.sendReport(), REPORT_DELAY_MS);
  }

  private sendReport(): void {
    this.reportTimer = undefined;
    for (const [copyId, needsHash] of this.staleCopies) supervisor.notify('copyStale', copyId, needsHash);
    this.staleCopies.clear();
    this.notifyIfChanged('activeSourcesChanged', this.context.opener.getActiveSourceIds());
    if (this.driver) this.notifyIfChanged('statusChanged', this.driver.getStatus());
  }

  private notifyIfChanged<Name extends keyof FuseServerEvents>(
    event: Name,
    ...args: Parameters<FuseServerEvents[Name]>
  ): void {
    const json = JSON.stringify(args);
    if (this.lastSentJsonByEvent.get(event) !== json) supervisor.notify(event, ...args);
    this.lastSentJsonByEvent.set(event, json);
  }
}

function exitWithError(error: unknown): void {
  console.error(error);
  supervisor.notify('failed', getErrorMessage(error));
  exitImmediately(1);
}

let server: FuseServer | undefined;

/** An expected error makes the supervisor unmount. After any other, it restarts this process. */
function handleStartError(error: unknown): void {
  if (error instanceof MidfsError) throw error;
  exitWithError(error);
}

const methods: FuseServerMethods = {
  open(options) {
    try {
      server = new FuseServer(options);
    } catch (error) {
      handleStartError(error);
    }
  },
  start: async () => server?.start().catch(handleStartError),
  freeze: () => server?.freeze(),
};

setParentDeathSignal();
// The log may be on a full disk.
process.stderr.on('error', () => {});
process.on('SIGHUP', () => {}).on('uncaughtException', exitWithError);
const supervisor = new RpcChannel<object, FuseServerEvents & FailureEvents>(
  acceptHandshake(createProcessTransport(process)),
  {
    methods,
    events: { committed: () => server?.applyChanges() } satisfies CommitEvents,
    // A normal exit would wait for workers that are stuck on a hung disk, and there is nothing to save.
    onClose: () => server?.isFrozen || exitImmediately(0),
  },
);
