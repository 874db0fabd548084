import type { ReadStatus } from './request.js';

const TIMEOUT_MS = 0.1;
const MAX_BACKOFF_EXPONENT = 6;

/**
 * Polls briefly for a client's next request, because a thread wake-up takes longer than a reply. Polling is
 * wasted on a slow client, and delays one that waits for this core, so it backs off while it keeps failing.
 */
export class BusyPoller {
  private failureCount = 0;
  private skipCount = 0;

  constructor(private readonly readRequest: () => ReadStatus) {}

  pollRequest(): ReadStatus {
    if (this.skipCount-- > 0) return 'empty';
    const deadline = performance.now() + TIMEOUT_MS;
    do {
      const status = this.readRequest();
      if (status === 'empty') continue;
      this.failureCount = 0;
      return status;
    } while (performance.now() < deadline);
    this.skipCount = 2 ** Math.min(this.failureCount++, MAX_BACKOFF_EXPONENT) - 1;
    return 'empty';
  }
}
