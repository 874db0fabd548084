import type { ClusterRecord, OutboxMessage } from '../model/cluster-events.js';
import { type KeyWrite, type RevisionGuard, TRANSACTION_LIMITS } from './etcd-client.js';
import { buildRecordKey } from './keys.js';
import type { SyncPlan, SyncStep } from './sync-plan.js';

/** The encoding overhead of each key in a request. */
const KEY_OVERHEAD_BYTES = 16;

/** Collects sync plans into one transaction, within etcd's limits. */
export class EtcdTransaction {
  readonly messages: OutboxMessage[] = [];
  readonly writes: KeyWrite[] = [];
  /** The messages that these writes complete, and the resulting records. */
  readonly completedMessages: OutboxMessage[] = [];
  readonly resultingRecords: ClusterRecord[] = [];
  private readonly guardedRecordIds = new Set<string>();
  private byteCount = 0;

  /** `revision` is the revision of the records on which the plans are based. */
  constructor(
    private readonly revision: number,
    private readonly prefixBytes: number,
  ) {}

  get guards(): RevisionGuard[] {
    return [...this.guardedRecordIds].map((id) => ({ key: buildRecordKey(id), revision: this.revision }));
  }

  /** Returns false if `plan` must wait for the next transaction. The first plan may be added in part. */
  tryAddPlan(message: OutboxMessage, plan: SyncPlan): boolean {
    const recordIds = [...plan.records.keys()];
    // etcd rejects a transaction that writes a key twice.
    const isDisjoint = !recordIds.some((id) => this.guardedRecordIds.has(id));
    const hasCapacity =
      this.guardedRecordIds.size + recordIds.length <= TRANSACTION_LIMITS.operations &&
      this.canFit(plan.steps.flat());
    if (this.messages.length > 0 && !(isDisjoint && hasCapacity)) return false;
    for (const step of plan.steps) {
      if (this.writes.length > 0 && !this.canFit(step)) break;
      this.writes.push(...step);
      this.byteCount += this.getStepSize(step);
    }
    for (const id of recordIds)
      if (id === plan.midhashRecord.id || this.hasWriteToRecord(id)) this.guardedRecordIds.add(id);
    this.messages.push(message);
    if (hasCapacity && plan.resultingRecords.length > 0) {
      this.completedMessages.push(message);
      this.resultingRecords.push(...plan.resultingRecords);
    }
    return true;
  }

  private hasWriteToRecord(id: string): boolean {
    return this.writes.some(([key]) => key.startsWith(buildRecordKey(id)));
  }

  private canFit(step: SyncStep): boolean {
    return (
      this.writes.length + step.length <= TRANSACTION_LIMITS.operations &&
      this.byteCount + this.getStepSize(step) <= TRANSACTION_LIMITS.bytes
    );
  }

  private getStepSize(step: SyncStep): number {
    const overhead = this.prefixBytes + KEY_OVERHEAD_BYTES;
    return step.reduce(
      (sum, [key, value]) => sum + overhead + key.length + Buffer.byteLength(value ?? ''),
      0,
    );
  }
}
