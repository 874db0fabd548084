const MAX_IDLE_MS = 3600 * 1000;

/** Calls `dispatch` when work may have arrived, and at the time that it last returned. */
export class Dispatcher {
  private readonly waiters = new Set<{ isDone(): boolean; resolve(): void }>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly dispatch: (now: number) => (number | undefined)[],
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => {
      clearTimeout(this.timer);
      for (const { resolve } of this.waiters) resolve();
    });
  }

  notifyWorkAvailable(): void {
    this.scheduleDispatch(0);
  }

  /** Tests `isDone` after each dispatch. It also resolves if `signal` aborts, or if the service closes. */
  async waitUntil(isDone: () => boolean, signal?: AbortSignal): Promise<void> {
    if (this.signal.aborted || signal?.aborted) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    const waiter = { isDone, resolve: () => resolve() };
    this.waiters.add(waiter);
    signal?.addEventListener('abort', waiter.resolve);
    this.notifyWorkAvailable();
    await promise;
    signal?.removeEventListener('abort', waiter.resolve);
    this.waiters.delete(waiter);
  }

  private scheduleDispatch(delayMs: number): void {
    clearTimeout(this.timer);
    if (this.signal.aborted) return;
    this.timer = setTimeout(() => {
      const now = Date.now();
      const times = this.dispatch(now).filter((time) => time !== undefined);
      for (const { isDone, resolve } of this.waiters) if (isDone()) resolve();
      this.scheduleDispatch(Math.max(0, Math.min(...times, now + MAX_IDLE_MS) - now));
    }, delayMs);
  }
}
