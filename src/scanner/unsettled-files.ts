import { type FileStat, isSameVersion } from '../model/file-stat.js';
import type { BytePath } from '../util/byte-path.js';

interface UnsettledFile {
  stat: FileStat;
  /** On the monotonic clock. */
  settlesAt: number;
  /** True until the running pass, which is expected to list the file, has done so. */
  isUnseen: boolean;
}

/** A timer may fire slightly early, and file timestamps lag the clock by one kernel tick. */
const TIMER_MARGIN_MS = 20;

/** A write sets both mtime and ctime. Taking the minimum ignores a timestamp in the future. */
const getWriteTimeMs = ({ mtime, ctime }: FileStat) => Math.min(mtime, ctime) / 1000;

/** The files of a source that may still be being written. Paths are relative to the source root. */
export class UnsettledFiles {
  private readonly files = new Map<BytePath, UnsettledFile>();

  get size(): number {
    return this.files.size;
  }

  has(path: BytePath): boolean {
    return this.files.has(path);
  }

  getSizes(): Set<number> {
    return new Set(this.files.values().map(({ stat }) => stat.size));
  }

  /** Returns true if its timestamps or an earlier `stat` show no change for `settleSeconds`. */
  hasSettled(path: BytePath, stat: FileStat, settleSeconds: number): boolean {
    return this.getSettleTime(path, stat, settleSeconds) <= performance.now();
  }

  add(path: BytePath, stat: FileStat, settleSeconds: number): void {
    this.files.set(path, { stat, settlesAt: this.getSettleTime(path, stat, settleSeconds), isUnseen: false });
  }

  remove(path: BytePath): void {
    this.files.delete(path);
  }

  /** Returns the time until every file has settled, assuming no further writes. */
  getSettleDelayMs(): number {
    let latest = 0;
    for (const { settlesAt } of this.files.values()) latest = Math.max(latest, settlesAt);
    return Math.max(0, latest - performance.now()) + TIMER_MARGIN_MS;
  }

  /** Returns all paths. `removeUnseen` removes those that have not been added again by then. */
  markAllUnseen(): BytePath[] {
    for (const file of this.files.values()) file.isUnseen = true;
    return [...this.files.keys()];
  }

  removeUnseen(): void {
    for (const [path, { isUnseen }] of this.files) if (isUnseen) this.files.delete(path);
  }

  /** The system clock is read once for each version of a file, so that a step cannot delay it. */
  private getSettleTime(path: BytePath, stat: FileStat, settleSeconds: number): number {
    const existing = this.files.get(path);
    const isKnown = existing && isSameVersion(existing.stat, stat);
    const ageMs = isKnown ? 0 : Math.max(0, Date.now() - getWriteTimeMs(stat));
    const settlesAt = performance.now() - ageMs + settleSeconds * 1000;
    return isKnown ? Math.min(existing.settlesAt, settlesAt) : settlesAt;
  }
}
