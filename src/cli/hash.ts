import { availableParallelism } from 'node:os';
import { type Algorithm, parseAlgorithm } from '../contracts/algorithms.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import { type HashResult, hashBatchSync } from '../hashing/hash-batch.js';
import type { FilePath } from '../hashing/hash-file.js';
import { getErrorReason, isSerializedError } from '../util/serialized-error.js';
import { formatJsonLines, formatTextLines } from './hash/output.js';
import { planBatches } from './hash/plan-batches.js';
import { restoreArgumentBytes } from './shared/raw-arguments.js';

/** `midfs hash`: prints the hashes of each file, in the order given. */
export async function runCommand(files: string[], flags: CliFlags): Promise<void> {
  const algorithms = parseAlgorithms(flags.algo ?? 'midhash');
  const formatLines = flags.json ? formatJsonLines : formatTextLines;
  const printResults = (paths: FilePath[], results: HashResult[]) => {
    for (const [index, result] of results.entries()) {
      if (isSerializedError(result)) {
        process.stderr.write(`midfs: ${getErrorReason(result)}\n`);
        process.exitCode = 1;
      } else process.stdout.write(Buffer.concat(formatLines(paths[index] ?? '', result.hashes, algorithms)));
    }
  };

  const filePaths = restoreArgumentBytes(files);
  const { batches, shouldUsePool } = planBatches(filePaths, algorithms, availableParallelism());
  if (!shouldUsePool) {
    for (const batch of batches) printResults(batch.paths, hashBatchSync(batch));
    return;
  }
  const { hashBatch } = await import('../hashing/threads/hash-pool.js');
  let printQueue: Promise<void> = Promise.resolve();
  for (const batch of batches)
    printQueue = Promise.all([hashBatch(batch), printQueue]).then(([results]) =>
      printResults(batch.paths, results),
    );
  await printQueue;
}

function parseAlgorithms(nameList: string): Algorithm[] {
  return [...new Set(nameList.split(',').map((name) => parseAlgorithm(name.trim().toLowerCase())))];
}
