import type { Catalog } from '../../catalog/catalog.js';
import { parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { getDirectoryContext } from '../../parser/video/directories.js';
import { getDirectoryType } from '../../parser/video/extras.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';

/** Returns the id of the directory that contains the extras directory of `copy`, if it is in one. */
export function findOwnerDirectoryId({ directories }: Catalog, copy: Copy): number | undefined {
  const { parentId, path } = directories.getById(copy.directoryId);
  return getDirectoryType(decodePath(getBaseName(path))) ? (parentId ?? undefined) : undefined;
}

/** The directory must be closed. Its name alone, such as `Title (2005)`, can be a movie or a series. */
export function isSeriesDirectory({ directories, relations, copies }: Catalog, directoryId: number): boolean {
  const hasSeasons = directories
    .listChildren(directoryId)
    .some(({ path }) => getDirectoryContext([decodePath(getBaseName(path))], undefined).season);
  if (hasSeasons) return true;
  const [first] = relations.listSiblings(directoryId, 1);
  const copy = first && copies.findById(first.id);
  return copy !== undefined && parseDetails(copy).properties?.kind === 'episode';
}
