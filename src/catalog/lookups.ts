import type { MetadataKind, MetadataStatus } from '../contracts/metadata.js';
import type { Flag } from '../model/flag.js';
import type { Lookup, LookupQuery } from '../model/lookup.js';
import type { Work } from '../model/work.js';
import { getTitleKey } from '../parser/keys.js';
import type { Sql } from './sql.js';

const JSON_COLUMNS = ['query', 'episodeReferences', 'result'] as const;
type LookupRow = Omit<Lookup, (typeof JSON_COLUMNS)[number]> & {
  query: string;
  episodeReferences: string;
  result: string | null;
};

/** The lookup that describes a work. */
export interface WorkLookup {
  lookupId: number;
  /** The match named the work. Otherwise it came later, and must not affect the paths of the work's files. */
  isNamedByMatch: Flag;
}

/** Equal for all spellings of one query. */
export function buildLookupKey({ kind, title = '', year, country, ids }: LookupQuery): string {
  return [kind, getTitleKey(title), year, country, ids?.tmdb, ids?.imdb, ids?.tvdb].join('|');
}

const parseRow = ({ query, episodeReferences, result, ...row }: LookupRow): Lookup => ({
  ...row,
  query: JSON.parse(query),
  episodeReferences: JSON.parse(episodeReferences),
  result: JSON.parse(result ?? 'null'),
});

/** A work whose files were all deleted or reclassified needs no metadata. */
const IS_IN_USE = `(releaseAt IS NOT NULL OR EXISTS (
  SELECT 1 FROM workLookups CROSS JOIN items USING (workId) WHERE lookupId = lookups.id AND active))`;

/** The queue of metadata lookups, their results, and the works that they describe. */
export class LookupRepository {
  constructor(private readonly sql: Sql) {}

  findById(id: number): Lookup | undefined {
    return this.listWhere('id = ?', id)[0];
  }

  findByQuery(query: LookupQuery): Lookup | undefined {
    return this.listWhere('key = ?', buildLookupKey(query))[0];
  }

  findByWork(workId: number | null): Lookup | undefined {
    return this.listWhere('id = (SELECT lookupId FROM workLookups WHERE workId = ?)', workId)[0];
  }

  /** Returns those that block copies first. */
  listDue(kind: MetadataKind, now: number, limit: number): Lookup[] {
    const condition = `query ->> 'kind' = ? AND (releaseAt IS NULL) = ? AND dueAt <= ? ORDER BY dueAt LIMIT ?`;
    return [0, 1].flatMap((isBackground) => this.listWhere(condition, kind, isBackground, now, limit));
  }

  hasDue(now: number): boolean {
    return this.sql.hasRow('SELECT 1 FROM lookups WHERE dueAt <= ?', now);
  }

  findNextDueTime(after: number): number | undefined {
    return this.sql.findValue('SELECT min(dueAt) FROM lookups WHERE dueAt > ?', after);
  }

  /** Returns undefined if no lookup blocks a copy. */
  findNextReleaseTime(): number | undefined {
    return this.sql.findValue('SELECT min(releaseAt) FROM lookups WHERE releaseAt > 0');
  }

  listIdsToRelease(time: number): number[] {
    return this.sql.listValues('SELECT id FROM lookups WHERE releaseAt > 0 AND releaseAt <= ?', time);
  }

  isInUse(id: number): boolean {
    return this.sql.hasRow(`SELECT 1 FROM lookups WHERE id = ? AND ${IS_IN_USE}`, id);
  }

  countByState(): Omit<MetadataStatus, 'providers'> {
    return this.sql.getRequiredRow(
      `SELECT count(*) FILTER (WHERE result ->> 'outcome' = 'matched') AS matched,
         count(*) FILTER (WHERE result ->> 'outcome' = 'ambiguous') AS ambiguous,
         count(*) FILTER (WHERE result ->> 'outcome' = 'unmatched') AS unmatched,
         count(*) FILTER (WHERE result IS NULL) AS pending, count(*) FILTER (WHERE failureCount > 0) AS failing
       FROM lookups WHERE ${IS_IN_USE}`,
    );
  }

  findWorkLookup(workId: number): WorkLookup | undefined {
    return this.sql.findRow('SELECT lookupId, isNamedByMatch FROM workLookups WHERE workId = ?', workId);
  }

  listWorkIds(lookupId: number): number[] {
    return this.sql.listValues('SELECT workId FROM workLookups WHERE lookupId = ?', lookupId);
  }

  /** Returns the works that match one record, oldest first. Detached works are omitted. */
  listWorksByRecord(recordKey: string): (Work & WorkLookup)[] {
    return this.sql.listRows(
      `SELECT works.*, lookupId, isNamedByMatch FROM lookups CROSS JOIN workLookups ON lookupId = lookups.id
         CROSS JOIN works ON works.id = workId WHERE recordKey = ? AND NOT detached ORDER BY works.id`,
      recordKey,
    );
  }

  listMatchedSeriesIds(): number[] {
    return this.sql.listValues(
      `SELECT workId FROM lookups CROSS JOIN workLookups ON lookupId = id WHERE recordKey GLOB '*/episode/*'`,
    );
  }

  listWorksWithoutLookup(): Work[] {
    return this.sql.listRows(
      `SELECT * FROM works WHERE (key GLOB 'movie|*' OR key GLOB 'episode|*') AND NOT detached
         AND id NOT IN (SELECT workId FROM workLookups)`,
    );
  }

  /** Returns the probed durations, in seconds, of the files that are a whole movie in its usual edition. */
  listDurations(lookupId: number): number[] {
    return this.sql.listValues(
      `SELECT DISTINCT CAST(probeResult ->> 'duration' AS REAL) AS seconds
       FROM workLookups CROSS JOIN items USING (workId) CROSS JOIN contents ON contents.id = contentId
       WHERE lookupId = ? AND active AND seconds > 0 AND details ->> '$.properties.kind' = 'movie'
         AND coalesce(details -> '$.properties.part', details -> '$.properties.edition',
           details -> '$.properties.extra', details -> '$.properties.discPath') IS NULL`,
      lookupId,
    );
  }

  insertLookup(query: LookupQuery): Lookup {
    const id = this.sql.insertRow('lookups', { key: buildLookupKey(query), query: JSON.stringify(query) });
    return this.findById(id) as Lookup;
  }

  updateLookup(id: number, fields: Partial<Lookup>): void {
    const row: Record<string, unknown> = { ...fields };
    for (const column of JSON_COLUMNS) if (fields[column]) row[column] = JSON.stringify(fields[column]);
    this.sql.updateRow('lookups', id, row);
  }

  setWorkLookup(workId: number, { lookupId, isNamedByMatch }: WorkLookup): void {
    this.sql.runStatement('REPLACE INTO workLookups VALUES (?, ?, ?)', workId, lookupId, isNamedByMatch);
  }

  deleteWorkLookup(workId: number): void {
    this.sql.runStatement('DELETE FROM workLookups WHERE workId = ?', workId);
  }

  /** Discards every result but the matches at `providers`, and makes all lookups due. */
  resetResults(providers: string[]): void {
    this.sql.runStatement(
      `UPDATE lookups SET result = NULL, recordKey = NULL
       WHERE NOT EXISTS (SELECT 1 FROM json_each(?) WHERE recordKey GLOB value || '/*')`,
      JSON.stringify(providers),
    );
    this.sql.runStatement('UPDATE lookups SET dueAt = 0, failureCount = 0');
  }

  clearRetryDelays(): void {
    this.sql.runStatement('UPDATE lookups SET dueAt = 0, failureCount = 0 WHERE failureCount > 0');
  }

  private listWhere(condition: string, ...parameters: (string | number | null)[]): Lookup[] {
    return this.sql
      .listRows<LookupRow>(`SELECT * FROM lookups WHERE ${condition}`, ...parameters)
      .map(parseRow);
  }
}
