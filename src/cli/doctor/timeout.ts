import { setTimeout as sleep } from 'node:timers/promises';

export const CHECK_TIMEOUT_SECONDS = 5;

/** Resolves to `'timeout'` after `CHECK_TIMEOUT_SECONDS`. It abandons `promise`, which may never settle. */
export const withCheckTimeout = <Result>(promise: Promise<Result>) =>
  Promise.race([promise, sleep(CHECK_TIMEOUT_SECONDS * 1000, 'timeout' as const, { ref: false })]);
