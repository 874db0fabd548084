import { HOST_NAME_PATTERN } from '../config/network-settings.js';
import type { JournalLine } from '../contracts/corrections.js';
import {
  CLASSIFICATION_KEY,
  CORRECTION_PREFIX,
  DIGEST_KEYS,
  FILE_KEY_PREFIX,
  HOST_KEY_PREFIX,
  HOST_RECORD_PREFIX,
  type HostKeyName,
  NAMING_KEYS,
  PUBLISHED_KEY,
  RULE_PREFIX,
} from '../contracts/etcd.js';
import { cidOf, parseCid } from '../hashing/cid.js';

/** The limit for any value that midfs writes. Two such values fit in one transaction. */
export const MAX_VALUE_BYTES = 512 * 1024;
const MAX_PLAIN_VALUE_BYTES = 4096;

const PLAIN_KEYS = new Set([
  ...NAMING_KEYS,
  ...Object.values(DIGEST_KEYS),
  'size',
  'fingerprint',
  'cid_midhash256',
]);
const JSON_KEY_PATTERN = new RegExp(
  `^(?:${HOST_RECORD_PREFIX}|${CORRECTION_PREFIX}|${RULE_PREFIX})[ -~]{1,100}$`,
);
const PROBE_KEY_PATTERN = /^(?:duration|(?:video|audio|subtitle)\/[a-z-]{1,32})$/;

export const isProbeKey = (name: string) => PROBE_KEY_PATTERN.test(name);

/** Returns the size limit in bytes for the record key `name`, or undefined for another program's key. */
export function getMaxValueSize(name: string): number | undefined {
  if (PLAIN_KEYS.has(name) || isProbeKey(name)) return MAX_PLAIN_VALUE_BYTES;
  return name === PUBLISHED_KEY || name === CLASSIFICATION_KEY || JSON_KEY_PATTERN.test(name)
    ? MAX_VALUE_BYTES
    : undefined;
}

export const isJournalKey = (name: string) =>
  name.startsWith(CORRECTION_PREFIX) || name.startsWith(RULE_PREFIX);

/** Returns the name of the record key that stores `line`. */
export const getJournalKey = (line: JournalLine) =>
  ('scope' in line ? RULE_PREFIX : CORRECTION_PREFIX) + line.id;

export const buildRecordKey = (id: string, name = '') => `${FILE_KEY_PREFIX}${id}/${name}`;
export const buildHostKey = (host: string, name: HostKeyName | '' = '') =>
  `${HOST_KEY_PREFIX}${host}/${name}`;

/** Splits a file key into record id and name, or a host key into host name and name. */
export function splitKey(key: string): [owner: string, name: string] {
  const slashIndex = key.indexOf('/', FILE_KEY_PREFIX.length);
  return slashIndex < 0
    ? [key.slice(FILE_KEY_PREFIX.length), '']
    : [key.slice(FILE_KEY_PREFIX.length, slashIndex), key.slice(slashIndex + 1)];
}

export const isHostName = (name: string) => HOST_NAME_PATTERN.test(name);

/** Returns the hash in a record id, or undefined if `id` is not a canonical midhash or SHA-256 CID. */
export function parseRecordId(id: string): { midhash?: string; sha256?: string } | undefined {
  const { algorithm, digest } = parseCid(id) ?? {};
  if (!digest || (algorithm !== 'midhash' && algorithm !== 'sha256') || cidOf(algorithm, digest) !== id)
    return undefined;
  return { [algorithm]: digest.toHex() };
}
