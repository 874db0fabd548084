// The read worker's tasks for members of RAR sets.
import { fstatSync } from 'node:fs';
import { readFullySync } from '../hashing/reader.js';
import { readFileAccess } from '../linux/acl.js';
import { close } from '../linux/libc.js';
import type { Access } from '../model/access.js';
import { intersectAccess } from '../model/archive.js';
import { type FileStat, getFileVersion, isSameVersion } from '../model/file-stat.js';
import { type CopyPath, createVolumeError, openExtents } from './copy-file.js';
import { createExtentReader, type OpenExtent } from './extents.js';
import { getMountSupport, type MountSupport } from './mount-support.js';
import { toSourceFile } from './source-file.js';

/** A new or removed hard link changes only the ctime and the link count. */
const hasOnlyLinkChange = (expected: FileStat, stat: FileStat) =>
  isSameVersion(expected, { ...stat, ctime: expected.ctime }) &&
  stat.links !== expected.links &&
  stat.links > 0;

/**
 * Throws if any volume has changed. Unlike for a file, quick hashes cannot decide that, because they sample
 * only a few volumes. Returns the current permissions if a volume's stat differs harmlessly.
 */
export function checkVolumes(extents: OpenExtent[]): Access | undefined {
  const volumes = extents.map((extent) => ({ extent, ...toSourceFile(extent.fd, extent.stat) }));
  const staleVolumes = volumes.filter(({ extent, stat }) => !isSameVersion(extent.stat, stat));
  for (const { extent, stat } of staleVolumes)
    if (!hasOnlyLinkChange(extent.stat, stat)) throw createVolumeError(extent);
  if (staleVolumes.length === 0) return undefined;
  return volumes.map(({ fd, stats }) => readFileAccess(fd, stats)).reduce(intersectAccess);
}

export interface OpenedVolumes {
  /** `mount` is per volume, because a single file can be a bind mount. */
  extents: (OpenExtent & { mount: MountSupport })[];
  access: Access | undefined;
}

export function openMember(copy: CopyPath & { storage: string }): OpenedVolumes {
  const extents = openExtents(copy);
  try {
    const access = checkVolumes(extents);
    return { extents: extents.map((extent) => ({ ...extent, mount: getMountSupport(extent.fd) })), access };
  } catch (error) {
    for (const { fd } of extents) close(fd);
    throw error;
  }
}

/** A write updates the mtime before the data, so a check after a read covers the bytes that were read. */
export function hasSameData(expected: FileStat, stats: Parameters<typeof getFileVersion>[0]): boolean {
  const { size, mtime } = getFileVersion(stats, false);
  return size === expected.size && mtime === expected.mtime;
}

/** Fills `target` from `slices`, which cover exactly its range. Throws if a volume has been written to. */
export function readSlices(slices: OpenExtent[], target: Uint8Array): void {
  readFullySync(createExtentReader(slices), target, slices[0]?.start ?? 0);
  for (const slice of slices)
    if (!hasSameData(slice.stat, fstatSync(slice.fd, { bigint: true }))) throw createVolumeError(slice);
}
