import type { Correction, JournalLine } from '../../contracts/corrections.js';
import type { ClusterRecord } from '../../model/cluster-events.js';
import type { Context } from '../context.js';
import { listContentCorrections } from '../corrections/lookup.js';
import { areConflicting, mergeConflicting, mergeLines } from '../corrections/merging.js';
import { saveLinesAndReclassify } from '../corrections/saving.js';
import { isBefore } from '../corrections/timestamps.js';
import { selectLatestLines } from '../corrections/versions.js';

/** Merges the corrections in `records` with the stored ones, and journals the result. */
export function mergePeerCorrections(context: Context<'dirty' | 'journal'>, records: ClusterRecord[]): void {
  const { corrections } = context.catalog;
  const changedLines: JournalLine[] = [];
  for (const { midhash, corrections: lines } of records) {
    if (!midhash) continue;
    // The removal of a rule has another key than the rule.
    for (const line of selectLatestLines(lines.map((each) => ({ ...each, midhash })))) {
      const stored = corrections.findLine(line.id);
      const merged = stored ? mergeLines(stored, line) : applyLaterUnset(context, line);
      // A removal is published in the record of its midhash, which an imported one may lack.
      if (merged !== stored || !stored.midhash) changedLines.push({ ...merged, midhash });
    }
  }
  saveLinesAndReclassify(context, changedLines);

  for (const line of changedLines) {
    if (!('replaces' in line)) continue;
    for (let pair = findConflict(context, line); pair; pair = findConflict(context, line))
      saveLinesAndReclassify(context, mergeConflicting(...pair));
  }
}

/** Applies an `unset` of this host to an earlier `line` that it had not received then. */
function applyLaterUnset({ catalog }: Context, line: JournalLine): JournalLine {
  // The `unset` may have been for another content with the same quick hashes.
  if ('removed' in line || catalog.contents.listByQuickHashes(line).length > 1) return line;
  const { at } = catalog.corrections.listContentRemovals(line).find(({ at }) => isBefore(line.at, at)) ?? {};
  if (!at) return line;
  // A correction that spares a classification may be for one that this host lacks.
  if ('replaces' in line) return line.spares.length === 0 ? { id: line.id, at, removed: true } : line;
  // The rule that came with the correction stays in effect for the work's other files.
  return line.work && !line.typed.tags
    ? { ...line, at, except: [...(line.except ?? []), line.midhash] }
    : line;
}

/** Returns two corrections that apply to one item of a content with the quick hashes of `correction`. */
function findConflict({ catalog }: Context, correction: Correction): [Correction, Correction] | undefined {
  for (const content of catalog.contents.listByQuickHashes(correction)) {
    const corrections = listContentCorrections(catalog, content);
    for (const [index, left] of corrections.entries()) {
      const mayBeSameContent = ({ sha256 }: Correction) => !sha256 || !left.sha256 || sha256 === left.sha256;
      const right = corrections
        .slice(index + 1)
        .find((other) => mayBeSameContent(other) && areConflicting(left, other));
      if (right) return [left, right];
    }
  }
  return undefined;
}
