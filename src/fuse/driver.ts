import type { Catalog } from '../catalog/catalog.js';
import type { Access } from '../model/access.js';
import { isLocalCopy } from '../model/copy.js';
import type { OpenFile } from '../storage/open-file.js';
import { wrapReadError } from '../storage/read-error.js';
import { MidfsError } from '../util/errors.js';
import type { Caller } from '../vfs/caller.js';
import type { FileOpener } from '../vfs/file-opener.js';
import type { Vfs } from '../vfs/vfs.js';

/** The dependencies and callbacks of a FUSE driver. */
export interface DriverContext {
  catalog: Catalog;
  vfs: Vfs;
  opener: FileOpener;
  /** Called when the kernel's caches reflect the change log up to `changeNumber`. */
  onChangesApplied(changeNumber: number): void;
  /** Called after a file is opened or closed. */
  onActivity(): void;
  /** Called after the file system is unmounted. */
  onUnmounted(): void;
}

export interface DriverStatus {
  passthrough: boolean;
  /** Why passthrough is not used: for all files if `passthrough` is false, else for the last copied file. */
  fallbackReason: string | null;
  handleCount: number;
  backingIdCount: number;
}

export interface FuseDriver {
  /** Applies any new rows of the change log. */
  applyPendingChanges(): void;
  getStatus(): DriverStatus;
}

/**
 * The kernel checks the cataloged permissions. This throws if the current ones of the file, or of a directory
 * above it, deny `caller`. Returns a promise only if it must wait for the source.
 */
export function assertReadAccess(
  { vfs, opener }: DriverContext,
  caller: Caller,
  inode: number,
  { reader }: OpenFile,
): Promise<void> | undefined {
  if (vfs.permissions.isUnrestricted(caller)) return undefined;
  const createError = () =>
    new MidfsError('denied', `uid ${caller.uid} no longer has read permission for inode ${inode}`);
  if (reader.liveAccess && !vfs.canStillRead(caller, inode, reader.liveAccess)) throw createError();
  // A blob has the cataloged permissions, because checking the source would wake its disk.
  if (!isLocalCopy(reader.copy) || reader.blobFd !== undefined) return undefined;
  const checkAncestors = (ancestors: Access[]): undefined => {
    if (!vfs.canSearchAncestors(caller, inode, ancestors)) throw createError();
  };
  const ancestors = opener.getSourceIo(reader.copy).listAncestorAccess(reader);
  return ancestors instanceof Promise
    ? ancestors.then(checkAncestors, (cause) => Promise.reject(wrapReadError(cause, reader.copy)))
    : checkAncestors(ancestors);
}
