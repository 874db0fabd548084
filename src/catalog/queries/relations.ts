import type { Copy } from '../../model/copy.js';
import type { Flag } from '../../model/flag.js';
import { SELECT_COPIES } from '../copies.js';
import type { Sql } from '../sql.js';

/** A `movie.nfo` or `tvshow.nfo` file. */
export interface DirectoryNfo {
  stem: string;
  /** 0 if it is in the queried directory, 1 if it is in the parent, and so on. */
  distance: number;
  hasSingleMovie: Flag;
  embeddedMetadata: string;
}

/** A video or audio file in a directory. */
export interface SiblingRow extends Pick<Copy, 'id' | 'name' | 'type' | 'size'> {
  embeddedMetadata: string | null;
}

const MEDIA_BY_STEM = `${SELECT_COPIES} WHERE directoryId = ? AND stem = ? AND type IN ('video', 'audio', 'disc')
  AND ownerItemId IS NULL ORDER BY copies.missing, instr(copies.name, ?) != 1, (type = 'audio') != ?, +copies.name LIMIT 1`;

const IS_DIRECTORY_NFO = `type = 'nfo' AND stem IN ('movie', 'tvshow')`;
const ANY_DIRECTORY_NFO = `SELECT 1 FROM copies INDEXED BY directoryNfos WHERE ${IS_DIRECTORY_NFO}`;

/** Finds the files in a source that belong together. */
export class RelationQueries {
  constructor(private readonly sql: Sql) {}

  /** Prefers a name that starts with `namePrefix`, because the members of several archives can share a stem. */
  findMediaByStem(
    directoryId: number,
    stem: string,
    namePrefix = '',
    prefersAudio = false,
  ): Copy | undefined {
    return this.sql.findRow(MEDIA_BY_STEM, directoryId, stem, namePrefix, Number(prefersAudio));
  }

  /** Returns the oldest `limit` video and audio files that are present in a directory. */
  listSiblings(directoryId: number, limit: number): SiblingRow[] {
    return this.sql.listRows(
      `SELECT copies.id, name, type, copies.size, embeddedMetadata
       FROM copies INDEXED BY mediaByDirectory CROSS JOIN contents ON contents.id = contentId
       WHERE directoryId = ? AND type IN ('video', 'audio') AND NOT missing ORDER BY copies.id LIMIT ?`,
      directoryId,
      limit,
    );
  }

  /** Returns the `embeddedMetadata` of the NFO file with this stem. An `.info.json` beats an episode's NFO. */
  findNfoMetadata(directoryId: number, stem: string): string | undefined {
    return this.sql.findValue(
      `SELECT embeddedMetadata FROM copies CROSS JOIN contents ON contents.id = contentId
       WHERE directoryId = ? AND stem = ? AND type = 'nfo' AND embeddedMetadata IS NOT NULL AND NOT missing
       ORDER BY embeddedMetadata ->> 'kind' IN ('movie', 'music-video') IS TRUE DESC, +name`,
      directoryId,
      stem,
    );
  }

  /** Searches a directory and its ancestors, nearest first. */
  listDirectoryNfos(directoryId: number): DirectoryNfo[] {
    // The recursion is the slowest query in classifying a video, and many libraries have no such file.
    if (!this.sql.hasRow(ANY_DIRECTORY_NFO)) return [];
    return this.sql.listRows(
      `WITH RECURSIVE ancestors (id, parentId, hasSingleMovie, distance) AS (
         SELECT id, parentId, hasSingleMovie, 0 FROM directories WHERE id = ?
         UNION ALL SELECT parent.id, parent.parentId, parent.hasSingleMovie, distance + 1
           FROM ancestors JOIN directories AS parent ON parent.id = ancestors.parentId)
       SELECT stem, distance, hasSingleMovie, embeddedMetadata
       FROM ancestors CROSS JOIN copies INDEXED BY directoryNfos ON directoryId = ancestors.id
         CROSS JOIN contents ON contents.id = contentId
       WHERE ${IS_DIRECTORY_NFO} AND embeddedMetadata IS NOT NULL AND NOT missing`,
      directoryId,
    );
  }

  /** Returns the disc files among the archive members whose names start with `namePrefix`, largest first. */
  listDiscMembers(directoryId: number, namePrefix: string): Copy[] {
    return this.sql.listRows(
      `${SELECT_COPIES} WHERE directoryId = ? AND type = 'disc' AND instr(copies.name, ?) = 1
       AND NOT copies.missing ORDER BY size DESC, copies.id`,
      directoryId,
      namePrefix,
    );
  }

  /** Returns the files of the disc in a directory, largest first. Discs in deeper directories are omitted. */
  listDiscFiles(directoryId: number): Copy[] {
    return this.sql.listRows(
      `WITH RECURSIVE disc (id) AS (
         SELECT id FROM directories WHERE parentId = ? AND (path LIKE '%!_TS' ESCAPE '!' OR path LIKE '%BDMV')
         UNION ALL SELECT directories.id FROM disc JOIN directories ON parentId = disc.id)
       ${SELECT_COPIES} WHERE directoryId IN disc AND type = 'disc' AND NOT copies.missing
       ORDER BY size DESC, copies.id`,
      directoryId,
    );
  }
}
