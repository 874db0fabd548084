import type { Access } from '../model/access.js';
import type { CopyLocation } from '../model/copy.js';
import type { FileStat } from '../model/file-stat.js';
import type { OpenExtent } from './extents.js';

/** Reads one open copy whose identity has been checked. */
export interface ContentReader {
  readonly copy: CopyLocation;
  /** Undefined for a peer's copy, and for a member of a RAR set. */
  readonly fd?: number;
  /** Set instead of `fd` if the bytes come from the blob store. Passthrough would bypass the check of each read. */
  readonly blobFd?: number;
  /** The open volumes of a member of a local RAR set. */
  readonly extents?: OpenExtent[];
  readonly stat: FileStat;
  /** The file's current permissions. Undefined while its stat matches the catalog. */
  readonly liveAccess?: Access;
  /** True if the file's stat differs from the catalog, although its quick hashes still match. */
  readonly hasChangedStat: boolean;
  /** Fills `target` without blocking, or returns false. */
  tryRead?(target: Uint8Array, position: number): boolean;
  /** Returns true if the file is known, without blocking, to be unchanged since its last check. */
  tryRevalidate?(): boolean;
  /** Fills `target`, which must be shared memory, or throws. */
  read(target: Uint8Array, position: number): Promise<void>;
  /** Writes `header` and a range of the file to `outputFd` in one system call. */
  writeRangeToFd(position: number, length: number, outputFd: number, header: number[]): Promise<void>;
  /** Throws if the file no longer has the cataloged content. */
  revalidate(): Promise<void>;
  close(): void;
}
