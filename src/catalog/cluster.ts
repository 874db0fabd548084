import type { RecordKeys } from '../model/cluster-events.js';
import type { Copy } from '../model/copy.js';
import { SELECT_COPIES } from './copies.js';
import type { Sql } from './sql.js';

/** The latest known version of one host's value in a record. It survives the loss of etcd. */
export interface HostRecordVersion {
  recordId: string;
  host: string;
  midhash: string;
  version: number;
}

const PEER_COPIES = `${SELECT_COPIES}
  WHERE contentId IN (SELECT id FROM contents WHERE midhash = unhex(?)) AND recordId = ? ORDER BY ctime DESC`;

/** The local replica of the cluster's records. */
export class ClusterRepository {
  constructor(private readonly sql: Sql) {}

  /** Returns the record as of the `revision` in the catalog state. */
  getRecordKeys(recordId: string): RecordKeys {
    return JSON.parse(this.sql.findValue('SELECT keys FROM clusterRecords WHERE id = ?', recordId) ?? '{}');
  }

  listRecordIds(): string[] {
    return this.sql.listValues('SELECT id FROM clusterRecords');
  }

  listHostVersions(midhash: string): HostRecordVersion[] {
    return this.sql.listRows('SELECT * FROM hostRecordVersions WHERE midhash = ?', midhash);
  }

  /** Returns the peers' copies in one record, most recently published first. */
  listPeerCopies(midhash: string, recordId: string): Copy[] {
    return this.sql.listRows(PEER_COPIES, midhash, recordId);
  }

  /** Returns true if `localHost` has published, or has to publish, anything for `midhash`. */
  hasLocalData(midhash: string, localHost: string): boolean {
    return this.sql.hasRow(
      `SELECT 1 FROM hostRecordVersions WHERE midhash = @midhash AND host = @localHost
       UNION ALL SELECT 1 FROM corrections WHERE midhash = @midhash
       UNION ALL SELECT 1 FROM rules WHERE midhash = @midhash
       UNION ALL SELECT 1 FROM outbox WHERE midhash = @midhash
       UNION ALL SELECT 1 FROM correctionRemovals WHERE midhash = @midhash
       UNION ALL SELECT 1 FROM contents CROSS JOIN copies ON contentId = contents.id
         WHERE midhash = unhex(@midhash) AND copies.id NOT IN (SELECT copyId FROM peerCopies)`,
      { midhash, localHost },
    );
  }

  setRecordKeys(recordId: string, keys: RecordKeys): void {
    if (Object.keys(keys).length === 0)
      this.sql.runStatement('DELETE FROM clusterRecords WHERE id = ?', recordId);
    else this.sql.runStatement('REPLACE INTO clusterRecords VALUES (?, ?)', recordId, JSON.stringify(keys));
  }

  deleteAllRecords(): void {
    this.sql.runStatement('DELETE FROM clusterRecords');
  }

  saveHostVersion(version: HostRecordVersion): void {
    const statement = 'REPLACE INTO hostRecordVersions VALUES (@midhash, @recordId, @host, @version)';
    this.sql.runStatement(statement, version);
  }

  /** Deletes the versions of hosts that are not sources, so that their records are applied if seen again. */
  deleteUnknownHostVersions(localHost: string): void {
    this.sql.runStatement(
      `DELETE FROM hostRecordVersions WHERE host != ? AND host || ':' NOT IN (SELECT root FROM sources)`,
      localHost,
    );
  }
}
