import type { Correction, CorrectionRemoval, Rule } from '../../contracts/corrections.js';
import type { CorrectionFields } from './fields.js';

// Hosts order corrections by time, and their clocks differ, so a change is always dated after its predecessor.

export const incrementTimestamp = (timestamp: string) => new Date(Date.parse(timestamp) + 1).toISOString();

export const isBefore = (left: string, right: string) => Date.parse(left) < Date.parse(right);

/** Returns the current time, or a later one if that is not after `previous`. */
export function createTimestampAfter(previous: { at: string } | undefined): string {
  const now = new Date().toISOString();
  return !previous || isBefore(previous.at, now) ? now : incrementTimestamp(previous.at);
}

export function createRemoval({ id, at, midhash }: Correction | Rule): CorrectionRemoval {
  return { id, at: createTimestampAfter({ at }), removed: true, midhash };
}

export const getFieldTimestamp = (correction: Correction, key: string) =>
  correction.typedAt?.[key] ?? correction.at;

/** Returns the timestamps of a correction that amends `previous` with `fields`. */
export function createAmendmentTimestamps(
  previous: Correction | undefined,
  fields: CorrectionFields,
): Pick<Correction, 'at' | 'typedAt'> {
  const at = createTimestampAfter(previous);
  const unchangedKeys = Object.keys(previous?.typed ?? {}).filter((key) => !(key in fields));
  if (!previous || unchangedKeys.length === 0) return { at };
  return {
    at,
    typedAt: Object.fromEntries(unchangedKeys.map((key) => [key, getFieldTimestamp(previous, key)])),
  };
}
