import type { SkipReason } from '../contracts/scan-output.js';
import { type BytePath, getParentPath, joinPath, ROOT_PATH } from '../util/byte-path.js';
import type { Access } from './access.js';
import type { FileStat } from './file-stat.js';

// A member of a stored RAR set is a copy in the directory of the volumes. Its name is that of the first volume,
// a slash, and its path in the archive, which no other file can have.

/** A range of one volume. `stat` is the volume's. */
export interface Extent {
  volumeName: BytePath;
  stat: FileStat;
  offset: number;
  length: number;
}

/** Where a member's bytes are. `copies.storage` holds it as JSON. */
export interface MemberStorage {
  /** The `Archive.version` from which it was read. */
  version: string;
  extents: Extent[];
  /** Hexadecimal, as the archive states it. */
  crc32: string | null;
}

/** A volume or a member that is not in the library. */
export interface SkippedName {
  name: BytePath;
  reason: SkipReason;
  /** Completes a sentence that starts with the name. Default: the general explanation of `reason`. */
  explanation?: string;
}

/** The result of reading the headers of a RAR set, saved so that a rescan opens no volume. */
export interface Archive {
  /** The name of its first volume. */
  name: BytePath;
  /** A digest of the volumes' `stat` fields, and of the settings that affect the result. */
  version: string;
  /** The number of members that became copies. */
  memberCount: number;
  skipped: SkippedName[];
}

interface NamedCopy {
  name: BytePath;
  path: BytePath;
}

export const isArchiveMember = ({ name }: Pick<NamedCopy, 'name'>) => name.includes('/');

/** Returns the name of the first volume of a member's set. */
export const getArchiveName = (memberName: BytePath) =>
  memberName.slice(0, memberName.indexOf('/')) as BytePath;

/** Returns the path of the real directory that contains a copy or its volumes. */
export const getDirectoryPath = ({ name, path }: NamedCopy) =>
  path.slice(0, Math.max(0, path.length - name.length - 1)) as BytePath;

/** Returns the path that a member would have if it were unpacked beside its volumes, or else `copy.path`. */
export function getUnpackedPath(copy: NamedCopy): BytePath {
  if (!isArchiveMember(copy)) return copy.path;
  return joinPath(getDirectoryPath(copy), copy.name.slice(copy.name.indexOf('/') + 1) as BytePath);
}

/** Splits a path into a real directory and a copy's name, taking a component named `*.rar` for a first volume. */
export function splitCopyPath(path: BytePath): { directoryPath: BytePath; name: BytePath } {
  const archiveEnd = path.search(/\.rar\/(?!.*\.rar\/)/is);
  const directoryPath = getParentPath(archiveEnd < 0 ? path : (path.slice(0, archiveEnd) as BytePath));
  return {
    directoryPath,
    name: path.slice(directoryPath === ROOT_PATH ? 0 : directoryPath.length + 1) as BytePath,
  };
}

/** `problem` completes "a RAR set that ...". */
export const listSkippedVolumes = (volumeNames: BytePath[], problem: string) =>
  volumeNames.map(
    (name): SkippedName => ({ name, reason: 'archive', explanation: `is in a RAR set that ${problem}` }),
  );

/** Returns the `stat` of a whole set: the total size, the latest times, and otherwise that of the first volume. */
export function combineVolumeStats(stats: FileStat[]): FileStat {
  const combined = { ...(stats[0] as FileStat) };
  for (const { size, mtime, ctime } of stats.slice(1)) {
    combined.size += size;
    combined.mtime = Math.max(combined.mtime, mtime);
    combined.ctime = Math.max(combined.ctime, ctime);
  }
  return combined;
}

/** Returns permissions that admit nobody whom `left` or `right` denies. */
export function intersectAccess(left: Access, right: Access): Access {
  if (right.mode === 0o444) return left;
  if (left.mode === 0o444) return right;
  if (left.uid !== right.uid) return { ...left, mode: 0 };
  return { ...left, mode: left.mode & right.mode & (left.gid === right.gid ? 0o444 : 0o400) };
}

/** Returns the CRC-32 that the archive of a member states, if `digests` has a different one. */
export function findMismatchedCrc32(
  { storage }: { storage: string | null },
  digests: { crc32?: string },
): string | undefined {
  const expected = storage === null ? null : (JSON.parse(storage) as MemberStorage).crc32;
  return expected !== null && expected !== digests.crc32 ? expected : undefined;
}
