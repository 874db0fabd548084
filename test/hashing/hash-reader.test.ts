import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MultiDigester } from '../../src/hashing/digesters.js';
import { computeQuickDigestsSync } from '../../src/hashing/quick-digests.js';
import {
  ALGORITHMS,
  type Algorithm,
  bytesReader,
  ChangedError,
  FULL_ALGORITHMS,
  hashReader,
  hashReaderSync,
  type Reader,
  type SyncReader,
} from '../../src/index.js';
import { MIB } from '../support/index.ts';
import { generateNoise } from './fixtures.ts';

test('chunking never changes a digest', async () => {
  const computeDigests = (bytes: Buffer, splitOffsets: number[]) => {
    const digester = new MultiDigester(FULL_ALGORITHMS);
    for (const [index, start] of [0, ...splitOffsets].entries())
      digester.update(bytes.subarray(start, splitOffsets[index]));
    return digester.finalizeDigests();
  };
  const nearBlockBoundary = fc
    .tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: -1, max: 1 }))
    .map(([blocks, offset]) => blocks * 16_384 + offset);
  const position = fc.oneof(fc.nat(150_000), nearBlockBoundary);
  await fc.assert(
    fc.property(position, fc.array(position), (size, splitOffsets) => {
      const bytes = generateNoise(size);
      splitOffsets.sort((left, right) => left - right);
      expect(computeDigests(bytes, splitOffsets)).toEqual(computeDigests(bytes, []));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('short reads never change a hash, with a synchronous or an asynchronous reader', async () => {
  const maxReadSize = fc.integer({ min: 1000, max: MIB });
  const algorithms = fc.subarray([...ALGORITHMS], { minLength: 1 });
  await fc.assert(
    fc.property(fc.nat(3 * MIB), maxReadSize, algorithms, async (size, maxReadSize, algorithms) => {
      const fullReader = bytesReader(generateNoise(size));
      const read: SyncReader['read'] = (target, position) =>
        fullReader.read(target.subarray(0, maxReadSize), position);
      const expected = Object.assign({}, ...algorithms.map((name) => hashReaderSync(fullReader, [name])));
      expect(hashReaderSync({ size, read }, algorithms)).toEqual(expected);
      expect(await hashReader({ size, read: async (...range) => read(...range) }, algorithms)).toEqual(
        expected,
      );
    }),
    { seed: 2, numRuns: 30 },
  );
});

function recordReads(size: number, algorithms: readonly Algorithm[]): number[][] {
  const reads: number[][] = [];
  const read: SyncReader['read'] = (target, position) => {
    reads.push([position, target.length]);
    return target.length;
  };
  hashReaderSync({ size, read }, algorithms);
  return reads;
}

test('all algorithms together read each byte once, in order', () => {
  expect(recordReads(2 * MIB + 5, ALGORITHMS)).toEqual([
    [0, MIB],
    [MIB, MIB],
    [2 * MIB, 5],
  ]);
});

test('the quick hashes of 1 TiB take three reads', () => {
  expect(recordReads(2 ** 40, ['midhash', 'fingerprint'])).toEqual([
    [0, 65_536],
    [2 ** 39 - MIB / 2, MIB],
    [2 ** 40 - 65_536, 65_536],
  ]);
});

test('concurrent calls do not share a buffer', async () => {
  const readers = [1, 2, 3].map((fill) => bytesReader(Buffer.alloc(2 * MIB, fill)));
  const expected = readers.map((reader) => hashReaderSync(reader, ['midhash']));
  expect(await Promise.all(readers.map((reader) => hashReader(reader, ['midhash'])))).toEqual(expected);
});

test.each(ALGORITHMS)('%s rejects a reader that ends early', async (algorithm) => {
  const reader = { ...bytesReader(generateNoise(10)), size: 11 };
  expect(() => hashReaderSync(reader, [algorithm])).toThrow(ChangedError);
  await expect(hashReader(reader, [algorithm])).rejects.toThrow('ended at byte 10 of 11');
});

test('invalid readers and algorithms are rejected with the cause', async () => {
  const invalidReader = { size: 1, read: async () => ({ bytesRead: 1 }) } as unknown as Reader;
  await expect(hashReader(invalidReader, ['md5'])).rejects.toThrow('must return the number of bytes read');
  await expect(hashReader({ size: -1, read: () => 0 }, ['md5'])).rejects.toThrow('got -1');
  await expect(hashReader(bytesReader(generateNoise(1)), ['md4' as Algorithm])).rejects.toThrow(
    'choose from',
  );
});

test('a sample is blank only if it is all zeros', () => {
  const isBlank = (bytes: Buffer) => computeQuickDigestsSync(bytesReader(bytes)).isZeroFilled;
  expect(isBlank(generateNoise(3 * MIB).fill(0, MIB, 2 * MIB))).toBe(true);
  expect(isBlank(generateNoise(3 * MIB).fill(0, MIB, 2 * MIB - 1))).toBe(false);
  expect(isBlank(Buffer.alloc(10, 1))).toBe(false);
  expect(isBlank(Buffer.alloc(0))).toBe(false);
});
