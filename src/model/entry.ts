import type { Access } from './access.js';
import type { Classification } from './classification.js';
import type { Flag } from './flag.js';

/** The main tree, which lists every item. Its root is `ROOT_INODE`. */
export const DEFAULT_VIEW_ID = 1;
/** The `viewId` of the directory `Views` and of its children, which are the roots of the named views. */
export const VIEWS_DIRECTORY_VIEW_ID = 0;
export const VIEWS_DIRECTORY_NAME = 'Views';
export const ROOT_INODE = 1;
export const BY_ID_INODE = 2;

export interface ViewTotals {
  files: number;
  bytes: number;
}

/** One directory tree of items. */
export interface View {
  id: number;
  name: string;
  rootInode: number;
  /** JSON: `ViewFilter`. Null for the default view, and for a named one that is no longer configured. */
  filter: string | null;
  /** 0 until every item has been tested against the current filter. */
  isComplete: Flag;
}

/** A name in a view. The row outlives its file, so that content that returns regains its inode. */
export interface Entry extends Access {
  /** Unique across all views. */
  inode: number;
  viewId: number;
  /** 0 for the root of the default view. */
  parentInode: number;
  name: string;
  /** `name` with case and Unicode form folded. Unique among the visible entries of a directory. */
  nameKey: string;
  visible: Flag;
  /** In microseconds. */
  mtime: number;
  /** `size` and `itemId` are null for a directory. */
  size: number | null;
  itemId: number | null;
}

/** A file's entry, joined with its item. */
export interface FileEntry extends Entry, Classification {
  size: number;
  itemId: number;
  contentId: number;
  /** The copy that serves reads. */
  copyId: number;
}

export const isFileEntry = (entry: Entry): entry is FileEntry => entry.size !== null;

/** The fields that `stat` needs. A tuple, because building row objects dominates a large listing. */
export type StatRow = [
  inode: number,
  name: string,
  size: number | null,
  mtime: number,
  mode: number,
  uid: number,
  gid: number,
];

/** One difference that a commit made to a view. A move is a removal and an addition. */
export interface Change {
  number: number;
  viewId: number;
  /** `changed`: a directory's listing or mtime, or a file's permissions or serving copy. */
  kind: 'added' | 'removed' | 'changed';
  inode: number;
  parentInode: number;
  name: string;
  isDirectory: Flag;
  /** A system call on a writable mount made this change, and has updated the kernel's caches. */
  isKnownToKernel?: Flag;
}
