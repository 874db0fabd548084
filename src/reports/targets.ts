import type { Catalog } from '../catalog/catalog.js';
import { listContentsByCid } from '../catalog/content-ids.js';
import { splitCopyPath } from '../model/archive.js';
import type { Copy } from '../model/copy.js';
import { type Entry, type FileEntry, isFileEntry } from '../model/entry.js';
import type { Source } from '../model/source.js';
import { createVolumeFilter } from '../parser/rar/volume-names.js';
import {
  type BytePath,
  decodePath,
  getBaseName,
  getParentPath,
  getRelativePath,
  toBytePath,
} from '../util/byte-path.js';
import { UserError } from '../util/errors.js';
import { Vfs } from '../vfs/vfs.js';

/** A resolved TARGET argument. */
export type Target =
  /** A file or directory in the library, specified by its library path or by a CID. */
  { entry: Entry } | SourceCopies;

/** One file in a source, or all files under a source directory. */
interface SourceCopies {
  copies: Copy[];
  isDirectory: boolean;
}

interface SourceLocation {
  source: Source;
  relativePath: BytePath;
}

/** An unresolved TARGET argument, with the absolute paths that it may refer to. */
export interface TargetArgument {
  text: string;
  listCandidatePaths(): Iterable<BytePath>;
}

/** Throws a `UserError` if `argument` matches nothing. */
export function resolveTarget(catalog: Catalog, argument: TargetArgument): Target {
  const target = tryResolveTarget(catalog, argument);
  if (target) return target;
  throw new UserError(
    `${argument.text} is not in the library; give a path in the mount, a path in a source, or a CID, or run: midfs scan`,
  );
}

export function tryResolveTarget(
  catalog: Catalog,
  { text, listCandidatePaths }: TargetArgument,
): Target | undefined {
  const mountPoint = catalog.state.getValue('mountPoint');
  for (const path of listCandidatePaths()) {
    const libraryPath = mountPoint === undefined ? undefined : getRelativePath(toBytePath(mountPoint), path);
    const target =
      libraryPath === undefined
        ? findBySourcePath(catalog, path)
        : findByLibraryPath(catalog, decodePath(libraryPath));
    if (target) return target;
  }
  return findByLibraryPath(catalog, text) ?? findByCid(catalog, text);
}

function findByLibraryPath(catalog: Catalog, path: string): Target | undefined {
  const node = new Vfs(catalog).resolvePath(path.normalize('NFC'));
  const entry = node && catalog.entries.findByInode(node.inode);
  return entry && { entry };
}

function findBySourcePath(catalog: Catalog, path: BytePath): Target | undefined {
  for (const { source, relativePath } of listContainingSources(catalog, path)) {
    const directory = catalog.directories.findByPath(source.id, relativePath);
    if (directory)
      return {
        copies: catalog.copies.listInSubtree(directory.id).filter((copy) => !copy.missing),
        isDirectory: true,
      };
    const parent = catalog.directories.findByPath(source.id, getParentPath(relativePath));
    const copy = parent && catalog.copies.findByName(parent.id, getBaseName(relativePath));
    if (copy) return { copies: [copy], isDirectory: false };
    const members = findMembers(catalog, source, relativePath);
    if (members) return members;
  }
  return undefined;
}

/** The path of any volume stands for all members of its RAR set. */
function findMembers(
  { directories, copies, archives }: Catalog,
  source: Source,
  path: BytePath,
): SourceCopies | undefined {
  const { directoryPath, name } = splitCopyPath(path);
  const directory = directories.findByPath(source.id, directoryPath);
  if (!directory) return undefined;
  const member = copies.findByName(directory.id, name);
  if (member) return { copies: [member], isDirectory: false };
  const isInSet = createVolumeFilter([name]);
  const sets = archives.listInDirectory(directory.id).filter((archive) => isInSet?.(archive.name));
  const exactSets = sets.filter((archive) => archive.name === name);
  const members = (exactSets.length > 0 ? exactSets : sets).flatMap((archive) =>
    archives.listMembers(directory.id, archive.name),
  );
  return members.length > 0 ? { copies: members, isDirectory: true } : undefined;
}

/** Returns the innermost source that contains `argument`. */
export function findSourceLocation(
  catalog: Catalog,
  { listCandidatePaths }: TargetArgument,
): SourceLocation | undefined {
  const locations = [...listCandidatePaths()].flatMap((path) => listContainingSources(catalog, path));
  return locations.sort((left, right) => left.relativePath.length - right.relativePath.length)[0];
}

export function listContainingSources(catalog: Catalog, path: BytePath): SourceLocation[] {
  return catalog.sources.listActive().flatMap((source) => {
    const relativePath =
      getRelativePath(source.root, path) ??
      (source.realRoot === null ? undefined : getRelativePath(source.realRoot, path));
    return relativePath === undefined ? [] : { source, relativePath };
  });
}

function findByCid(catalog: Catalog, text: string): Target | undefined {
  const [content, collidingContent] = listContentsByCid(catalog, text).filter(({ id }) =>
    catalog.copies.hasPresentCopy(id),
  );
  if (collidingContent)
    throw new UserError(`CID ${text} matches several different files; give a SHA-256 CID, or a path`);
  if (!content) return undefined;
  const entry = catalog.entries.findBestMatch(content.id, null);
  return entry ? { entry } : { copies: catalog.copies.listByContent(content.id, 1), isDirectory: false };
}

/** Returns the source with the given path or name, even if it is inactive. */
export function resolveSourceArgument(
  catalog: Catalog,
  { text, listCandidatePaths }: TargetArgument,
  sources = catalog.sources.listWithoutPeers(),
): Source {
  const sourceWithName = sources.find(({ name }) => name.normalize() === text.normalize());
  for (const path of listCandidatePaths()) {
    const source = sources.find(({ root, realRoot }) => path === root || path === realRoot) ?? sourceWithName;
    if (source) return source;
  }
  throw new UserError(`there is no source ${text}; give the name or path of one that "midfs status" lists`);
}

export function listFileEntries(catalog: Catalog, entry: Entry): FileEntry[] {
  return isFileEntry(entry)
    ? [entry]
    : catalog.entries.listChildren(entry.inode).flatMap((child) => listFileEntries(catalog, child));
}

/** Returns the copies of `target`. For an entry, these are all copies of its content, including corrupted ones. */
export function listTargetCopies(catalog: Catalog, target: Target): Copy[] {
  if ('copies' in target) return target.copies;
  const contentIds = new Set(listFileEntries(catalog, target.entry).map(({ contentId }) => contentId));
  return [...contentIds]
    .flatMap((id) => [...catalog.copies.listByContent(id), ...catalog.copies.listCorruptedFrom(id)])
    .filter((copy) => !copy.missing);
}

/** Returns the entry for the content of `copy`, unless it is an identical sidecar of another owner. */
export function findCopyEntry(catalog: Catalog, copy: Copy): FileEntry | undefined {
  const entry = catalog.entries.findBestMatch(copy.contentId, copy.itemKey);
  return entry?.itemKey === copy.itemKey || entry?.ownerItemId === null ? entry : undefined;
}
