import { availableParallelism } from 'node:os';
import {
  type Algorithm,
  isFullAlgorithm,
  isQuickAlgorithm,
  parseAlgorithm,
} from '../contracts/algorithms.js';
import { cidOf } from './cid.js';
import { computeFullDigests, type FullHashOptions } from './full-digests.js';
import { computeQuickDigests, computeSampledBlake3 } from './quick-digests.js';
import { type Reader, type ReadGenerator, runReads, runReadsSync, type SyncReader } from './reader.js';
import { SampleCache } from './sample-cache.js';
import { type FileRange, getFingerprintRanges, getMidhashRange, getSampledBlake3Ranges } from './sampling.js';

/** Formatted hashes: CIDs for `midhash` and `midhash-raw`, otherwise hex. An empty file has no `bt2-root`. */
export type Hashes<Name extends Algorithm = Algorithm> = {
  [Key in Name]: Key extends 'bt2-root' ? string | null : string;
} & {
  size: number;
  /** Present with `sampled-blake3`, whose values are comparable only within one version. */
  hash_version?: 1 | 2;
};

export interface HashOptions {
  /** The maximum number of threads for the full digests of a large file. Default: one per core. */
  threads?: number;
  /** Called after each read of a full pass. It may throw to cancel. */
  onChunk?: FullHashOptions['onChunk'];
}

type PartialHashes = Partial<Hashes>;

/** Returns the byte ranges that the quick and sampled hashes among `algorithms` read. */
export function getSampleRanges(size: number, algorithms: readonly Algorithm[]): FileRange[] {
  return [
    ...(algorithms.some(isQuickAlgorithm) ? [getMidhashRange(size), ...getFingerprintRanges(size)] : []),
    ...(algorithms.includes('sampled-blake3') ? getSampledBlake3Ranges(size).ranges : []),
  ];
}

function* computeSampledHashes(size: number, algorithms: readonly Algorithm[]): ReadGenerator<PartialHashes> {
  const hashes: PartialHashes = {};
  const quickAlgorithms = algorithms.filter(isQuickAlgorithm);
  if (quickAlgorithms.length > 0) {
    const { midhash, fingerprint } = yield* computeQuickDigests(size);
    for (const name of quickAlgorithms)
      hashes[name] = name === 'fingerprint' ? fingerprint.toString('hex') : cidOf(name, midhash);
  }
  if (algorithms.includes('sampled-blake3')) {
    const { digest, version } = yield* computeSampledBlake3(size);
    hashes['sampled-blake3'] = digest.toString('hex');
    hashes.hash_version = version;
  }
  return hashes;
}

function* computeHashes<Name extends Algorithm>(
  size: number,
  names: readonly Name[],
  options: FullHashOptions,
): ReadGenerator<Hashes<Name>> {
  const algorithms = names.map(parseAlgorithm);
  const fullAlgorithms = algorithms.filter(isFullAlgorithm);
  if (fullAlgorithms.length === 0)
    return { size, ...(yield* computeSampledHashes(size, algorithms)) } as Hashes<Name>;

  const samples = new SampleCache(size, getSampleRanges(size, algorithms));
  const digests = yield* computeFullDigests(size, fullAlgorithms, options, (chunk, position) =>
    samples.captureChunk(chunk, position),
  );
  return {
    size,
    ...runReadsSync(samples, computeSampledHashes(size, algorithms)),
    ...Object.fromEntries(fullAlgorithms.map((name) => [name, digests[name]?.toString('hex') ?? null])),
  } as Hashes<Name>;
}

/** Reads every byte once, in order, if `algorithms` has a full digest; otherwise reads only the samples. */
export function hashReaderSync<Name extends Algorithm>(
  reader: SyncReader,
  algorithms: readonly Name[],
  { threads = availableParallelism(), onChunk }: HashOptions = {},
): Hashes<Name> {
  return runReadsSync(reader, computeHashes(reader.size, algorithms, { threads, onChunk }));
}

/** The asynchronous form of `hashReaderSync`. It starts no threads, because waiting for them would block. */
export function hashReader<Name extends Algorithm>(
  reader: Reader,
  algorithms: readonly Name[],
  { onChunk }: Pick<HashOptions, 'onChunk'> = {},
): Promise<Hashes<Name>> {
  return runReads(reader, computeHashes(reader.size, algorithms, { onChunk }));
}
