import type { ProviderName, WorkMetadata } from '../contracts/metadata.js';
import { buildRecordKey, type ProviderRecord } from '../model/lookup.js';
import { EpisodeIndex } from './episode-index.js';
import type { Sql } from './sql.js';

/** The cached replies of the metadata providers, one row per movie or series. */
export class ProviderRecordRepository {
  /** The files of a series are processed together, and would otherwise each parse all of its episodes. */
  private lastIndex?: { version: string; index: EpisodeIndex };

  constructor(private readonly sql: Sql) {}

  findMetadata(recordKey: string | null): WorkMetadata | undefined {
    const text = this.sql.findValue<string>('SELECT work FROM providerRecords WHERE key = ?', recordKey);
    return text === undefined ? undefined : JSON.parse(text);
  }

  /** Returns the genres, certification and other metadata of a work, or undefined if it has no match. */
  findByWork(workId: number | null): WorkMetadata | undefined {
    const text = this.sql.findValue<string>(
      `SELECT work FROM workLookups CROSS JOIN lookups ON lookups.id = lookupId
         CROSS JOIN providerRecords AS record ON record.key = recordKey WHERE workId = ?`,
      workId,
    );
    return text === undefined ? undefined : JSON.parse(text);
  }

  findFetchTime(recordKey: string | null): number | undefined {
    return this.sql.findValue('SELECT fetchedAt FROM providerRecords WHERE key = ?', recordKey);
  }

  /** The index is empty if there is no such record. */
  getEpisodeIndex(recordKey: string): EpisodeIndex {
    const version = `${recordKey}@${this.findFetchTime(recordKey)}`;
    if (this.lastIndex?.version !== version) {
      const text = this.sql.findValue<string>(
        'SELECT episodes FROM providerRecords WHERE key = ?',
        recordKey,
      );
      this.lastIndex = { version, index: new EpisodeIndex(JSON.parse(text ?? '[]')) };
    }
    return this.lastIndex.index;
  }

  listKeysFetchedBefore(provider: ProviderName, time: number): string[] {
    return this.sql.listValues(
      `SELECT key FROM providerRecords WHERE fetchedAt < ? AND key GLOB ? || '/*'`,
      time,
      provider,
    );
  }

  /** Returns true if the record is new, or differs in more than its fetch time. */
  saveRecord({ work, episodes, fetchedAt }: ProviderRecord): boolean {
    const values = [buildRecordKey(work), JSON.stringify(work), JSON.stringify(episodes)];
    const isUnchanged = this.sql.hasRow(
      'SELECT 1 FROM providerRecords WHERE key = ? AND work = ? AND episodes = ?',
      ...values,
    );
    this.sql.runStatement(
      'REPLACE INTO providerRecords (key, work, episodes, fetchedAt) VALUES (?, ?, ?, ?)',
      ...values,
      fetchedAt,
    );
    return !isUnchanged;
  }

  deleteRecord(recordKey: string): void {
    this.sql.runStatement('DELETE FROM providerRecords WHERE key = ?', recordKey);
  }
}
