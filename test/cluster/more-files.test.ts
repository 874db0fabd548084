import { expect, test } from 'vitest';
import { encodeHostRecord, parseHostRecord } from '../../src/cluster/host-record.js';

const DIGEST = 'a'.repeat(64);

test('file types that version 0.1.0 lacks are published in moreFiles, where unknown ones are skipped', () => {
  const paths = ['s/a.srt', 's/a.cue', 's/a.strm', 's/a.txt'];
  const files = paths.map((path) => ({ path, mtime: 1, isPublic: true }));
  const record = { version: 1, size: 9, midhash: DIGEST, fingerprint: DIGEST, verified: false, files };
  const { text, omittedCount } = encodeHostRecord(record as never, true);
  const value = JSON.parse(text);
  expect([value.files.map(({ path }) => path), omittedCount]).toEqual([['s/a.srt'], 0]);

  value.moreFiles.push({ path: 's/a.future', mtime: 1 });
  expect(parseHostRecord(value, { midhash: DIGEST }).files.map(({ path, type }) => [path, type])).toEqual([
    ['s/a.srt', 'subtitle'],
    ['s/a.cue', 'cue'],
    ['s/a.strm', 'video'],
    ['s/a.txt', 'companion'],
  ]);
});
