import { randomUUID } from 'node:crypto';
import type { Correction } from '../contracts/corrections.js';
import {
  CLASSIFICATION_KEY,
  NAMING_KEYS,
  type PeerClassification,
  PUBLISHED_KEY,
} from '../contracts/etcd.js';
import type { Properties } from '../contracts/properties.js';
import { CORRECTION_KEYS, type CorrectionFields, flattenProperties } from '../library/corrections/fields.js';
import { takesPrecedence } from '../library/corrections/merging.js';
import { createAmendmentTimestamps } from '../library/corrections/timestamps.js';
import { CONFIDENCE, CONFIDENCE_BY_PEER_VALUE } from '../model/classification.js';
import type { HostFile, HostRecord, RecordKeys } from '../model/cluster-events.js';
import { isSidecar } from '../parser/file-type.js';
import { formatPath } from '../util/byte-path.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { findEdits, parsePublishedFields, validateEdits } from './external-edits.js';
import { isSameContent } from './host-record.js';
import { toOriginalClassification, toOriginalProperties } from './original-kinds.js';

/** The expected value of each key of a record. Null deletes the key. */
export type ExpectedKeys = Record<string, string | null>;

interface NamingUpdate {
  expectedKeys: ExpectedKeys;
  /** Created from external edits to the naming keys. It must be written in the same transaction. */
  correction?: Correction;
}

/** The hosts that have a record's content, sorted by name. */
export type HostRecordEntries = [first: [string, HostRecord], ...others: [string, HostRecord][]];

const getConfidence = (peerClassification: PeerClassification | undefined) =>
  peerClassification?.properties ? CONFIDENCE_BY_PEER_VALUE[peerClassification.as] : CONFIDENCE.unclassified;

/** All hosts must select the same file, or they would overwrite each other's keys indefinitely. */
function selectBestFile(
  hostRecords: HostRecordEntries,
  getClassification = (file: HostFile) => file.peerClassification,
): { host: string; file: HostFile } | undefined {
  let best: { host: string; file: HostFile } | undefined;
  for (const [host, { files }] of hostRecords)
    for (const file of files)
      if (
        !isSidecar(file.type) &&
        (!best || getConfidence(getClassification(file)) > getConfidence(getClassification(best.file)))
      )
        best = { host, file };
  return best;
}

/** Computes the naming keys (`title`, `year`, ...) from the latest correction, or else from the best copy. */
export function computeNamingUpdate(
  keys: RecordKeys,
  hostRecords: HostRecordEntries,
  corrections: Correction[],
  onRejected: (key: string, reason: string) => void,
): NamingUpdate {
  const best = selectBestFile(hostRecords);
  if (!best) {
    for (const key of Object.keys(findEdits(keys)))
      onRejected(key, 'a sidecar cannot be corrected; correct its video or track');
    return { expectedKeys: {} };
  }
  const [[, { midhash, fingerprint }]] = hostRecords;
  const sha256 = hostRecords.find(([, hostRecord]) => hostRecord.sha256)?.[1].sha256;
  const [latest] = corrections
    .filter((correction) => isSameContent(correction, { fingerprint, sha256 }))
    .sort((left, right) => (takesPrecedence(left, right) ? -1 : 1));
  const peerProperties = best.file.peerClassification?.properties;
  const currentProperties = latest ? latest.properties : (peerProperties ?? null);
  const getOriginal = (file: HostFile | undefined) => toOriginalClassification(file?.peerClassification);
  const originalProperties = latest
    ? toOriginalProperties(latest.properties)
    : getOriginal(selectBestFile(hostRecords, getOriginal)?.file)?.properties;
  const currentFields = flattenProperties(originalProperties ?? null);
  const baseline = parsePublishedFields(keys) ?? currentFields;

  const defaultProperties: Properties = { kind: best.file.type === 'audio' ? 'track' : 'movie' };
  const edits = findEdits(keys, baseline);
  if (Object.keys(edits).length === 0)
    return { expectedKeys: buildExpectedKeys(currentProperties, currentFields, baseline, {}) };
  const { accepted, rejected, properties } = validateEdits(currentProperties ?? defaultProperties, edits);
  for (const [key, reason] of Object.entries(rejected)) onRejected(key, reason);
  if (Object.keys(accepted).length === 0)
    return { expectedKeys: buildExpectedKeys(currentProperties, currentFields, baseline, rejected) };

  const correction: Correction = {
    id: latest?.id ?? randomUUID(),
    ...createAmendmentTimestamps(latest, accepted),
    midhash,
    fingerprint,
    sha256: latest?.sha256 ?? sha256,
    copy: latest?.copy ?? `${best.host}:/${formatPath(best.file.path)}`,
    replaces: latest?.replaces ?? omitUndefined(peerProperties ?? defaultProperties),
    spares: latest?.spares ?? [],
    typed: { ...latest?.typed, ...accepted },
    properties,
  };
  const fields = flattenProperties(toOriginalProperties(properties));
  return { expectedKeys: buildExpectedKeys(properties, fields, baseline, rejected), correction };
}

/** Keeps a rejected value until midfs changes that key, because a later edit may make it valid. */
function buildExpectedKeys(
  properties: Properties | null,
  values: CorrectionFields,
  baseline: CorrectionFields,
  rejected: Record<string, string>,
): ExpectedKeys {
  const expectedKeys: ExpectedKeys = {};
  for (const key of NAMING_KEYS)
    if (!(key in rejected) || values[key] !== baseline[key]) expectedKeys[key] = values[key] ?? null;
  expectedKeys[PUBLISHED_KEY] = JSON.stringify(values, NAMING_KEYS);
  const classification = JSON.stringify(flattenProperties(properties), CORRECTION_KEYS);
  expectedKeys[CLASSIFICATION_KEY] = classification === expectedKeys[PUBLISHED_KEY] ? null : classification;
  return expectedKeys;
}
