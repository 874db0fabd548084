import type { JournalLine } from '../../contracts/corrections.js';
import type { Context } from '../context.js';
import { saveLinesAndReclassify } from './saving.js';
import { isBefore } from './timestamps.js';
import { isInEffect, isSameVersion, isSuperseded, selectLatestLines } from './versions.js';

/** Implements `midfs import`. A newer stored correction or removal is kept. Returns the number of changes. */
export function importCorrections(context: Context<'dirty' | 'journal'>, lines: JournalLine[]): number {
  const { corrections } = context.catalog;
  const importedIds = new Set(lines.map(({ id }) => id));
  // Another library corrected the same file under its own id, before the `unset` in this one.
  const predatesRemoval = (line: JournalLine) =>
    'replaces' in line &&
    corrections
      .listRemovals(line.midhash)
      .some(({ id, at }) => !importedIds.has(id) && isBefore(line.at, at));
  const accepted = selectLatestLines(lines).filter((line) => {
    const stored = corrections.findLine(line.id);
    return stored ? !isSuperseded(line, stored) && !isSameVersion(line, stored) : !predatesRemoval(line);
  });
  const changeCount = accepted.filter(
    (line) => !('removed' in line) || isInEffect(context.catalog, line.id),
  ).length;
  saveLinesAndReclassify(context, accepted);
  return changeCount;
}
