import { createCatalog } from '../../src/catalog/catalog.js';
import { openReadOnlyDatabase } from '../../src/catalog/open.js';
import { getCatalogPath } from '../../src/config/state-directory.js';
import { ROOT_INODE } from '../../src/model/entry.js';
import { Vfs, type VfsNode } from '../../src/vfs/vfs.js';

export type StoredTree = Record<string, Pick<VfsNode, 'inode' | 'mtime' | 'size'>>;

/** Returns the attributes that a mount of `stateDirectory` would report for each file and directory, by path. */
export function readStoredTree(stateDirectory: string): StoredTree {
  const database = openReadOnlyDatabase(getCatalogPath(stateDirectory));
  if (!database) return {};
  const vfs = new Vfs(createCatalog(database));
  const storedTree: StoredTree = {};
  const walkDirectory = (parentInode: number, prefix: string) => {
    for (const { inode, name, mtime, size } of vfs.listDirectory(parentInode)) {
      storedTree[prefix + name] = { inode, mtime, size };
      if (size === null) walkDirectory(inode, `${prefix}${name}/`);
    }
  };
  walkDirectory(ROOT_INODE, '');
  database.close();
  return storedTree;
}

/** Returns `readStoredTree` without the directories. */
export const readStoredFiles = (stateDirectory: string): StoredTree =>
  Object.fromEntries(Object.entries(readStoredTree(stateDirectory)).filter(([, { size }]) => size !== null));
