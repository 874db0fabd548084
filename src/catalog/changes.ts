import type { Change } from '../model/entry.js';
import type { Sql } from './sql.js';

/** The change log, through which other processes follow the tree. All views share one number sequence. */
export class ChangeRepository {
  constructor(private readonly sql: Sql) {}

  /** Returns the changes of all views unless `viewId` is given. */
  listAfter(number: number, limit: number, viewId: number | null = null): Change[] {
    const query =
      'SELECT * FROM changes WHERE number > ? AND viewId = ifnull(?, viewId) ORDER BY number LIMIT ?';
    return this.sql.listRows(query, number, viewId, limit);
  }

  /** Returns 0 if there has been no change. */
  getLatestNumber(): number {
    return this.sql.findValue("SELECT seq FROM sqlite_sequence WHERE name = 'changes'") ?? 0;
  }

  /** Returns the number of the oldest retained change, or the next number if none is retained. */
  getEarliestNumber(): number {
    return this.sql.findValue('SELECT min(number) FROM changes') ?? this.getLatestNumber() + 1;
  }

  insertChange({ viewId, kind, inode, parentInode, name, isDirectory }: Omit<Change, 'number'>): void {
    const statement = 'INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)';
    this.sql.runStatement(statement, viewId, kind, inode, parentInode, name, isDirectory);
  }

  deleteUpTo(number: number): void {
    this.sql.runStatement('DELETE FROM changes WHERE number <= ?', number);
  }
}
