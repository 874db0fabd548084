import type { LookupSettings } from '../model/lookup.js';
import type { Sql } from './sql.js';

interface StateValues {
  /** Of the correction journal when the catalog last agreed with it. Null after a failed append. */
  journalChecksum: { size: number; crc32: number } | null;
  /** The digests that every hashed content has, or is queued for. */
  algorithms: string[];
  /** Whether the user has paused background work. */
  paused: boolean;
  /** The last mount point, so that commands can resolve paths under it while it is unmounted. */
  mountPoint: string;
  /** Absent unless the catalog has ever joined a cluster. */
  membership: {
    /** Distinguishes this catalog from another host with the same name. */
    instance: string;
    /** Null while no etcd is configured. */
    host: string | null;
  };
  /** The etcd revision up to which `clusterRecords` is complete. */
  revision: number;
  /** The contents whose items do not match their copies yet. See `DirtySet.takeContentIds`. */
  deferredContentIds: number[];
  /** Null or absent while no metadata provider is configured. */
  lookupSettings: LookupSettings | null;
  /** What the written files count towards the quota. */
  writtenBytes: number;
  /** For each hook, the number of the last change delivered to it. */
  hookCursors: Record<string, number>;
}

/** Single values that apply to the whole catalog. */
export class CatalogState {
  constructor(private readonly sql: Sql) {}

  getValue<Key extends keyof StateValues>(key: Key): StateValues[Key] | undefined {
    const value = this.sql.findValue<string>('SELECT value FROM catalogState WHERE key = ?', key);
    return value === undefined ? undefined : JSON.parse(value);
  }

  setValue<Key extends keyof StateValues>(key: Key, value: StateValues[Key]): void {
    this.sql.runStatement('REPLACE INTO catalogState VALUES (?, ?)', key, JSON.stringify(value));
  }

  hasJoinedCluster(): boolean {
    return this.getValue('membership') !== undefined;
  }
}
