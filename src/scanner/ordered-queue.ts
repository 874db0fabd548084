type Step = () => void;

/** Runs steps in insertion order, regardless of the order in which they become ready. */
export class OrderedQueue {
  private readonly slots: { step?: Step }[] = [];
  private waiter?: { maxLength: number; resolve(): void };
  private failure?: { error: unknown };

  get length(): number {
    return this.slots.length;
  }

  add(step: Step): void {
    this.slots.push({ step });
    this.runReadySteps();
  }

  /** Reserves a slot for `onResult`. `result` must not reject. */
  addWhenResolved<Result>(result: Promise<Result>, onResult: (result: Result) => void): void {
    const slot: { step?: Step } = {};
    this.slots.push(slot);
    void result.then((value) => {
      slot.step = () => onResult(value);
      this.runReadySteps();
    });
  }

  /** Waits until at most `maxLength` steps remain. If a step threw, rethrows; no later step runs. */
  async waitForLength(maxLength: number): Promise<void> {
    if (!this.failure && this.slots.length > maxLength)
      await new Promise<void>((resolve) => {
        this.waiter = { maxLength, resolve };
      });
    if (this.failure) throw this.failure.error;
  }

  /** Discards the remaining steps, and makes `waitForLength` throw `error`. */
  abort(error: unknown): void {
    this.failure ??= { error };
    this.waiter?.resolve();
  }

  private runReadySteps(): void {
    try {
      while (!this.failure && this.slots[0]?.step) this.slots.shift()?.step?.();
    } catch (error) {
      this.abort(error);
    }
    if (this.waiter && this.slots.length <= this.waiter.maxLength) this.waiter.resolve();
  }
}
