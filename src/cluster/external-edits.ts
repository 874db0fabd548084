import { NAMING_KEYS, PUBLISHED_KEY } from '../contracts/etcd.js';
import type { Properties } from '../contracts/properties.js';
import {
  applyCorrectionFields,
  type CorrectionFields,
  normalizeCorrectionFields,
} from '../library/corrections/fields.js';
import type { RecordKeys } from '../model/cluster-events.js';
import { UsageError } from '../util/errors.js';

/** Returns undefined if the `published` key is missing or invalid. */
export function parsePublishedFields(keys: RecordKeys): CorrectionFields | undefined {
  try {
    const published: unknown = JSON.parse(keys[PUBLISHED_KEY] ?? 'null');
    return published instanceof Object ? (published as CorrectionFields) : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the naming keys that differ from `baseline`, normalized. A deleted key is not an edit. */
export function findEdits(keys: RecordKeys, baseline = parsePublishedFields(keys) ?? {}): CorrectionFields {
  const changedEntries = NAMING_KEYS.flatMap((key) => {
    const value = keys[key];
    return value === undefined || value === baseline[key] ? [] : [[key, value] as const];
  });
  if (changedEntries.length === 0) return {};
  const normalized = Object.entries(normalizeCorrectionFields(Object.fromEntries(changedEntries)));
  return Object.fromEntries(normalized.filter(([key, value]) => value !== (baseline[key] ?? '')));
}

interface EditValidationResult {
  accepted: CorrectionFields;
  /** The reason for each rejected key. */
  rejected: Record<string, string>;
  properties: Properties | null;
}

/** Accepts as many of `edits` as are valid together, so that one invalid value does not block the others. */
export function validateEdits(base: Properties, edits: CorrectionFields): EditValidationResult {
  const result: EditValidationResult = { accepted: {}, rejected: {}, properties: base };
  const tryEdits = (additionalEdits: CorrectionFields): string | undefined => {
    const fields = { ...result.accepted, ...additionalEdits };
    if (Object.values(additionalEdits).some((value) => value.includes('\ufffd'))) return 'it is not UTF-8';
    try {
      result.properties = applyCorrectionFields(base, fields);
      result.accepted = fields;
      return undefined;
    } catch (error) {
      if (error instanceof UsageError) return error.message;
      throw error;
    }
  };
  if (tryEdits(edits) === undefined) return result;

  // An edit may depend on another, so repeat until no more are accepted.
  for (let acceptedCount = -1; acceptedCount < Object.keys(result.accepted).length;) {
    acceptedCount = Object.keys(result.accepted).length;
    result.rejected = {};
    for (const [key, value] of Object.entries(edits)) {
      const reason = key in result.accepted ? undefined : tryEdits({ [key]: value });
      if (reason) result.rejected[key] = reason;
    }
  }
  return result;
}
