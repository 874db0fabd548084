// The current schema. Paths and names in sources have one character per byte. File times are in microseconds,
// and other times in milliseconds. The types in `src/model` document the columns.

export const CREATE_TABLES = `
  CREATE TABLE catalogState (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL UNIQUE,
    options TEXT NOT NULL,
    active INTEGER NOT NULL DEFAULT 1,
    kind TEXT NOT NULL DEFAULT 'local',
    realRoot TEXT,
    disk TEXT,
    spinning INTEGER NOT NULL DEFAULT 0,
    offline INTEGER NOT NULL DEFAULT 0,
    problem TEXT,
    pendingDeletionCount INTEGER NOT NULL DEFAULT 0,
    scannedAt INTEGER,
    url TEXT
  ) STRICT;

  CREATE TABLE directories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sourceId INTEGER NOT NULL,
    parentId INTEGER,
    path TEXT NOT NULL,
    mountPoint TEXT NOT NULL,
    device INTEGER NOT NULL,
    traversePermission INTEGER,
    isPrivate INTEGER NOT NULL,
    hasSingleMovie INTEGER NOT NULL,
    missing INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE contents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    size INTEGER NOT NULL,
    midhash BLOB,
    fingerprint BLOB,
    ownsMidhashId INTEGER NOT NULL,
    sha256 BLOB,
    embeddedMetadata TEXT,
    probeResult TEXT,
    anchor BLOB,
    headChecksum INTEGER
  ) STRICT;

  CREATE TABLE digests (
    sha256 BLOB NOT NULL,
    algorithm TEXT NOT NULL,
    digest BLOB NOT NULL,
    PRIMARY KEY (sha256, algorithm)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE copies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sourceId INTEGER NOT NULL,
    directoryId INTEGER NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    stem TEXT NOT NULL,
    contentId INTEGER NOT NULL,
    size INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    ctime INTEGER NOT NULL,
    device INTEGER NOT NULL,
    fileId TEXT NOT NULL,
    links INTEGER NOT NULL,
    mode INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    gid INTEGER NOT NULL,
    incomplete TEXT,
    missing INTEGER NOT NULL DEFAULT 0,
    verifiedAt INTEGER,
    verifiedMtime INTEGER,
    lastGoodContentId INTEGER,
    sampleHash TEXT,
    storage TEXT
  ) STRICT;

  CREATE TABLE archives (
    directoryId INTEGER NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    memberCount INTEGER NOT NULL,
    skipped TEXT NOT NULL,
    PRIMARY KEY (directoryId, name)
  ) STRICT;

  CREATE TABLE absentCopies (
    contentId INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    size INTEGER NOT NULL,
    ctime INTEGER NOT NULL,
    fileId TEXT NOT NULL,
    verifiedAt INTEGER,
    verifiedMtime INTEGER,
    lastGoodContentId INTEGER,
    PRIMARY KEY (contentId, mtime)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE symbolicLinks (
    path TEXT PRIMARY KEY,
    directoryId INTEGER NOT NULL,
    stem TEXT NOT NULL,
    target TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE peerCopies (copyId INTEGER PRIMARY KEY, recordId TEXT NOT NULL, peerClassification TEXT) STRICT;

  CREATE TABLE analysisJobs (
    copyId INTEGER PRIMARY KEY,
    sourceId INTEGER NOT NULL,
    byteCount INTEGER NOT NULL,
    priority INTEGER,
    needsSample INTEGER NOT NULL DEFAULT 0,
    failureCount INTEGER NOT NULL DEFAULT 0,
    retryAt INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE classificationQueue (copyId INTEGER PRIMARY KEY, blockedByDirectoryId INTEGER) STRICT;

  CREATE TABLE classifications (
    copyId INTEGER PRIMARY KEY,
    itemKey TEXT,
    confidence INTEGER NOT NULL,
    workId INTEGER,
    ownerItemId INTEGER,
    details TEXT,
    isPrimaryMedia INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE ownerCandidates (
    directoryId INTEGER NOT NULL,
    stem TEXT NOT NULL,
    copyId INTEGER NOT NULL,
    PRIMARY KEY (directoryId, stem, copyId)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE works (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    year INTEGER,
    displayProperties TEXT NOT NULL,
    detached INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE lookups (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    query TEXT NOT NULL,
    episodeReferences TEXT NOT NULL DEFAULT '[]',
    result TEXT,
    recordKey TEXT,
    dueAt INTEGER NOT NULL DEFAULT 0,
    failureCount INTEGER NOT NULL DEFAULT 0,
    releaseAt INTEGER
  ) STRICT;

  CREATE TABLE workLookups (
    workId INTEGER PRIMARY KEY,
    lookupId INTEGER NOT NULL,
    isNamedByMatch INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE sidecarJobs (
    workId INTEGER PRIMARY KEY,
    version INTEGER NOT NULL DEFAULT 0,
    artworkAction INTEGER NOT NULL,
    dueAt INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE providerRecords (
    key TEXT PRIMARY KEY,
    fetchedAt INTEGER NOT NULL,
    work TEXT NOT NULL,
    episodes TEXT NOT NULL
  ) STRICT;

  CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contentId INTEGER NOT NULL,
    copyId INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    active INTEGER NOT NULL,
    visibleSince INTEGER NOT NULL,
    addedAt INTEGER NOT NULL,
    itemKey TEXT,
    confidence INTEGER NOT NULL,
    workId INTEGER,
    ownerItemId INTEGER,
    details TEXT,
    deactivationNumber INTEGER
  ) STRICT;

  CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL,
    ownerItemId INTEGER NOT NULL,
    workId INTEGER,
    season INTEGER,
    edition TEXT NOT NULL,
    name TEXT NOT NULL,
    nameKey TEXT NOT NULL,
    itemId INTEGER
  ) STRICT;

  CREATE TABLE cachedSidecars (
    copyId INTEGER PRIMARY KEY,
    contentId INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    ctime INTEGER NOT NULL,
    size INTEGER NOT NULL,
    sha256 BLOB NOT NULL
  ) STRICT;

  CREATE TABLE views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    rootInode INTEGER NOT NULL,
    layout TEXT NOT NULL,
    fileCount INTEGER NOT NULL DEFAULT 0,
    byteCount INTEGER NOT NULL DEFAULT 0,
    filter TEXT,
    isComplete INTEGER NOT NULL DEFAULT 1
  ) STRICT;

  CREATE TABLE filterQueue (itemId INTEGER PRIMARY KEY) STRICT;

  CREATE TABLE viewWorks (
    workId INTEGER NOT NULL,
    viewId INTEGER NOT NULL,
    layout TEXT NOT NULL,
    PRIMARY KEY (workId, viewId)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE entries (
    inode INTEGER PRIMARY KEY AUTOINCREMENT,
    viewId INTEGER NOT NULL,
    parentInode INTEGER NOT NULL,
    name TEXT NOT NULL,
    nameKey TEXT NOT NULL,
    visible INTEGER NOT NULL,
    mtime INTEGER NOT NULL,
    size INTEGER,
    mode INTEGER NOT NULL DEFAULT 0,
    uid INTEGER NOT NULL DEFAULT 0,
    gid INTEGER NOT NULL DEFAULT 0,
    itemId INTEGER
  ) STRICT;

  CREATE TABLE formerNames (inode INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;

  CREATE TABLE writtenFiles (
    id TEXT PRIMARY KEY,
    attachmentId INTEGER,
    inode INTEGER,
    isUnsettled INTEGER NOT NULL,
    sha256 TEXT,
    record TEXT NOT NULL
  ) STRICT;

  CREATE TABLE changes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    viewId INTEGER NOT NULL,
    kind TEXT NOT NULL,
    inode INTEGER NOT NULL,
    parentInode INTEGER NOT NULL,
    name TEXT NOT NULL,
    isDirectory INTEGER NOT NULL,
    isKnownToKernel INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE corrections (id TEXT PRIMARY KEY, midhash TEXT NOT NULL, record TEXT NOT NULL) STRICT;

  CREATE TABLE rules (id TEXT PRIMARY KEY, midhash TEXT NOT NULL, lookupKey TEXT NOT NULL, record TEXT NOT NULL) STRICT;

  CREATE TABLE correctionRemovals (
    id TEXT PRIMARY KEY,
    midhash TEXT NOT NULL,
    at TEXT NOT NULL,
    fingerprint TEXT
  ) STRICT;

  CREATE TABLE clusterRecords (id TEXT PRIMARY KEY, keys TEXT NOT NULL) STRICT;

  CREATE TABLE hostRecordVersions (
    midhash TEXT NOT NULL,
    recordId TEXT NOT NULL,
    host TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (midhash, recordId, host)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE outbox (
    sequenceNumber INTEGER PRIMARY KEY AUTOINCREMENT,
    midhash TEXT NOT NULL,
    urgent INTEGER NOT NULL,
    enqueuedAt INTEGER NOT NULL
  ) STRICT;`;

/** Separate from the tables, because a migration is faster if it builds them after loading the rows. */
export const CREATE_INDEXES = `
  CREATE UNIQUE INDEX directoriesByPath ON directories (sourceId, path);
  CREATE INDEX directoriesByParent ON directories (parentId);
  CREATE INDEX missingDirectories ON directories (sourceId) WHERE missing;

  CREATE INDEX contentsByMidhash ON contents (midhash);
  CREATE INDEX contentsBySha256 ON contents (sha256) WHERE sha256 IS NOT NULL;
  CREATE INDEX contentsByHead ON contents (headChecksum, size) WHERE headChecksum IS NOT NULL;
  CREATE INDEX unprobedContents ON contents (id) WHERE probeResult IS NULL;
  CREATE INDEX digestsByValue ON digests (digest) WHERE algorithm != 'crc32';

  CREATE UNIQUE INDEX copiesByName ON copies (directoryId, name);
  CREATE INDEX copiesByContent ON copies (contentId);
  CREATE INDEX copiesByFile ON copies (fileId, ctime) WHERE fileId != '';
  CREATE INDEX copiesByStem ON copies (directoryId, stem);
  CREATE INDEX mediaByDirectory ON copies (directoryId) WHERE type IN ('video', 'audio');
  CREATE INDEX directoryNfos ON copies (directoryId) WHERE type = 'nfo' AND stem IN ('movie', 'tvshow');
  CREATE INDEX cueSheets ON copies (directoryId) WHERE type = 'cue';
  CREATE INDEX missingCopies ON copies (sourceId) WHERE missing;
  CREATE INDEX corruptedCopies ON copies (lastGoodContentId) WHERE lastGoodContentId IS NOT NULL;
  CREATE INDEX absentCopiesByMtime ON absentCopies (mtime, size);

  CREATE INDEX linksByStem ON symbolicLinks (directoryId, stem);
  CREATE INDEX linksByTarget ON symbolicLinks (target);

  CREATE INDEX hashJobs ON analysisJobs (sourceId, priority, copyId, byteCount, failureCount)
    WHERE priority IS NOT NULL;
  CREATE INDEX sampleJobs ON analysisJobs (sourceId) WHERE needsSample;
  CREATE INDEX jobsByRetryTime ON analysisJobs (retryAt) WHERE retryAt > 0;

  CREATE INDEX queueByDirectory ON classificationQueue (blockedByDirectoryId);
  CREATE INDEX classificationsByWork ON classifications (workId) WHERE workId IS NOT NULL;
  CREATE INDEX classificationsByOwner ON classifications (ownerItemId) WHERE ownerItemId IS NOT NULL;
  CREATE INDEX sidecarsByItemKey ON classifications (itemKey) WHERE ownerItemId IS NOT NULL;
  CREATE INDEX ownerCandidatesByCopy ON ownerCandidates (copyId);

  CREATE UNIQUE INDEX lookupsByKey ON lookups (key);
  CREATE INDEX lookupsByRecord ON lookups (recordKey);
  CREATE INDEX lookupsByDueTime ON lookups (dueAt);
  CREATE INDEX lookupsByKind ON lookups (query ->> 'kind', releaseAt IS NULL, dueAt);
  CREATE INDEX blockingLookups ON lookups (releaseAt) WHERE releaseAt > 0;
  CREATE INDEX worksByLookup ON workLookups (lookupId);
  CREATE INDEX sidecarJobsByDueTime ON sidecarJobs (dueAt);

  CREATE INDEX worksByKey ON works (key, year);
  CREATE INDEX itemsByContent ON items (contentId);
  CREATE INDEX itemsByWork ON items (workId, active) WHERE workId IS NOT NULL;
  CREATE INDEX itemsByOwner ON items (ownerItemId) WHERE ownerItemId IS NOT NULL;
  CREATE INDEX discItems ON items (workId) WHERE instr(details, '"discPath"');
  CREATE INDEX itemsByImdbId ON items (details ->> '$.properties.ids.imdb') WHERE instr(details, '"imdb"');

  CREATE INDEX attachmentsByOwner ON attachments (ownerItemId, nameKey);
  CREATE INDEX attachmentsByWork ON attachments (workId, nameKey) WHERE workId IS NOT NULL;
  CREATE UNIQUE INDEX attachmentsByItem ON attachments (itemId);
  CREATE INDEX cachedSidecarsByBlob ON cachedSidecars (sha256, size);
  CREATE INDEX cachedSidecarsBySize ON cachedSidecars (size);

  CREATE UNIQUE INDEX entriesByNameKey ON entries (parentInode, nameKey) WHERE visible;
  CREATE UNIQUE INDEX entriesByItem ON entries (itemId, viewId) WHERE itemId IS NOT NULL;
  CREATE INDEX entriesByName ON entries (parentInode, name);
  CREATE INDEX formerNamesByName ON formerNames (name);
  CREATE INDEX entriesByParent ON entries (parentInode) WHERE visible;
  CREATE INDEX privateFiles ON entries (viewId) WHERE visible AND size IS NOT NULL AND mode & 4 = 0;

  CREATE INDEX writtenFilesByAttachment ON writtenFiles (attachmentId);
  CREATE INDEX writtenFilesByBlob ON writtenFiles (sha256);
  CREATE INDEX pinnedFiles ON writtenFiles (inode) WHERE inode IS NOT NULL;
  CREATE INDEX unsettledFiles ON writtenFiles (id) WHERE isUnsettled;

  CREATE INDEX correctionsByMidhash ON corrections (midhash);
  CREATE INDEX rulesByMidhash ON rules (midhash);
  CREATE INDEX rulesByLookupKey ON rules (lookupKey);
  CREATE INDEX correctionRemovalsByMidhash ON correctionRemovals (midhash);
  CREATE UNIQUE INDEX outboxByMidhash ON outbox (midhash, urgent);
  CREATE INDEX outboxByUrgency ON outbox (urgent);`;

/** Creates an empty catalog, with the default view, its root and `.by-id`. */
export const CREATE_CATALOG = `${CREATE_TABLES} ${CREATE_INDEXES}
  INSERT INTO views (id, name, rootInode, layout) VALUES (1, '', 1, '{"preset":"default"}');
  INSERT INTO entries (inode, viewId, parentInode, name, nameKey, visible, mtime) VALUES
    (1, 1, 0, '', '', 1, unixepoch() * 1000000),
    (2, 1, 1, '.by-id', '.by-id', 0, unixepoch() * 1000000);`;
