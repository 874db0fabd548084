import { backup, DatabaseSync } from 'node:sqlite';
import { MIGRATIONS } from './migrations/index.js';
import { getBackupPath } from './open.js';

/**
 * Undoes the migration of a newer release that then failed to start. SQLite copies the backup in one transaction,
 * so the FUSE server can keep the catalog open. The caller must hold the lock of the state directory.
 */
export async function undoNewerMigration(file: string): Promise<void> {
  const latestVersion = MIGRATIONS.length + 1;
  {
    using database = new DatabaseSync(file, { readOnly: true });
    if (Number(database.prepare('PRAGMA user_version').get()?.user_version) <= latestVersion) return;
  }
  using backupDatabase = new DatabaseSync(getBackupPath(file, latestVersion), { readOnly: true });
  await backup(backupDatabase, file);
}
