import type { SkipReason } from '../contracts/scan-output.js';

export type SkipCounts = Partial<Record<SkipReason, number>>;

export interface ScanCounters {
  /** Media files listed. */
  fileCount: number;
  /** Files opened to be identified. */
  readCount: number;
  skipCounts: SkipCounts;
}

export interface ScanReport extends ScanCounters {
  sourceId: number;
  /** Files that are still being written. */
  unsettledCount: number;
  problem: string | null;
}

export interface ScanProgress {
  sourceId: number;
  isScanning: boolean;
  /** `fileCount` and `readCount` refer to the latest full scan, which may be in progress. */
  fileCount: number;
  readCount: number;
  unsettledCount: number;
  watchCount: number;
  lastReport: ScanReport | null;
}

export const createScanCounters = (): ScanCounters => ({ fileCount: 0, readCount: 0, skipCounts: {} });

export function countSkip(counts: SkipCounts, reason: SkipReason, count = 1): void {
  counts[reason] = (counts[reason] ?? 0) + count;
}

export function addSkipCounts(total: SkipCounts, counts: SkipCounts): void {
  for (const [reason, count] of Object.entries(counts)) countSkip(total, reason as SkipReason, count);
}
