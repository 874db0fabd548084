import { basename } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { parseDetails } from '../../model/classification.js';
import { buildSidecarKey } from '../../model/item.js';
import { pickWorkProperties } from '../../model/work.js';
import { getExtension, getStem, getStemKey } from '../../parser/file-type.js';
import { type BytePath, decodePath } from '../../util/byte-path.js';
import { CREATE_INDEXES, CREATE_TABLES } from '../schema.js';
import { buildWorkKey } from '../works.js';

// Version 1 stored classifications in `copies`, and items in `entries`. Each old table is renamed with the
// prefix `v1_`, copied, and dropped as early as possible so that its pages are reused.

/** An id must never be reused, even if the row that had it was deleted. An item's id is its old inode. */
const COPY_SEQUENCES = `
  WITH renamed (oldName, newName) AS (VALUES
    ('sources', 'sources'), ('folders', 'directories'), ('contents', 'contents'), ('copies', 'copies'),
    ('works', 'works'), ('entries', 'entries'), ('entries', 'items'), ('changes', 'changes'), ('outbox', 'outbox'))
  INSERT INTO sqlite_sequence (name, seq)
    SELECT newName, seq FROM renamed JOIN sqlite_sequence ON name = 'v1_' || oldName;`;

/** Tables whose columns keep their order and values. */
const RENAMED_TABLES = {
  sources: 'sources',
  digests: 'digests',
  claims: 'ownerCandidates',
  records: 'clusterRecords',
  holdings: 'hostRecordVersions',
  outbox: 'outbox',
};

/** A directory is known to be private if it narrows its parent's permission. The next scan finds any others. */
const COPY_DIRECTORIES = `
  INSERT INTO directories
      (id, sourceId, parentId, path, mountPoint, device, traversePermission, isPrivate, hasSingleMovie, missing)
    SELECT id, source, parent, path, mount, device, gate,
      gate IS NOT (SELECT gate FROM v1_folders WHERE id = child.parent), oneFilm, missing
    FROM v1_folders AS child;
  DROP TABLE v1_folders;`;

const COPY_STATE = `
  INSERT INTO catalogState
    SELECT iif(key = 'hooks', 'hookCursors', key), value FROM v1_notes WHERE key NOT IN ('layout', 'totals');
  INSERT INTO views (id, name, rootInode, layout, fileCount, byteCount) VALUES (1, '', 1,
    coalesce((SELECT value FROM v1_notes WHERE key = 'layout'), '{"preset":"default"}'),
    coalesce((SELECT value ->> 'files' FROM v1_notes WHERE key = 'totals'), 0),
    coalesce((SELECT value ->> 'bytes' FROM v1_notes WHERE key = 'totals'), 0));
  DROP TABLE v1_notes;

  INSERT INTO contents SELECT *, NULL, NULL FROM v1_contents;
  DROP TABLE v1_contents;

  INSERT INTO corrections SELECT * FROM v1_corrections ORDER BY rowid;
  DROP TABLE v1_corrections;

  INSERT INTO correctionRemovals SELECT *, NULL FROM v1_removals;
  DROP TABLE v1_removals;

  INSERT INTO changes SELECT number, 1, kind, inode, parent, name, folder, 0 FROM v1_changes;
  DROP TABLE v1_changes;

  INSERT INTO works SELECT id, key, year, spelling, 0 FROM v1_works;
  INSERT INTO viewWorks SELECT id, 1, layout FROM v1_works;
  DROP TABLE v1_works;`;

/**
 * The columns of a `Classification`, from the row `old` and its `owner` entry. A sidecar's key was its path.
 * A quote inside a JSON string is escaped, so `replace` matches only the property name.
 */
const CLASSIFICATION = `
  CASE WHEN old.owner IS NULL OR old.slot IS NULL THEN old.slot
    ELSE buildSidecarKey(old.filing, old.name, old.slot, owner.name,
      owner.inode, owner.slot, owner.work, owner.filing) END,
  old.rank, old.work, old.owner,
  replace(replace(old.filing, '"basis":["host"]', '"basis":["peer"]'), '"basis":[', '"evidenceSources":[')`;
const JOIN_OWNER = 'LEFT JOIN v1_entries AS owner ON owner.inode = old.owner';

const SPLIT_COPIES = `
  INSERT INTO copies
    SELECT id, source, folder, name, type, stem, content, size, mtime, ctime, device, fileId, links, mode, uid, gid,
      incomplete, missing, verifiedAt, verifiedMtime, goodContent, sampled, NULL
    FROM v1_copies;
  INSERT INTO peerCopies SELECT id, record, stated FROM v1_copies WHERE record IS NOT NULL;
  INSERT INTO analysisJobs
    SELECT id, source, size, priority, wantsSample, failures, retryAt FROM v1_copies
    WHERE priority IS NOT NULL OR wantsSample OR failures OR retryAt;
  INSERT INTO classificationQueue SELECT id, nullif(waitsFor, 0) FROM v1_copies WHERE waitsFor IS NOT NULL;
  INSERT INTO classifications
    SELECT old.id, ${CLASSIFICATION}, old.main FROM v1_copies AS old ${JOIN_OWNER}
    WHERE old.waitsFor IS NULL OR old.rank >= 0;
  DROP TABLE v1_copies;`;

/** An item is built from its entry: after a rename to a weaker name, the copy has lost the classification. */
const SPLIT_ENTRIES = `
  INSERT INTO items
    SELECT old.inode, old.content, old.copy, old.mtime, old.visible, old.shownAt, old.shownAt, ${CLASSIFICATION},
      NULL
    FROM v1_entries AS old ${JOIN_OWNER} WHERE old.size IS NOT NULL;
  INSERT INTO entries
    SELECT inode, 1, parent, name, key, visible, mtime, size, mode, uid, gid, iif(size IS NULL, NULL, inode)
    FROM v1_entries;
  DROP TABLE v1_entries;`;

/** Version 1 found no owner for many images and NFO files. They have no path, so a new search moves nothing. */
const ENQUEUE_EXCLUDED_SIDECARS = `
  INSERT OR IGNORE INTO classificationQueue (copyId)
    SELECT id FROM copies CROSS JOIN classifications ON copyId = id WHERE type IN ('artwork', 'nfo') AND confidence < 0;`;

/** Version 1 deleted works that entries still referred to. They return detached, so they match no new file. */
const RESTORE_WORKS = `
  INSERT INTO works
    SELECT workId, buildWorkKey(details), details ->> '$.properties.year', buildDisplayProperties(details), 1
    FROM items WHERE id IN (SELECT min(id) FROM items WHERE workId NOT IN (SELECT id FROM works) GROUP BY workId);`;

/** Version 1 decoded a name in Windows-1252 with U+FFFD, so its stem would match no sidecar that arrives later. */
const REPAIR_STEMS = 'UPDATE copies SET stem = getStemKey(name) WHERE instr(stem, char(0xfffd));';

function registerFunctions(database: DatabaseSync): void {
  database.function('getStemKey', (name) => getStemKey(decodePath(name as BytePath)));
  const parseProperties = (details: unknown) => JSON.parse(String(details)).properties;
  database.function('buildWorkKey', (details) => buildWorkKey(parseProperties(details)));
  database.function('buildDisplayProperties', (details) =>
    JSON.stringify(pickWorkProperties(parseProperties(details))),
  );
  database.function(
    'buildSidecarKey',
    (sidecarDetails, name, path, ownerName, id, itemKey, workId, details) => {
      const { role } = parseDetails({ details: sidecarDetails as string | null });
      const owner = { id, itemKey, workId, details } as Parameters<typeof buildSidecarKey>[0];
      const isNamedAfterOwner = basename(String(path)).startsWith(getStem(String(ownerName)));
      return role ? buildSidecarKey(owner, role, getExtension(String(name)), isNamedAfterOwner) : null;
    },
  );
}

/** Drops the outbox triggers and the indexes, and renames the tables, which frees all their names. */
function renameOldTables(database: DatabaseSync): void {
  const objects = database
    .prepare("SELECT type, name FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' ORDER BY type = 'table'")
    .all();
  for (const { type, name } of objects)
    database.exec(
      type === 'table' ? `ALTER TABLE "${name}" RENAME TO "v1_${name}"` : `DROP ${type} "${name}"`,
    );
}

/** Reads no source, parses no name and moves no entry. */
export function migrateToVersion2(database: DatabaseSync): void {
  registerFunctions(database);
  renameOldTables(database);
  database.exec(CREATE_TABLES + COPY_SEQUENCES);
  for (const [oldName, newName] of Object.entries(RENAMED_TABLES))
    database.exec(`INSERT INTO ${newName} SELECT * FROM v1_${oldName}; DROP TABLE v1_${oldName}`);
  database.exec(
    COPY_DIRECTORIES +
      COPY_STATE +
      SPLIT_COPIES +
      SPLIT_ENTRIES +
      RESTORE_WORKS +
      REPAIR_STEMS +
      ENQUEUE_EXCLUDED_SIDECARS +
      CREATE_INDEXES,
  );
}
