import type { HexDigests } from './algorithms.js';
import type { SkipReason } from './scan-output.js';

/** A line of `midfs ls --json`. */
export interface ListedFile {
  /** Relative to the root of the tree. */
  path: string;
  id: string | null;
  size: number;
  /** Absolute paths. */
  copies: string[];
  /** Empty until the serving copy has been fully hashed. */
  hashes: HexDigests;
}

/** A line of `midfs ls --new --json`. */
export interface NewFile extends ListedFile {
  /** When it arrived in the library, in ISO 8601. */
  added: string;
}

export interface CopyInfo {
  path: string;
  source: string;
  state: 'verified' | 'unverified' | 'offline' | 'missing' | 'damaged';
  serving: boolean;
  /** The `sampled-blake3` hash as `hash_version:hex`, if it has been computed. */
  sampled?: string;
}

/** A line of `midfs info --json`. */
export interface FileInfo {
  /** Null if the file is excluded from the tree. */
  path: string | null;
  /** The reason for `path`, as a sentence. */
  why: string;
  id: string | null;
  size: number;
  /** The other paths of the same content in the tree. */
  otherPaths: string[];
  copies: CopyInfo[];
  hashes: HexDigests & { midhash?: string; fingerprint?: string };
  cids: Record<string, string>;
  /** The file's `Properties`, and its probe results, such as `video/codec`. */
  properties: Record<string, unknown>;
  /** The keys and values of each correction, as the user entered them. */
  corrections: Record<string, string>[];
}

/** The output of `midfs info --json` for a file that the scanner skips. */
export interface SkippedFileInfo {
  path: null;
  why: string;
}

/** A line of `midfs ls --skipped --json`. */
export interface SkippedFile {
  /** Absolute. A directory stands for everything in it. */
  path: string;
  source: string;
  /** A key of `skippedBecause`, or `waiting` for a file that no scan has read yet. */
  reason: SkipReason | 'leftOut' | 'waiting';
  /** The reason as a sentence. */
  why: string;
}
