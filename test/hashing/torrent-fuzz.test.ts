import assert from 'node:assert/strict';
import bencode from 'bencode';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytesReader } from '../../src/hashing/reader.ts';
import { checkPiecesSync, readTorrent } from '../../src/hashing/torrent.ts';
import { UserError } from '../../src/util/errors.ts';
import { assertFuzzProperty, mutateBytes } from '../support/fuzz.ts';

const COMMON_FIELDS = { name: 'Tide', 'piece length': 16 };
const V1_FIELDS = {
  pieces: Buffer.alloc(60, 1),
  files: [
    { length: 20, path: ['a.mkv'] },
    { length: 12, path: ['.pad', '12'], attr: 'p' },
    { length: 16, path: ['Subs', 'b.srt'] },
  ],
};
const buildV2File = (length) => ({ '': { length, 'pieces root': Buffer.alloc(32, 2) } });
const V2_FIELDS = {
  'meta version': 2,
  'file tree': { 'a.mkv': buildV2File(20), Subs: { 'b.srt': buildV2File(16) } },
};
const encodeTorrent = (fields) => Buffer.from(bencode.encode({ info: { ...COMMON_FIELDS, ...fields } }));
const SAMPLES = [
  V1_FIELDS,
  V2_FIELDS,
  { ...V1_FIELDS, ...V2_FIELDS },
  { length: 40, pieces: V1_FIELDS.pieces },
];
const TOKENS = [
  'd',
  'l',
  'e',
  'de',
  'le',
  '0:',
  'i0e',
  'i-1e',
  'i9007199254740993e',
  '9:__proto__',
  '4:attr1:l',
];

/** Generates `value` with some nested values replaced, which keeps the bencoding valid. */
function mutateValue(value): fc.Arbitrary<unknown> {
  const replacement = fc.constantFrom(0, -1, 1, 2 ** 52, '', 'l', [], [[]], {}, { '': {} }, undefined);
  let original: fc.Arbitrary<unknown> = fc.constant(value);
  if (Array.isArray(value)) original = fc.tuple(...value.map(mutateValue));
  else if (value.constructor === Object)
    original = fc.record(
      Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mutateValue(item)])),
      { noNullPrototype: true },
    );
  return fc.oneof({ arbitrary: original, weight: 15 }, { arbitrary: replacement, weight: 1 });
}

function checkTorrent(bytes: Buffer): void {
  const torrent = readTorrent(bytes);
  for (const file of torrent.files) {
    assert(typeof file.path === 'string' && Number.isSafeInteger(file.length) && file.length >= 0);
    const { interior, matched } = checkPiecesSync(
      bytesReader(Buffer.alloc(Math.min(file.length, 99))),
      torrent,
      file,
    );
    assert(matched <= interior && interior * torrent.pieceLength <= file.length);
  }
}

test('a mutated torrent gives files that can be checked, or a UserError', async () => {
  const torrents = SAMPLES.flatMap((fields) => [
    mutateBytes(encodeTorrent(fields), TOKENS),
    mutateValue({ ...COMMON_FIELDS, ...fields }).map((info) => Buffer.from(bencode.encode({ info }))),
  ]);
  const property = fc.property(fc.oneof(...torrents), (bytes) => {
    try {
      checkTorrent(bytes);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  });
  await assertFuzzProperty(property, 3000);
});

test('a symbolic link in a v1 torrent needs no length', () => {
  const link = { attr: 'l', path: ['link.mkv'], 'symlink path': ['a.mkv'] };
  expect(readTorrent(encodeTorrent({ ...V1_FIELDS, files: [link, ...V1_FIELDS.files] })).files).toMatchObject(
    [
      { path: 'Tide/a.mkv', start: 0 },
      { path: 'Tide/Subs/b.srt', start: 32 },
    ],
  );
});

test.each(['9:__proto__1:p', '09:__proto__d4:name1:ae'])('rejects the dictionary entry %s', (entry) => {
  expect(() => readTorrent(Buffer.from(`d4:infod${entry}6:lengthi1eee`))).toThrow('key "__proto__"');
});
