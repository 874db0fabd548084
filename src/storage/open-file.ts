import type { MidfsError } from '../util/errors.js';
import type { ContentReader } from './content-reader.js';
import { readIntoPooledBuffer } from './pooled-read.js';

export interface FailoverProvider {
  /** Opens another copy with identical content, or returns undefined if none opens. */
  openFallback(failedReader: ContentReader, triedCopyIds: number[]): Promise<ContentReader | undefined>;
  reportReadError(reader: ContentReader, cause: unknown): MidfsError;
  onClose(): void;
}

/** An open file that fails over between copies. Every read returns correct data or throws a `MidfsError`. */
export class OpenFile {
  readonly size: number;
  /** Kept open, because calls on them may still be pending and their file descriptors must not be reused. */
  private readonly failedReaders: ContentReader[] = [];
  private pendingFailover?: Promise<void>;
  /** One for the owner until `close`, plus one for each pending call. */
  private referenceCount = 1;
  private isClosed = false;

  constructor(
    /** The reader of the current copy. */
    public reader: ContentReader,
    private readonly failoverProvider: FailoverProvider,
  ) {
    this.size = reader.stat.size;
  }

  /** Returns `requestedLength`, limited to the bytes between `position` and the end of the file. */
  clampLength(position: number, requestedLength: number): number {
    return Math.max(0, Math.min(requestedLength, this.size - position));
  }

  /** Fills `target` from a range within the file without blocking, or returns false. */
  tryRead(target: Uint8Array, position: number): boolean {
    return !this.isClosed && this.reader.tryRead?.(target, position) === true;
  }

  /** Returns the number of bytes read, which is less than `target.length` only at the end of the file. */
  read(target: Uint8Array, position: number): Promise<number> {
    const length = this.clampLength(position, target.length);
    return this.runWithFailover(async (reader) => {
      await readIntoPooledBuffer(reader, position, length, (bytes) => target.set(bytes));
      return length;
    });
  }

  /**
   * Reads a range within the file directly into shared memory from `acquireBuffer`. Each attempt acquires its
   * own buffer, and only the returned one may be reused.
   */
  readIntoSharedBuffer(
    position: number,
    length: number,
    acquireBuffer: () => Uint8Array,
  ): Promise<Uint8Array> {
    return this.runWithFailover(async (reader) => {
      const part = acquireBuffer().subarray(0, length);
      await reader.read(part, position);
      return part;
    });
  }

  /** Writes `header` and a range within the file to `outputFd` in one system call. */
  writeRangeToFd(position: number, length: number, outputFd: number, header: number[]): Promise<void> {
    return this.runWithFailover((reader) => reader.writeRangeToFd(position, length, outputFd, header));
  }

  /** Revalidates the copy for an additional handle. `isPinned` disables failover. */
  revalidate(isPinned: boolean): Promise<void> {
    return this.runWithFailover((reader) => reader.revalidate(), isPinned);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.releaseReference();
  }

  private async runWithFailover<Result>(
    operation: (reader: ContentReader) => Promise<Result>,
    isPinned = false,
  ): Promise<Result> {
    if (this.isClosed) throw new Error(`the file of copy ${this.reader.copy.id} is already closed`);
    this.referenceCount++;
    try {
      for (;;) {
        const { reader } = this;
        try {
          return await operation(reader);
        } catch (cause) {
          const error = this.failoverProvider.reportReadError(reader, cause);
          if (!isPinned && this.reader === reader) await this.switchToFallback();
          if (this.reader === reader) throw error;
        }
      }
    } finally {
      this.releaseReference();
    }
  }

  /** Concurrent failed reads share one failover. */
  private switchToFallback(): Promise<void> {
    const triedCopyIds = [this.reader, ...this.failedReaders].map(({ copy }) => copy.id);
    this.pendingFailover ??= this.failoverProvider
      .openFallback(this.reader, triedCopyIds)
      .then((fallbackReader) => {
        if (!fallbackReader) return;
        this.failedReaders.push(this.reader);
        this.reader = fallbackReader;
      })
      .finally(() => {
        this.pendingFailover = undefined;
      });
    return this.pendingFailover;
  }

  private releaseReference(): void {
    if (--this.referenceCount > 0) return;
    for (const reader of [this.reader, ...this.failedReaders]) reader.close();
    this.failoverProvider.onClose();
  }
}
