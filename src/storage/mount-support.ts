import { statfsSync } from 'node:fs';
import { tryStat } from '../linux/nonblocking-io.js';

/** Which calls on a mount's cached files return without waiting for a disk, a network or another process. */
export interface MountSupport {
  mountId: number;
  inlineOpen: boolean;
  inlineRead: boolean;
}

/** Magic numbers from `statfs`. ext2 and ext3 have that of ext4. */
const [EXT4, XFS, TMPFS, BTRFS] = [0xef53, 0x58465342, 0x01021994, 0x9123683e];
/** Btrfs is absent, because its readahead regularly waits for checksums. */
const INLINE_READ_TYPES = [EXT4, XFS, TMPFS];
const INLINE_OPEN_TYPES = [...INLINE_READ_TYPES, BTRFS];

/** Saves a round trip for each open on a network or FUSE file system. Id 0 is an unknown mount. */
const unsupportedMountIds = new Set([0]);

function getFileSystemType(fd: number): number {
  try {
    return statfsSync(`/proc/self/fd/${fd}`).type;
  } catch {
    return 0;
  }
}

/** May block, so it is for workers only. */
export function getMountSupport(fd: number): MountSupport {
  const mountId = tryStat(fd)?.mountId ?? 0;
  const type = unsupportedMountIds.has(mountId) ? 0 : getFileSystemType(fd);
  const inlineOpen = INLINE_OPEN_TYPES.includes(type);
  if (!inlineOpen) unsupportedMountIds.add(mountId);
  return { mountId, inlineOpen, inlineRead: INLINE_READ_TYPES.includes(type) };
}
