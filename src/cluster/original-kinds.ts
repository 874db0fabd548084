import type { JournalLine } from '../contracts/corrections.js';
import type { PeerClassification } from '../contracts/etcd.js';
import type { Properties } from '../contracts/properties.js';
import { hasAddedKind, isOriginalKind, MEDIA_KINDS } from '../model/media-kinds.js';

// Version 0.1.0 discards a value that has any kind but movie, episode and track, and would then overwrite it
// indefinitely. It is therefore told that such a file is unsorted, and the real value is in a field that it ignores.

export const toOriginalProperties = (properties: Properties | null) =>
  properties && isOriginalKind(properties) ? properties : null;

/** Returns `classification` itself if version 0.1.0 can read it. */
export const toOriginalClassification = (classification: PeerClassification | undefined) =>
  classification?.properties && !isOriginalKind(classification.properties)
    ? ({ as: 'mirrored' } as PeerClassification)
    : classification;

/** Returns the value of the key `corrections/{id}`. */
export function encodeCorrection(line: JournalLine): string {
  if (!('replaces' in line) || !hasAddedKind(line)) return JSON.stringify(line);
  const { replaces, spares, properties } = line;
  return JSON.stringify({
    ...line,
    replaces: toOriginalProperties(replaces) ?? {
      kind: MEDIA_KINDS[replaces.kind].fileType === 'audio' ? 'track' : 'movie',
    },
    spares: spares.filter(isOriginalKind),
    properties: toOriginalProperties(properties),
    actual: { replaces, spares, properties },
  });
}

/** Reverses `encodeCorrection` for a parsed value that has yet to be validated. */
export const restoreCorrection = (json: unknown): unknown =>
  json instanceof Object && 'actual' in json ? { ...json, ...Object(json.actual) } : json;
