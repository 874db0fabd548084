import { setImmediate, setTimeout } from 'node:timers/promises';
import { cidOf } from '../hashing/cid.js';
import type { OutboxMessage } from '../model/cluster-events.js';
import { getErrorMessage } from '../util/errors.js';
import type { ClusterContext } from './cluster-context.js';
import type { EtcdClient } from './etcd-client.js';
import { EtcdTransaction } from './etcd-transaction.js';
import { buildRecordKey } from './keys.js';
import { PrivateCopies } from './private-copies.js';
import { SyncPlan } from './sync-plan.js';

/** Concurrency lets the next transaction be planned while etcd syncs the previous one to disk. */
export const MAX_CONCURRENT_TRANSACTIONS = 4;
const MAX_MESSAGES_PER_TRANSACTION = 128;
const RETRY_DELAY_MS = 2000;

/**
 * Drains the outbox, for the lifetime of one connection. A message is removed only after the watcher has seen
 * its result and nothing is left to write, so any write that etcd loses is sent again.
 */
export class OutboxPublisher {
  /** The last sequence number read, for normal and for urgent messages. */
  private cursors: [number, number] = [0, 0];
  /** For each recently written midhash, the revision at which the watcher will see the write. */
  private readonly writeRevisions = new Map<string, number>();
  private readonly acceptedBatches = new Set<{ revision: number; messages: OutboxMessage[] }>();
  private readonly commitWaiters: (() => void)[] = [];
  private hasPostponedPlan = false;

  /** `onWriteResult` is called after each write, with the error if it failed. */
  constructor(
    private readonly context: ClusterContext,
    private readonly etcd: EtcdClient,
    private readonly signal: AbortSignal,
    private readonly onWriteResult: (error?: unknown) => void,
  ) {}

  /** Runs until `signal` aborts, then throws. */
  async run(): Promise<void> {
    const wakeWaiters = () => {
      for (const resolve of this.commitWaiters.splice(0)) resolve();
    };
    this.context.commitListeners.add(wakeWaiters);
    this.signal.addEventListener('abort', wakeWaiters);
    try {
      await Promise.all(Array.from({ length: MAX_CONCURRENT_TRANSACTIONS }, () => this.runPublishLoop()));
    } finally {
      this.context.commitListeners.delete(wakeWaiters);
    }
  }

  private async runPublishLoop(): Promise<void> {
    for (;;) {
      this.signal.throwIfAborted();
      const transaction = this.context.committedCatalog.withSnapshot(() => this.buildTransaction());
      if (!transaction) await new Promise<void>((resolve) => this.commitWaiters.push(resolve));
      else if (transaction.messages.length > 0) await this.sendTransaction(transaction);
      else await setImmediate();
    }
  }

  /** Returns undefined if no message can be processed before the next commit. */
  private buildTransaction(): EtcdTransaction | undefined {
    const { committedCatalog, eventSink } = this.context;
    const { outbox, state, sources } = committedCatalog;
    if (this.hasPostponedPlan && !sources.hasUnscannedSource()) this.resetCursors();
    const revision = state.getValue('revision') ?? 0;
    const transaction = new EtcdTransaction(revision, this.etcd.prefixBytes);
    const completedMessages = this.takeConfirmedMessages(revision);
    let messageCount = 0;
    for (; messageCount < MAX_MESSAGES_PER_TRANSACTION; messageCount++) {
      const message =
        outbox.findNextMessage(1, this.cursors[1]) ?? outbox.findNextMessage(0, this.cursors[0]);
      // Wait until the watcher has seen the previous write, which the new plan may have to revert.
      if (!message || (this.writeRevisions.get(message.midhash) ?? 0) > revision) break;
      const plan = this.createPlan(message);
      if (plan && plan.steps.length > 0) {
        if (!transaction.tryAddPlan(message, plan)) break;
        this.writeRevisions.set(message.midhash, Number.POSITIVE_INFINITY);
      } else {
        this.writeRevisions.delete(message.midhash);
        if (!plan?.isPostponed) completedMessages.push(message);
      }
      this.cursors[message.urgent] = message.sequenceNumber;
    }
    if (completedMessages.length > 0) eventSink.acknowledgeMessages(completedMessages);
    return messageCount > 0 ? transaction : undefined;
  }

  /** Removes and returns the messages whose last write is at or before `revision`. */
  private takeConfirmedMessages(revision: number): OutboxMessage[] {
    const confirmedBatches = [...this.acceptedBatches].filter((batch) => batch.revision <= revision);
    for (const batch of confirmedBatches) this.acceptedBatches.delete(batch);
    const messages = confirmedBatches.flatMap((batch) => batch.messages);
    for (const { midhash } of messages)
      if ((this.writeRevisions.get(midhash) ?? 0) <= revision) this.writeRevisions.delete(midhash);
    return messages;
  }

  /** Warns and returns undefined on error, so that one invalid record does not block the others. */
  private createPlan({ midhash }: OutboxMessage): SyncPlan | undefined {
    const { committedCatalog, eventSink, host, logWarning, publishesPrivateFiles } = this.context;
    try {
      const privateCopies = new PrivateCopies(committedCatalog, midhash, publishesPrivateFiles);
      const plan = new SyncPlan(committedCatalog, host, midhash, privateCopies, logWarning);
      if (plan.shouldYieldMidhash) eventSink.yieldMidhash(midhash);
      this.hasPostponedPlan ||= plan.isPostponed;
      return plan;
    } catch (error) {
      return void logWarning(buildRecordKey(cidOf('midhash', midhash)), getErrorMessage(error));
    }
  }

  private async sendTransaction(transaction: EtcdTransaction): Promise<void> {
    const { messages, completedMessages, resultingRecords, writes, guards } = transaction;
    const { expectedRecords, eventSink } = this.context;
    for (const record of resultingRecords) expectedRecords.set(record.id, record);
    try {
      const revision = await this.etcd.writeKeys(writes, guards);
      this.signal.throwIfAborted();
      for (const { midhash } of messages)
        if (this.writeRevisions.has(midhash)) this.writeRevisions.set(midhash, revision ?? 0);
      if (revision === undefined) eventSink.requeueMessages(messages);
      else this.acceptedBatches.add({ revision, messages: completedMessages });
      this.onWriteResult();
    } catch (error) {
      this.signal.throwIfAborted();
      this.onWriteResult(error);
      await setTimeout(RETRY_DELAY_MS, undefined, { signal: this.signal });
      this.writeRevisions.clear();
      this.resetCursors();
    }
  }

  private resetCursors(): void {
    this.cursors = [0, 0];
    this.hasPostponedPlan = false;
  }
}
