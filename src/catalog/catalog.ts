import { backup, type DatabaseSync } from 'node:sqlite';
import { AbsentCopyRepository } from './absent-copies.js';
import { AnalysisJobRepository } from './analysis-jobs.js';
import { ArchiveRepository } from './archives.js';
import { AttachmentRepository } from './attachments.js';
import { CachedSidecarRepository } from './cached-sidecars.js';
import { ChangeRepository } from './changes.js';
import { ClassificationQueue } from './classification-queue.js';
import { ClassificationRepository } from './classifications.js';
import { ClusterRepository } from './cluster.js';
import { ContentRepository } from './contents.js';
import { CopyRepository } from './copies.js';
import { CorrectionRepository } from './corrections.js';
import { DirectoryRepository } from './directories.js';
import { EntryRepository } from './entries.js';
import { ItemRepository } from './items.js';
import { LookupRepository } from './lookups.js';
import { MountEditRepository } from './mount-edits.js';
import { Outbox } from './outbox.js';
import { ProviderRecordRepository } from './provider-records.js';
import { ArrivalQueries } from './queries/arrivals.js';
import { BrowsingQueries } from './queries/browsing.js';
import { CopyLocationQueries } from './queries/copy-locations.js';
import { CueSheetQueries } from './queries/cue-sheets.js';
import { DiscQueries } from './queries/discs.js';
import { FilteringQueries } from './queries/filtering.js';
import { IntegrityQueries } from './queries/integrity.js';
import { ListingQueries } from './queries/listing.js';
import { OwnerQueries } from './queries/owners.js';
import { RelationQueries } from './queries/relations.js';
import { SearchQueries } from './queries/search.js';
import { RuleRepository } from './rules.js';
import { SidecarJobRepository } from './sidecar-jobs.js';
import { SourceRepository } from './sources.js';
import { SQLITE, Sql } from './sql.js';
import { CatalogState } from './state.js';
import { SymbolicLinkRepository } from './symbolic-links.js';
import { ViewRepository } from './views.js';
import { WorkRepository } from './works.js';
import { WrittenFileRepository } from './written-files.js';

function createRepositories(sql: Sql) {
  const rules = new RuleRepository(sql);
  return {
    state: new CatalogState(sql),
    sources: new SourceRepository(sql),
    directories: new DirectoryRepository(sql),
    contents: new ContentRepository(sql),
    copies: new CopyRepository(sql),
    absentCopies: new AbsentCopyRepository(sql),
    archives: new ArchiveRepository(sql),
    symbolicLinks: new SymbolicLinkRepository(sql),
    analysisJobs: new AnalysisJobRepository(sql),
    classificationQueue: new ClassificationQueue(sql),
    classifications: new ClassificationRepository(sql),
    works: new WorkRepository(sql),
    lookups: new LookupRepository(sql),
    providerRecords: new ProviderRecordRepository(sql),
    sidecarJobs: new SidecarJobRepository(sql),
    items: new ItemRepository(sql),
    attachments: new AttachmentRepository(sql),
    cachedSidecars: new CachedSidecarRepository(sql),
    views: new ViewRepository(sql),
    entries: new EntryRepository(sql),
    changes: new ChangeRepository(sql),
    writtenFiles: new WrittenFileRepository(sql),
    mountEdits: new MountEditRepository(sql),
    corrections: new CorrectionRepository(sql, rules),
    rules,
    cluster: new ClusterRepository(sql),
    outbox: new Outbox(sql),
    arrivals: new ArrivalQueries(sql),
    browsing: new BrowsingQueries(sql),
    copyLocations: new CopyLocationQueries(sql),
    cueSheets: new CueSheetQueries(sql),
    discs: new DiscQueries(sql),
    filtering: new FilteringQueries(sql),
    integrity: new IntegrityQueries(sql),
    listing: new ListingQueries(sql),
    owners: new OwnerQueries(sql),
    relations: new RelationQueries(sql),
    search: new SearchQueries(sql),
  };
}

class Connection {
  readonly sql: Sql;

  constructor(private readonly database: DatabaseSync) {
    this.sql = new Sql(database);
  }

  get inTransaction(): boolean {
    return this.database.isTransaction;
  }

  beginTransaction(): void {
    this.sql.runStatement('BEGIN IMMEDIATE');
  }

  commitTransaction(): void {
    this.sql.runStatement('COMMIT');
  }

  rollBackTransaction(): void {
    if (this.inTransaction) this.sql.runStatement('ROLLBACK');
  }

  /** Makes all later reads see one state of the catalog, whatever the indexer commits meanwhile. */
  beginSnapshot(): void {
    this.sql.runStatement('BEGIN');
  }

  /** True after `beginSnapshot`: this connection cannot see later commits. */
  get isFrozen(): boolean {
    return this.inTransaction;
  }

  /** Runs `read` on one state of the catalog. */
  withSnapshot<Result>(read: () => Result): Result {
    if (this.inTransaction) return read();
    this.beginSnapshot();
    try {
      return read();
    } finally {
      this.rollBackTransaction();
    }
  }

  /** Reads every page, and throws SQLite's corruption error if one is invalid. */
  checkIntegrity(): void {
    const result = this.sql.findValue<string>('PRAGMA quick_check(1)');
    if (result !== 'ok') throw Object.assign(new Error(result), { errcode: SQLITE.CORRUPT });
  }

  async copyToFile(file: string): Promise<void> {
    await backup(this.database, file);
  }

  close(): void {
    this.database.close();
  }
}

type Repositories = ReturnType<typeof createRepositories>;

/** A repository method that starts with one of these verbs must not write. */
type ReadMethod = `${'get' | 'find' | 'list' | 'iterate' | 'count' | 'has' | 'is'}${string}`;

/** The catalog without its writing methods. */
export type Catalog = Omit<Connection, 'sql' | `${string}Transaction`> & {
  readonly [Name in keyof Repositories]: Pick<Repositories[Name], keyof Repositories[Name] & ReadMethod>;
};

/** Only `library` and `views` receive this type. */
export type WritableCatalog = Omit<Connection, 'sql'> & Readonly<Repositories>;

export function createWritableCatalog(database: DatabaseSync): WritableCatalog {
  const connection = new Connection(database);
  return Object.assign(connection, createRepositories(connection.sql));
}

export const createCatalog: (database: DatabaseSync) => Catalog = createWritableCatalog;
