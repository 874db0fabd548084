import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, it } from 'vitest';
import { MIGRATIONS } from '../../src/catalog/migrations/index.js';
import { openWritableDatabase } from '../../src/catalog/open.js';
import { createEnvironment, PROJECT_DIRECTORY } from '../support/index.ts';
import { restoreStateFixture, STATE_FIXTURE_NAMES } from '../support/state-fixtures.ts';

function restoreFixture(name: string) {
  const env = createEnvironment();
  return { env, ...restoreStateFixture(name, env.rootDirectory) };
}

function queryRows(file: string, query: string) {
  using database = new DatabaseSync(file);
  return database.prepare(query).all();
}

const migrateCatalog = (file: string) => openWritableDatabase(file).close();

const readVersion = (file: string) => queryRows(file, 'PRAGMA user_version')[0].user_version;

const readSchema = (file: string) =>
  queryRows(file, 'SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY name');

function readAllRows(file: string) {
  const tables = readSchema(file).filter(({ type }) => type === 'table');
  return Object.fromEntries(tables.map(({ name }) => [name, queryRows(file, `SELECT * FROM ${name}`)]));
}

describe('the migration from version 1', () => {
  it.each(STATE_FIXTURE_NAMES)('gives the fixture "%s" the schema of a new catalog', (name) => {
    const { env, catalogFile } = restoreFixture(name);
    const newFile = env.resolvePath('new.db');
    for (const file of [catalogFile, newFile]) migrateCatalog(file);
    expect(readSchema(catalogFile).filter(({ type }) => type !== 'trigger')).toEqual(readSchema(newFile));
    expect(readVersion(catalogFile)).toBe(readVersion(newFile));
  });

  it('decodes the stem of a name in Windows-1252 again', () => {
    const { catalogFile } = restoreFixture('library');
    queryRows(catalogFile, "UPDATE copies SET name = 'Am\xe9lie.mkv', stem = 'am\ufffdlie' WHERE id = 1");
    migrateCatalog(catalogFile);
    expect(queryRows(catalogFile, 'SELECT stem FROM copies WHERE id = 1')[0].stem.normalize()).toBe('amélie');
  });

  it('first writes a complete backup that only the owner can read', () => {
    const { catalogFile } = restoreFixture('library');
    const expectedRows = readAllRows(catalogFile);
    migrateCatalog(catalogFile);
    const backupFile = `${catalogFile}.v1.backup`;
    expect(statSync(backupFile).mode & 0o777).toBe(0o600);
    expect(readVersion(backupFile)).toBe(1);
    expect(readAllRows(backupFile)).toEqual(expectedRows);
  });

  it('keeps every id sequence, and starts item ids after the last inode', () => {
    const { catalogFile } = restoreFixture('forgotten-inode');
    const readSequences = () =>
      Object.fromEntries(
        queryRows(catalogFile, 'SELECT * FROM sqlite_sequence').map(({ name, seq }) => [name, seq]),
      );
    const { folders, ...unchanged } = readSequences();
    migrateCatalog(catalogFile);
    expect(readSequences()).toMatchObject({ ...unchanged, directories: folders, items: unchanged.entries });
  });

  it('recreates a deleted work that an entry refers to', () => {
    const { catalogFile } = restoreFixture('deleted-work');
    const findDanglingIds = (table: string, column: string) =>
      queryRows(
        catalogFile,
        `SELECT ${column} AS id FROM ${table} WHERE ${column} NOT IN (SELECT id FROM works)`,
      );
    expect(findDanglingIds('entries', 'work')).toEqual([{ id: 1 }]);
    migrateCatalog(catalogFile);
    expect(findDanglingIds('items', 'workId')).toEqual([]);
  });

  it('keeps the outbox as it is, and installs triggers only in a catalog that is in a cluster', () => {
    const countTriggers = (file: string) => readSchema(file).filter(({ type }) => type === 'trigger').length;
    const [shared, unshared] = ['shared', 'library'].map((name) => restoreFixture(name).catalogFile);
    const readOutbox = () => queryRows(shared, 'SELECT * FROM outbox').map(Object.values);
    const expectedMessages = readOutbox();
    for (const file of [shared, shared, unshared]) migrateCatalog(file);
    expect(expectedMessages).not.toEqual([]);
    expect(readOutbox()).toEqual(expectedMessages);
    expect(countTriggers(shared)).toBeGreaterThan(0);
    expect(countTriggers(unshared)).toBe(0);
  });

  it.each(['ALTER TABLE', 'DROP TABLE v1_contents', 'DROP TABLE v1_entries'])(
    'loses nothing if the process is killed after %s',
    async (statement) => {
      const { env, catalogFile, readExpectedReport } = restoreFixture('library');
      const expectedRows = readAllRows(catalogFile);
      // The small cache makes SQLite write uncommitted pages to disk, as it does for a large catalog.
      const script = `
        import { DatabaseSync } from 'node:sqlite';
        import { openWritableDatabase } from ${JSON.stringify(join(PROJECT_DIRECTORY, 'dist/catalog/open.js'))};
        const [, file, statement] = process.argv;
        const { exec } = DatabaseSync.prototype;
        DatabaseSync.prototype.exec = function (sql) {
          exec.call(this, sql.startsWith('PRAGMA cache_size') ? 'PRAGMA cache_size = 1' : sql);
          if (sql.includes(statement)) process.kill(process.pid, 'SIGKILL');
        };
        openWritableDatabase(file);`;
      await env.tryCommand([
        process.execPath,
        '--input-type=module',
        '--eval',
        script,
        catalogFile,
        statement,
      ]);
      expect(statSync(`${catalogFile}-wal`).size).toBeGreaterThan(0);
      expect(readVersion(catalogFile)).toBe(1);
      expect(readAllRows(catalogFile)).toEqual(expectedRows);
      expect(await env.runCliJson('ls')).toEqual(readExpectedReport().cli.files);
    },
  );
});

describe('a catalog that needs a migration', () => {
  it('is unchanged if the migration throws', () => {
    const { catalogFile } = restoreFixture('library');
    const expectedRows = readAllRows(catalogFile);
    const failingMigration = (database: DatabaseSync) => database.exec('CREATE TABLE extra (x); invalid');
    expect(() => openWritableDatabase(catalogFile, [...MIGRATIONS, failingMigration])).toThrow(
      'syntax error',
    );
    expect(readVersion(catalogFile)).toBe(1);
    expect(readAllRows(catalogFile)).toEqual(expectedRows);
  });

  it('makes a reading command fail if the running daemon does not migrate it', async () => {
    const env = createEnvironment(['Heat.1995.mkv']);
    await env.mountAndScan();
    queryRows(join(env.stateDirectory, 'catalog.db'), 'PRAGMA user_version = 1');
    for (const command of ['ls', 'checksums'])
      expect(await env.tryCli(command)).toMatchObject({
        status: 1,
        stdout: '',
        stderr: expect.stringMatching(/^midfs: [^\n]*restart the daemon[^\n]*\n$/),
      });
  });
});
