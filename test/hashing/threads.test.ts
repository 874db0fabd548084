import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { computeFullDigestsSync, MIN_PARALLEL_FILE_BYTES } from '../../dist/hashing/full-digests.js';
import { ParallelDigester } from '../../dist/hashing/threads/parallel-digester.js';
import { partitionAlgorithms } from '../../dist/hashing/threads/partition-algorithms.js';
import {
  bytesReader,
  DEFAULT_ALGORITHMS,
  FULL_ALGORITHMS,
  type FullAlgorithm,
  type SyncReader,
} from '../../dist/index.js';
import { MIB } from '../support/index.ts';
import { createTemporaryFile, generateNoise, getCompiledModuleUrl } from './fixtures.ts';

const bytes = generateNoise(MIN_PARALLEL_FILE_BYTES + MIB + 17);
const reader = bytesReader(bytes);
const singleThreadDigests = computeFullDigestsSync(reader, FULL_ALGORITHMS);

test.each([2, 3, 64])('%i threads produce the same digests as one thread', (threads) => {
  expect(computeFullDigestsSync(reader, FULL_ALGORITHMS, { threads })).toEqual(singleThreadDigests);
});

test('the calling thread receives each chunk once, in order', () => {
  let end = 0;
  const onChunk = (position: number, length: number) => {
    expect(position).toBe(end);
    end += length;
  };
  computeFullDigestsSync(reader, DEFAULT_ALGORITHMS, { threads: 2, onChunk });
  expect(end).toBe(bytes.length);
});

test('threaded hashing works inside a worker thread', async () => {
  const script = `
    const { parentPort, workerData: [library, path] } = require('node:worker_threads');
    import(library).then(({ hashFileSync }) =>
      parentPort.postMessage(hashFileSync(path, ['sha256', 'md5'], { threads: 2 })));`;
  const worker = new Worker(script, {
    eval: true,
    workerData: [getCompiledModuleUrl('index.js'), createTemporaryFile(bytes)],
  });
  const [[hashes]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
  expect(hashes).toMatchObject({
    sha256: singleThreadDigests.sha256?.toString('hex'),
    md5: singleThreadDigests.md5?.toString('hex'),
  });
});

test.each([
  ['onChunk', 0],
  ['onChunk', 20 * MIB],
  ['a read', 0],
  ['a read', 20 * MIB],
])(
  'when %s throws at byte %i, no thread leaks and the next file is hashed correctly',
  async (thrower, failureOffset) => {
    const throwAtOffset = (position: number) => {
      if (position === failureOffset) throw new Error('stop');
    };
    const read: SyncReader['read'] = (target, position) => {
      if (thrower === 'a read') throwAtOffset(position);
      return reader.read(target, position);
    };
    const options = { threads: 2, onChunk: throwAtOffset };
    const workerStarted = once(process, 'worker');
    expect(() => computeFullDigestsSync({ ...reader, read }, DEFAULT_ALGORITHMS, options)).toThrow('stop');
    expect(singleThreadDigests).toMatchObject(
      computeFullDigestsSync(reader, DEFAULT_ALGORITHMS, { threads: 2 }),
    );
    const [worker] = await workerStarted;
    await expect.poll(() => worker.threadId).toBe(-1);
  },
);

test('an error in a digest thread propagates to the caller', () => {
  const digester = new ParallelDigester(1, [['sha1'], ['no such digest' as FullAlgorithm]]);
  digester.update(digester.acquireBuffer({ position: 0, length: 1 }));
  expect(() => digester.finalizeDigests()).toThrow(/digest/i);
  digester.close();
});

test('MD5 gets its own thread, and no thread is started without work', () => {
  expect(partitionAlgorithms(DEFAULT_ALGORITHMS, 2)).toEqual([['sha256', 'sha1', 'crc32'], ['md5']]);
  expect(partitionAlgorithms(DEFAULT_ALGORITHMS, 64)).toHaveLength(3);
  expect(partitionAlgorithms(['sha256', 'sha256'], 64)).toEqual([['sha256']]);
});
