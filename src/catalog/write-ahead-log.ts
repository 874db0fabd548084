import { DatabaseSync } from 'node:sqlite';

/** Frees the log's disk space, unless a reader still uses it or the catalog has no room for its pages. */
export function truncateWriteAheadLog(database: DatabaseSync): void {
  const timeoutMs = database.prepare('PRAGMA busy_timeout').get()?.timeout;
  try {
    database.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
  } catch {
    // The log stays valid, and a later checkpoint applies it.
  }
  database.exec(`PRAGMA busy_timeout = ${timeoutMs}`);
}

/**
 * Reading needs the `-wal` and `-shm` files, which cannot be created on a full disk. SQLite deletes them
 * unless the last connection to close is read-only.
 */
export function closeAndKeepLogFiles(database: DatabaseSync, file: string): void {
  using reader = new DatabaseSync(file, { readOnly: true });
  reader.exec('PRAGMA user_version');
  truncateWriteAheadLog(database);
  database.close();
}
