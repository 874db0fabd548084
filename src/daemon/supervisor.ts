import { closeSync } from 'node:fs';
import type { DriverStatus } from '../fuse/driver.js';
import type { RpcChannel } from '../ipc/rpc-channel.js';
import { duplicateDescriptor } from '../linux/descriptors.js';
import type { Settings } from '../model/settings.js';
import { getErrorCode, getErrorMessage, MidfsError, UserError } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import { trimLogFile } from './daemon-log.js';
import type { DaemonState, InheritedMount } from './handover.js';
import { type Configuration, describeChanges, isEqualAsJson, loadConfiguration } from './invocation.js';
import { type MountListener, MountSupervisor } from './mount-supervisor.js';
import type { CommitEvents, IndexerMethods, MountEvents } from './protocol.js';
import {
  checkInstalledProgram,
  createRestartError,
  executeInstalledProgram,
  type RunningProgram,
} from './restart.js';
import { SupervisedProcess } from './supervised-process.js';
import { listenForRequests } from './supervisor-socket.js';
import { notifySystemd } from './systemd.js';

/** Each check wakes an idle machine, and only zombies and external unmounts wait for one. */
export const LIVENESS_INTERVAL_MS = 500;

/** What a supervisor that replaces another one continues with. */
interface Takeover {
  inheritedMount?: InheritedMount;
  previousSettings: Settings;
  isRollback: boolean;
}

/** Starts and restarts the indexer and the FUSE server, and forwards their events. It never reads a source. */
export class Supervisor {
  private readonly indexer: SupervisedProcess<IndexerMethods, MountEvents>;
  private readonly completion = Promise.withResolvers<void>();
  private mount?: MountSupervisor;
  /** The last settings that one of this supervisor's indexers applied. Undefined until the first is ready. */
  private appliedSettings?: Settings;
  /** Reloads and restarts run one at a time. */
  private lastRequest: Promise<unknown> = Promise.resolve();
  private stopListening?: () => void;
  private isReady = false;
  private isStopping = false;

  constructor(
    private readonly program: RunningProgram,
    private readonly state: DaemonState,
    private readonly onReady: (message: string) => void,
    private readonly takeover?: Takeover,
  ) {
    // Once the tree is served, it stays mounted: the cause of a failure, such as a full disk, may be temporary.
    const isFailureFatal = () => !this.appliedSettings && !takeover?.isRollback;
    this.indexer = new SupervisedProcess({
      name: 'indexer',
      script: new URL('./indexer-main.js', import.meta.url),
      snapshot: program.snapshot,
      capabilities: ['DAC_READ_SEARCH'],
      events: { committed: () => this.mount?.notifyCommit() } satisfies CommitEvents,
      onSpawn: (channel) => this.startIndexer(channel),
      onStartError: (error) => (isFailureFatal() ? this.stop(error) : logMessage(getErrorMessage(error))),
      onExit: (reason) => {
        if (isFailureFatal())
          this.stop(
            new UserError(`the indexer exited (${reason}) before it was ready; see the daemon's log`),
          );
      },
    });
    if (takeover) this.mount = this.createMountSupervisor();
  }

  /** If a restart's new code fails to start, this rejects without unmounting. */
  async run(): Promise<void> {
    const listeners = {
      SIGINT: () => this.stop(),
      SIGTERM: () => this.stop(),
      SIGHUP: () => this.enqueueRequest(() => this.reload()).catch(() => {}),
    };
    for (const [signal, listener] of Object.entries(listeners)) process.on(signal, listener);
    const livenessTimer = setInterval(() => {
      this.indexer.checkLiveness();
      this.mount?.checkLiveness();
      if (this.program.launch.isLoggingToFile) trimLogFile(process.stderr.fd);
    }, LIVENESS_INTERVAL_MS);
    try {
      this.indexer.start();
      await this.completion.promise;
    } finally {
      this.stopListening?.();
      clearInterval(livenessTimer);
      for (const [signal, listener] of Object.entries(listeners)) process.off(signal, listener);
    }
  }

  /** Leaves the mount in place. */
  async stopChildren(): Promise<void> {
    await Promise.all([this.mount?.stopServer(), this.indexer.stop()]);
  }

  private getSettings({ settings }: Configuration = this.state.configuration): Settings {
    return { ...settings, stateDirectory: this.state.stateDirectory, mount: this.state.mount?.resolved };
  }

  private async startIndexer(channel: RpcChannel<IndexerMethods, MountEvents>): Promise<void> {
    const { appliedSettings, takeover } = this;
    const settings = this.getSettings();
    const previousSettings = appliedSettings ?? takeover?.previousSettings;
    const started = channel.call('start', [
      settings,
      { previousSettings, isRollback: takeover?.isRollback && !appliedSettings },
    ]);
    this.mount?.resendState();
    await started;
    if (this.isStopping) return;
    // The previous indexer may have died between a commit and its event.
    if (appliedSettings) this.mount?.notifyCommit();
    else this.startServing();
    this.appliedSettings = settings;
  }

  private createMountSupervisor(): MountSupervisor | undefined {
    const { stateDirectory, mount } = this.getSettings();
    if (!mount) return undefined;
    const listener: MountListener = {
      notifyIndexer: (event, ...args) => this.indexer.channel?.notify(event, ...args),
      onServing: (status) => this.announceReady(`serving ${mount.mountPoint} (${describeReadMode(status)})`),
      onEnded: (error) => this.stop(error),
    };
    return new MountSupervisor(
      stateDirectory,
      mount,
      this.program.snapshot,
      listener,
      this.takeover?.inheritedMount,
    );
  }

  private startServing(): void {
    this.mount ??= this.createMountSupervisor();
    if (this.mount) this.mount.startServer();
    else this.announceReady(`running with no mount, on the state directory ${this.state.stateDirectory}`);
  }

  private announceReady(message: string): void {
    this.isReady = true;
    this.stopListening = listenForRequests(this.state.stateDirectory, {
      reload: () => this.enqueueRequest(() => this.reload()),
      restart: (socketFd) => {
        const replyFd = duplicateDescriptor(socketFd);
        return this.enqueueRequest(() => this.restart(replyFd)).finally(() => closeSync(replyFd));
      },
    });
    logMessage(message);
    if (this.takeover) this.logPendingSettings();
    else notifySystemd('READY=1');
    this.onReady(message);
  }

  private enqueueRequest(handleRequest: () => Promise<string[]>): Promise<string[]> {
    const result = this.lastRequest.then(handleRequest);
    this.lastRequest = result.catch(() => {});
    return result;
  }

  /** Logs and returns a note if the configuration differs from what cannot change while the daemon runs. */
  private logPendingSettings(): string[] {
    const { configuration, stateDirectory, mount } = this.state;
    const { settings } = configuration;
    if (settings.stateDirectory === stateDirectory && isEqualAsJson(settings.mount, mount?.configured))
      return [];
    const note = 'the new settings for the mount and the state directory take effect at the next start';
    logMessage(note);
    return [note];
  }

  /** Returns the changes. If it rejects, the previous settings remain in effect. */
  private async reload(): Promise<string[]> {
    const { state } = this;
    const { invocation } = this.program.launch;
    const previous = state.configuration;
    const rejectSettings = (outcome: string, error: unknown): never => {
      state.configuration = previous;
      const message = `${outcome}: ${getErrorMessage(error)}`;
      logMessage(message);
      throw new MidfsError(getErrorCode(error), message);
    };
    state.configuration = await loadConfiguration(invocation).catch((error) =>
      rejectSettings('keeping the old settings', error),
    );
    const settings = this.getSettings();
    const changes = describeChanges(invocation, previous, state.configuration);
    try {
      await this.indexer.channel?.call('reload', [settings]);
    } catch (error) {
      if (getErrorCode(error) !== 'disconnected') rejectSettings('the new settings were not applied', error);
      return [...changes, 'the indexer is restarting, and will start with these settings'];
    }
    this.appliedSettings = settings;
    const notes = this.logPendingSettings();
    logMessage('reloaded the settings');
    return [...changes, ...notes];
  }

  /** Replaces this process with the installed code, which answers on `replyFd`. */
  private async restart(replyFd: number): Promise<never> {
    const { program, state } = this;
    const assertRunning = () => {
      if (this.isStopping) throw new UserError('the daemon is stopping');
    };
    if (state.mount?.resolved.driver === 'fuse-native')
      throw new UserError('a mount of the fuse-native driver cannot outlive its process', {
        remedy: 'unmount it and mount it again',
      });
    await checkInstalledProgram(program.launch).catch((cause) => {
      const error = createRestartError(getErrorMessage(cause), program.release);
      logMessage(error.message);
      throw error;
    });
    assertRunning();
    logMessage('handing over to the installed midfs');
    await this.indexer.stop();
    const inheritedMount = await this.mount?.prepareHandover();
    assertRunning();
    return executeInstalledProgram(program, { state, inheritedMount, replyFd });
  }

  private stop(error?: unknown): void {
    if (this.isStopping) return;
    this.isStopping = true;
    const { resolve, reject } = this.completion;
    const isFailedRestart = error && this.takeover?.isRollback === false && !this.isReady;
    if (!isFailedRestart) notifySystemd('STOPPING=1');
    const stopped = isFailedRestart
      ? this.stopChildren()
      : Promise.all([this.mount?.stop(), this.indexer.stop()]);
    stopped.then(() => (error ? reject(error) : resolve()), reject);
  }
}

function describeReadMode({ passthrough, fallbackReason }: DriverStatus): string {
  return passthrough ? 'reads use passthrough' : `reads are copied: ${fallbackReason}`;
}
