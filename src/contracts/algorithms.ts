import { UsageError } from '../util/errors.js';

/** The digests of a whole file. Any subset is computed in one pass. */
export const FULL_ALGORITHMS = [
  'sha256',
  'sha1',
  'md5',
  'crc32',
  'blake3',
  'sha3-256',
  'sha3-384',
  'bt2-root',
] as const;
export type FullAlgorithm = (typeof FULL_ALGORITHMS)[number];

/** Lower-case hex digests by algorithm. */
export type HexDigests = Partial<Record<FullAlgorithm, string>>;

export const DEFAULT_ALGORITHMS: readonly FullAlgorithm[] = ['sha256', 'sha1', 'md5', 'crc32'];

/** The hashes that are computed from small samples, regardless of the file's size. */
export const QUICK_ALGORITHMS = ['midhash', 'midhash-raw', 'fingerprint'] as const;
export type QuickAlgorithm = (typeof QUICK_ALGORITHMS)[number];

/** The valid values of `--algo`. */
export const ALGORITHMS = [...QUICK_ALGORITHMS, 'sampled-blake3', ...FULL_ALGORITHMS] as const;
export type Algorithm = (typeof ALGORITHMS)[number];

const createTypeGuard =
  <Name extends string>(names: readonly Name[]) =>
  (name: string): name is Name =>
    names.some((candidate) => candidate === name);

export const isAlgorithm = createTypeGuard(ALGORITHMS);
export const isFullAlgorithm = createTypeGuard(FULL_ALGORITHMS);
export const isQuickAlgorithm = createTypeGuard(QUICK_ALGORITHMS);

/** Returns `name` if it is an algorithm. Otherwise throws a `UsageError` that lists the valid names. */
export function parseAlgorithm(name: string): Algorithm {
  if (isAlgorithm(name)) return name;
  throw new UsageError(`unknown algorithm ${JSON.stringify(name)}; choose from ${ALGORITHMS.join(', ')}`);
}
