import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gunzipSync } from 'node:zlib';
import { type SourceTree, writeSourceTree } from './source-tree.ts';

export const STATE_FIXTURES_DIRECTORY = join(import.meta.dirname, '../fixtures/state-v1');
export const STATE_FIXTURE_NAMES = ['library', 'deleted-work', 'forgotten-inode', 'shared'];

/** A fixture's `manifest.json`. Paths of files are relative to `recordedRoot`. */
export interface FixtureManifest {
  recordedRoot: string;
  files: SourceTree;
  /** Deleted from their sources before the last scan. */
  deletedFiles: SourceTree;
  /** Attributes of the entries that were removed with `deletedFiles`, by path in the mount. */
  removedEntries: Record<string, { inode: number; mtimeMicroseconds: number }>;
}

/**
 * Restores a state directory of catalog version 1, its config and its sources into the empty directory
 * `root`, without migrating it. With `environment`, a command finds the state directory and the config.
 */
export function restoreStateFixture(name: string, root: string) {
  const getFixturePath = (file: string) => join(STATE_FIXTURES_DIRECTORY, name, file);
  const manifest: FixtureManifest = JSON.parse(readFileSync(getFixturePath('manifest.json'), 'utf8'));
  const environment = { XDG_STATE_HOME: join(root, 'state'), XDG_CONFIG_HOME: join(root, 'config') };
  const stateDirectory = join(root, 'state/midfs');
  const catalogFile = join(stateDirectory, 'catalog.db');
  const configFile = join(root, 'config/midfs/config.toml');

  writeSourceTree(root, manifest.files);
  mkdirSync(stateDirectory, { recursive: true, mode: 0o700 });
  mkdirSync(join(root, 'config/midfs'), { recursive: true });
  writeFileSync(configFile, readFileSync(getFixturePath('config.toml')));
  writeFileSync(catalogFile, gunzipSync(readFileSync(getFixturePath('catalog.db.gz'))), { mode: 0o600 });

  using database = new DatabaseSync(catalogFile);
  database.exec('PRAGMA synchronous = OFF');
  relocateSources(database, manifest.recordedRoot, root);
  if (existsSync(getFixturePath('corrections.jsonl'))) {
    const recorded = readFileSync(getFixturePath('corrections.jsonl'), 'utf8');
    const journal = recorded.replaceAll(manifest.recordedRoot, root);
    writeFileSync(join(stateDirectory, 'corrections.jsonl'), journal, { mode: 0o600 });
    database
      .prepare(`UPDATE notes SET value = ? WHERE key = 'journalSize'`)
      .run(String(Buffer.byteLength(journal)));
  }

  return {
    ...manifest,
    environment,
    stateDirectory,
    catalogFile,
    configFile,
    /** Returns what release 0.1.0 reported for this fixture, with `root` in its source paths. */
    readExpectedReport: () =>
      JSON.parse(readFileSync(getFixturePath('expected.json'), 'utf8').replaceAll('<root>', root)),
    restoreDeletedFiles: () => writeSourceTree(root, manifest.deletedFiles),
  };
}

/** Also updates the `stat` fields that cannot be reproduced, so that a scan finds every copy unchanged. */
function relocateSources(database: DatabaseSync, recordedRoot: string, root: string): void {
  for (const [table, column] of [
    ['sources', 'root'],
    ['sources', 'realRoot'],
    ['corrections', 'record'],
  ])
    database.prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`).run(recordedRoot, root);

  const mountPoint = execFileSync('stat', ['--printf=%m', root], { encoding: 'utf8' });
  database
    .prepare(
      `UPDATE folders SET mount = ?, device = ? WHERE source IN (SELECT id FROM sources WHERE kind != 'peer')`,
    )
    .run(mountPoint, statSync(root).dev);

  const copies = database.prepare(
    `SELECT copies.id, root || '/' || path || '/' || copies.name AS file
     FROM copies JOIN folders ON folders.id = folder JOIN sources ON sources.id = copies.source
     WHERE kind != 'peer'`,
  );
  const updateCopy = database.prepare('UPDATE copies SET ctime = ?, device = ?, fileId = ? WHERE id = ?');
  for (const { id, file } of copies.all()) {
    const { ctimeNs, dev, ino, birthtimeNs } = statSync(Buffer.from(String(file), 'latin1'), {
      bigint: true,
    });
    updateCopy.run(ctimeNs / 1000n, dev, `${ino.toString(36)}:${birthtimeNs.toString(36)}`, id);
  }
}
