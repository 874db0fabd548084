import type { Algorithm, FullAlgorithm } from './algorithms.js';
import type { ParsedProperties } from './properties.js';

// The `--json` lines of the commands whose output is a single flat record.

/** `midfs set`, `unset`, `import` and `relayout`. A path is null where the file is not in the tree. */
export interface PathChange {
  from: string | null;
  to: string | null;
}

/** `midfs hash` */
export interface HashOutput {
  path: string;
  /** Present if the path is not valid UTF-8. */
  pathBase64?: string;
  size: number;
  hashes: Partial<Record<Algorithm, string | null>>;
  hash_version?: 1 | 2;
}

/** `midfs checksums` */
export type ChecksumOutput = { path: string } & Partial<Record<FullAlgorithm, string>>;

/** `midfs parse` */
export interface ParseOutput extends ParsedProperties {
  path: string;
}

/** `midfs verify` */
export interface VerificationResult {
  path: string;
  /** `new`: there was no hash to compare with. `edited`: the bytes changed, and so did the size or mtime. */
  status: 'ok' | 'new' | 'edited' | 'damaged' | 'wrong-crc32' | 'unreadable';
  sha256?: string;
  /** The last good SHA-256, or the CRC32 in the file name. */
  expected?: string;
  problem?: string;
}

/** `midfs verify --accept` */
export interface AcceptedCopy {
  path: string;
  status: 'accepted';
}

/** `midfs match` */
export interface TorrentMatch {
  /** The file's path in the torrent. */
  path: string;
  size: number;
  /** `unknown`: no copy matches, or the file is too short to contain a whole piece. */
  status: 'certain' | 'partial' | 'unknown';
  source: string | null;
  /** The number of pieces that lie entirely inside the file, and how many of them `source` matches. */
  pieces: number;
  matched: number;
}

/** `midfs forget` */
export interface ForgetResult {
  /** The number of missing files that were still listed. */
  confirmed: number;
  /** The number of hidden entries deleted. Their files can no longer regain their inodes and times. */
  purged: number;
}

/** `midfs forget --host` */
export interface ForgetHostResult {
  host: string;
  files: number;
}

/** `midfs doctor` */
export interface DiagnosticResult {
  check: string;
  /** `warning`: midfs works, with reduced performance or features. */
  status: 'ok' | 'warning' | 'fault';
  detail: string;
  /** Null if `status` is `ok`. */
  fix: string | null;
}
