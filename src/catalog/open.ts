import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { getSystemErrorCode, UserError } from '../util/errors.js';
import { MIGRATIONS, type Migration } from './migrations/index.js';
import { Outbox } from './outbox.js';
import { CREATE_CATALOG } from './schema.js';
import { SQLITE, Sql } from './sql.js';
import { CatalogState } from './state.js';

/** "mdfs" in ASCII. It distinguishes a catalog from other SQLite files. */
const APPLICATION_ID = 0x6d646673;
const BUSY_TIMEOUT_MS = 3000;
/** The default of 2 MB does not hold the index pages that a scan or a walk revisits. */
const CACHE_SIZE_KIB = 16_000;

const REBUILD_REMEDY = 'move it aside and scan again; corrections are restored from corrections.jsonl';

/** Keyed by SQLite's primary result codes, and by the codes of system errors. */
const REMEDIES: [codes: (number | string)[], problem: string, remedy: string][] = [
  [[SQLITE.BUSY, SQLITE.LOCKED], 'is locked by another program', 'close that program and try again'],
  [[SQLITE.CORRUPT, SQLITE.NOTADB], 'is damaged', REBUILD_REMEDY],
  [[SQLITE.FULL, 'ENOSPC'], 'cannot grow, as its disk is full', 'free some space there'],
  [[SQLITE.IOERR], 'cannot be written or read', 'check that its disk works and is not full'],
  [
    [SQLITE.READONLY, SQLITE.CANTOPEN, SQLITE.PERM, 'EACCES', 'EROFS'],
    'cannot be opened',
    'run midfs as the owner of the state directory',
  ],
];

/** Returns a `UserError` with a remedy if `error` is a failure of the catalog `file`, and otherwise `error`. */
export function translateCatalogError(error: unknown, file: string): unknown {
  // The low byte of an extended result code is its primary code.
  const code =
    error instanceof Error && 'errcode' in error ? Number(error.errcode) & 0xff : getSystemErrorCode(error);
  const [, problem, remedy] = REMEDIES.find(([codes]) => codes.includes(code ?? '')) ?? [];
  return remedy ? new UserError(`the catalog ${file} ${problem}`, { remedy, cause: error }) : error;
}

/** SQLite would create the file with mode 0644. It gives the WAL the mode of the database. */
const createPrivateFile = (file: string) => closeSync(openSync(file, 'a', 0o600));

function openConnection(file: string, readOnly: boolean): DatabaseSync {
  const database = new DatabaseSync(file, { readOnly, timeout: BUSY_TIMEOUT_MS });
  database.exec(`PRAGMA cache_size = -${CACHE_SIZE_KIB}`);
  return database;
}

/** Returns 0 for an empty database. */
function readVersion(database: DatabaseSync, latestVersion: number): number {
  const readPragma = (name: string) => Number(database.prepare(`PRAGMA ${name}`).get()?.[name]);
  const [file, version] = [database.location(), readPragma('user_version')];
  if (version > latestVersion)
    throw new UserError(`the catalog ${file} was made by a newer midfs`, {
      remedy: 'upgrade midfs, or use another --state',
    });
  if (
    readPragma('application_id') !== APPLICATION_ID &&
    database.prepare('SELECT 1 FROM sqlite_schema').get()
  )
    throw new UserError(`${file} is not a midfs catalog`, {
      remedy: 'move it aside, or use another --state',
    });
  return version;
}

export const getBackupPath = (file: string, version: number) => `${file}.v${version}.backup`;

function writeBackup(database: DatabaseSync, version: number): void {
  const backupFile = getBackupPath(`${database.location()}`, version);
  rmSync(backupFile, { force: true });
  createPrivateFile(backupFile);
  database.prepare('VACUUM INTO ?').run(backupFile);
}

function upgradeSchema(database: DatabaseSync, migrations: readonly Migration[]): void {
  const latestVersion = migrations.length + 1;
  const version = readVersion(database, latestVersion);
  database.exec('PRAGMA journal_mode = WAL');
  if (version > 0 && version < latestVersion) writeBackup(database, version);
  // The lock is taken even if there is nothing to do, so that a locked catalog fails before mounting.
  database.exec('BEGIN IMMEDIATE');
  if (version === 0) database.exec(CREATE_CATALOG);
  else for (const migrate of migrations.slice(version - 1)) migrate(database);
  if (version < latestVersion)
    database.exec(`PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${latestVersion}`);
  // A migration drops the triggers.
  const sql = new Sql(database);
  if (new CatalogState(sql).getValue('membership')?.host) new Outbox(sql).installTriggers();
  database.exec('COMMIT');
}

/** Creates or migrates the catalog. The caller must hold the lock of the state directory. */
export function openWritableDatabase(file: string, migrations = MIGRATIONS): DatabaseSync {
  let database: DatabaseSync | undefined;
  try {
    if (file !== ':memory:' && !existsSync(file)) createPrivateFile(file);
    database = openConnection(file, false);
    upgradeSchema(database, migrations);
    // A power failure may lose the last commits, which a rescan repeats, but cannot corrupt the file.
    database.exec('PRAGMA synchronous = NORMAL');
    database.exec('PRAGMA wal_autocheckpoint = 8000');
    database.exec(`PRAGMA journal_size_limit = ${64 * 2 ** 20}`);
    return database;
  } catch (error) {
    database?.close();
    throw translateCatalogError(error, file);
  }
}

/** Returns undefined if the catalog does not exist or needs a migration, which only a writer can run. */
export function openReadOnlyDatabase(file: string): DatabaseSync | undefined {
  if (!existsSync(file)) return undefined;
  try {
    const database = openConnection(file, true);
    const latestVersion = MIGRATIONS.length + 1;
    if (readVersion(database, latestVersion) === latestVersion) return database;
    database.close();
    return undefined;
  } catch (error) {
    throw translateCatalogError(error, file);
  }
}
