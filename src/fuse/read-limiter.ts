/** Twice what a source's workers can run, and far below the kernel's limit on background requests. */
const MAX_RUNNING_READS = 64;
const STALL_TIMEOUT_MS = 250;

export interface ReadRequest {
  /** Identifies the open file, which all handles of an inode share. */
  file: object;
  position: number;
  length: number;
  /** The kernel does not repeat a failed direct read. */
  isDirect: boolean;
  /** Reads, and sends the reply. It must not reject. */
  run(): Promise<void>;
  /** Sends an error reply. */
  reject(): void;
}

/**
 * Limits the reads of one source. The kernel sends readahead as background requests, of which the whole mount
 * has a fixed number, so a hung source must not hold them. When it stalls, its excess requests are therefore
 * rejected once. A failed readahead is not reported to the application: the kernel requests the page again
 * when it is needed, outside that limit (filemap_update_page, mm/filemap.c), and that request waits.
 */
export class ReadLimiter {
  private runningCount = 0;
  private readonly queue = new Set<ReadRequest>();
  private isStalled = false;
  private stallTimer?: NodeJS.Timeout;
  /** The start and end of each rejected range, by file. */
  private readonly rejectedRanges = new WeakMap<object, [start: number, end: number][]>();

  submitRead(request: ReadRequest): void {
    if (this.runningCount < MAX_RUNNING_READS) void this.runRead(request);
    else if (this.isStalled) this.rejectOrRun(request);
    else {
      this.queue.add(request);
      this.stallTimer ??= setTimeout(() => this.handleStall(), STALL_TIMEOUT_MS);
    }
  }

  private async runRead(request: ReadRequest): Promise<void> {
    this.runningCount++;
    await request.run();
    this.runningCount--;
    this.isStalled = false;
    this.stallTimer?.refresh();
    const [next] = this.queue;
    if (next && this.runningCount < MAX_RUNNING_READS && this.queue.delete(next)) void this.runRead(next);
  }

  private handleStall(): void {
    this.stallTimer = undefined;
    this.isStalled = this.queue.size > 0;
    for (const request of this.queue) this.rejectOrRun(request);
    this.queue.clear();
  }

  private rejectOrRun(request: ReadRequest): void {
    const { file, position, length, isDirect } = request;
    const ranges = this.rejectedRanges.getOrInsert(file, []);
    if (isDirect || ranges.some(([start, end]) => start <= position && position < end)) {
      void this.runRead(request);
      return;
    }
    const lastRange = ranges.at(-1);
    if (lastRange?.[1] === position) lastRange[1] += length;
    else ranges.push([position, position + length]);
    request.reject();
  }
}
