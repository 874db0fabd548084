import { NO_COPY_ID } from '../../model/attachment.js';
import type { Classification } from '../../model/classification.js';
import type { Content } from '../../model/content.js';
import { DEFAULT_VIEW_ID, type Entry } from '../../model/entry.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import { selectHex } from '../contents.js';
import { joinViewEntries } from '../entries.js';
import type { Sql } from '../sql.js';

/** A visible entry with the fields that a link to it needs. A directory has no item or content fields. */
export type VisibleEntryRow = Pick<Entry, 'inode' | 'parentInode' | 'name' | 'nameKey' | 'mtime' | 'size'> &
  Pick<Classification, 'itemKey' | 'workId' | 'ownerItemId' | 'details'> &
  Pick<Content, 'midhash' | 'ownsMidhashId' | 'fingerprint' | 'sha256'>;

/** An entry with the version of its serving copy. A tuple, because directories can be large. */
export type EntryVersionRow = [
  inode: number,
  name: string,
  size: number | null,
  mtime: number,
  copyMtime: number | null,
  copyCtime: number | null,
  /** Null unless the copy is verified. */
  sha256: string | null,
];

const selectVisibleFrom = (tables: string) => `
  SELECT inode, parentInode, name, nameKey, entries.mtime, entries.size, itemKey, workId, ownerItemId, details,
    ${selectHex('midhash')}, ownsMidhashId, ${selectHex('fingerprint')}, ${selectHex('sha256')}
  FROM ${tables} LEFT JOIN contents ON contents.id = contentId WHERE visible`;

export const SELECT_VISIBLE_ENTRIES = selectVisibleFrom('entries LEFT JOIN items ON items.id = itemId');

const SELECT_VERSIONS = `
  SELECT inode, entries.name, entries.size, entries.mtime, copies.mtime, ctime,
    iif(verifiedAt IS NULL AND copyId != ${NO_COPY_ID}, NULL, (SELECT lower(hex(sha256)) FROM contents WHERE id = items.contentId))
  FROM entries LEFT JOIN items ON items.id = itemId
    LEFT JOIN copies ON copies.id = copyId AND copies.contentId = items.contentId`;

const ARTWORK = "details ->> '$.role.artwork'";
const SCOPE = "details ->> '$.role.scope'";
const IS_EXTRA = "details ->> '$.properties.extra' IS NOT NULL";
const NUMBERING = ['season', 'episodes[0]', 'date', 'disc', 'side', 'track'].map(
  (name) => `details ->> '$.properties.${name}'`,
);
const SERIES_KINDS = Object.entries(MEDIA_KINDS).flatMap(([kind, { structure }]) =>
  structure === 'series' ? `'${kind}'` : [],
);

/** The tree as HTTP presents it: with ids, sidecars and artwork. */
export class BrowsingQueries {
  private readonly selectItems: string;

  /** Works and sidecars are found in the view `viewId`. `entryCondition` is SQL that limits the other queries. */
  constructor(
    private readonly sql: Sql,
    private readonly viewId = DEFAULT_VIEW_ID,
    private readonly entryCondition = '',
  ) {
    this.selectItems = `${selectVisibleFrom(joinViewEntries(viewId))} AND active = 1`;
  }

  findByInode(inode: number): VisibleEntryRow | undefined {
    return this.sql.findRow(`${SELECT_VISIBLE_ENTRIES} ${this.entryCondition} AND inode = ?`, inode);
  }

  /** Returns the entries in name key order. */
  listChildren(parentInode: number, afterNameKey: string, limit: number): VisibleEntryRow[] {
    const query = `${SELECT_VISIBLE_ENTRIES} ${this.entryCondition} AND parentInode = ? AND nameKey > ? ORDER BY nameKey LIMIT ?`;
    return this.sql.listRows(query, parentInode, afterNameKey, limit);
  }

  /** Returns the first entry by name that is not a sidecar. */
  findFirstChild(parentInode: number): VisibleEntryRow | undefined {
    const query = `${SELECT_VISIBLE_ENTRIES} ${this.entryCondition} AND parentInode = ? AND ownerItemId IS NULL ORDER BY nameKey`;
    return this.sql.findRow(query, parentInode);
  }

  findVersion(inode: number): EntryVersionRow | undefined {
    return this.sql.listTuples<EntryVersionRow>(`${SELECT_VERSIONS} WHERE inode = ?`, inode)[0];
  }

  /** Returns the entries in inode order, so a listing can be resumed while the directory changes. */
  listVersions(parentInode: number, afterInode: number, limit: number): EntryVersionRow[] {
    const query = `${SELECT_VERSIONS} WHERE parentInode = ? AND visible ${this.entryCondition} AND inode > ? ORDER BY inode LIMIT ?`;
    return this.sql.listTuples(query, parentInode, afterInode, limit);
  }

  /** Returns a work's videos, tracks and disc files in the order of their numbers, with extras last. */
  listWorkFiles(workId: number, offset = 0, limit = -1): VisibleEntryRow[] {
    const query = `${this.selectItems} AND workId = ? ORDER BY ${IS_EXTRA}, ${NUMBERING}, nameKey LIMIT ? OFFSET ?`;
    return this.sql.listRows(query, workId, limit, offset);
  }

  /** Returns the oldest file, so that a work's image does not change when files are added. */
  findFirstWorkFile(workId: number): VisibleEntryRow | undefined {
    const query = `${this.selectItems} AND workId = ? AND NOT ${IS_EXTRA} ORDER BY items.id`;
    return this.sql.findRow(query, workId);
  }

  listWorkDirectoryInodes(workId: number): number[] {
    const query = `SELECT DISTINCT parentInode FROM ${joinViewEntries(this.viewId)} WHERE workId = ? AND visible`;
    return this.sql.listValues(query, workId);
  }

  listSidecars(ownerInode: number): VisibleEntryRow[] {
    return this.sql.listRows(
      `${this.selectItems} AND ownerItemId = (SELECT itemId FROM entries WHERE inode = ?) ORDER BY nameKey`,
      ownerInode,
    );
  }

  /** Ignores the image of a single episode, which is a still. */
  findWorkPoster(workId: number): VisibleEntryRow | undefined {
    return this.sql.findRow(
      `${this.selectItems} AND ownerItemId IN (SELECT id FROM items WHERE workId = @workId AND active = 1)
         AND ${ARTWORK} = 'poster'
         AND (${SCOPE} != 'file' OR
           (SELECT substr(key, 1, instr(key, '|') - 1) FROM works WHERE id = @workId) NOT IN (${SERIES_KINDS}))
       ORDER BY ${SCOPE} != 'work', inode`,
      { workId },
    );
  }
}
