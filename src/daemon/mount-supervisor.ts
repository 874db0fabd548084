import type { MountRequest } from '../fuse/direct-mount.js';
import type { DriverStatus } from '../fuse/driver.js';
import { createHandleTableFd } from '../fuse/handle-table.js';
import type { FuseConnection } from '../fuse/kernel-driver.js';
import { findMount, forceUnmount, isStateDirectoryMount, mountFileSystem } from '../fuse/mount.js';
import type { PackageSnapshot } from '../ipc/package-snapshot.js';
import type { RpcChannel } from '../ipc/rpc-channel.js';
import type { Capability } from '../linux/capabilities.js';
import { close } from '../linux/libc.js';
import { MountTableWatcher } from '../linux/mount-table-watcher.js';
import { identifyBlockedCall } from '../linux/nonblocking-io.js';
import type { MountSettings } from '../model/settings.js';
import { getErrorMessage, UserError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { InheritedMount } from './handover.js';
import { stopPreviousServer } from './previous-server.js';
import type { CommitEvents, FuseServerEvents, FuseServerMethods, MountEvents } from './protocol.js';
import { FIRST_INHERITED_FD, SupervisedProcess } from './supervised-process.js';
import { startWatchdog, stopWatchdog } from './watchdog.js';

const BLOCKED_CALL_TIMEOUT_MS = 100;
const FREEZE_TIMEOUT_MS = 5000;
/** A kernel that cannot resend requests fails those of a killed server, so there it may wait for a disk. */
const DRAIN_TIMEOUT_MS = { withResend: 100, withoutResend: 30_000 };

export interface MountListener {
  notifyIndexer: RpcChannel<object, MountEvents>['notify'];
  /** Called once, when the tree is first served. */
  onServing(status: DriverStatus): void;
  /** Another program has unmounted the tree or, with an `error`, it cannot be served. */
  onEnded(error?: unknown): void;
}

export function listDescriptors({ device, handleTableFd, writableRootFd }: FuseConnection): number[] {
  return writableRootFd === undefined ? [device, handleTableFd] : [device, handleTableFd, writableRootFd];
}

/** Returns `connection` with the descriptor numbers that the FUSE server sees. */
function toInheritedConnection({ features, writableRootFd }: FuseConnection): FuseConnection {
  return {
    features,
    device: FIRST_INHERITED_FD,
    handleTableFd: FIRST_INHERITED_FD + 1,
    writableRootFd: writableRootFd === undefined ? undefined : FIRST_INHERITED_FD + 2,
  };
}

function getServerCapabilities({ allowOther }: MountSettings): Capability[] {
  // Raising an inotify event needs write access to the directory, which `allowOther` may reserve for others.
  const areDirectoriesRestricted = allowOther?.uid !== undefined || allowOther?.directoryMode !== undefined;
  return ['SYS_ADMIN', areDirectoriesRestricted ? 'DAC_OVERRIDE' : 'DAC_READ_SEARCH'];
}

/** Holds the FUSE connection, so that the mount outlives each FUSE server process. */
export class MountSupervisor {
  private readonly request: MountRequest;
  private readonly connection?: FuseConnection;
  private readonly server: SupervisedProcess<FuseServerMethods, CommitEvents>;
  private readonly mountWatcher = new MountTableWatcher();
  private readonly watchdogFd: number;
  /** The FUSE server from before a restart of the daemon, until it has been stopped. */
  private previousServerPid?: number;
  private status?: DriverStatus;
  private isServing = false;
  private appliedChangeNumber?: number;
  private activeSourceIds: number[] = [];

  constructor(
    stateDirectory: string,
    private readonly settings: MountSettings,
    snapshot: PackageSnapshot,
    private readonly listener: MountListener,
    inherited?: InheritedMount,
  ) {
    const { mountPoint, driver, passthrough, allowOther, writing } = settings;
    this.request = {
      mountPoint,
      stateDirectory,
      passthrough,
      allowOther: allowOther !== undefined,
      isWritable: writing !== undefined,
    };
    const { request } = this;
    if (driver === 'kernel')
      this.connection = inherited?.connection ?? {
        handleTableFd: createHandleTableFd(),
        ...mountFileSystem(request),
      };
    this.watchdogFd = inherited?.watchdogFd ?? startWatchdog(mountPoint);
    this.appliedChangeNumber = inherited?.appliedChangeNumber;
    this.previousServerPid = inherited?.serverPid;
    const connection = this.connection && toInheritedConnection(this.connection);
    this.server = new SupervisedProcess({
      name: 'FUSE server',
      script: new URL('./fuse-server-main.js', import.meta.url),
      snapshot,
      capabilities: getServerCapabilities(settings),
      inheritedFds: this.connection && listDescriptors(this.connection),
      events: this.createEventHandlers(),
      onSpawn: async (channel) => {
        await channel.call('open', [
          { request, allowOther, writing, connection, appliedChangeNumber: this.appliedChangeNumber },
        ]);
        await this.stopPreviousServer();
        await channel.call('start', []);
      },
      onStartError: listener.onEnded,
      onExit: (reason) => this.handleServerExit(reason),
    });
  }

  startServer(): void {
    this.server.start();
  }

  stopServer(): Promise<void> {
    return this.server.stop();
  }

  /** Freezes the FUSE server, and returns what the next supervisor inherits. The indexer must be stopped. */
  async prepareHandover(): Promise<InheritedMount | undefined> {
    const { connection, server, watchdogFd } = this;
    const signal = AbortSignal.timeout(FREEZE_TIMEOUT_MS);
    // Without a server, callers wait until the next one starts.
    await server.channel?.call('freeze', [], { signal }).catch(() => server.stop());
    const { appliedChangeNumber } = this;
    return connection && { connection, watchdogFd, appliedChangeNumber, serverPid: server.pid ?? undefined };
  }

  notifyCommit(): void {
    this.server.channel?.notify('committed');
  }

  /** Sends the current state to a restarted indexer. */
  resendState(): void {
    this.sendStatus();
    this.listener.notifyIndexer('activeSourcesChanged', this.activeSourceIds);
    if (this.appliedChangeNumber !== undefined)
      this.listener.notifyIndexer('changesApplied', this.appliedChangeNumber);
  }

  checkLiveness(): void {
    this.server.checkLiveness();
    this.restartServerIfBlocked();
    // The writable mount clone keeps the connection open after an unmount, so only the mount table shows one.
    if (this.isServing && this.mountWatcher.hasChanged() && !this.isMounted()) this.listener.onEnded();
  }

  async stop(): Promise<void> {
    this.unmount();
    await Promise.all([this.server.stop(), this.stopPreviousServer()]);
    // The fuse-native driver may have been in the middle of mounting.
    if (!this.connection) this.unmount();
    stopWatchdog(this.watchdogFd);
    this.mountWatcher.close();
    for (const fd of this.connection ? listDescriptors(this.connection) : []) close(fd);
  }

  private async stopPreviousServer(): Promise<void> {
    const { previousServerPid, connection } = this;
    const timeoutMs = DRAIN_TIMEOUT_MS[connection?.features.resend ? 'withResend' : 'withoutResend'];
    this.previousServerPid = undefined;
    if (previousServerPid) await stopPreviousServer(previousServerPid, timeoutMs);
  }

  private createEventHandlers(): FuseServerEvents {
    const { notifyIndexer, onServing, onEnded } = this.listener;
    return {
      statusChanged: (status) => {
        const isFirstStatus = this.status === undefined;
        this.status = status;
        this.isServing = true;
        this.sendStatus();
        if (!isFirstStatus) return;
        // During a restart of the daemon, nothing watches the mount table.
        if (this.isMounted()) onServing(status);
        else onEnded();
      },
      changesApplied: (changeNumber) => {
        this.appliedChangeNumber = changeNumber;
        notifyIndexer('changesApplied', changeNumber);
      },
      activeSourcesChanged: (sourceIds) => {
        this.activeSourceIds = sourceIds;
        notifyIndexer('activeSourcesChanged', sourceIds);
      },
      copyStale: (copyId, needsHash) => notifyIndexer('copyStale', copyId, needsHash),
      connectionClosed: () => onEnded(),
    };
  }

  /**
   * In rare cases the kernel waits for a disk in a call that asks it not to, which stalls the whole mount.
   * The successor receives the request again, and gives it to a worker.
   */
  private restartServerIfBlocked(): void {
    const { pid } = this.server;
    const call = pid && identifyBlockedCall(pid);
    if (!call) return;
    setTimeout(() => {
      if (this.server.pid === pid && identifyBlockedCall(pid) === call)
        this.server.restart('killed while waiting for a source disk');
    }, BLOCKED_CALL_TIMEOUT_MS);
  }

  private handleServerExit(reason: string): void {
    const { onEnded } = this.listener;
    if (!this.status)
      onEnded(
        new UserError(`the FUSE server exited (${reason}) before it could serve; see the daemon's log`),
      );
    else if (this.isServing && !this.isMounted()) onEnded();
    else if (!this.connection) this.unmount();
    this.isServing = false;
    this.sendStatus();
  }

  private sendStatus(): void {
    if (!this.status) return;
    const { mountPoint, driver } = this.settings;
    const serverPid = this.isServing ? this.server.pid : null;
    this.listener.notifyIndexer('mountChanged', { mountPoint, driver, serverPid, ...this.status });
  }

  private isMounted(): boolean {
    return isStateDirectoryMount(this.request.stateDirectory, findMount(this.request.mountPoint));
  }

  private unmount(): void {
    try {
      if (this.isMounted()) forceUnmount(this.request.mountPoint);
    } catch (error) {
      logMessage(getErrorMessage(error));
    }
  }
}
