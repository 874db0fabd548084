import type { ClassificationDetails } from '../../model/classification.js';
import type { Sql } from '../sql.js';

/** The entry of one file of a disc. */
interface DiscEntry {
  inode: number;
  discPath: string;
}

const VISIBLE_DISC_FILES = `SELECT inode, details ->> '$.properties.discPath' AS discPath
  FROM items INDEXED BY discItems CROSS JOIN entries ON itemId = items.id
  WHERE workId = ? AND instr(details, '"discPath"') AND viewId = ? AND visible`;

/** Finds what a view already lists of a work, which decides where its discs go. */
export class DiscQueries {
  constructor(private readonly sql: Sql) {}

  /** Returns a listed file of the disc that has the index and part of `details`. */
  findDiscEntry(
    workId: number,
    viewId: number,
    { disc, properties }: ClassificationDetails,
  ): DiscEntry | undefined {
    const query = `${VISIBLE_DISC_FILES} AND details ->> '$.disc' = ? AND details ->> '$.properties.part' IS ?`;
    return this.sql.findRow(query, workId, viewId, disc ?? 0, properties?.part ?? null);
  }

  /** Returns true if the work has a video file that is not an extra. */
  hasVideoFile(workId: number): boolean {
    return this.sql.hasRow(
      `SELECT 1 FROM items WHERE workId = ? AND active = 1
       AND details ->> '$.properties.discPath' IS NULL AND details ->> '$.properties.extra' IS NULL`,
      workId,
    );
  }
}
