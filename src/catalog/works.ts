import type { Properties } from '../contracts/properties.js';
import { MEDIA_KINDS } from '../model/media-kinds.js';
import type { Work } from '../model/work.js';
import { getTitleKey } from '../parser/keys.js';
import type { Sql } from './sql.js';

/** Returns the kind and the folded titles, separated by `|`. Searches depend on this format. */
export function buildWorkKey(properties: Properties): string {
  const { kind } = properties;
  return [kind, ...MEDIA_KINDS[kind].workKey.map((name) => getTitleKey(properties[name] ?? ''))].join('|');
}

export class WorkRepository {
  constructor(private readonly sql: Sql) {}

  findById(id: number | null): Work | undefined {
    return this.sql.findRow('SELECT * FROM works WHERE id = ?', id);
  }

  /** Returns the oldest first, including detached works. */
  listByKey(key: string): Work[] {
    return this.sql.listRows('SELECT * FROM works WHERE key = ? ORDER BY id', key);
  }

  /** Returns the new id. */
  insertWork(work: Pick<Work, 'key' | 'year' | 'displayProperties'>): number {
    return this.sql.insertRow('works', work);
  }

  updateWork(id: number, fields: Partial<Work>): void {
    this.sql.updateRow('works', id, fields);
  }

  /** Detaches the works that only inactive items refer to, and deletes those that nothing refers to. */
  deleteUnused(): void {
    const isUnused = (
      condition: string,
    ) => `NOT EXISTS (SELECT 1 FROM classifications WHERE workId = works.id)
      AND NOT EXISTS (SELECT 1 FROM items WHERE workId = works.id AND ${condition})`;
    this.sql.runStatement(`DELETE FROM works WHERE ${isUnused('true')}`);
    this.sql.runStatement(`UPDATE works SET detached = 1 WHERE ${isUnused('active')}`);
    this.sql.runStatement('DELETE FROM workLookups WHERE workId NOT IN (SELECT id FROM works)');
    this.sql.runStatement(
      'DELETE FROM lookups WHERE releaseAt IS NULL AND id NOT IN (SELECT lookupId FROM workLookups)',
    );
    this.sql.runStatement(
      'DELETE FROM providerRecords WHERE NOT EXISTS (SELECT 1 FROM lookups WHERE recordKey = providerRecords.key)',
    );
    this.sql.runStatement('DELETE FROM viewWorks WHERE workId NOT IN (SELECT id FROM works)');
  }
}
