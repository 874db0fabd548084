import type { BigIntStats } from 'node:fs';

/** The `stat` fields of a file. Times are integer microseconds. */
export interface FileStat {
  size: number;
  mtime: number;
  ctime: number;
  device: number;
  /** Identifies a file within its device. Empty if the file system has no stable inode numbers. */
  fileId: string;
  links: number;
}

/** The fields that change whenever the file does. */
type FileVersion = Pick<FileStat, 'size' | 'mtime' | 'ctime' | 'fileId'>;

export function getFileVersion(
  stats: Pick<BigIntStats, 'size' | 'mtimeNs' | 'ctimeNs' | 'ino' | 'birthtimeNs'>,
  hasStableInodes: boolean,
): FileVersion {
  return {
    size: Number(stats.size),
    mtime: Number(stats.mtimeNs / 1000n),
    ctime: Number(stats.ctimeNs / 1000n),
    // Inode numbers are reused immediately, so the birth time is included.
    fileId: hasStableInodes ? `${stats.ino.toString(36)}:${stats.birthtimeNs.toString(36)}` : '',
  };
}

export function toFileStat(stats: BigIntStats, hasStableInodes: boolean): FileStat {
  const { size, mtime, ctime, fileId } = getFileVersion(stats, hasStableInodes);
  return { size, mtime, ctime, device: Number(stats.dev), fileId, links: Number(stats.nlink) };
}

/** Ignores the device number, which can change at each boot. */
export function isSameVersion(previous: FileVersion, current: FileVersion): boolean {
  return (
    previous.size === current.size &&
    previous.mtime === current.mtime &&
    previous.ctime === current.ctime &&
    previous.fileId === current.fileId
  );
}

/**
 * Serializes `name` and the fields that `isSameVersion` compares. Must match the catalog's SQL for these
 * lines.
 */
export const formatStatLine = (name: string, { size, mtime, ctime, fileId }: FileStat) =>
  `${name}/${size}/${mtime}/${ctime}/${fileId}/`;

/** Returns true if both are hard links to the same file. */
export function isSameFile(left: FileStat, right: FileStat): boolean {
  return left.fileId !== '' && left.fileId === right.fileId && left.device === right.device;
}

export function pickFileStat({ size, mtime, ctime, device, fileId, links }: FileStat): FileStat {
  return { size, mtime, ctime, device, fileId, links };
}
