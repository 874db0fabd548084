import type { Catalog } from '../catalog/catalog.js';
import { getPublicId } from '../catalog/content-ids.js';
import type { ListingRow } from '../catalog/queries/listing.js';
import type { ListedFile } from '../contracts/file-info.js';
import { ROOT_INODE } from '../model/entry.js';
import { type BytePath, formatPath } from '../util/byte-path.js';

/** Yields the file `inode`, or every file under the directory `inode`, in path order. */
export function* iterateListedFiles(catalog: Catalog, inode = ROOT_INODE): Generator<ListedFile> {
  const path = catalog.entries.getPath(inode);
  const row = catalog.listing.findByInode(inode);
  if (row && row[2] !== null) yield toListedFile(path, row);
  else yield* walkDirectory(catalog, inode, path && `${path}/`);
}

function* walkDirectory(catalog: Catalog, directoryInode: number, pathPrefix: string): Generator<ListedFile> {
  const viewsInode = directoryInode === ROOT_INODE && catalog.views.findDirectoryInode();
  for (const row of catalog.listing.listChildren(directoryInode)) {
    const [inode, name, size] = row;
    if (inode === viewsInode) continue;
    if (size === null) yield* walkDirectory(catalog, inode, `${pathPrefix}${name}/`);
    else yield toListedFile(pathPrefix + name, row);
  }
}

function toListedFile(
  path: string,
  [, , size, midhash, ownsMidhashId, sha256, digests, copies]: ListingRow,
): ListedFile {
  return {
    path,
    id: getPublicId({ midhash, ownsMidhashId, sha256 }),
    size: size ?? 0,
    copies: (JSON.parse(copies) as BytePath[]).map(formatPath),
    hashes: digests === null ? {} : { sha256, ...JSON.parse(digests) },
  };
}
