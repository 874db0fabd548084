import type { Copy } from '../../model/copy.js';
import { WITH_SUBTREE } from '../directories.js';
import type { Sql } from '../sql.js';

/** A movie, episode or track in a source. */
export type PrimaryMediaRow = Pick<Copy, 'id' | 'stem' | 'workId' | 'details'>;

const ONLY_PRIMARY_MEDIA =
  'CROSS JOIN classifications ON copyId = copies.id WHERE isPrimaryMedia AND NOT missing';
const MEDIA_IN_SUBTREE = `subtree CROSS JOIN copies ON directoryId = subtree.id ${ONLY_PRIMARY_MEDIA}`;
const MEDIA_IN_DIRECTORY = `copies ${ONLY_PRIMARY_MEDIA} AND directoryId = @directoryId`;
/** Ids depend on the order in which a scan reported the files. */
const PATH_ORDER = 'ORDER BY (SELECT path FROM directories WHERE id = directoryId), +name';
const WORK = 'coalesce(workId, -contentId)';

/** Finds the media that a sidecar may describe, other than by its stem. */
export class OwnerQueries {
  constructor(private readonly sql: Sql) {}

  /** Returns up to `limit` works in a subtree. An unclassified file counts as a work, with a negative id. */
  listWorkIds(directoryId: number, limit: number): number[] {
    const query = `${WITH_SUBTREE} SELECT DISTINCT ${WORK} FROM ${MEDIA_IN_SUBTREE} LIMIT @limit`;
    return this.sql.listValues(query, { directoryId, limit });
  }

  /** Returns the first primary media copy of a work from `listWorkIds`. */
  findFirstCopyId(directoryId: number, workId: number): number | undefined {
    const query = `${WITH_SUBTREE} SELECT copies.id FROM ${MEDIA_IN_SUBTREE} AND ${WORK} = @workId ${PATH_ORDER} LIMIT 1`;
    return this.sql.findValue(query, { directoryId, workId });
  }

  /** Returns the first primary media copy directly in a directory, if all of them have one content. */
  findSoleContentCopyId(directoryId: number, onlyVideo: boolean): number | undefined {
    const media = `${MEDIA_IN_DIRECTORY}${onlyVideo ? " AND type != 'audio'" : ''}`;
    const contentIds = this.sql.listValues(`SELECT DISTINCT contentId FROM ${media} LIMIT 2`, {
      directoryId,
    });
    if (contentIds.length !== 1) return undefined;
    return this.sql.findValue(`SELECT copies.id FROM ${media} ORDER BY +name LIMIT 1`, { directoryId });
  }

  /** Returns the classified videos and disc files of a directory or its subtree, in path order. */
  listVideos(directoryId: number, isRecursive: boolean): PrimaryMediaRow[] {
    const query = `SELECT copies.id, stem, workId, details FROM ${isRecursive ? MEDIA_IN_SUBTREE : MEDIA_IN_DIRECTORY}
      AND type != 'audio' AND +workId IS NOT NULL ${PATH_ORDER}`;
    return this.sql.listRows(isRecursive ? `${WITH_SUBTREE} ${query}` : query, { directoryId });
  }
}
