// Compares `midfs hash` and the library with rhash, on files in the page cache.

import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { encodeMidhashPrefix, getMidhashRange } from '../dist/hashing/sampling.js';
import { CHECKOUT_DIRECTORY, type TestEnvironment } from '../test/support/environment.ts';
import { runCommand } from '../test/support/processes.ts';
import { measureSeconds } from '../test/support/timing.ts';
import { createBenchmarkEnvironment, measureMinimums, roundMetrics, writeRandomFile } from './measure.ts';

const { DEFAULT_ALGORITHMS, hashFile } = await import(join(CHECKOUT_DIRECTORY, 'dist/index.js'));

const sortLines = (output: string) => output.split('\n').sort().join('\n');

const runMidfsHash = (env: TestEnvironment, files: string[]) =>
  env.runCli('hash', '--algo', DEFAULT_ALGORITHMS.join(','), ...files);

async function runRhash(files: string[]): Promise<string> {
  const output = await runCommand([
    'rhash',
    '--bsd',
    ...DEFAULT_ALGORITHMS.map((name: string) => `--${name}`),
    ...files,
  ]);
  // rhash pads the algorithm names to one width.
  return output.replace(/^(\w+) +/gm, '$1 ');
}

/** Computes the midhash with the Node.js API alone, as a baseline. */
async function computeBaselineMidhash(path: string): Promise<string> {
  const file = await open(path);
  const { size } = await file.stat();
  const { position, length } = getMidhashRange(size);
  const { buffer } = await file.read(Buffer.alloc(length), 0, length, position);
  await file.close();
  return createHash('sha256').update(encodeMidhashPrefix(size)).update(buffer).digest('hex');
}

async function compareWithPeer(
  runMidfs: () => unknown,
  peer: string,
  runPeer: () => unknown,
  target: number,
) {
  const [midfsSeconds, peerSeconds] = await measureMinimums(
    3,
    () => measureSeconds(runMidfs),
    () => measureSeconds(runPeer),
  );
  const times = roundMetrics({ 'midfs, s': midfsSeconds, 'peer, s': peerSeconds });
  return { ...times, peer, result: `${(peerSeconds / midfsSeconds).toFixed(2)}x`, target: `${target}x` };
}

export async function benchHash(): Promise<void> {
  await using env = createBenchmarkEnvironment();
  const writeFiles = (count: number, sizeMib: number) =>
    Array.from({ length: count }, (_, index) =>
      writeRandomFile(env.resolvePath(`${sizeMib}-${index}`), sizeMib),
    );
  const compareCommand = (files: string[], target: number) =>
    compareWithPeer(
      () => runMidfsHash(env, files),
      'rhash',
      () => runRhash(files),
      target,
    );
  const compareLibrary = (files: string[], target: number) =>
    compareWithPeer(
      () => Promise.all(files.map((file) => hashFile(file, DEFAULT_ALGORITHMS))),
      'rhash',
      () => runRhash(files),
      target,
    );

  console.log(
    `Hashing on ${availableParallelism()} cores; four digests are ${DEFAULT_ALGORITHMS.join(', ')}`,
  );
  const [mediumFiles, largeFiles, smallFiles] = [
    writeFiles(4, 400),
    writeFiles(1, 1024),
    writeFiles(1000, 2),
  ];
  if (sortLines(await runMidfsHash(env, mediumFiles)) !== sortLines(await runRhash(mediumFiles)))
    throw new Error('midfs and rhash printed different digests');
  console.table({
    'command, four digests, 4 files of 400 MiB': await compareCommand(mediumFiles, 2),
    'command, four digests, 1 file of 1 GiB': await compareCommand(largeFiles, 1.8),
    'library, four digests, 4 files of 400 MiB': await compareLibrary(mediumFiles, 2),
    'library, four digests, 1 file of 1 GiB': await compareLibrary(largeFiles, 1.8),
    'library, midhash, 1,000 files at once': await compareWithPeer(
      () => Promise.all(smallFiles.map((file) => hashFile(file, ['midhash']))),
      'fs/promises',
      () => Promise.all(smallFiles.map(computeBaselineMidhash)),
      2,
    ),
  });
}
