import { NO_COPY_ID } from '../../model/attachment.js';
import type { Flag } from '../../model/flag.js';
import { selectHex } from '../contents.js';
import { COPY_PATH, JOIN_LOCATION } from '../copies.js';
import type { Sql } from '../sql.js';

/** An entry with the fields that `midfs ls` prints. A directory has only the first three. */
export type ListingRow = [
  inode: number,
  name: string,
  size: number | null,
  midhash: string | null,
  ownsMidhashId: Flag,
  sha256: string | null,
  /** JSON: the other digests by algorithm. Null unless the serving copy is verified. */
  digests: string | null,
  /** JSON: the absolute paths of the copies, one character per byte. */
  copyPaths: string,
];

const selectCopyPaths = (tables: string, condition: string) => `(
  SELECT json_group_array(rtrim(root, '/') || '/' || ${COPY_PATH}) FROM ${tables} ${JOIN_LOCATION}
  WHERE ${condition} AND copies.contentId = items.contentId AND sources.active AND NOT copies.missing)`;

/** A sidecar's key up to and including its last `#`, which starts the variant. */
const KEY_PREFIX = "rtrim(items.itemKey, replace(items.itemKey, '#', ''))";
const HAS_OWN_ENTRY = `EXISTS (
  SELECT 1 FROM items AS ownItem CROSS JOIN entries AS ownEntry ON ownEntry.itemId = ownItem.id
  WHERE ownItem.contentId = copies.contentId AND ownItem.itemKey = sidecar.itemKey
    AND ownEntry.viewId = entries.viewId AND ownEntry.visible)`;

// One poster may be in thousands of directories, so a sidecar lists only the copies with its item key,
// and those of other variants that have no entry, such as a second edition's in the same directory.
const IS_SIDECAR_COPY = `sidecar.itemKey >= ${KEY_PREFIX} AND sidecar.itemKey < ${KEY_PREFIX} || char(0x10ffff)
  AND sidecar.ownerItemId IS NOT NULL AND (sidecar.itemKey = items.itemKey OR NOT ${HAS_OWN_ENTRY})`;
const HAS_MANY_COPIES = 'EXISTS (SELECT 1 FROM copies WHERE contentId = items.contentId LIMIT 1 OFFSET 16)';
// Thousands of different subtitles may also have one key, so the search starts from the side with few rows.
const SIDECAR_PATHS = `iif(${HAS_MANY_COPIES},
  ${selectCopyPaths('classifications AS sidecar INDEXED BY sidecarsByItemKey CROSS JOIN copies ON copies.id = sidecar.copyId', IS_SIDECAR_COPY)},
  ${selectCopyPaths('copies CROSS JOIN classifications AS sidecar NOT INDEXED ON copies.id = sidecar.copyId', IS_SIDECAR_COPY)})`;

const SELECT_LISTING = `
  SELECT inode, entries.name, entries.size, ${selectHex('midhash')}, ownsMidhashId, ${selectHex('sha256')},
    iif(verifiedAt IS NULL AND items.copyId != ${NO_COPY_ID}, NULL, (
      SELECT json_group_object(algorithm, lower(hex(digest))) FROM digests WHERE sha256 = contents.sha256)),
    iif(items.ownerItemId IS NULL, ${selectCopyPaths('copies', 'true')}, ${SIDECAR_PATHS})
  FROM entries LEFT JOIN items ON items.id = itemId LEFT JOIN contents ON contents.id = items.contentId
    LEFT JOIN copies AS serving ON serving.id = items.copyId AND serving.contentId = items.contentId`;
const BY_PARENT = `${SELECT_LISTING} WHERE parentInode = ? AND visible ORDER BY nameKey`;
const BY_INODE = `${SELECT_LISTING} WHERE inode = ?`;

export class ListingQueries {
  constructor(private readonly sql: Sql) {}

  /** Returns the entries in name key order. */
  listChildren(parentInode: number): ListingRow[] {
    return this.sql.listTuples(BY_PARENT, parentInode);
  }

  findByInode(inode: number): ListingRow | undefined {
    return this.sql.listTuples<ListingRow>(BY_INODE, inode)[0];
  }
}
