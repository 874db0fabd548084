import type { Correction, CorrectionRemoval, JournalLine } from '../contracts/corrections.js';
import type { QuickHashes } from '../model/content.js';
import type { RuleRepository } from './rules.js';
import type { Sql, SqlValue } from './sql.js';

/** Row order is significant: the correction that was saved last takes precedence. */
export class CorrectionRepository {
  constructor(
    private readonly sql: Sql,
    private readonly rules: RuleRepository,
  ) {}

  findById(id: string): Correction | undefined {
    return this.queryCorrections('WHERE id = ?', id)[0];
  }

  isEmpty(): boolean {
    return !this.sql.hasRow('SELECT 1 FROM corrections');
  }

  /** Returns the oldest first. */
  listCorrections(): Correction[] {
    return this.queryCorrections('ORDER BY rowid');
  }

  /** Returns the latest first. */
  listByMidhash(midhash: string | null): Correction[] {
    return this.queryCorrections('WHERE midhash = ? ORDER BY rowid DESC', midhash);
  }

  /** Returns the latest first. */
  listByQuickHashes({ midhash, fingerprint }: QuickHashes): Correction[] {
    return this.listByMidhash(midhash).filter((correction) => correction.fingerprint === fingerprint);
  }

  /** Returns the correction or rule with `id`, or its removal. */
  findLine(id: string): JournalLine | undefined {
    return this.findById(id) ?? this.rules.findById(id) ?? this.queryRemovals('WHERE id = ?', id)[0];
  }

  /** Returns all that the journal must hold: the corrections, the rules, and then the removals. */
  listLines(): JournalLine[] {
    return [...this.listCorrections(), ...this.rules.listRules(), ...this.queryRemovals('ORDER BY rowid')];
  }

  /** Returns the removals in the form that etcd stores, which has no `midhash`. */
  listRemovals(midhash: string): CorrectionRemoval[] {
    return this.queryRemovals('WHERE midhash = ?', midhash).map(({ id, at, removed }) => ({
      id,
      at,
      removed,
    }));
  }

  /** Returns the removals that override all earlier corrections of a content. */
  listContentRemovals({ midhash, fingerprint }: QuickHashes): CorrectionRemoval[] {
    return this.queryRemovals('WHERE midhash = ? AND fingerprint = ?', midhash, fingerprint);
  }

  /** Also deletes any removal with the same id. */
  saveCorrection(correction: Correction): void {
    const { id, midhash } = correction;
    const record = JSON.stringify(correction);
    this.sql.runStatement('DELETE FROM correctionRemovals WHERE id = ?', id);
    this.sql.runStatement('REPLACE INTO corrections VALUES (?, ?, ?)', id, midhash, record);
  }

  /** Replaces a correction or rule with a tombstone, without which older data would restore it. */
  saveRemoval({ id, at, fingerprint, midhash = this.findLine(id)?.midhash ?? '' }: CorrectionRemoval): void {
    this.sql.runStatement('DELETE FROM corrections WHERE id = ?', id);
    this.rules.deleteRule(id);
    this.sql.runStatement(
      'REPLACE INTO correctionRemovals VALUES (?, ?, ?, ?)',
      id,
      midhash,
      at,
      fingerprint ?? null,
    );
  }

  private queryCorrections(clauses: string, ...parameters: SqlValue[]): Correction[] {
    const records = this.sql.listValues<string>(`SELECT record FROM corrections ${clauses}`, ...parameters);
    return records.map((record) => JSON.parse(record));
  }

  private queryRemovals(clauses: string, ...parameters: SqlValue[]): CorrectionRemoval[] {
    return this.sql
      .listTuples<[string, string, string, string | null]>(
        `SELECT id, at, midhash, fingerprint FROM correctionRemovals ${clauses}`,
        ...parameters,
      )
      .map(([id, at, midhash, fingerprint]) => ({
        id,
        at,
        removed: true,
        ...(midhash && { midhash }),
        ...(fingerprint && { fingerprint }),
      }));
  }
}
