import type { Rule } from '../contracts/corrections.js';
import type { Item } from '../model/item.js';
import type { Work } from '../model/work.js';
import type { Sql, SqlValue } from './sql.js';
import { buildWorkKey } from './works.js';

/** Sorts after every other lookup key. */
const TAGS_PREFIX = '~tags ';

/**
 * `lookupKey` is the key of a rule's work, or its scope if it has no work. A work key contains `|`, and has
 * `TAGS_PREFIX` for a rule that sets tags, which classification does not read.
 */
export class RuleRepository {
  constructor(private readonly sql: Sql) {}

  findById(id: string): Rule | undefined {
    return this.queryRules('WHERE id = ?', id)[0];
  }

  hasContentRules(): boolean {
    return this.sql.hasRow("SELECT 1 FROM rules WHERE lookupKey = 'content'");
  }

  hasNamingRules(): boolean {
    const query =
      "SELECT 1 FROM rules WHERE lookupKey < 'content' OR lookupKey > 'content' AND lookupKey < ?";
    return this.sql.hasRow(query, TAGS_PREFIX);
  }

  /** Returns the rules in the order in which they were saved. */
  listRules(): Rule[] {
    return this.queryRules('ORDER BY rowid');
  }

  listByMidhash(midhash: string | null): Rule[] {
    return this.queryRules('WHERE midhash = ?', midhash);
  }

  listByScope(scope: 'content' | 'directory'): Rule[] {
    return this.queryRules('WHERE lookupKey = ?', scope);
  }

  listByWorkKey(workKey: string): Rule[] {
    return this.queryRules('WHERE lookupKey = ?', workKey);
  }

  /** Returns the work tags that were entered for the key of `work`, or for one of its files. */
  listTagRuleCandidates({ id, key }: Work): Rule[] {
    return this.queryRules(
      `WHERE lookupKey = ? OR +lookupKey > ? AND midhash IN (
         SELECT lower(hex(midhash)) FROM items CROSS JOIN contents ON contents.id = contentId WHERE workId = ?)`,
      TAGS_PREFIX + key,
      TAGS_PREFIX,
      id,
    );
  }

  /** Returns the content id and the `ClassificationDetails.ruleIds` of each copy that a rule has changed. */
  listRuleUses(): [contentId: number, ruleId: string][] {
    return this.sql.listTuples(
      `SELECT contentId, value FROM classifications CROSS JOIN json_each(details, '$.ruleIds')
       CROSS JOIN copies ON copies.id = copyId WHERE instr(details, '"ruleIds"')`,
    );
  }

  /** Returns the copies that are classified as part of a work, and those that serve its active items. */
  listWorkCopyIds(workId: number): number[] {
    return this.sql.listValues(
      `SELECT copyId FROM classifications WHERE workId = @workId
       UNION SELECT copyId FROM items WHERE workId = @workId AND active`,
      { workId },
    );
  }

  listWorkItems(workId: number | null): Item[] {
    return this.sql.listRows('SELECT * FROM items WHERE workId = ? AND active ORDER BY id', workId);
  }

  /** Returns the active items of a work that have `itemKey`, oldest first. */
  listVersions(workId: number | null, itemKey: string | null): Item[] {
    const query = 'SELECT * FROM items WHERE workId = ? AND active AND itemKey = ? ORDER BY id';
    return this.sql.listRows(query, workId, itemKey);
  }

  /** Also deletes any removal with the same id. */
  saveRule(rule: Rule): void {
    const { id, midhash, scope, work } = rule;
    const prefix = 'tags' in rule.typed ? TAGS_PREFIX : '';
    const row = [id, midhash, work ? prefix + buildWorkKey(work) : scope, JSON.stringify(rule)];
    this.sql.runStatement('DELETE FROM correctionRemovals WHERE id = ?', id);
    this.sql.runStatement('REPLACE INTO rules VALUES (?, ?, ?, ?)', ...row);
  }

  deleteRule(id: string): void {
    this.sql.runStatement('DELETE FROM rules WHERE id = ?', id);
  }

  private queryRules(clauses: string, ...parameters: SqlValue[]): Rule[] {
    const records = this.sql.listValues<string>(`SELECT record FROM rules ${clauses}`, ...parameters);
    return records.map((record) => JSON.parse(record));
  }
}
