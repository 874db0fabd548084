export type SkipReason =
  | 'unreadable'
  | 'vanished'
  | 'empty'
  /** A name that a download or extraction tool uses until it finishes. */
  | 'temporary'
  | 'link'
  /** A FIFO, a socket or a device. */
  | 'special'
  /** A hidden or system file, a match of an `ignore` pattern, or a directory excluded from this source. */
  | 'ignored'
  /** A volume or a member of a RAR set that is compressed, encrypted, damaged or incomplete. */
  | 'archive'
  /** Not a media file. */
  | 'other';

/** A line of `midfs scan --json`: the file counts of one source. */
export interface ScanSummary {
  source: string;
  path: string;
  offline: boolean;
  problem: string | null;
  /** New and changed files, which were opened to be identified. */
  read: number;
  filed: number;
  unsorted: number;
  waiting: number;
  incomplete: number;
  skipped: number;
  skippedBecause: Partial<Record<SkipReason | 'leftOut', number>>;
  /** Missing files that are still listed. */
  held: number;
}

/** A line of `midfs scan --dry-run --json`. */
export interface ScanPreview {
  /** The absolute path of a copy. */
  source: string;
  /** Its path in the tree, or null if it would be excluded. */
  path: string | null;
}
