export interface DuplicateCopy {
  path: string;
  source: string;
  /**
   * Its relation to the `original`. `hardlink`: another name of a file listed before it. `verified`: both
   * have been fully hashed. `probable`: only their quick hashes are known to match. `archived`: a member
   * of a RAR set, which cannot be deleted by itself.
   */
  status: 'original' | 'hardlink' | 'verified' | 'probable' | 'archived';
}

/** A line of `midfs duplicates --json`, and an item of `GET /api/duplicates`. */
export interface DuplicateGroup {
  id: string | null;
  /** The content's path in the tree. */
  path: string | null;
  size: number;
  copies: DuplicateCopy[];
  /** The bytes freed by deleting the verified duplicates. */
  reclaimable: number;
  /** The further bytes freed if the probable duplicates turn out to be identical. */
  probablyReclaimable: number;
}

/** A line of `midfs duplicates --only-on SOURCE --json`: a copy with no verified duplicate elsewhere. */
export interface UniqueCopy {
  copy: string;
  size: number;
  elsewhere: 'probable' | 'none';
}
