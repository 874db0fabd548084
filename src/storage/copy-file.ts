// Blocking access to a copy, whether it is a file or a member of a RAR set.

import type { SyncReader } from '../hashing/reader.js';
import { sendHeartbeat } from '../ipc/worker.js';
import { close } from '../linux/libc.js';
import { type Extent, getDirectoryPath, type MemberStorage } from '../model/archive.js';
import { type FileStat, isSameVersion } from '../model/file-stat.js';
import { type BytePath, decodePath, joinPath } from '../util/byte-path.js';
import { ChangedError } from '../util/errors.js';
import { attachDescriptors, createExtentReader, type OpenExtent } from './extents.js';
import { openBeneath, type SourcePath, toSourceFile, withUnchangedFile } from './source-file.js';

export interface CopyPath extends SourcePath {
  name: BytePath;
  /** JSON: a `MemberStorage`. Null for a file. */
  storage: string | null;
}

/** Has `fd` for a file, and `extents` for a member. */
export type CopyDescriptors = { fd: number; extents?: undefined } | { fd?: undefined; extents: OpenExtent[] };

export type CopyFile = CopyDescriptors & { reader: SyncReader };

export const listDescriptors = (file: CopyDescriptors) =>
  file.extents ? file.extents.map(({ fd }) => fd) : [file.fd];

/** Opens the files `names` in `directory`. The caller must close them, unless this throws. */
export function openVolumes(directory: SourcePath, names: BytePath[]): number[] {
  const fds: number[] = [];
  try {
    for (const name of names) {
      fds.push(openBeneath({ root: directory.root, path: joinPath(directory.path, name) }));
      sendHeartbeat();
    }
    return fds;
  } catch (error) {
    for (const fd of fds) close(fd);
    throw error;
  }
}

/** Opens every volume of a member, without checking them. The caller must close them. */
export function openExtents(copy: CopyPath & { storage: string }): OpenExtent[] {
  const { extents }: MemberStorage = JSON.parse(copy.storage);
  const names = extents.map(({ volumeName }) => volumeName);
  return attachDescriptors(extents, openVolumes({ root: copy.root, path: getDirectoryPath(copy) }, names));
}

export const createVolumeError = ({ volumeName }: Pick<Extent, 'volumeName'>) =>
  new ChangedError(`volume ${decodePath(volumeName)} has changed`);

export function assertVolumesUnchanged(volumes: Pick<OpenExtent, 'fd' | 'stat' | 'volumeName'>[]): void {
  for (const volume of volumes)
    if (!isSameVersion(volume.stat, toSourceFile(volume.fd, volume.stat).stat))
      throw createVolumeError(volume);
}

function withUnchangedMember<Result>(
  copy: CopyPath & { storage: string },
  callback: (file: CopyFile) => Result,
): Result {
  const extents = openExtents(copy);
  try {
    assertVolumesUnchanged(extents);
    const result = callback({ extents, reader: createExtentReader(extents) });
    assertVolumesUnchanged(extents);
    return result;
  } finally {
    for (const { fd } of extents) close(fd);
  }
}

/** Calls `callback` with the open copy. Throws `ChangedError` if it differs from the catalog, before or after. */
export async function withUnchangedCopy<Result>(
  copy: CopyPath,
  expected: FileStat,
  callback: (file: CopyFile) => Result,
): Promise<Result> {
  const { storage } = copy;
  return storage === null
    ? withUnchangedFile(copy, expected, callback)
    : withUnchangedMember({ ...copy, storage }, callback);
}

/** Reads a file even if it has changed since it was scanned. The extents of a member are then unknown, so it throws. */
export function withCopyReader<Result>(
  copy: CopyPath & FileStat,
  callback: (reader: SyncReader) => Result,
): Result {
  const { storage } = copy;
  if (storage !== null) return withUnchangedMember({ ...copy, storage }, ({ reader }) => callback(reader));
  const fd = openBeneath(copy);
  try {
    return callback(toSourceFile(fd, copy).reader);
  } finally {
    close(fd);
  }
}
