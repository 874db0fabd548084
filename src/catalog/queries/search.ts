import type { MediaKind } from '../../contracts/properties.js';
import { DEFAULT_VIEW_ID } from '../../model/entry.js';
import type { Work } from '../../model/work.js';
import { getNameKey, getTitleKey } from '../../parser/keys.js';
import { joinViewEntries } from '../entries.js';
import type { Sql, SqlValue } from '../sql.js';
import { SELECT_VISIBLE_ENTRIES, type VisibleEntryRow } from './browsing.js';

interface WorkQuery {
  kind?: MediaKind;
  text?: string;
  order?: 'title' | 'newest';
  offset: number;
  limit: number;
}

/** The numbered episodes of one season of a show. */
export interface SeasonRow {
  workId: number;
  title: string;
  year: number | null;
  season: number;
  /** The directory of one of its files. */
  directoryInode: number;
  /** In ascending order. */
  episodes: number[];
}

/** Each word count needs its own statement, and statements are cached. */
const MAX_WORD_COUNT = 8;
const LIKE_PATTERN = "LIKE ? ESCAPE '\\'";

const escapePattern = (text: string) => text.replace(/[\\%_]/g, '\\$&');

/** Takes the patterns of `buildNamePatterns`. Its order spares most names the call into JavaScript. */
const MATCHES_NAME = `(nameKey ${LIKE_PATTERN}
  OR (nameKey ${LIKE_PATTERN} OR octet_length(nameKey) > length(nameKey)) AND foldName(nameKey) ${LIKE_PATTERN})`;

const foldName = (name: string) => name.split(' ').map(getTitleKey).join(' ');

/** Returns patterns for the word as typed, for its letters in order, and for its folded form. */
function buildNamePatterns(word: string): string[] {
  const letters = [...getTitleKey(word)].map(escapePattern);
  return [escapePattern(getNameKey(word)), letters.join('%'), letters.join('')].map((text) => `%${text}%`);
}

/** Drops words that are only punctuation, unless there are no others. */
function splitWords(text: string): string[] {
  const words = text.split(/\s+/).filter(Boolean);
  const alphanumericWords = words.filter((word) => /[\p{L}\p{N}]/u.test(word));
  return (alphanumericWords.length > 0 ? alphanumericWords : words).slice(0, MAX_WORD_COUNT);
}

/**
 * Finds the works and files that contain every word of a text. It scans an index of keys, which needs no
 * maintenance during scans and, unlike a word index, works for scripts that have no spaces.
 */
export class SearchQueries {
  /** The SQL condition that selects the works of the view. */
  private readonly hasItem: string;

  constructor(
    private readonly sql: Sql,
    private readonly viewId = DEFAULT_VIEW_ID,
  ) {
    const items = viewId === DEFAULT_VIEW_ID ? 'items' : `${joinViewEntries(viewId)} AND visible`;
    this.hasItem = `EXISTS (SELECT 1 FROM ${items} WHERE workId = works.id AND active = 1)`;
    // The connection's first instance defines it for all.
    if (viewId === DEFAULT_VIEW_ID) sql.defineFunction('foldName', foldName);
  }

  /** Matches title, artist and year, ignoring case, accents and punctuation. */
  listWorks({ kind, text = '', order = 'title', offset, limit }: WorkQuery): Work[] {
    const words = splitWords(text);
    // A work's key starts with its kind and `|`, and `}` is the next character.
    const conditions = [
      ...(kind ? ['key > ? AND key < ?'] : []),
      ...words.map(() => `(key ${LIKE_PATTERN} OR year = ?)`),
      this.hasItem,
    ];
    const values: SqlValue[] = [
      ...(kind ? [`${kind}|`, `${kind}}`] : []),
      ...words.flatMap((word) => [
        `%|%${escapePattern(getTitleKey(word))}%`,
        Number(/\d{4}/.exec(word)?.[0] ?? 0),
      ]),
    ];
    const [table, sorting] =
      order === 'title' ? ['works', 'key, year, id'] : ['works NOT INDEXED', 'id DESC'];
    const query = `SELECT * FROM ${table} WHERE ${conditions.join(' AND ')} ORDER BY ${sorting} LIMIT ? OFFSET ?`;
    return this.sql.listRows(query, ...values, limit, offset);
  }

  /** Matches library paths, ignoring case, accents and punctuation. Sidecars that have an owner are omitted. */
  listInodesByPath(text: string): number[] {
    const words = splitWords(text);
    const matchesPath = `(${MATCHES_NAME} OR parentInode IN (
      WITH RECURSIVE directories (inode) AS (
        SELECT inode FROM entries WHERE itemId IS NULL AND visible AND ${MATCHES_NAME}
        UNION SELECT entries.inode FROM directories JOIN entries ON parentInode = directories.inode
        WHERE itemId IS NULL AND visible)
      SELECT inode FROM directories))`;
    return this.sql.listValues(
      `SELECT inode FROM entries CROSS JOIN items ON items.id = itemId
       WHERE visible AND viewId = ${this.viewId} AND ${words.map(() => matchesPath).join(' AND ')}
         AND ownerItemId IS NULL`,
      ...words.map(buildNamePatterns).flatMap((patterns) => [...patterns, ...patterns]),
    );
  }

  /** Returns the seasons of all shows, except specials, ordered by work and number. */
  listSeasons(viewId = this.viewId): SeasonRow[] {
    const rows = this.sql.listRows<Omit<SeasonRow, 'episodes'> & { episodes: string }>(
      `SELECT workId, displayProperties ->> 'title' AS title, displayProperties ->> 'year' AS year,
         coalesce(details ->> '$.properties.season', 1) AS season, min(parentInode) AS directoryInode,
         json_group_array(DISTINCT episode.value ORDER BY episode.value) AS episodes
       FROM ${joinViewEntries(viewId)} CROSS JOIN works ON works.id = workId
         CROSS JOIN json_each(details, '$.properties.episodes') AS episode
       WHERE visible AND season > 0 AND details ->> '$.properties.extra' IS NULL
       GROUP BY workId, season ORDER BY workId, season`,
    );
    return rows.map((row) => ({ ...row, episodes: JSON.parse(row.episodes) }));
  }

  /** Matches file names, ignoring case, accents and punctuation, directory by directory. Sidecars that have an owner are omitted. */
  listFiles(text: string, offset: number, limit: number): VisibleEntryRow[] {
    const words = splitWords(text);
    const conditions = ['visible', ...words.map(() => MATCHES_NAME), `viewId = ${this.viewId}`];
    return this.sql.listRows(
      `${SELECT_VISIBLE_ENTRIES} AND inode IN (
         SELECT inode FROM entries INDEXED BY entriesByNameKey CROSS JOIN items ON items.id = itemId
         WHERE ${conditions.join(' AND ')} AND ownerItemId IS NULL ORDER BY parentInode, nameKey LIMIT ? OFFSET ?)
       ORDER BY +parentInode, nameKey`,
      ...words.flatMap(buildNamePatterns),
      limit,
      offset,
    );
  }

  /** Returns undefined if the work has no active item. */
  findWork(id: number): Work | undefined {
    return this.sql.findRow(`SELECT * FROM works WHERE id = ? AND ${this.hasItem}`, id);
  }

  /** One matching item is enough, because a correction may have set the id on a single file. */
  listWorksByImdbId(imdbId: string): Work[] {
    return this.sql.listRows(
      `SELECT * FROM works WHERE id IN (
         SELECT workId FROM items
         WHERE instr(details, '"imdb"') AND details ->> '$.properties.ids.imdb' = ? AND active)
       AND ${this.hasItem} ORDER BY id`,
      imdbId,
    );
  }
}
