import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HookConfig } from '../contracts/hook-config-schema.js';
import { getErrorMessage } from '../util/errors.js';
import { logMessage } from '../util/log.js';
import type { ChangeBatch } from './change-batch.js';

const MIN_RETRY_DELAY_MS = 1000;
const MAX_RETRY_DELAY_MS = 300_000;

/** Runs `wait` with no timeout, and then starts the timeout again. It is for a target that reports being busy. */
export type TimeoutSuspender = (wait: () => Promise<void>) => Promise<void>;

export interface HookTarget {
  /** Identifies the hook in log lines, so it must not contain a secret. */
  name: string;
  timing: Pick<HookConfig, 'debounce' | 'longest-wait' | 'timeout'>;
  /** Resolves with all undelivered changes, once they are visible in the mount. */
  collectChanges(signal: AbortSignal): Promise<ChangeBatch>;
  /** Rejects if the target may not have received `batch`. The error message is logged. */
  deliverChanges(batch: ChangeBatch, signal: AbortSignal, suspendTimeout: TimeoutSuspender): Promise<void>;
  onDelivered(batch: ChangeBatch): void;
}

/** Delivers debounced changes to one hook, one batch at a time, and retries with exponential backoff. */
export class HookDispatcher {
  private readonly wakeEmitter = new EventEmitter();
  private readonly abortController = new AbortController();
  private readonly loopPromise: Promise<void>;
  /** The `performance.now()` times of the first and last undelivered changes. */
  private pendingTimes?: { first: number; last: number };

  constructor(private readonly target: HookTarget) {
    this.loopPromise = this.runDeliveryLoop().catch((error) => {
      if (!this.abortController.signal.aborted) throw error;
    });
  }

  /** Call this when a file is added or removed. It restarts the debounce interval. */
  scheduleDelivery(): void {
    const now = performance.now();
    this.pendingTimes = { first: this.pendingTimes?.first ?? now, last: now };
    this.wakeEmitter.emit('wake');
  }

  /** Aborts any delivery in progress, without advancing the hook's cursor. */
  close(): Promise<void> {
    this.abortController.abort();
    return this.loopPromise;
  }

  private async runDeliveryLoop(): Promise<void> {
    const { signal } = this.abortController;
    const { debounce: debounceSeconds, 'longest-wait': maxWaitSeconds } = this.target.timing;
    for (;;) {
      if (!this.pendingTimes) {
        await once(this.wakeEmitter, 'wake', { signal });
        continue;
      }
      const { first, last } = this.pendingTimes;
      const remainingMs =
        Math.min(last + debounceSeconds * 1000, first + maxWaitSeconds * 1000) - performance.now();
      if (remainingMs > 0) await sleep(remainingMs, undefined, { signal });
      else await this.deliverWithRetry();
    }
  }

  private async deliverWithRetry(): Promise<void> {
    const { signal } = this.abortController;
    const { name } = this.target;
    let lastLoggedError: string | undefined;
    for (let delayMs = MIN_RETRY_DELAY_MS; ; delayMs = Math.min(2 * delayMs, MAX_RETRY_DELAY_MS)) {
      this.pendingTimes = undefined;
      const batch = await this.target.collectChanges(signal);
      const errorMessage = batch.files?.length === 0 ? undefined : await this.tryDeliver(batch);
      if (errorMessage === undefined) {
        this.target.onDelivered(batch);
        if (lastLoggedError !== undefined) logMessage(`the hook ${name} has recovered`);
        return;
      }
      signal.throwIfAborted();
      if (errorMessage !== lastLoggedError)
        logMessage(`the hook ${name} failed and will be retried: ${errorMessage}`);
      lastLoggedError = errorMessage;
      await sleep(delayMs, undefined, { signal });
    }
  }

  /** Returns the error message, or undefined on success. */
  private async tryDeliver(batch: ChangeBatch): Promise<string | undefined> {
    const { timeout } = this.target.timing;
    this.abortController.signal.throwIfAborted();
    const timeoutController = new AbortController();
    const startTimer = () => setTimeout(() => timeoutController.abort(), timeout * 1000);
    let timer = startTimer();
    const suspendTimeout: TimeoutSuspender = async (wait) => {
      clearTimeout(timer);
      await wait();
      timer = startTimer();
    };
    try {
      const signal = AbortSignal.any([this.abortController.signal, timeoutController.signal]);
      await this.target.deliverChanges(batch, signal, suspendTimeout);
      return undefined;
    } catch (error) {
      return timeoutController.signal.aborted
        ? `the delivery exceeded its timeout of ${timeout} s; check the target, or raise timeout`
        : getErrorMessage(error);
    } finally {
      clearTimeout(timer);
    }
  }
}
