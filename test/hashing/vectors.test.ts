import { describe, expect, test } from 'vitest';
import { ALGORITHMS, bytesReader, cidOf, hashFile, hashReader, hashReaderSync } from '../../dist/index.js';
import { fingerprint, midhash } from '../../src/browser.js';
import { createTemporaryFile, generateVectorInput, VECTORS } from './fixtures.ts';

describe.each(VECTORS)('$input', ({ input, 'sha256-cid': sha256Cid, ...expected }) => {
  test('every algorithm in one pass over a file', async () => {
    const hashes = await hashFile(createTemporaryFile(generateVectorInput(input)), ALGORITHMS, {
      threads: 3,
    });
    expect(hashes).toEqual(expected);
    expect(cidOf('sha256', hashes.sha256)).toBe(sha256Cid);
  });

  test('the sampled hashes from partial reads', async () => {
    const reader = bytesReader(generateVectorInput(input));
    const algorithms = ['midhash', 'midhash-raw', 'fingerprint', 'sampled-blake3'] as const;
    const hashes = hashReaderSync(reader, algorithms);
    expect(Object.keys(hashes).sort()).toEqual([...algorithms, 'hash_version', 'size'].sort());
    expect(expected).toMatchObject(hashes);
    expect(await hashReader(reader, algorithms)).toEqual(hashes);
  });

  test('the browser entry point', async () => {
    const blob = new Blob([generateVectorInput(input)]);
    expect(await midhash(blob)).toBe(expected.midhash);
    expect(await midhash(blob, 'midhash-raw')).toBe(expected['midhash-raw']);
    expect(await fingerprint(blob)).toBe(expected.fingerprint);
  });
});
