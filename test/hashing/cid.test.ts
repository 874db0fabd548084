import { expect, test } from 'vitest';
import { bytesReader, cidOf, FULL_ALGORITHMS, hashReaderSync, parseCid } from '../../src/index.js';
import { generateNoise, VECTORS } from './fixtures.ts';

test.each(FULL_ALGORITHMS)('parseCid returns the %s digest that cidOf encoded', (algorithm) => {
  const hex = hashReaderSync(bytesReader(generateNoise(100)), [algorithm])[algorithm] ?? '';
  const digest = new Uint8Array(Buffer.from(hex, 'hex'));
  expect(cidOf(algorithm, hex.toUpperCase())).toBe(cidOf(algorithm, digest));
  expect(parseCid(cidOf(algorithm, digest))).toEqual({ algorithm, digest });
});

test('both CID forms of a midhash parse to the same digest, in upper or lower case', () => {
  for (const { midhash, 'midhash-raw': raw } of VECTORS) {
    expect(parseCid(midhash)?.algorithm).toBe('midhash');
    expect(parseCid(raw.toUpperCase())).toEqual(parseCid(midhash));
  }
});

test.each(['', 'b', 'Heat (1995).mkv', 'bagacbabaecxvk4hvu', 'bafkqaaa', 'z'.repeat(1000)])(
  'parseCid returns undefined for unsupported text %#',
  (text) => expect(parseCid(text)).toBeUndefined(),
);

test('cidOf rejects a digest of the wrong length', () => {
  expect(() => cidOf('sha256', 'abcd')).toThrow('has 32 bytes, got 2');
});
