import type { HexDigests } from '../contracts/algorithms.js';
import type { FileType, Properties } from '../contracts/properties.js';
import type { BytePath } from '../util/byte-path.js';
import type { Access } from './access.js';
import type { Archive } from './archive.js';
import type { BlobRef } from './blob.js';
import type { ContentSamples } from './content.js';
import type { Copy, IncompleteReason } from './copy.js';
import type { CueSheet } from './cue-sheet.js';
import type { FileStat } from './file-stat.js';
import type { Directory, Source } from './source.js';

// The events that the scanner and analysis send to the library. Each is visible in the catalog at once.

export type ScannedDirectory = Omit<Directory, 'id' | 'missing'>;

export type SourceHealth = Partial<
  Pick<Source, 'kind' | 'realRoot' | 'disk' | 'spinning' | 'offline' | 'problem'>
>;

/** A file that is new, or that differs from its catalog row. */
export interface FoundFile extends Partial<ContentSamples> {
  name: BytePath;
  type: FileType;
  stat: FileStat;
  /** The file's own permissions, ignoring its ancestor directories. */
  access: Access;
  /** Hexadecimal. Null if and only if the file is incomplete. */
  midhash: string | null;
  fingerprint: string | null;
  incomplete: IncompleteReason | null;
  /** The properties parsed from its audio tags, or from its text if it is an NFO file. */
  embeddedMetadata: Partial<Properties> | CueSheet | null;
  /** The content that the catalog has at this path, if the file differs from it but shares data with it. */
  editedContentId?: number;
  /** JSON: the `MemberStorage` of an archive member. */
  storage?: string;
}

/** The files of a source that may still be being written. */
export interface UnsettledSummary {
  sizes: Set<number>;
  /** The `performance.now()` time after which every size was read. Infinity if no later check is scheduled. */
  checkedAt: number;
}

/** The symbolic links in a directory. */
export interface FoundLinks {
  /** The text of each link, by its name. */
  targets: Map<BytePath, BytePath>;
  /** If set, the listing covered only these names. */
  nameFilter?: Set<BytePath>;
}

export interface ScanEventSink {
  updateSourceHealth(sourceId: number, health: SourceHealth): void;
  /** Missing files keep their entries until no scan is running, because they may have moved. */
  beginScan(sourceId: number): void;
  /** Precedes `endScan`. One of these files may be the destination of a move. */
  recordUnsettledFiles(sourceId: number, summary: UnsettledSummary): void;
  /** `isComplete` is true if the scan visited every directory. */
  endScan(sourceId: number, isComplete: boolean): void;
  /** Records a listed directory and returns its id. Its parent's files must have been recorded first. */
  enterDirectory(directory: ScannedDirectory): number;
  /** This scan sends no further events for the directory or its descendants. */
  leaveDirectory(directoryId: number): void;
  /** Files are classified in the order of these calls. */
  recordFile(directoryId: number, file: FoundFile): void;
  /** Records a RAR set that is new or has changed, with all its members. */
  recordArchive(directoryId: number, archive: Archive, members: FoundFile[]): void;
  recordMissingArchive(directoryId: number, name: BytePath): void;
  /** Follows the files of the directory. It is omitted if neither the directory nor the catalog has a link. */
  recordSymbolicLinks(directoryId: number, links: FoundLinks): void;
  /** A missing copy has reappeared unmodified. */
  recordReturnedCopy(copyId: number): void;
  /** The source is online, and the listing of the copy's directory does not include it. */
  recordMissingCopy(copyId: number): void;
  recordMissingDirectory(directoryId: number): void;
  /** Access to `path`, which is relative to the source root, was denied or may be denied from now on. */
  recordDeniedPath(sourceId: number, path: BytePath): void;
}

/** Each method takes `copy` as it was when the job started, and does nothing if it has changed since. */
export interface AnalysisEventSink {
  /** The whole file was read, and did not change during the read. */
  recordHashes(copy: Copy, digests: HexDigests & { sha256: string }): void;
  /** `sampleHash` has the format `hash_version:hex`. */
  recordSampleHash(copy: Copy, sampleHash: string): void;
  /** `properties` has flat keys such as `video/codec`. It is empty if ffprobe could not parse the file. */
  recordProbeResult(copy: Copy, properties: Record<string, string>): void;
  /** The read failed. It is retried after a delay that grows with each failure. */
  recordFailure(copy: Copy): void;
}

export interface CacheEventSink {
  /** Increases when `recordDeniedPath` evicts a sidecar. */
  getForcedEvictionCount(): number;
  /** `blob` has the bytes of `copy` as it was when the read started. */
  recordCachedCopy(copy: Copy, blob: BlobRef): void;
  recordEvictedCopy(copyId: number): void;
  /** Returns the ids of the copies that the blob served. */
  recordEvictedBlob(sha256: string): number[];
}
