import type { Directory } from '../model/source.js';
import type { BytePath } from '../util/byte-path.js';
import { WITH_SUBTREE } from './directories.js';
import type { Sql } from './sql.js';

/** A symbolic link in a source. Both paths are absolute, and start with the real path of a source's root. */
export interface SymbolicLinkRow {
  directoryId: number;
  path: BytePath;
  /** The case-folded name without its extension, which sidecars are matched against. */
  stem: string;
  target: BytePath;
}

export type SymbolicLink = SymbolicLinkRow & Pick<Directory, 'sourceId' | 'traversePermission'>;

const SELECT_LINKS = `
  SELECT link.*, sourceId, traversePermission FROM symbolicLinks AS link
    CROSS JOIN directories ON directories.id = directoryId CROSS JOIN sources ON sources.id = sourceId
  WHERE active AND NOT missing`;
const IN_JSON_ARRAY = 'IN (SELECT value FROM json_each(?))';

export class SymbolicLinkRepository {
  constructor(private readonly sql: Sql) {}

  hasAnyLink(): boolean {
    return this.sql.hasRow('SELECT 1 FROM symbolicLinks');
  }

  findByPaths(paths: BytePath[]): SymbolicLink | undefined {
    return this.sql.findRow(`${SELECT_LINKS} AND link.path ${IN_JSON_ARRAY}`, JSON.stringify(paths));
  }

  listByTargets(targets: BytePath[], limit: number): SymbolicLink[] {
    const query = `${SELECT_LINKS} AND target ${IN_JSON_ARRAY} ORDER BY target, link.path LIMIT ?`;
    return this.sql.listRows(query, JSON.stringify(targets), limit);
  }

  listByStem(directoryId: number, stem: string): SymbolicLink[] {
    return this.sql.listRows(`${SELECT_LINKS} AND directoryId = ? AND stem = ?`, directoryId, stem);
  }

  listInDirectory(directoryId: number): SymbolicLinkRow[] {
    return this.sql.listRows('SELECT * FROM symbolicLinks WHERE directoryId = ?', directoryId);
  }

  /** Yields nothing if the subtree contains a video or track of its own, which would own its sidecars. */
  iterateInLinkTree(directoryId: number): IteratorObject<SymbolicLink> {
    return this.sql.iterateRows(
      `${WITH_SUBTREE} ${SELECT_LINKS} AND directoryId IN subtree AND NOT EXISTS (
         SELECT 1 FROM subtree CROSS JOIN copies ON copies.directoryId = subtree.id
           CROSS JOIN classifications ON copyId = copies.id WHERE isPrimaryMedia AND NOT copies.missing)`,
      { directoryId },
    );
  }

  listTargetsInSource(sourceId: number): BytePath[] {
    return this.sql.listValues(`SELECT target FROM (${SELECT_LINKS} AND sourceId = ?)`, sourceId);
  }

  saveLink({ directoryId, path, stem, target }: SymbolicLinkRow): void {
    this.sql.runStatement('REPLACE INTO symbolicLinks VALUES (?, ?, ?, ?)', path, directoryId, stem, target);
  }

  deleteLink(path: BytePath): void {
    this.sql.runStatement('DELETE FROM symbolicLinks WHERE path = ?', path);
  }
}
