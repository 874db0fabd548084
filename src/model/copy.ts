import type { FileType } from '../contracts/properties.js';
import { type BytePath, formatPath, joinPath } from '../util/byte-path.js';
import type { Access, TraversePermission } from './access.js';
import type { CopyClassification } from './classification.js';
import type { FileStat } from './file-stat.js';
import type { Flag } from './flag.js';

export type IncompleteReason = 'marker' | 'holes' | 'blank' | 'partial';

/** A row of the `copies` table. */
export interface CopyRow extends FileStat, Access {
  id: number;
  sourceId: number;
  directoryId: number;
  name: BytePath;
  type: FileType;
  /** The case-folded name without its extension, which sidecars are matched against. */
  stem: string;
  contentId: number;
  incomplete: IncompleteReason | null;
  /** Its directory was listed without it. The row is deleted when no scan is running. */
  missing: Flag;
  /** When a full read last matched its content's SHA-256. Null if its `stat` has changed since. */
  verifiedAt: number | null;
  /** Its mtime at that read. Unlike `verifiedAt`, this is kept when its `stat` changes. */
  verifiedMtime: number | null;
  /** The previous content of a corrupted copy, whose bytes changed while its size and mtime did not. */
  lastGoodContentId: number | null;
  /** `hash_version:hex` of `sampled-blake3`. */
  sampleHash: string | null;
  /** JSON: the `MemberStorage` of a member of a local RAR set. Otherwise null. */
  storage: string | null;
}

/** What is kept of a verified or corrupted copy after its file has left the sources. */
export type AbsentCopy = Pick<
  CopyRow,
  'contentId' | 'mtime' | 'size' | 'ctime' | 'fileId' | 'verifiedAt' | 'verifiedMtime' | 'lastGoodContentId'
>;

/** Lower values are hashed first. `requested`: a reader has asked for the copy by a full-hash CID. */
export const HASH_PRIORITY = { requested: -1, collision: 0, probableDuplicate: 1, ordinary: 2 } as const;

/** The background work that is pending for a copy. */
export interface AnalysisJob {
  /** A `HASH_PRIORITY`, or null if it needs no full hash. */
  priority: number | null;
  needsSample: Flag;
  failureCount: number;
  retryAt: number;
}

/** One file in a source, joined with the rows that describe it. */
export interface Copy extends CopyRow, AnalysisJob, CopyClassification {
  /** Relative to `root`. */
  path: BytePath;
  root: BytePath;
  active: Flag;
  offline: Flag;
  traversePermission: TraversePermission;
  /** It is in the classification queue, so its classification is absent or out of date. */
  isQueued: Flag;
  /** The directory whose scan must end before it can be classified. */
  blockedByDirectoryId: number | null;
  /** For a peer's copy, the id of the cluster record that lists it. Null for a local copy. */
  recordId: string | null;
  /** JSON: a `PeerClassification`. */
  peerClassification: string | null;
}

/** The fields that a scan compares with a directory listing. */
export type CopyStat = FileStat & Pick<CopyRow, 'id' | 'incomplete' | 'missing'>;

/** The fields needed to open a copy and to check that it has not changed. */
export interface CopyLocation
  extends Pick<
    Copy,
    'id' | 'sourceId' | 'root' | 'path' | 'name' | 'storage' | 'offline' | 'traversePermission' | 'recordId'
  > {
  verified: Flag;
  midhash: string | null;
  fingerprint: string | null;
  stat: FileStat;
  /** `url` and `sha256` are null for a local copy. */
  url: string | null;
  sha256: string | null;
}

export const getAbsolutePath = (copy: Pick<Copy, 'root' | 'path'>) => joinPath(copy.root, copy.path);

/** Returns the absolute path as text, for output and for `Correction.copy`. */
export const getDisplayPath = (copy: Pick<Copy, 'root' | 'path'>) => formatPath(getAbsolutePath(copy));

/** Returns true if the copy is in one of this host's sources, and false if it is a peer's. */
export const isLocalCopy = (copy: Pick<Copy, 'recordId'>) => copy.recordId === null;
