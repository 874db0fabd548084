import { expect, it } from 'vitest';
import { encodeHostRecord, parseHostRecord } from '../../src/cluster/host-record.js';

const [midhash, fingerprint, sha256] = ['a', 'b', 'c'].map((digit) => digit.repeat(64));

const FILES =
  '{"path":"disk/Heat.1995.mkv","mtime":5,"public":true,"links":{"count":2,"file":"1:2"},' +
  '"stated":{"as":"confident","properties":{"kind":"movie","title":"Heat","year":1995}}},' +
  '{"pathBase64":"ZGlzay//Lm1rdg==","mtime":6,"public":false}';
const BODY = `"size":9,"fingerprint":"${fingerprint}","sha256":"${sha256}","verified":true,"files":[${FILES}]`;

// Hosts compare these values as text, so a different key order would make them rewrite each other's records.
it.each([
  ['under its midhash', `{"version":7,${BODY}}`, true],
  ['under its SHA-256', `{"version":7,"midhash":"${midhash}",${BODY}}`, false],
  ['with no files', '{"version":7,"files":[]}', true],
])('re-encodes a host record %s byte for byte', (_, text, isMidhashId) => {
  const record = parseHostRecord(JSON.parse(text), isMidhashId ? { midhash } : { sha256 });
  expect(encodeHostRecord(record, isMidhashId).text).toBe(text);
});
