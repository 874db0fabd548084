import type { Catalog } from '../catalog/catalog.js';
import type { FileChange } from '../contracts/hook-input.js';
import { isWorldReadable } from '../model/access.js';
import { type Change, DEFAULT_VIEW_ID, ROOT_INODE } from '../model/entry.js';
import { getFileType } from '../parser/file-type.js';
import { type HookView, LibraryDirectories, type LibraryDirectory } from './library-directories.js';

const CHANGE_PAGE_SIZE = 1000;

/** Above this count, a scan of their libraries costs a media server less than a scan of each directory. */
const MAX_DIRECTORY_COUNT = 100;

const DEFAULT_VIEW: HookView = { id: DEFAULT_VIEW_ID, rootInode: ROOT_INODE };

export interface ChangedLibrary extends LibraryDirectory {
  /** The change number of the last addition of a media or NFO file, and of the last removal of a media file. */
  lastChangeNumbers: Partial<Record<FileChange['change'], number>>;
}

/** The files that were added or removed in a range of the change log. */
export interface ChangeBatch {
  /** The number of the last change in the range. */
  lastChangeNumber: number;
  /**
   * In change log order. Undefined if the log is incomplete, in which case any file may have changed. It
   * includes private files, so it must not be sent to a server.
   */
  files?: FileChange[];
  /** Non-nested directories that contain all the changes. None is named after a private file. */
  directories: string[];
  libraries: ChangedLibrary[];
  /** Returns true if `path` is in the tree at the time of the call. The root is ''. */
  hasPath(path: string): boolean;
}

type ChangeLogCatalog = Pick<Catalog, 'changes' | 'entries' | 'views'>;
type FileChangeRow = Change & { kind: FileChange['change'] };

const isFileChange = (change: Change): change is FileChangeRow =>
  change.kind !== 'changed' && !change.isDirectory;

function* iterateFileChanges(
  { changes }: ChangeLogCatalog,
  cursor: number,
  view: HookView,
): Generator<FileChangeRow> {
  for (let page = changes.listAfter(cursor, CHANGE_PAGE_SIZE, view.id); page.length > 0;) {
    yield* page.filter(isFileChange);
    page = changes.listAfter(page.at(-1)?.number ?? cursor, CHANGE_PAGE_SIZE, view.id);
  }
}

const isTrimmedPastCursor = ({ changes }: ChangeLogCatalog, cursor: number) =>
  changes.getEarliestNumber() > cursor + 1;

export const hasFileChanges = (catalog: ChangeLogCatalog, cursor: number, view = DEFAULT_VIEW) =>
  isTrimmedPastCursor(catalog, cursor) || !iterateFileChanges(catalog, cursor, view).next().done;

/** Returns the path of directory `inode` if it is visible, and otherwise that of its nearest visible ancestor. */
function getVisiblePath({ entries }: ChangeLogCatalog, inode: number): string {
  let directory = entries.findByInode(inode);
  while (directory && !directory.visible) directory = entries.findByInode(directory.parentInode);
  return directory ? entries.getPath(directory.inode) : '';
}

function isPathVisible({ entries }: ChangeLogCatalog, path: string): boolean {
  let inode: number | undefined = ROOT_INODE;
  for (const name of path.split('/').filter(Boolean)) inode &&= entries.findStatByName(inode, name)?.[0];
  return inode !== undefined;
}

/** An NFO file can make a server accept a video that it skipped. Other sidecars are found during playback. */
function affectsLibraryRecords({ change, path }: FileChange): boolean {
  const type = getFileType(path);
  return type === 'video' || type === 'disc' || type === 'audio' || (type === 'nfo' && change === 'added');
}

const listOutermostPaths = (paths: string[]) =>
  paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`))).sort();

/** Returns undefined if a changed file's path is no longer known. */
function readLoggedChanges(
  catalog: ChangeLogCatalog,
  changes: Iterable<FileChangeRow>,
  libraryDirectories: LibraryDirectories,
): Pick<ChangeBatch, 'files' | 'directories' | 'libraries'> | undefined {
  const files: FileChange[] = [];
  const directories = new Set<string>();
  const librariesByPath = new Map<string, ChangedLibrary>();
  const describeParent = (inode: number) => {
    const components = catalog.entries.getPathComponents(inode);
    const { path, kinds } = libraryDirectories.getContaining(components);
    const library = librariesByPath.getOrInsert(path, { path, kinds, lastChangeNumbers: {} });
    return { components, library, visiblePath: getVisiblePath(catalog, inode) };
  };
  const parentsByInode = new Map<number, ReturnType<typeof describeParent>>();

  for (const { number, kind, inode, parentInode, name } of changes) {
    const { components, library, visiblePath } = parentsByInode.getOrInsertComputed(
      parentInode,
      describeParent,
    );
    // `midfs forget` has deleted the directory's row.
    if (components.length === 0) return undefined;
    const file = { change: kind, path: [...components, name].join('/') };
    files.push(file);
    if (affectsLibraryRecords(file)) library.lastChangeNumbers[kind] = number;
    // The server's user may be able to read a private file, so it is still told to scan, but not where.
    const [, , , , mode = 0] = catalog.entries.findStat(inode) ?? [];
    directories.add(isWorldReadable(mode) && visiblePath ? visiblePath : library.path);
  }
  const paths = directories.size > MAX_DIRECTORY_COUNT ? librariesByPath.keys() : directories;
  return { files, directories: listOutermostPaths([...paths]), libraries: [...librariesByPath.values()] };
}

export function readChangeBatch(catalog: ChangeLogCatalog, cursor: number, view = DEFAULT_VIEW): ChangeBatch {
  const lastChangeNumber = catalog.changes.getLatestNumber();
  const hasPath = (path: string) => isPathVisible(catalog, path);
  const libraryDirectories = new LibraryDirectories(catalog, view);
  const loggedChanges = isTrimmedPastCursor(catalog, cursor)
    ? undefined
    : readLoggedChanges(catalog, iterateFileChanges(catalog, cursor, view), libraryDirectories);
  if (loggedChanges) return { lastChangeNumber, hasPath, ...loggedChanges };
  const lastChangeNumbers = { added: lastChangeNumber, removed: lastChangeNumber };
  const libraries = libraryDirectories.listExisting().map((library) => ({ ...library, lastChangeNumbers }));
  return {
    lastChangeNumber,
    hasPath,
    directories: listOutermostPaths(libraries.map(({ path }) => path)),
    libraries,
  };
}
