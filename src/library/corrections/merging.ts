import type { Correction, JournalLine } from '../../contracts/corrections.js';
import { hasAddedKind } from '../../model/media-kinds.js';
import { UsageError } from '../../util/errors.js';
import { buildSubjectKey } from '../classify/keys.js';
import { applyCorrectionFields, type CorrectionFields, flattenProperties } from './fields.js';
import { getFieldTimestamp, incrementTimestamp, isBefore } from './timestamps.js';

// Every host merges the same lines to the same result, and a result takes precedence over all its inputs.

/**
 * Orders lines with equal timestamps. It omits `copy`, which differs between hosts. A line with a kind that
 * version 0.1.0 lacks beats the reduced copy of it that such a host restores to etcd.
 */
function buildTieBreaker(line: JournalLine): string {
  if ('removed' in line) return '~';
  const fields =
    'scope' in line ? { ...line.typed, except: line.except } : flattenProperties(line.properties);
  const prefix = 'replaces' in line && hasAddedKind(line) ? '}' : '';
  return `${prefix}${line.sha256 ?? ''} ${JSON.stringify(Object.entries(fields).sort())} ${line.id}`;
}

/** Returns true if `left` overrides `right`. */
export function takesPrecedence(left: JournalLine, right: JournalLine): boolean {
  if (isBefore(left.at, right.at)) return false;
  return isBefore(right.at, left.at) || buildTieBreaker(left) > buildTieBreaker(right);
}

/** Merges two lines with one id. Returns `stored` itself if `incoming` adds nothing. */
export function mergeLines(stored: JournalLine, incoming: JournalLine): JournalLine {
  const [later, earlier] = takesPrecedence(incoming, stored) ? [incoming, stored] : [stored, incoming];
  return 'replaces' in later && 'replaces' in earlier ? mergeFields(earlier, later) : later;
}

/** Returns true if two corrections of one content apply to the same item, as when two hosts correct it at once. */
export function areConflicting(left: Correction, right: Correction): boolean {
  const isExempt = ({ spares }: Correction, { replaces }: Correction) =>
    spares.some((subject) => buildSubjectKey(subject) === buildSubjectKey(replaces));
  const hasSameSubject = buildSubjectKey(left.replaces) === buildSubjectKey(right.replaces);
  return hasSameSubject || !(isExempt(left, right) || isExempt(right, left));
}

/** Returns the lines that remove the earlier correction and merge it into the later one. */
export function mergeConflicting(left: Correction, right: Correction): JournalLine[] {
  const [later, earlier] = takesPrecedence(left, right) ? [left, right] : [right, left];
  const { id, at, midhash } = earlier;
  return [{ id, at: incrementTimestamp(at), removed: true, midhash }, mergeFields(earlier, later)];
}

/** Returns `later` with the fields that were set more recently in `earlier`, if the combination is valid. */
function mergeFields(earlier: Correction, later: Correction): Correction {
  const isNewerInEarlier = (key: string) =>
    key in earlier.typed && isBefore(getFieldTimestamp(later, key), getFieldTimestamp(earlier, key));
  const selectOrigin = (key: string) => (key in later.typed && !isNewerInEarlier(key) ? later : earlier);
  const keys = Object.keys({ ...earlier.typed, ...later.typed }).sort();
  if (!earlier.properties || !later.properties || keys.every((key) => selectOrigin(key) === later))
    return later;

  const mapKeys = (getValue: (origin: Correction, key: string) => string | undefined): CorrectionFields =>
    Object.fromEntries(keys.map((key) => [key, getValue(selectOrigin(key), key) ?? '']));
  // Uses the resulting values rather than the entered ones, so that an offset is not applied twice.
  const resultFields = mapKeys((origin, key) => flattenProperties(origin.properties)[key]);
  try {
    return {
      ...later,
      at: incrementTimestamp(later.at),
      typed: mapKeys((origin, key) => origin.typed[key]),
      typedAt: mapKeys(getFieldTimestamp),
      properties: applyCorrectionFields(later.properties, resultFields),
    };
  } catch (error) {
    if (error instanceof UsageError) return later;
    throw error;
  }
}
