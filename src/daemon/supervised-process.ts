import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBootstrapCode, type PackageSnapshot } from '../ipc/package-snapshot.js';
import { initiateHandshake } from '../ipc/protocol-version.js';
import { type Handlers, RpcChannel } from '../ipc/rpc-channel.js';
import { createProcessTransport } from '../ipc/transports.js';
import { type Capability, spawnWithCapabilities } from '../linux/capabilities.js';
import { getErrorCode } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { FailureEvents } from './protocol.js';

/** A child's descriptors are stdio, the IPC channel, the package snapshot, and then `inheritedFds`. */
const SNAPSHOT_FD = 4;
export const FIRST_INHERITED_FD = 5;

/** Unlike `process.execPath`, this is still the running Node.js after an upgrade has replaced its file. */
export const RUNNING_RUNTIME = '/proc/self/exe';

const MIN_RESTART_DELAY_MS = 50;
const MAX_RESTART_DELAY_MS = 5000;
/** A child that has run for this long is restarted with no delay. */
const MIN_HEALTHY_UPTIME_MS = 1000;
const SIGTERM_TIMEOUT_MS = 3000;
const SIGKILL_TIMEOUT_MS = 500;
const EXIT_POLL_INTERVAL_MS = 10;
/** Time for Node to reap a zombie and report its exit status. */
const REAP_DELAY_MS = 20;

export interface SupervisedProcessOptions<Channel> {
  name: string;
  script: URL;
  snapshot: PackageSnapshot;
  capabilities: Capability[];
  inheritedFds?: number[];
  /** Handlers for the child's events. */
  events: object;
  /** Runs for each new child. A rejection goes to `onStartError`, unless the child's exit caused it. */
  onSpawn(channel: Channel): Promise<void>;
  onStartError(error: unknown): void;
  /** The child has exited by itself. It is restarted unless this calls `stop`. */
  onExit(reason: string): void;
}

/** A killed process with a thread stuck on a hung disk cannot be reaped, so no `exit` event comes. */
export function isZombie(pid: number): boolean {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    return stat[stat.lastIndexOf(')') + 2] === 'Z';
  } catch {
    return false;
  }
}

/** A child process that is restarted whenever it exits, always from the same package snapshot. */
export class SupervisedProcess<Methods extends Handlers<Methods>, Events extends Handlers<Events>> {
  /** The link to the latest child. It drops events while that child is dead. */
  channel?: RpcChannel<Methods, Events>;
  private child?: ChildProcess;
  private isStopped = false;
  private restartTimer?: NodeJS.Timeout;
  private startTime = 0;
  private earlyExitCount = 0;

  constructor(private readonly options: SupervisedProcessOptions<RpcChannel<Methods, Events>>) {}

  get pid(): number | null {
    return this.child?.pid ?? null;
  }

  start(): void {
    const { name, script, snapshot, capabilities, inheritedFds = [], events } = this.options;
    const bootstrapCode = createBootstrapCode({ ...snapshot, fd: SNAPSHOT_FD }, script);
    const child = spawnWithCapabilities(capabilities, () =>
      spawn(RUNNING_RUNTIME, [`--title=midfs ${name}`, '--input-type=commonjs', '--eval', bootstrapCode], {
        stdio: ['ignore', 1, 2, 'ipc', snapshot.fd, ...inheritedFds],
        // In its own session, so that a terminal's signals reach only the supervisor.
        detached: true,
        argv0: process.execPath,
        cwd: '/',
      }),
    );
    let failure: string | undefined;
    this.child = child;
    this.startTime = performance.now();
    child.on('error', (error) => this.handleExit(child, error.message));
    // Unlike `exit`, this follows the child's last message.
    child.on('close', (status, signal) => this.handleExit(child, signal ?? failure ?? `status ${status}`));
    const failed: FailureEvents['failed'] = (message) => {
      failure = message;
    };
    this.channel = new RpcChannel(initiateHandshake(createProcessTransport(child)), {
      events: { ...events, failed },
    });
    this.options.onSpawn(this.channel).catch((error) => {
      if (getErrorCode(error) !== 'disconnected') this.options.onStartError(error);
    });
  }

  /** Must be called periodically. */
  checkLiveness(): void {
    const { child } = this;
    if (child?.pid === undefined || !isZombie(child.pid)) return;
    setTimeout(() => this.handleExit(child, 'with a thread still blocked in the kernel'), REAP_DELAY_MS);
  }

  /** Kills the child and starts its successor, without waiting for an exit that a hung disk may prevent. */
  restart(reason: string): void {
    this.child?.kill('SIGKILL');
    if (this.child) this.handleExit(this.child, reason);
  }

  /** Resolves when the child has exited, or has outlasted SIGKILL. */
  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.restartTimer);
    await this.killAndWait('SIGTERM', SIGTERM_TIMEOUT_MS);
    await this.killAndWait('SIGKILL', SIGKILL_TIMEOUT_MS);
    if (this.child) this.handleExit(this.child, 'abandoned');
  }

  private async killAndWait(signal: NodeJS.Signals, timeoutMs: number): Promise<void> {
    this.child?.kill(signal);
    for (let elapsedMs = 0; this.child && elapsedMs < timeoutMs; elapsedMs += EXIT_POLL_INTERVAL_MS) {
      await sleep(EXIT_POLL_INTERVAL_MS);
      this.checkLiveness();
    }
  }

  private handleExit(child: ChildProcess, reason: string): void {
    if (this.child !== child) return;
    this.child = undefined;
    this.channel?.close();
    child.unref();
    child.channel?.unref();
    if (!this.isStopped) this.options.onExit(reason);
    if (this.isStopped) return;
    logMessage(`the ${this.options.name} exited (${reason}); restarting it`);
    const isEarlyExit = performance.now() - this.startTime < MIN_HEALTHY_UPTIME_MS;
    this.earlyExitCount = isEarlyExit ? this.earlyExitCount + 1 : 0;
    const delayMs = Math.min(MAX_RESTART_DELAY_MS, MIN_RESTART_DELAY_MS * (2 ** this.earlyExitCount - 1));
    this.restartTimer = setTimeout(() => this.start(), delayMs);
  }
}
