import { setTimeout as sleep } from 'node:timers/promises';

export interface WaitOptions {
  timeoutMs?: number;
  intervalMs?: number;
  /** Describes the condition in the timeout error. The default is its source code. */
  describe?: () => string;
}

/** Polls `condition` and returns its first truthy result. An error from `condition` ends the wait. */
export async function waitUntil<Result>(
  condition: () => Result | Promise<Result>,
  { timeoutMs = 30_000, intervalMs = 5, describe = () => String(condition) }: WaitOptions = {},
): Promise<NonNullable<Result>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const result = await condition();
    if (result) return result;
    if (performance.now() > deadline)
      throw new Error(`timed out after ${timeoutMs} ms waiting for ${describe()}`);
    await sleep(intervalMs);
  }
}

export async function measureSeconds(operation: () => unknown): Promise<number> {
  const startTime = performance.now();
  await operation();
  return (performance.now() - startTime) / 1000;
}
