import type { Catalog } from '../../catalog/catalog.js';
import { type Entry, type FileEntry, isFileEntry, type View } from '../../model/entry.js';
import { createRejection, type EntryName } from '../../model/mount-write.js';
import { getFileType, isSidecar } from '../../parser/file-type.js';

export function isMediaEntry(entry: Entry): entry is FileEntry {
  if (!isFileEntry(entry) || entry.itemId === null || entry.ownerItemId !== null) return false;
  const type = getFileType(entry.name);
  return entry.workId !== null || !type || !isSidecar(type);
}

/** Returns the path from the mount point. */
export const getPath = ({ entries }: Catalog, { parentInode, name }: EntryName) => [
  ...entries.getPathComponents(parentInode),
  name,
];

export function findVisibleEntry({ entries }: Catalog, { parentInode, name }: EntryName): Entry | undefined {
  const [inode] = entries.findStatByName(parentInode, name) ?? [];
  return inode === undefined ? undefined : entries.findByInode(inode);
}

export const listPinnedChildren = ({ writtenFiles }: Catalog, parentInode: number) =>
  writtenFiles.listPinnedEntries().filter((entry) => entry.parentInode === parentInode);

/** Returns the entry that a writable mount lists under this name. */
export function findListedEntry(catalog: Catalog, target: EntryName): Entry | undefined {
  return (
    findVisibleEntry(catalog, target) ??
    listPinnedChildren(catalog, target.parentInode).find(({ name }) => name === target.name)
  );
}

export const listChildren = (catalog: Catalog, parentInode: number) => [
  ...catalog.entries.listChildren(parentInode),
  ...listPinnedChildren(catalog, parentInode),
];

/** Yields the visible media files at any depth, those of each directory before those of its subdirectories. */
export function* iterateMedia(catalog: Catalog, directoryInode: number): Generator<FileEntry> {
  const children = catalog.entries.listChildren(directoryInode);
  yield* children.filter(isMediaEntry);
  for (const child of children) if (!isFileEntry(child)) yield* iterateMedia(catalog, child.inode);
}

/** Returns the directories from `directoryInode` up to the root of its view, and that view. */
export function listAncestors(catalog: Catalog, directoryInode: number): { view: View; ancestors: Entry[] } {
  const views = catalog.views.listViews();
  const ancestors: Entry[] = [];
  for (let entry = catalog.entries.findByInode(directoryInode); entry;) {
    const { inode, parentInode } = entry;
    ancestors.push(entry);
    const view = views.find(({ rootInode }) => rootInode === inode);
    if (view) return { view, ancestors };
    entry = catalog.entries.findByInode(parentInode);
  }
  throw createRejection('ENOENT', `the directory with inode ${directoryInode} was removed`);
}

/** Returns the path from the root of the view that contains `target`. */
export const getViewPath = ({ entries }: Catalog, { parentInode, name }: EntryName) => [
  ...entries.getPathInView(parentInode),
  name,
];
