import { constants as fs } from 'node:fs';
import { constants as os } from 'node:os';
import type { Vfs, VfsNode } from '../vfs/vfs.js';

// Converts VFS values to `stat`, `statfs` and xattr results, for both drivers.

export const ERRNO = os.errno;
export const BLOCK_SIZE = 4096;
export const NAME_MAX = 255;

export const getFileMode = (node: VfsNode) =>
  (node.size === null ? fs.S_IFDIR : fs.S_IFREG) | node.access.mode;

export const getBlockCount = (node: VfsNode) => Math.ceil((node.size ?? 0) / 512);

export const hasWriteFlags = (openFlags: number) =>
  (openFlags & (fs.O_WRONLY | fs.O_RDWR | fs.O_TRUNC)) !== 0;

export interface FileSystemUsage {
  blockCount: number;
  fileCount: number;
}

export function getFileSystemUsage(vfs: Vfs): FileSystemUsage {
  const { files, bytes } = vfs.getTotals();
  return { blockCount: Math.ceil(bytes / BLOCK_SIZE), fileCount: files };
}

const XATTR_PREFIX = 'user.midfs.';

function getXattrs(vfs: Vfs, inode: number): Map<string, string> {
  const hashes = Object.entries(vfs.getHashes(inode)).filter(([, value]) => value !== undefined);
  return new Map(hashes.map(([name, value]) => [XATTR_PREFIX + name, value]));
}

/** Returns the NUL-terminated names, in the format of `listxattr`. */
export function listXattrNames(vfs: Vfs, inode: number): string {
  return [...getXattrs(vfs, inode).keys()].map((name) => `${name}\0`).join('');
}

/** `ls -l` requests every file's ACL and security label, so other prefixes skip the catalog query. */
export function getXattr(vfs: Vfs, inode: number, name: string): string | undefined {
  return name.startsWith(XATTR_PREFIX) ? getXattrs(vfs, inode).get(name) : undefined;
}
