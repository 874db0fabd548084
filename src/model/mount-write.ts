// The requests that the FUSE server of a writable mount sends to the indexer.
import { join } from 'node:path';
import type { Access } from './access.js';

/** Above the largest image subtitles and trickplay indexes. */
export const MAX_WRITTEN_FILE_BYTES = 128 * 2 ** 20;
/** Deletions with shorter pauses between them count as one recursive delete. */
export const DELETION_TIMEOUT_MS = 5000;

export interface EntryName {
  parentInode: number;
  name: string;
}

export interface NamedInode extends EntryName {
  inode: number;
}

export type WriteOperation =
  | { type: 'create'; target: EntryName; isDirectory: boolean; access: Access }
  /** Saves the staging file of `inode`. `mtime` is in milliseconds. */
  | { type: 'commit'; inode: number; mtime: number }
  | { type: 'remove'; target: EntryName }
  | { type: 'rename'; source: EntryName; target: EntryName };

export interface WriteRequest {
  operation: WriteOperation;
  /** A process crashed during an earlier attempt, which may have taken effect. */
  isRetry: boolean;
}

export interface WriteResult {
  /** Set if nothing changed. `code` is the name of an errno. */
  rejection?: { code: string; message: string };
  /** Nothing changed, because the file to rename is in a source. Its bytes must be committed first. */
  needsCopy?: boolean;
  /** The entry that was created, or the new entry of the renamed media file or directory. */
  inode?: number;
  /** The entries that disappeared as a side effect, and that a recursive delete may still ask for. */
  removedEntries?: NamedInode[];
  /** The last row of the change log that the kernel does not know from the operation itself. */
  changeNumber?: number;
}

/** Holds the changes to an open file that no `close` or `fsync` has saved yet, named by inode. */
export const getStagingDirectory = (stateDirectory: string) => join(stateDirectory, 'staging');

/** Returns an error in the form of a failed system call. `code` is the errno for the caller. */
export const createRejection = (code: `E${string}`, message: string) =>
  Object.assign(new Error(message), { code });
