import type { Archive } from '../model/archive.js';
import type { Copy } from '../model/copy.js';
import type { BytePath } from '../util/byte-path.js';
import { SELECT_COPIES } from './copies.js';
import type { Sql } from './sql.js';

/** `0` is the character after `/`. */
const IS_MEMBER = `directoryId = @directoryId AND copies.name > @name || '/' AND copies.name < @name || '0'
  AND NOT copies.missing`;

/** The RAR sets of each directory. Their members are rows of `copies`. */
export class ArchiveRepository {
  constructor(private readonly sql: Sql) {}

  listInDirectory(directoryId: number): Archive[] {
    const query = 'SELECT name, version, memberCount, skipped FROM archives WHERE directoryId = ?';
    return this.sql
      .listRows<Omit<Archive, 'skipped'> & { skipped: string }>(query, directoryId)
      .map((row) => ({ ...row, skipped: JSON.parse(row.skipped) }));
  }

  /** Returns the members of the set `name`, except missing ones. */
  listMembers(directoryId: number, name: BytePath): Copy[] {
    return this.sql.listRows(`${SELECT_COPIES} WHERE ${IS_MEMBER} ORDER BY copies.name`, {
      directoryId,
      name,
    });
  }

  /** Returns false if a member has been missing since `archive` was saved, or still awaits its replacement. */
  hasAllMembers(directoryId: number, { name, version, memberCount }: Archive): boolean {
    const query = `SELECT count(*) FROM copies WHERE ${IS_MEMBER} AND storage ->> 'version' = @version`;
    return this.sql.findValue(query, { directoryId, name, version }) === memberCount;
  }

  saveArchive(directoryId: number, { name, version, memberCount, skipped }: Archive): void {
    const row = [directoryId, name, version, memberCount, JSON.stringify(skipped)];
    this.sql.runStatement('REPLACE INTO archives VALUES (?, ?, ?, ?, ?)', ...row);
  }

  deleteArchive(directoryId: number, name: BytePath): void {
    this.sql.runStatement('DELETE FROM archives WHERE directoryId = ? AND name = ?', directoryId, name);
  }
}
