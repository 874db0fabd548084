import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  closeSync,
  openSync,
  readdirSync,
  truncateSync,
  utimesSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ChangedError, hashFile, hashFileSync, UserError } from '../../dist/index.js';
import { createTemporaryDirectory, MIB } from '../support/index.ts';
import { createTemporaryFile, generateNoise } from './fixtures.ts';

function createSparseFile(size: number, markerOffsets: number[] = []): string {
  const path = createTemporaryFile('');
  truncateSync(path, size);
  const fd = openSync(path, 'r+');
  for (const position of markerOffsets) writeSync(fd, 'mark', position);
  closeSync(fd);
  return path;
}

test('a sparse file over 4 GiB is hashed correctly in bounded memory', () => {
  const size = 2 ** 32 + 3 * MIB + 1;
  const path = createSparseFile(size, [0, Math.floor(size / 2), 2 ** 32 - 2, size - 4]);
  const maxRssBefore = process.resourceUsage().maxRSS;
  // Computed with Python's hashlib and zlib.
  const expected = {
    size,
    midhash: 'bagacbabaedvrc2w4vitgjyyqn23plzjpmbrcteggn7ihp3k7spbv7pzpkkhy6',
    fingerprint: 'c90ecc7fabbde8a777c3cb01556a459c7b9c0c1484f58b7f1e47663809faee6c',
    sha256: 'd707210c5b4c9fcd236b822e594fce9557f7f72178c7a4a80b18e68055cc46d3',
    crc32: '2eba88b4',
  };
  expect(hashFileSync(path, ['midhash', 'fingerprint', 'sha256', 'crc32'], { threads: 2 })).toEqual(expected);
  expect(expected).toMatchObject(hashFileSync(path, ['midhash', 'fingerprint']));
  expect((process.resourceUsage().maxRSS - maxRssBefore) * 1024).toBeLessThan(128 * MIB);
});

test.each<[string, (path: string) => void]>([
  ['grows', (path) => appendFileSync(path, 'more')],
  ['shrinks', (path) => truncateSync(path, MIB + 1)],
  ['gets a new mtime', (path) => utimesSync(path, 1, 1)],
])('hashing throws ChangedError if the file %s meanwhile', (_, modifyFile) => {
  const path = createTemporaryFile(generateNoise(2 * MIB));
  expect(() => hashFileSync(path, ['sha256'], { onChunk: () => modifyFile(path) })).toThrow(ChangedError);
});

test('a path that is not a readable regular file is rejected by name, and no descriptor leaks', () => {
  const directory = createTemporaryDirectory();
  execFileSync('mkfifo', [join(directory, 'fifo')]);
  const descriptorCount = readdirSync('/proc/self/fd').length;
  expect(() => hashFileSync(directory, ['md5'])).toThrow(`${directory}: is a directory`);
  expect(() => hashFileSync(join(directory, 'fifo'), ['md5'])).toThrow('fifo: is a pipe or a device');
  expect(() => hashFileSync(join(directory, 'absent'), ['md5'])).toThrow('absent: no such file or directory');
  expect(() => hashFileSync('/proc/self/status', ['md5'])).toThrow('reports size 0 but is not empty');
  expect(readdirSync('/proc/self/fd').length).toBeLessThanOrEqual(descriptorCount);
});

test('an error keeps its class and code across threads', async () => {
  const error = await hashFile(join(createTemporaryDirectory(), 'absent'), ['md5']).catch(
    (error: unknown) => error,
  );
  expect(error).toBeInstanceOf(UserError);
  expect(error).toMatchObject({ cause: { code: 'ENOENT' } });
});

test('concurrent calls each return their own result', async () => {
  const paths = Array.from({ length: 40 }, (_, index) => createTemporaryFile(generateNoise(index * 1000)));
  const hashes = await Promise.all(paths.map((path) => hashFile(Buffer.from(path), ['midhash'])));
  expect(hashes).toEqual(paths.map((path) => hashFileSync(path, ['midhash'])));
});

test('an AbortSignal cancels hashing of a 1 TiB file, and the pool remains usable', async () => {
  const controller = new AbortController();
  const hashing = hashFile(createSparseFile(2 ** 40), ['sha3-384'], { signal: controller.signal });
  controller.abort(new Error('enough'));
  await expect(hashing).rejects.toThrow('enough');
  expect(await hashFile(createTemporaryFile('hello world'), ['crc32'])).toEqual({
    size: 11,
    crc32: '0d4a1185',
  });
});
