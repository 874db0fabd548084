import type { TraversePermission } from '../../model/access.js';
import type { CopyLocation } from '../../model/copy.js';
import type { Flag } from '../../model/flag.js';
import type { BytePath } from '../../util/byte-path.js';
import { selectHex } from '../contents.js';
import { COPY_PATH, JOIN_LOCATION } from '../copies.js';
import type { Sql } from '../sql.js';

type LocationTuple = [
  ...copy: [number, number, BytePath, BytePath, Flag, TraversePermission, Flag, string | null, string | null],
  ...stat: [number, number, number, number, string, number],
  ...peer: [string | null, string | null, string | null],
  ...member: [BytePath, string | null],
];

const SELECT_LOCATIONS = `
  SELECT copies.id, copies.sourceId, root, ${COPY_PATH}, offline, traversePermission, verifiedAt IS NOT NULL,
    ${selectHex('midhash')}, ${selectHex('fingerprint')},
    copies.size, copies.mtime, ctime, copies.device, fileId, links,
    recordId, url, iif(recordId IS NULL, NULL, nullif(lower(hex(sha256)), '')), copies.name, storage
  FROM entries CROSS JOIN items ON items.id = itemId CROSS JOIN contents ON contents.id = items.contentId
    CROSS JOIN copies ON copies.contentId = contents.id ${JOIN_LOCATION}
    LEFT JOIN peerCopies ON peerCopies.copyId = copies.id
  WHERE inode = ? AND sources.active`;
const SERVING_COPY = `${SELECT_LOCATIONS} AND copies.id = coalesce(?, items.copyId)`;
const VERIFIED_COPIES = `${SELECT_LOCATIONS} AND (verifiedAt IS NOT NULL OR (copies.size <= ? AND midhash IS NOT NULL))
  ORDER BY offline, recordId IS NOT NULL, copies.missing, copies.id LIMIT ?`;

function buildLocation(row: LocationTuple): CopyLocation {
  const [id, sourceId, root, path, offline, traversePermission, verified, midhash, fingerprint, ...rest] =
    row;
  const [size, mtime, ctime, device, fileId, links, recordId, url, sha256, name, storage] = rest;
  const stat = { size, mtime, ctime, device, fileId, links };
  return {
    id,
    sourceId,
    root,
    path,
    offline,
    traversePermission,
    verified,
    midhash,
    fingerprint,
    stat,
    recordId,
    url,
    sha256,
    name,
    storage,
  };
}

/** The copies of a file entry. These run on every open, so each is a single statement. */
export class CopyLocationQueries {
  constructor(private readonly sql: Sql) {}

  /** Returns the entry's serving copy, or the copy `copyId`, provided that it still has the entry's content. */
  findServingCopy(inode: number, copyId?: number): CopyLocation | undefined {
    return this.sql.listTuples<LocationTuple>(SERVING_COPY, inode, copyId ?? null).map(buildLocation)[0];
  }

  /** Returns the copies that are verified or at most `maxFullyHashedSize` bytes, most available first. */
  listVerifiedCopies(inode: number, maxFullyHashedSize: number, limit: number): CopyLocation[] {
    return this.sql
      .listTuples<LocationTuple>(VERIFIED_COPIES, inode, maxFullyHashedSize, limit)
      .map(buildLocation);
  }
}
