// Shared memory through which the main thread throttles, pauses or cancels a worker during a read.
import { sendHeartbeat } from '../ipc/worker.js';
import { MidfsError } from '../util/errors.js';

const COMMAND_CODES = { run: 0, pause: 1, cancel: 2 } as const;

export interface ThrottleState {
  command: keyof typeof COMMAND_CODES;
  /** The limit for the whole disk, or undefined for no limit. */
  bytesPerSecond: number | undefined;
  /** True if the file may be in playback, so that its pages must not be evicted from the page cache. */
  keepCached: boolean;
  /** True if the job is paused or slowed in favor of other I/O on the disk. */
  isYielding?: boolean;
}

/** The monotonic time, in nanoseconds, up to which a disk's workers have reserved its bandwidth. */
type RateLimitClock = BigInt64Array;

export interface SharedThrottle {
  cells: BigInt64Array;
  clock: RateLimitClock;
}

const CELL_INDEX = { command: 0, rate: 1, keepCached: 2, bytesRead: 3 };
const HEARTBEAT_INTERVAL_MS = 500;
/** Time spent reading and hashing is deducted from the delay. The cap prevents a burst after idling. */
const MAX_CREDIT_NS = 100_000_000n;

const allocateSharedCells = (count: number) => new BigInt64Array(new SharedArrayBuffer(8 * count));

export const createRateLimitClock = (): RateLimitClock => allocateSharedCells(1);

export const createSharedThrottle = (clock: RateLimitClock): SharedThrottle => ({
  cells: allocateSharedCells(4),
  clock,
});

export function setThrottle({ cells }: SharedThrottle, state: ThrottleState): void {
  Atomics.store(cells, CELL_INDEX.rate, BigInt(Math.ceil(state.bytesPerSecond ?? 0)));
  Atomics.store(cells, CELL_INDEX.keepCached, BigInt(state.keepCached));
  Atomics.store(cells, CELL_INDEX.command, BigInt(COMMAND_CODES[state.command]));
  Atomics.notify(cells, CELL_INDEX.command);
}

export const getBytesRead = ({ cells }: SharedThrottle) => Number(Atomics.load(cells, CELL_INDEX.bytesRead));

export const shouldKeepCached = ({ cells }: SharedThrottle) =>
  Atomics.load(cells, CELL_INDEX.keepCached) !== 0n;

/** Returns the monotonic time at which the rate limit allows `byteCount` more bytes. */
function reserveBandwidth(clock: RateLimitClock, byteCount: number, rate: bigint): bigint {
  for (;;) {
    const reservedUntil = Atomics.load(clock, 0);
    const idleNs = process.hrtime.bigint() - reservedUntil;
    const unusedNs = idleNs > MAX_CREDIT_NS ? idleNs - MAX_CREDIT_NS : 0n;
    const deadline = reservedUntil + unusedNs + (BigInt(byteCount) * 1_000_000_000n) / rate;
    if (Atomics.compareExchange(clock, 0, reservedUntil, deadline) === reservedUntil) return deadline;
  }
}

/**
 * Called by a worker after each read. Blocks while paused or over the rate limit, and throws code `cancelled`
 * if the job is cancelled.
 */
export function waitForThrottle({ cells, clock }: SharedThrottle, byteCount: number): void {
  Atomics.add(cells, CELL_INDEX.bytesRead, BigInt(byteCount));
  const rate = Atomics.load(cells, CELL_INDEX.rate);
  const deadline = rate > 0n && byteCount > 0 ? reserveBandwidth(clock, byteCount, rate) : 0n;
  for (;;) {
    sendHeartbeat();
    const command = Atomics.load(cells, CELL_INDEX.command);
    if (Number(command) === COMMAND_CODES.cancel)
      throw new MidfsError('cancelled', 'the analysis was cancelled');
    // A rate change discards the delay that was computed for the previous rate.
    const delayMs =
      Atomics.load(cells, CELL_INDEX.rate) === rate ? Number(deadline - process.hrtime.bigint()) / 1e6 : 0;
    if (Number(command) === COMMAND_CODES.run && delayMs <= 0) return;
    const timeoutMs = delayMs > 0 ? Math.min(delayMs, HEARTBEAT_INTERVAL_MS) : HEARTBEAT_INTERVAL_MS;
    Atomics.wait(cells, CELL_INDEX.command, command, timeoutMs);
  }
}
