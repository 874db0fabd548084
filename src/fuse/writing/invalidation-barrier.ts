import { ROOT_INODE } from '../../model/entry.js';

/** A delayed caller may hold a directory lock that an invalidation needs. */
const MAX_DELAY_MS = 1000;

/**
 * Lets a caller see all effects of its own operation. The reply cannot wait for the invalidations, because
 * they need the directory locks that the caller holds until then. Instead, the attributes of the root and of
 * those directories are invalid, and the GETATTR with which the next path walk checks its permissions waits.
 */
export class InvalidationBarrier {
  private readonly directoryInodes = new Set<number>();
  private completion = Promise.withResolvers<void>();
  private appliedChangeNumber = 0;
  private requiredChangeNumber = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly invalidateAttributes: (inode: number) => void) {}

  /** Delays path walks until the change log is applied up to `changeNumber`. */
  requireChange(changeNumber: number, directoryInodes: number[]): void {
    if (changeNumber <= this.appliedChangeNumber) return;
    this.requiredChangeNumber = Math.max(this.requiredChangeNumber, changeNumber);
    this.timer ??= setTimeout(() => this.releaseCallers(), MAX_DELAY_MS);
    for (const inode of [ROOT_INODE, ...directoryInodes]) {
      this.directoryInodes.add(inode);
      this.invalidateAttributes(inode);
    }
  }

  markApplied(changeNumber: number): void {
    this.appliedChangeNumber = changeNumber;
    if (this.timer && changeNumber >= this.requiredChangeNumber) this.releaseCallers();
  }

  /** Returns what a GETATTR of `inode` must wait for. */
  findDelay(inode: number): Promise<void> | undefined {
    return this.directoryInodes.has(inode) ? this.completion.promise : undefined;
  }

  private releaseCallers(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.directoryInodes.clear();
    this.completion.resolve();
    this.completion = Promise.withResolvers();
  }
}
