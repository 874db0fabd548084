import { MIB } from '../hashing/sampling.js';
import { type PeerFile, requestRange } from './peer-request.js';

/** The range size starts small, so that a seek is cheap, and doubles while reads are sequential. */
const MIN_RANGE_BYTES = MIB / 4;
const MAX_RANGE_BYTES = 16 * MIB;
/** Enough for a player that reads video and audio at different offsets. */
const MAX_RANGES = 6;
/** A slow connection delivers many small chunks, and `writev` accepts a limited number of buffers. */
const MAX_PARTS = 64;

/** A requested byte range. Its received prefix is readable while the rest is in flight. */
class PrefetchRange {
  /** Whether it was requested before any read needed it. */
  isSpeculative = false;
  consumedBytes = 0;
  error?: unknown;
  /** Not concatenated, because copying the chunks would cost as much as receiving them. */
  private readonly chunks: Buffer[] = [];
  private receivedBytes = 0;
  private readonly waiters = new Set<{
    requiredBytes: number;
    resolve(): void;
    reject(error: unknown): void;
  }>();
  private readonly abortController = new AbortController();

  constructor(
    file: PeerFile,
    readonly start: number,
    readonly end: number,
    timeoutSeconds: number,
  ) {
    const onBytes = (bytes: Buffer) => {
      this.chunks.push(bytes);
      this.receivedBytes += bytes.length;
      this.settleWaiters();
    };
    requestRange(file, {
      start,
      end,
      timeoutSeconds,
      signal: this.abortController.signal,
      onBytes,
    }).catch((error) => {
      this.error = error;
      this.settleWaiters();
    });
  }

  get length(): number {
    return this.end - this.start;
  }

  /** Minimum-size ranges are kept, because players reread a file's header and index. */
  get isEvictable(): boolean {
    return this.length > MIN_RANGE_BYTES && this.consumedBytes >= this.length;
  }

  get hasWaiters(): boolean {
    return this.waiters.size > 0;
  }

  async readParts(start: number, end: number): Promise<Buffer[]> {
    const requiredBytes = end - this.start;
    this.consumedBytes += end - start;
    if (requiredBytes > this.receivedBytes)
      await new Promise<void>((resolve, reject) => this.waiters.add({ requiredBytes, resolve, reject }));
    const parts: Buffer[] = [];
    let offset = this.start;
    for (const chunk of this.chunks) {
      if (offset >= end) break;
      if (offset + chunk.length > start)
        parts.push(chunk.subarray(Math.max(0, start - offset), end - offset));
      offset += chunk.length;
    }
    return parts.length > MAX_PARTS ? [Buffer.concat(parts)] : parts;
  }

  cancel(): void {
    if (this.receivedBytes < this.length) this.abortController.abort();
  }

  private settleWaiters(): void {
    for (const waiter of this.waiters) {
      if (waiter.requiredBytes <= this.receivedBytes) waiter.resolve();
      else if (this.error) waiter.reject(this.error);
      else continue;
      this.waiters.delete(waiter);
    }
  }
}

/** Reads a peer's file with range requests, and prefetches one range for each sequential reader. */
export class ReadAhead {
  /** In least recently used order. */
  private readonly ranges = new Set<PrefetchRange>();

  constructor(
    private readonly file: PeerFile,
    public timeoutSeconds: number,
  ) {}

  /** Returns the bytes of a range that lies within the file. The returned buffers are never reused. */
  async read(position: number, length: number): Promise<Buffer[]> {
    const end = position + length;
    const parts: Promise<Buffer[]>[] = [];
    for (let offset = position; offset < end;) {
      const range =
        this.findRange(offset) ?? this.fetchRange(offset, Math.max(end - offset, MIN_RANGE_BYTES));
      this.ranges.delete(range);
      this.ranges.add(range);
      parts.push(range.readParts(offset, Math.min(end, range.end)));
      offset = range.end;
      const isSequential = range.isSpeculative || range.consumedBytes * 2 >= range.length;
      // Until the first response supplies the ETag, a second request could return a different version.
      if (isSequential && this.file.etag && offset < this.file.size && !this.findRange(offset))
        this.fetchRange(offset, Math.min(range.length * 2, MAX_RANGE_BYTES)).isSpeculative = true;
    }
    this.evictRanges();
    return (await Promise.all(parts)).flat();
  }

  close(): void {
    for (const range of this.ranges) range.cancel();
    this.ranges.clear();
  }

  /** Skips failed ranges, so that they are requested again. */
  private findRange(position: number): PrefetchRange | undefined {
    for (const range of this.ranges)
      if (range.start <= position && position < range.end && !range.error) return range;
    return undefined;
  }

  private fetchRange(start: number, length: number): PrefetchRange {
    const range = new PrefetchRange(
      this.file,
      start,
      Math.min(start + length, this.file.size),
      this.timeoutSeconds,
    );
    this.ranges.add(range);
    return range;
  }

  private evictRanges(): void {
    for (const range of this.ranges) {
      if (range.hasWaiters || (this.ranges.size <= MAX_RANGES && !range.isEvictable)) continue;
      range.cancel();
      this.ranges.delete(range);
    }
  }
}
