import type { FullAlgorithm, HexDigests } from '../../contracts/algorithms.js';
import { computeFullDigestsSync } from '../../hashing/full-digests.js';
import { computeSampledBlake3Sync } from '../../hashing/quick-digests.js';
import type { SyncReader } from '../../hashing/reader.js';
import { MIB } from '../../hashing/sampling.js';
import { registerTasks } from '../../ipc/worker.js';
import { adviseSequentialRead, evictFromPageCache, lowerThreadPriority } from '../../linux/io-priority.js';
import type { FileStat } from '../../model/file-stat.js';
import { type CopyFile, type CopyPath, listDescriptors, withUnchangedCopy } from '../../storage/copy-file.js';
import { sliceExtents } from '../../storage/extents.js';
import { getErrorCode } from '../../util/errors.js';
import { type SerializedError, serializeError } from '../../util/serialized-error.js';
import { type SharedThrottle, shouldKeepCached, waitForThrottle } from '../throttle.js';
import { probeMediaFile } from './ffprobe.js';
import { readSidecar } from './read-sidecar.js';

export type AnalysisTask =
  | { kind: 'hash'; algorithms: FullAlgorithm[]; threadCount: number; bypassCache?: boolean }
  | { kind: 'sample' }
  | { kind: 'probe'; program: string };

export type AnalysisResult =
  | { digests: HexDigests & { sha256: string } }
  | { sample: string }
  | { properties: Record<string, string> }
  | SerializedError;

const EVICTION_INTERVAL_BYTES = 16 * MIB;
/** A hash job then ends with its current file, so that an interruption loses little finished work. */
const HASH_JOB_DURATION_MS = 250;

/** Evicts the pages that a sequential read has passed since the previous eviction. */
function evictPrecedingPages({ fd, extents }: CopyFile, position: number): void {
  if (!extents) evictFromPageCache(fd, position);
  else
    for (const slice of sliceExtents(extents, position - EVICTION_INTERVAL_BYTES, EVICTION_INTERVAL_BYTES))
      evictFromPageCache(slice.fd, slice.offset + slice.length);
}

/** Applies `throttle` to every read, and evicts the pages that were read from the page cache. */
function readThrottled<Result>(
  file: CopyFile,
  throttle: SharedThrottle,
  consumeReader: (reader: SyncReader) => Result,
): Result {
  const { reader } = file;
  const readChunk = (buffer: Uint8Array, position: number) => {
    const byteCount = reader.read(buffer, position);
    waitForThrottle(throttle, byteCount);
    if (position > 0 && position % EVICTION_INTERVAL_BYTES === 0 && !shouldKeepCached(throttle))
      evictPrecedingPages(file, position);
    return byteCount;
  };
  try {
    return consumeReader({ size: reader.size, read: readChunk });
  } finally {
    if (!shouldKeepCached(throttle)) for (const fd of listDescriptors(file)) evictFromPageCache(fd);
  }
}

function analyzeFile(file: CopyFile, task: AnalysisTask, throttle: SharedThrottle): AnalysisResult {
  if (task.kind === 'probe') return { properties: probeMediaFile(file, task.program) };
  if (task.kind === 'sample') {
    const { version, digest } = readThrottled(file, throttle, computeSampledBlake3Sync);
    return { sample: `${version}:${digest.toString('hex')}` };
  }
  for (const fd of listDescriptors(file)) {
    if (task.bypassCache) evictFromPageCache(fd);
    adviseSequentialRead(fd);
  }
  // A member is compared with the CRC-32 in its archive.
  const required: FullAlgorithm[] = file.extents ? ['sha256', 'crc32'] : ['sha256'];
  const algorithms = [...new Set([...required, ...task.algorithms])];
  const digests = readThrottled(file, throttle, (reader) =>
    computeFullDigestsSync(reader, algorithms, { threads: task.threadCount }),
  );
  const hexDigests = Object.entries(digests).map(([name, digest]) => [name, digest.toString('hex')]);
  return { digests: Object.fromEntries(hexDigests) };
}

/** Returns one result per file, in order. The array is shorter if the job was cancelled or ended early. */
async function analyzeFiles(
  task: AnalysisTask,
  files: (CopyPath & { stat: FileStat })[],
  throttle: SharedThrottle,
  isBackground: boolean,
) {
  if (isBackground) lowerThreadPriority();
  const results: AnalysisResult[] = [];
  const deadline = performance.now() + HASH_JOB_DURATION_MS;
  for (const sourcePath of files) {
    try {
      waitForThrottle(throttle, 0);
      results.push(
        await withUnchangedCopy(sourcePath, sourcePath.stat, (file) => analyzeFile(file, task, throttle)),
      );
    } catch (error) {
      if (getErrorCode(error) === 'cancelled') break;
      results.push(serializeError(error));
    }
    if (task.kind === 'hash' && performance.now() > deadline) break;
  }
  return results;
}

const tasks = { analyzeFiles, readSidecar };
export type AnalysisWorkerTasks = typeof tasks;
registerTasks(tasks);
