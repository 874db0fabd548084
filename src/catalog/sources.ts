import type { SourceOptions } from '../contracts/config-choices.js';
import { getPeerRoot, type Source } from '../model/source.js';
import type { BytePath } from '../util/byte-path.js';
import type { Sql } from './sql.js';

type SourceRow = Omit<Source, 'options'> & { options: string };

const parseRow = (row: SourceRow): Source => ({ ...row, options: JSON.parse(row.options) });

export class SourceRepository {
  constructor(private readonly sql: Sql) {}

  getById(id: number): Source {
    return parseRow(this.sql.getRequiredRow('SELECT * FROM sources WHERE id = ?', id));
  }

  getName(id: number): string {
    return this.sql.getRequiredRow<Pick<Source, 'name'>>('SELECT name FROM sources WHERE id = ?', id).name;
  }

  findPeerId(host: string): number | undefined {
    return this.sql.findValue('SELECT id FROM sources WHERE root = ?', getPeerRoot(host));
  }

  listWithPeers(): Source[] {
    return this.sql.listRows<SourceRow>('SELECT * FROM sources ORDER BY id').map(parseRow);
  }

  listPeers(): Source[] {
    return this.listWithPeers().filter((source) => source.kind === 'peer');
  }

  listWithoutPeers(): Source[] {
    return this.listWithPeers().filter((source) => source.kind !== 'peer');
  }

  /** Excludes peers. */
  listActive(): Source[] {
    return this.listWithoutPeers().filter((source) => source.active);
  }

  /** Returns true if an active, online source has never been scanned completely. */
  hasUnscannedSource(): boolean {
    return this.listActive().some(({ offline, scannedAt }) => !offline && scannedAt === null);
  }

  /** Returns the new id. */
  insertSource(name: string, root: BytePath, options: SourceOptions): number {
    return this.sql.insertRow('sources', { name, root, options: JSON.stringify(options) });
  }

  updateSource(id: number, { options, ...fields }: Partial<Source>): void {
    this.sql.updateRow('sources', id, options ? { ...fields, options: JSON.stringify(options) } : fields);
  }

  deleteSource(id: number): void {
    this.sql.runStatement('DELETE FROM sources WHERE id = ?', id);
  }
}
