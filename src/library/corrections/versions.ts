import { isDeepStrictEqual } from 'node:util';
import type { Catalog } from '../../catalog/catalog.js';
import type { JournalLine } from '../../contracts/corrections.js';
import { isBefore } from './timestamps.js';

// The lines with one id are versions of one record. These rules keep an older version from replacing a newer one.

/** Returns true if `line` is `stored` with the SHA-256 that hashing adds, which does not change `at`. */
function addsSha256(stored: JournalLine, line: JournalLine): boolean {
  if ('removed' in stored || 'removed' in line) return false;
  return stored.at === line.at && !stored.sha256 && line.sha256 !== undefined;
}

/** Returns true if the catalog has a correction or a rule with `id`. */
export const isInEffect = ({ corrections, rules }: Catalog, id: string) =>
  (corrections.findById(id) ?? rules.findById(id)) !== undefined;

/** A removal is the same with and without its `midhash`. */
export const isSameVersion = (left: JournalLine, right: JournalLine) =>
  'removed' in left && 'removed' in right ? left.at === right.at : isDeepStrictEqual(left, right);

/** Returns true if `line` is a version that `latest` has superseded. */
export const isSuperseded = (line: JournalLine, latest: JournalLine) =>
  isBefore(line.at, latest.at) ||
  addsSha256(line, latest) ||
  (line.at === latest.at && 'removed' in latest && !('removed' in line));

/** Returns the latest version of each record, ordered as in `lines`. */
export function selectLatestLines(lines: JournalLine[]): JournalLine[] {
  const latestById = new Map<string, JournalLine>();
  for (const line of lines) {
    const latest = latestById.get(line.id);
    // A removal with no midhash is from 0.1.0, in which importing an older line restored the correction.
    if (latest?.midhash !== undefined && isSuperseded(line, latest)) continue;
    latestById.delete(line.id);
    latestById.set(line.id, line);
  }
  return [...latestById.values()];
}
