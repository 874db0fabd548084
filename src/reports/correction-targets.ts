import type { Catalog } from '../catalog/catalog.js';
import { NO_COPY_ID } from '../model/attachment.js';
import type { CorrectionTargets } from '../model/commands.js';
import { getDisplayPath } from '../model/copy.js';
import { type Entry, isFileEntry } from '../model/entry.js';
import { decodePath, getRelativePath, toBytePath } from '../util/byte-path.js';
import { type HiddenEntry, listHiddenEntries } from './hidden-files.js';
import {
  listContainingSources,
  listFileEntries,
  resolveTarget,
  type TargetArgument,
  tryResolveTarget,
} from './targets.js';

/** Resolves the arguments of `set` and `unset`. A library path also covers the hidden files at or under it. */
export function resolveCorrectionTargets(catalog: Catalog, args: TargetArgument[]): CorrectionTargets {
  const copyIds = new Set<number>();
  const sourceDirectories = new Set<string>();
  let hasDirectoryTarget = false;
  for (const argument of args) {
    const target = tryResolveTarget(catalog, argument);
    const hiddenEntries = target ? [] : listHiddenTargets(catalog, argument);
    for (const { entry } of hiddenEntries) copyIds.add(entry.copyId);
    if (hiddenEntries.length > 0) continue;

    const resolved = target ?? resolveTarget(catalog, argument);
    const targetCopyIds =
      'copies' in resolved ? resolved.copies.map(({ id }) => id) : listEntryCopyIds(catalog, resolved.entry);
    for (const id of targetCopyIds) copyIds.add(id);
    if ('copies' in resolved && resolved.isDirectory)
      sourceDirectories.add(getSourceDirectory(catalog, argument));
    hasDirectoryTarget ||= 'copies' in resolved ? resolved.isDirectory : !isFileEntry(resolved.entry);
  }
  return { copyIds: [...copyIds], sourceDirectories: [...sourceDirectories], hasDirectoryTarget };
}

/** Returns the serving copies of a file, or of all files under a directory, including the hidden ones. */
export function listEntryCopyIds(catalog: Catalog, entry: Entry): number[] {
  const path = catalog.entries.getPath(entry.inode);
  const hiddenEntries = isFileEntry(entry)
    ? []
    : listHiddenEntries(catalog, path).map((hidden) => hidden.entry);
  const copyIds = new Set([...listFileEntries(catalog, entry), ...hiddenEntries].map(({ copyId }) => copyId));
  copyIds.delete(NO_COPY_ID);
  return [...copyIds];
}

/** Returns the hidden files that `argument` names by their path in the library or in the mount. */
export const listHiddenTargets = (catalog: Catalog, argument: TargetArgument): HiddenEntry[] =>
  listHiddenEntries(catalog, getLibraryPath(catalog, argument));

/** Returns `argument` without the mount point, if it is a path in the mount. */
export function getLibraryPath(catalog: Catalog, { text, listCandidatePaths }: TargetArgument): string {
  const mountPoint = catalog.state.getValue('mountPoint');
  const [path] = listCandidatePaths();
  const mountPath = mountPoint && path ? getRelativePath(toBytePath(mountPoint), path) : undefined;
  return mountPath === undefined ? text : decodePath(mountPath);
}

/** Returns the display path, with a trailing slash, of the source directory that `argument` has resolved to. */
function getSourceDirectory(catalog: Catalog, { listCandidatePaths }: TargetArgument): string {
  const location = Iterator.from(listCandidatePaths())
    .flatMap((path) => listContainingSources(catalog, path))
    .find(({ source, relativePath }) => catalog.directories.findByPath(source.id, relativePath));
  if (!location) throw new Error('the target is not a source directory');
  return getDisplayPath({ root: location.source.root, path: location.relativePath }).replace(/\/?$/, '/');
}
