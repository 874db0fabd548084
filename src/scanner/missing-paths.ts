import type { Catalog } from '../catalog/catalog.js';
import type { CopyStat } from '../model/copy.js';
import type { Directory } from '../model/source.js';
import { type BytePath, getBaseName, joinPath } from '../util/byte-path.js';
import type { DirectoryListing } from './directory-walker.js';

/** The files and subdirectories that are in the catalog, but not in a directory's listing. */
export interface MissingPaths {
  files: CopyStat[];
  directories: Directory[];
}

/** Returns the catalog's files that the listing covers, or none if the worker found them unchanged. */
export function loadKnownFiles(
  { copies }: Catalog,
  { stored, nameFilter, contents }: DirectoryListing,
): Map<BytePath, CopyStat> {
  if (!stored || contents.unchangedCount !== undefined) return new Map();
  if (!nameFilter) return copies.getStatsByName(stored.id);
  const knownCopies = [...nameFilter].flatMap((name) => copies.findByName(stored.id, name) ?? []);
  return new Map(knownCopies.map((copy) => [copy.name, copy]));
}

function loadKnownSubdirectories({ directories }: Catalog, listing: DirectoryListing): Directory[] {
  const { stored, nameFilter, path } = listing;
  if (!stored) return [];
  if (!nameFilter) return directories.listChildren(stored.id);
  return [...nameFilter].flatMap(
    (name) => directories.findByPath(stored.sourceId, joinPath(path, name)) ?? [],
  );
}

function findUnlisted<Row extends { missing: number }>(rows: Map<BytePath, Row>, names: BytePath[]): Row[] {
  if (rows.size === 0) return [];
  const listedNames = new Set(names);
  const unlisted: Row[] = [];
  for (const [name, row] of rows) if (!row.missing && !listedNames.has(name)) unlisted.push(row);
  return unlisted;
}

export function findMissingPaths(
  catalog: Catalog,
  listing: DirectoryListing,
  knownFiles: Map<BytePath, CopyStat>,
): MissingPaths {
  const { files, subdirectories } = listing.contents;
  const knownDirectories = new Map(
    loadKnownSubdirectories(catalog, listing).map((directory) => [getBaseName(directory.path), directory]),
  );
  const fileNames = files.map(({ name }) => name);
  return {
    files: findUnlisted(knownFiles, fileNames),
    directories: findUnlisted(knownDirectories, subdirectories),
  };
}

/** Returns `root` and all its descendants in the catalog. */
export function listSubtree({ directories }: Catalog, root: Directory): Directory[] {
  const subtree = [root];
  for (const directory of subtree)
    for (const child of directories.listChildren(directory.id)) subtree.push(child);
  return subtree;
}
