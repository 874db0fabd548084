import type { MidfsError } from '../util/errors.js';
import { findFullDiskProblem } from '../util/free-space.js';
import { logMessage } from '../util/log.js';
import type { Indexer } from './indexer.js';

const MIN_RETRY_DELAY_MS = 1000;
/** Each attempt rescans the sources, so attempts slow down if writes fail although there is free space. */
const MAX_RETRY_DELAY_MS = 10 * 60_000;

/** Suspends a daemon's indexing while the catalog cannot be written. The saved tree stays served. */
export class WriteRecovery {
  private retryTimer?: NodeJS.Timeout;
  private retryDelayMs = MIN_RETRY_DELAY_MS;
  private resumedAt = Number.NEGATIVE_INFINITY;

  /** `onChange` must stop or start whatever else writes, as `indexer.writeFailure` requires. */
  constructor(
    private readonly indexer: Indexer,
    private readonly onChange: () => Promise<void>,
  ) {}

  suspendIndexing(failure: MidfsError): void {
    if (this.indexer.writeFailure) return;
    logMessage(`indexing is suspended: ${failure.message}`);
    this.indexer.suspendWriting(failure);
    const isRepeated = performance.now() - this.resumedAt < MAX_RETRY_DELAY_MS;
    this.retryDelayMs = isRepeated ? Math.min(2 * this.retryDelayMs, MAX_RETRY_DELAY_MS) : MIN_RETRY_DELAY_MS;
    this.scheduleRetry(this.retryDelayMs);
    void this.onChange();
  }

  /** Does nothing unless indexing is suspended and the disk has free space. */
  async tryResumeIndexing(): Promise<void> {
    const { indexer } = this;
    if (!indexer.writeFailure) return;
    if (findFullDiskProblem(indexer.settings.stateDirectory)) return this.scheduleRetry(MIN_RETRY_DELAY_MS);
    logMessage('resuming indexing');
    this.resumedAt = performance.now();
    indexer.resumeWriting();
    await this.onChange();
  }

  private scheduleRetry(delayMs: number): void {
    clearTimeout(this.retryTimer);
    this.retryTimer = setTimeout(() => this.tryResumeIndexing(), delayMs);
  }
}
