import type { Catalog } from '../../catalog/catalog.js';
import { parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { findAncestor } from './members.js';

/** `namePrefix` is empty unless the disc is in a RAR set. */
interface DiscDirectory {
  directoryId: number;
  namePrefix: string;
}

/** Returns the directory that contains a disc file's `VIDEO_TS` or `BDMV`. */
export function findDiscDirectory(catalog: Catalog, copy: Copy, discPath: string): DiscDirectory {
  const { directoryId, namePrefix } = findAncestor(catalog, copy, discPath.split('/').length - 1);
  const findRootId = () => catalog.directories.listAncestorIds(copy.directoryId).at(-1) ?? copy.directoryId;
  return { directoryId: directoryId ?? findRootId(), namePrefix };
}

/**
 * Returns the index of the disc in `directoryId` among the discs of a work. All files of a disc get one
 * index, because a mix of two discs is unplayable. A duplicate disc is recognized by its largest file.
 */
export function chooseDiscIndex(
  catalog: Catalog,
  { directoryId, namePrefix }: DiscDirectory,
  workId: number,
  part?: number,
): number {
  const getIndex = (copy: Copy) => {
    const { disc, properties } = parseDetails(copy);
    return copy.workId === workId && properties?.part === part ? disc : undefined;
  };
  const findIndex = (copies: Copy[]) => copies.map(getIndex).find((disc) => disc !== undefined);
  const { relations } = catalog;
  const files = namePrefix
    ? relations.listDiscMembers(directoryId, namePrefix)
    : relations.listDiscFiles(directoryId);
  const existing =
    findIndex(files) ?? (files[0] && findIndex(catalog.copies.listByContent(files[0].contentId)));
  if (existing !== undefined) return existing;
  const usedIndexes = catalog.classifications.listDiscIndexes(workId, part ?? null);
  let index = 0;
  while (usedIndexes.includes(index)) index++;
  return index;
}
