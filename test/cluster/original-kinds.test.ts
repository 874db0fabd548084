import { expect, test } from 'vitest';
import { encodeHostRecord, parseHostRecord } from '../../src/cluster/host-record.js';
import { computeNamingUpdate } from '../../src/cluster/naming-keys.js';
import { encodeCorrection, restoreCorrection } from '../../src/cluster/original-kinds.js';
import { validateJournalLine } from '../../src/contracts/corrections-schema.js';
import { takesPrecedence } from '../../src/library/corrections/merging.js';

const [midhash, fingerprint] = ['a', 'b'].map((digit) => digit.repeat(64));
const EVENT = { kind: 'sport', title: 'Final', competition: 'County Cup' };
const peerClassification = { as: 'confident', properties: EVENT };
const HOST_RECORD = {
  version: 1,
  size: 9,
  midhash,
  fingerprint,
  verified: false,
  files: [{ path: 'disk/Final.mkv', type: 'video', mtime: 5, isPublic: true, peerClassification }],
};
const CORRECTION = {
  id: '1',
  at: '2026-01-01T00:00:00.000Z',
  midhash,
  fingerprint,
  copy: '/disk/Final.mkv',
  replaces: { ...EVENT, competition: 'Cup' },
  spares: [],
  typed: { competition: 'County Cup' },
  properties: EVENT,
};

test('a host record states a new kind as unsorted, and has the real one in another field', () => {
  const value = JSON.parse(encodeHostRecord(HOST_RECORD, true).text);
  expect(value.files[0].stated).toEqual({ as: 'mirrored' });
  expect(parseHostRecord(value, { midhash }).files[0].peerClassification).toEqual(peerClassification);
});

test('the naming keys of a new kind are those that version 0.1.0 computes, and `author` is left alone', () => {
  const { expectedKeys, correction } = computeNamingUpdate(
    { author: 'Kit' },
    [['attic', HOST_RECORD]],
    [],
    () => {},
  );
  expect(correction).toBeUndefined();
  expect(expectedKeys).toMatchObject({ kind: 'unsorted', title: null, published: '{"kind":"unsorted"}' });
  expect(expectedKeys).not.toHaveProperty('author');
  expect(JSON.parse(expectedKeys.classification)).toEqual(EVENT);
});

test('a correction of a new kind round-trips, and beats the part of it that version 0.1.0 reads', () => {
  const value = JSON.parse(encodeCorrection(CORRECTION));
  const reduced = validateJournalLine(value);
  expect(reduced).toMatchObject({ replaces: { kind: 'movie' }, properties: null });
  expect(validateJournalLine(restoreCorrection(value))).toEqual(CORRECTION);
  expect(takesPrecedence(CORRECTION, reduced)).toBe(true);
});
