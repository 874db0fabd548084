import { setTimeout } from 'node:timers/promises';
import type { Indexer } from './indexer.js';

/** Bounds the time that a command waits for a FUSE server that is being restarted. */
const APPLY_TIMEOUT_MS = 5000;
const POLL_INTERVAL_MS = 2;

/** Notifies the FUSE server when the change log grows, and tracks the last change that it has applied. */
export class ChangeLogPublisher {
  private publishedChangeNumber = -1;
  private appliedChangeNumber = 0;

  constructor(
    private readonly indexer: Indexer,
    private readonly notifyCommit: () => void,
  ) {}

  publishChanges(): void {
    const latestChangeNumber = this.indexer.catalog.changes.getLatestNumber();
    if (latestChangeNumber === this.publishedChangeNumber) return;
    this.publishedChangeNumber = latestChangeNumber;
    this.notifyCommit();
    if (!this.indexer.settings.mount) this.markApplied(latestChangeNumber);
  }

  markApplied(changeNumber: number): void {
    if (changeNumber <= this.appliedChangeNumber) return;
    this.appliedChangeNumber = changeNumber;
    if (!this.indexer.writeFailure) this.indexer.library.trimChangeLog(changeNumber);
  }

  /** Resolves once the mount reflects every commit so far, so that a script can read it after a command. */
  async waitUntilApplied(): Promise<void> {
    const [changeNumber, deadline] = [this.publishedChangeNumber, performance.now() + APPLY_TIMEOUT_MS];
    while (this.appliedChangeNumber < changeNumber && performance.now() < deadline)
      await setTimeout(POLL_INTERVAL_MS);
  }
}
