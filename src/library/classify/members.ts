// Lets the members of a RAR set be classified as if they were unpacked beside its volumes.
import type { Catalog } from '../../catalog/catalog.js';
import { getArchiveName, isArchiveMember } from '../../model/archive.js';
import type { Copy } from '../../model/copy.js';
import type { ParseResult } from '../../parser/index.js';
import { getSetName } from '../../parser/rar/volume-names.js';
import { type BytePath, decodePath } from '../../util/byte-path.js';

/**
 * `parsePath` takes a path relative to the copy's directory. If the path of a member identifies nothing, the name
 * of its set is tried as one more directory.
 */
export function parseCopyName(name: BytePath, parsePath: (path: string) => ParseResult): ParseResult {
  if (!isArchiveMember({ name })) return parsePath(decodePath(name));
  const archiveName = getArchiveName(name);
  const memberPath = decodePath(name.slice(archiveName.length + 1) as BytePath);
  const result = parsePath(memberPath);
  return result.certainty === 'guess'
    ? parsePath(`${decodePath(getSetName(archiveName))}/${memberPath}`)
    : result;
}

/**
 * Finds the directory `levelsUp` above that of `copy`. If it exists only in an archive, `namePrefix` starts the
 * names of its members. `directoryId` is undefined above the source root.
 */
export function findAncestor({ directories }: Catalog, { name, directoryId }: Copy, levelsUp: number) {
  const parentNames = name.split('/').slice(0, -1);
  if (levelsUp < parentNames.length)
    return { directoryId, namePrefix: `${parentNames.slice(0, parentNames.length - levelsUp).join('/')}/` };
  // The archive's top level is the directory of its volumes.
  const realLevelsUp = levelsUp - Math.max(0, parentNames.length - 1);
  const ancestorId =
    realLevelsUp === 0 ? directoryId : directories.listAncestorIds(directoryId)[realLevelsUp];
  return { directoryId: ancestorId, namePrefix: '' };
}
