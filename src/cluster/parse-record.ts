import type { JournalLine } from '../contracts/corrections.js';
import { validateJournalLine } from '../contracts/corrections-schema.js';
import { HOST_RECORD_PREFIX } from '../contracts/etcd.js';
import type { ClusterRecord, RecordKeys } from '../model/cluster-events.js';
import { normalizeText } from '../parser/values.js';
import { getErrorMessage } from '../util/errors.js';
import { findEdits } from './external-edits.js';
import { parseHostRecord } from './host-record.js';
import {
  buildRecordKey,
  getJournalKey,
  isHostName,
  isJournalKey,
  isProbeKey,
  parseRecordId,
} from './keys.js';
import { restoreCorrection } from './original-kinds.js';
import type { WarningLogger } from './warning-logger.js';

/** A correction with the maximum timestamp could never be superseded. */
const MAX_CORRECTION_YEAR = '9000';

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('the value is not valid JSON');
  }
}

function parseCorrection(name: string, json: unknown, midhash: string | undefined): JournalLine {
  const line = validateJournalLine(restoreCorrection(json));
  if (typeof line === 'string') throw new Error(line);
  if (name !== getJournalKey(line) || !midhash || ('midhash' in line && line.midhash !== midhash))
    throw new Error(`the id or midhash of correction ${line.id} does not match the key`);
  if (line.at >= MAX_CORRECTION_YEAR) throw new Error(`at=${line.at} is out of range`);
  return line;
}

/** Parses the valid keys of a record and warns about the others. Returns undefined if `id` is invalid. */
export function parseRecord(
  id: string,
  keys: RecordKeys,
  logWarning: WarningLogger,
  hashes = parseRecordId(id),
): ClusterRecord | undefined {
  if (!hashes)
    return void logWarning(buildRecordKey(id), 'the id is neither a midhash nor a SHA-256 CID in base32');
  const record: ClusterRecord = {
    id,
    midhash: hashes.midhash,
    keys,
    hostRecords: new Map(),
    corrections: [],
    probeResult: {},
    hasExternalEdits: Object.keys(findEdits(keys)).length > 0,
  };
  for (const [name, value] of Object.entries(keys)) {
    try {
      if (name.startsWith(HOST_RECORD_PREFIX)) {
        const host = name.slice(HOST_RECORD_PREFIX.length);
        if (!isHostName(host)) throw new Error(`invalid host name "${host}"`);
        record.hostRecords.set(host, parseHostRecord(parseJson(value), hashes));
      } else if (isJournalKey(name))
        record.corrections.push(parseCorrection(name, parseJson(value), hashes.midhash));
      else if (isProbeKey(name)) record.probeResult[name] = normalizeText(value) ?? '';
    } catch (error) {
      logWarning(buildRecordKey(id, name), getErrorMessage(error));
    }
  }
  return record;
}
