import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import bencode from 'bencode';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_TORRENT_BYTES } from '../../src/hashing/torrent.js';
import {
  bytesReader,
  checkPieces,
  checkPiecesSync,
  hashReaderSync,
  readTorrent,
  readTorrentFile,
  type SyncReader,
  UserError,
  withFileSync,
} from '../../src/index.js';
import { createTemporaryDirectory, flipByte } from '../support/index.ts';
import { createTemporaryFile, generateNoise } from './fixtures.ts';
import { PIECE_LENGTH, runLibtorrent, runMktorrent } from './torrent-tools.ts';

const FILES: Record<string, Buffer> = {
  'Heat/a.nfo': generateNoise(100),
  'Heat/empty': generateNoise(0),
  'Heat/Extras/Café.mkv': generateNoise(4 * PIECE_LENGTH),
  'Heat/Heat.mkv': generateNoise(9 * PIECE_LENGTH + 5).reverse(),
};

const createCorruptReader = (bytes: Buffer) => bytesReader(flipByte(bytes, bytes.length >> 1));

const computePiecesRoot = (reader: SyncReader) => hashReaderSync(reader, ['bt2-root'])['bt2-root'];

describe.each([
  { generator: 'mktorrent', version: 'v1', createTorrent: runMktorrent },
  ...['v1', 'v2', 'hybrid'].map((version) => ({
    generator: 'libtorrent',
    version,
    createTorrent: (path: string) => runLibtorrent(path, version),
  })),
])('$version by $generator', ({ version, createTorrent }) => {
  test.each([
    { rootPath: 'Heat', paths: Object.keys(FILES) },
    { rootPath: 'Heat/Heat.mkv', paths: ['Heat.mkv'] },
  ])('$rootPath matches, and does not match with one byte flipped', async ({ rootPath, paths }) => {
    const directory = createTemporaryDirectory(FILES);
    const torrent = await readTorrentFile(createTemporaryFile(createTorrent(join(directory, rootPath))));
    expect(torrent).toMatchObject({ version, pieceLength: PIECE_LENGTH });
    expect(torrent.files.map(({ path }) => path).sort()).toEqual(paths.toSorted());

    for (const file of torrent.files.filter(({ length }) => length > 0)) {
      const path = join(directory, rootPath, '..', file.path);
      const bytes = readFileSync(path);
      const root = file.piecesRoot && Buffer.from(file.piecesRoot).toString('hex');
      expect(root).toBe(version === 'v1' ? undefined : computePiecesRoot(bytesReader(bytes)));
      expect(root).not.toBe(computePiecesRoot(createCorruptReader(bytes)));

      const { interior, matched } = withFileSync(path, (reader) => checkPiecesSync(reader, torrent, file));
      expect(matched).toBe(interior);
      expect(interior > 0).toBe(version !== 'v2' && file.length > PIECE_LENGTH);
      const corruptResult = await checkPieces(createCorruptReader(bytes), torrent, file);
      expect(corruptResult).toEqual({ interior, matched: Math.max(0, interior - 1) });
    }
  });
});

test('a different size matches no piece, and different content stops the check early', () => {
  const bytes = generateNoise(20 * PIECE_LENGTH);
  const torrent = readTorrent(runMktorrent(createTemporaryFile(bytes)));
  const checkFiles = (reader: SyncReader) => {
    let readCount = 0;
    const options = { giveUpAfter: 3, onChunk: () => readCount++ };
    return torrent.files.map((file) => ({ ...checkPiecesSync(reader, torrent, file, options), readCount }));
  };
  expect(checkFiles(bytesReader(bytes.subarray(1)))).toEqual([{ interior: 20, matched: 0, readCount: 0 }]);
  expect(checkFiles(bytesReader(Buffer.alloc(bytes.length)))).toEqual([
    { interior: 20, matched: 0, readCount: 3 },
  ]);
  expect(checkFiles(createCorruptReader(bytes))).toEqual([{ interior: 20, matched: 19, readCount: 20 }]);
});

const encodeTorrent = (infoOverrides: object) =>
  bencode.encode({
    info: {
      name: 'a',
      length: 10,
      'piece length': PIECE_LENGTH,
      pieces: generateNoise(20),
      ...infoOverrides,
    },
  });

test.each<[string, string | Uint8Array]>([
  ['does not start with a bencoded dictionary', '<html>Log in</html>'],
  ['does not start with a bencoded dictionary', ''],
  ['truncated at byte', encodeTorrent({}).subarray(0, -5)],
  ['invalid bencoding at byte 1', 'd-3:abce'],
  ['nested more than', `d1:a${'l'.repeat(100_000)}`],
  ['contains more than', `d1:al${'le'.repeat(2_000_000)}ee`],
  ['"info" must be a dictionary', 'de'],
  ['has 19 bytes, which is not a multiple of 20', encodeTorrent({ pieces: generateNoise(19) })],
  ['expected 2 piece hashes, got 1', encodeTorrent({ length: PIECE_LENGTH + 1 })],
  ['"length" must be an integer', encodeTorrent({ length: -1 })],
  ['"piece length" must be an integer', encodeTorrent({ 'piece length': 0 })],
  ['"meta version"', encodeTorrent({ 'meta version': 3 })],
  [
    'must have 32 bytes, got 31',
    encodeTorrent({
      'meta version': 2,
      'file tree': { a: { '': { length: 10, 'pieces root': generateNoise(31) } } },
    }),
  ],
  ['file lists differ', encodeTorrent({ 'meta version': 2, 'file tree': { b: { '': { length: 0 } } } })],
])('a malformed torrent is rejected: %s', (reason, bytes) => {
  expect(() => readTorrent(Buffer.from(bytes))).toThrow(reason);
});

test('an oversized torrent is rejected by path, without being read completely', async () => {
  const path = createTemporaryFile('d');
  truncateSync(path, 1000 * MAX_TORRENT_BYTES);
  await expect(readTorrentFile(path)).rejects.toThrow(`${path}: too large for a torrent`);
});

test('a corrupted torrent is either parsed or rejected with UserError', async () => {
  const torrent = runLibtorrent(join(createTemporaryDirectory(FILES), 'Heat'), 'hybrid');
  const edit = fc.tuple(
    fc.nat(torrent.length - 1),
    fc.constantFrom(...Buffer.from('dlie:-019\xff', 'latin1')),
  );
  await fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      const bytes = Buffer.from(torrent);
      for (const [position, byte] of edits) bytes[position] = byte;
      try {
        readTorrent(bytes);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
    { seed: 3, numRuns: 3000 },
  );
});
