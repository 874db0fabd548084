import { setTimeout } from 'node:timers/promises';
import type { ClusterSettings } from '../model/settings.js';
import type { ClusterConnectionState } from '../model/status.js';
import { logMessage } from '../util/log.js';
import type { ClusterContext } from './cluster-context.js';
import { EtcdClient, formatEtcdError } from './etcd-client.js';
import { EtcdWatcher } from './etcd-watcher.js';
import type { HostLease } from './host-lease.js';
import { OutboxPublisher } from './outbox-publisher.js';

const HEARTBEAT_INTERVAL_MS = 2000;
const MIN_RETRY_DELAY_MS = 100;
const MAX_RETRY_DELAY_MS = 3000;

/** Keeps this host synchronized with etcd. After any error, it reconnects to the next endpoint. */
export class ClusterConnection {
  readonly state: ClusterConnectionState = { phase: 'connecting', problem: null, lastResponseAt: null };
  private readonly closeController = new AbortController();
  private etcd?: EtcdClient;
  /** Errors from writes that a reachable etcd rejected, by component. */
  private readonly writeErrors = new Map<'lease' | 'publisher', string>();

  constructor(
    private readonly context: ClusterContext,
    private readonly lease: HostLease,
    private readonly settings: ClusterSettings,
  ) {}

  async run(): Promise<void> {
    const { endpoints } = this.settings;
    const { signal } = this.closeController;
    for (let attempt = 0, delayMs = MIN_RETRY_DELAY_MS; !signal.aborted; attempt++) {
      const endpoint = endpoints[attempt % endpoints.length] ?? '';
      const startTime = performance.now();
      const error = await this.runSession(endpoint).catch((cause: unknown) => cause);
      if (signal.aborted) return;
      const problem = `etcd at ${endpoint}: ${formatEtcdError(error)}`;
      if (attempt === 0 || this.state.phase === 'following')
        logMessage(`${problem}; serving the local catalog and retrying`);
      Object.assign(this.state, { phase: 'unreachable', problem });
      const wasStable =
        this.state.lastResponseAt !== null && performance.now() - startTime > 2 * HEARTBEAT_INTERVAL_MS;
      delayMs = wasStable ? MIN_RETRY_DELAY_MS : Math.min(delayMs * 2, MAX_RETRY_DELAY_MS / endpoints.length);
      await setTimeout(delayMs, undefined, { signal }).catch(() => {});
    }
  }

  /** No event is emitted after this call. */
  async close(): Promise<void> {
    const { etcd } = this;
    this.etcd = undefined;
    this.closeController.abort();
    if (etcd) await this.lease.revoke(etcd);
    etcd?.close();
  }

  /** Runs one connection until it throws. */
  private async runSession(endpoint: string): Promise<void> {
    const etcd = await EtcdClient.connect(endpoint, this.settings);
    this.etcd = etcd;
    const sessionController = new AbortController();
    const signal = AbortSignal.any([sessionController.signal, this.closeController.signal]);
    const nameAcquired = Promise.withResolvers<void>();
    const syncRecords = async () => {
      const watcher = new EtcdWatcher(this.context, etcd, signal);
      const revision = await watcher.loadSnapshot();
      logMessage(`sharing the library as ${this.context.host}, through ${endpoint}`);
      this.state.phase = 'following';
      this.setWriteError('publisher', undefined);
      const onWriteResult = (error?: unknown) => this.setWriteError('publisher', error);
      const publisher = new OutboxPublisher(this.context, etcd, signal, onWriteResult);
      await Promise.race([watcher.watchChanges(revision), nameAcquired.promise.then(() => publisher.run())]);
    };
    try {
      this.closeController.signal.throwIfAborted();
      await Promise.race([this.runHeartbeat(etcd, signal, nameAcquired.resolve), syncRecords()]);
    } finally {
      sessionController.abort();
      if (this.etcd === etcd) etcd.close();
      this.etcd = undefined;
    }
  }

  /** Renews the lease. Polling also detects a member without a quorum, whose watches stall with no error. */
  private async runHeartbeat(
    etcd: EtcdClient,
    signal: AbortSignal,
    onNameAcquired: () => void,
  ): Promise<void> {
    let hasAcquiredName = false;
    for (let revision = 0; ; await setTimeout(HEARTBEAT_INTERVAL_MS, undefined, { signal })) {
      await etcd.refreshToken();
      const leaseState = await this.lease.readState(etcd);
      signal.throwIfAborted();
      if (leaseState.revision < revision)
        throw new Error(`the revision decreased from ${revision} to ${leaseState.revision}`);
      revision = leaseState.revision;
      this.state.lastResponseAt = Date.now();
      if (this.state.phase !== 'following') this.state.phase = 'reading';
      if (leaseState.holder === 'other') {
        const conflictMessage = `another running host is named ${this.context.host}; give this one its own --host-name`;
        if (hasAcquiredName) throw new Error(conflictMessage);
        this.setWriteError('lease', conflictMessage);
        continue;
      }
      try {
        hasAcquiredName = (await this.lease.acquireOrRenew(etcd, leaseState)) || hasAcquiredName;
        if (hasAcquiredName) onNameAcquired();
        this.setWriteError('lease', undefined);
      } catch (error) {
        signal.throwIfAborted();
        this.setWriteError('lease', error);
      }
    }
  }

  /** A full or read-only etcd can still be watched, so a write error does not close the connection. */
  private setWriteError(component: 'lease' | 'publisher', error: unknown): void {
    const message = error === undefined ? undefined : `cannot publish to etcd: ${formatEtcdError(error)}`;
    if (message && ![...this.writeErrors.values()].includes(message)) logMessage(message);
    if (message) this.writeErrors.set(component, message);
    else this.writeErrors.delete(component);
    if (this.state.phase !== 'unreachable') this.state.problem = [...this.writeErrors.values()][0] ?? null;
  }
}
