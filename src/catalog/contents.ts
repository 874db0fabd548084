import type { FullAlgorithm, HexDigests } from '../contracts/algorithms.js';
import type { Content, ContentSamples, QuickHashes } from '../model/content.js';
import type { Sql } from './sql.js';

/** Returns the SQL for a blob column as lower-case hex, or null. */
export const selectHex = (column: string) => `nullif(lower(hex(${column})), '') AS ${column}`;

const SELECT_CONTENTS = `
  SELECT id, size, ${selectHex('midhash')}, ${selectHex('fingerprint')}, ownsMidhashId, ${selectHex('sha256')},
    embeddedMetadata, probeResult, ${selectHex('anchor')}, headChecksum
  FROM contents`;
const BY_ID = `${SELECT_CONTENTS} WHERE id = ?`;
const BY_MIDHASH = `${SELECT_CONTENTS} WHERE contents.midhash = unhex(?) ORDER BY id`;

export class ContentRepository {
  constructor(private readonly sql: Sql) {}

  getById(id: number): Content {
    return this.sql.getRequiredRow(BY_ID, id);
  }

  /** Returns 0 if there is no content. */
  getMaxId(): number {
    return this.sql.findValue('SELECT max(id) FROM contents') ?? 0;
  }

  listByMidhash(midhash: string): Content[] {
    return this.sql.listRows(BY_MIDHASH, midhash);
  }

  listByQuickHashes({ midhash, fingerprint }: QuickHashes): Content[] {
    return this.listByMidhash(midhash ?? '').filter((content) => content.fingerprint === fingerprint);
  }

  /** Returns nothing for `crc32`, which is too weak to identify a content. */
  listByDigest(algorithm: FullAlgorithm, digest: string): Content[] {
    if (algorithm === 'sha256')
      return this.sql.listRows(`${SELECT_CONTENTS} WHERE contents.sha256 = unhex(?)`, digest);
    return this.sql.listRows(
      `${SELECT_CONTENTS} WHERE contents.sha256 IN (
         SELECT sha256 FROM digests WHERE digest = unhex(?) AND algorithm = ? AND algorithm != 'crc32')`,
      digest,
      algorithm,
    );
  }

  /** Digests are keyed by SHA-256, so they follow it when a content is split. */
  getDigests(sha256: string): HexDigests {
    const rows = this.sql.listTuples<[FullAlgorithm, string]>(
      'SELECT algorithm, lower(hex(digest)) FROM digests WHERE sha256 = unhex(?)',
      sha256,
    );
    return { sha256, ...Object.fromEntries(rows) };
  }

  insertContent(fields: Omit<Content, 'id' | keyof ContentSamples> & Partial<ContentSamples>): Content {
    const content = { anchor: null, headChecksum: null, ...fields };
    const id = this.sql.runInsert(
      `INSERT INTO contents (size, midhash, fingerprint, ownsMidhashId, sha256, embeddedMetadata, probeResult,
         anchor, headChecksum)
       VALUES (@size, unhex(@midhash), unhex(@fingerprint), @ownsMidhashId, unhex(@sha256), @embeddedMetadata,
         @probeResult, unhex(@anchor), @headChecksum)`,
      content,
    );
    return { id, ...content };
  }

  updateContent(
    id: number,
    fields: Partial<Pick<Content, 'ownsMidhashId' | 'embeddedMetadata' | 'probeResult'>>,
  ): void {
    this.sql.updateRow('contents', id, fields);
  }

  setSha256(id: number, sha256: string | null): void {
    this.sql.runStatement('UPDATE contents SET sha256 = unhex(?) WHERE id = ?', sha256, id);
  }

  insertDigests({ sha256, ...otherDigests }: HexDigests & { sha256: string }): void {
    const statement = 'INSERT OR IGNORE INTO digests VALUES (unhex(?), ?, unhex(?))';
    for (const [algorithm, digest] of Object.entries(otherDigests))
      this.sql.runStatement(statement, sha256, algorithm, digest);
  }

  /** Deletes the contents that no copy or item refers to, and their digests. */
  deleteUnused(): void {
    this.sql.runStatement(
      `DELETE FROM contents WHERE NOT EXISTS (SELECT 1 FROM copies WHERE contentId = contents.id)
         AND NOT EXISTS (SELECT 1 FROM copies WHERE lastGoodContentId = contents.id)
         AND NOT EXISTS (SELECT 1 FROM items WHERE contentId = contents.id)`,
    );
    this.sql.runStatement(
      'DELETE FROM digests WHERE NOT EXISTS (SELECT 1 FROM contents WHERE sha256 = digests.sha256)',
    );
  }
}
