// Times read patterns on the same files below several roots, and prints a `ReadTimes` for each root as JSON.
// Its argument is a `ReadClientOptions` as JSON. It is a separate process, so that it can run as any user.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { allocateReadBuffer } from '../dist/hashing/read-buffer.js';
import { bindCheckedCall } from '../dist/linux/libc.js';

export interface ReadClientOptions {
  /** The source directory, and then each mount of it. */
  roots: string[];
  largeFile: string;
  /** One for each concurrent reader. */
  mediumFiles: string[];
  smallFiles: string[];
  /** Default: all. */
  patternNames?: (keyof ReadTimes)[];
  /** The absolute paths of further source files, which an uncached pattern also evicts. */
  otherSourcePaths?: string[];
}

/** Microseconds per byte or per operation. */
export type ReadTimes = Record<keyof typeof PATTERNS, number>;

interface Pattern {
  files: string[];
  /** Returns the number of bytes or operations. */
  run(paths: string[]): number;
  dropsSourceCache?: boolean;
}

const adviseKernel = bindCheckedCall('int posix_fadvise(int, int64_t, int64_t, int)');
const POSIX_FADV_DONTNEED = 4;
const KIB = 1024;
const [RANDOM_READ_COUNT, OPEN_COUNT] = [500, 1000];
/** Quick patterns are repeated more often, because noise affects them more. */
const [MIN_PASS_COUNT, MIN_DURATION_MS] = [3, 2500];

const options: ReadClientOptions = JSON.parse(process.argv[2] ?? '');
const { roots, largeFile, mediumFiles, smallFiles, patternNames, otherSourcePaths = [] } = options;
const [sourceRoot = ''] = roots;
const { size } = statSync(join(sourceRoot, largeFile));
const buffer = allocateReadBuffer(128 * KIB);

/** Returns distinct, scattered offsets that are the same in each run. */
const getRandomOffset = (index: number) => (((index + 1) * 1237) % Math.floor(size / (64 * KIB))) * 64 * KIB;

function withFile(path: string, read: (fd: number) => void): void {
  const fd = openSync(path, 'r');
  read(fd);
  closeSync(fd);
}

function readSequentially([path = '']: string[]): number {
  withFile(path, (fd) => {
    for (let position = 0; position < size;) position += readSync(fd, buffer, 0, buffer.length, position);
  });
  return size;
}

function readRandomly([path = '']: string[]): number {
  withFile(path, (fd) => {
    for (let index = 0; index < RANDOM_READ_COUNT; index++)
      readSync(fd, buffer, 0, 64 * KIB, getRandomOffset(index));
  });
  return RANDOM_READ_COUNT;
}

function reopenOneFile([path = '']: string[]): number {
  for (let index = 0; index < OPEN_COUNT; index++)
    withFile(path, (fd) => readSync(fd, buffer, 0, 4 * KIB, getRandomOffset(index)));
  return OPEN_COUNT;
}

function openEachFile(paths: string[]): number {
  for (const path of paths) withFile(path, (fd) => readSync(fd, buffer, 0, 4 * KIB, 0));
  return paths.length;
}

function readConcurrently(paths: string[]): number {
  const script = 'for file; do dd if="$file" of=/dev/null bs=128k status=none & done; wait';
  const { stderr } = spawnSync('sh', ['-c', script, 'sh', ...paths], { encoding: 'utf8' });
  if (stderr) throw new Error(`dd failed: ${stderr}`);
  return paths.reduce((byteCount, path) => byteCount + statSync(path).size, 0);
}

const PATTERNS = {
  sequential: { files: [largeFile], run: readSequentially },
  random: { files: [largeFile], run: readRandomly },
  reopen: { files: [largeFile], run: reopenOneFile },
  openEach: { files: smallFiles, run: openEachFile },
  concurrent: { files: mediumFiles, run: readConcurrently },
  uncachedSequential: { files: [largeFile], run: readSequentially, dropsSourceCache: true },
  uncachedRandom: { files: [largeFile], run: readRandomly, dropsSourceCache: true },
} satisfies Record<string, Pattern>;

function dropPageCache(root: string, files: string[]): void {
  for (const file of files) withFile(join(root, file), (fd) => adviseKernel(fd, 0, 0, POSIX_FADV_DONTNEED));
}

function measurePass({ files, run, dropsSourceCache }: Pattern, root: string): number {
  if (dropsSourceCache) {
    dropPageCache(sourceRoot, files);
    dropPageCache('/', otherSourcePaths);
  }
  // Otherwise the mount's own page cache would answer instead of its server.
  if (root !== sourceRoot) dropPageCache(root, files);
  const paths = files.map((file) => join(root, file));
  const startTime = performance.now();
  const unitCount = run(paths);
  return ((performance.now() - startTime) * 1000) / unitCount;
}

/** The passes alternate between the roots, so that noise affects all equally. The fastest of each counts. */
function measurePattern(pattern: Pattern): number[] {
  let times = roots.map(() => Number.POSITIVE_INFINITY);
  pattern.run(pattern.files.map((file) => join(sourceRoot, file)));
  const deadline = performance.now() + MIN_DURATION_MS;
  for (let pass = 0; pass < MIN_PASS_COUNT || performance.now() < deadline; pass++)
    times = roots.map((root, index) => Math.min(times[index] ?? 0, measurePass(pattern, root)));
  return times;
}

const results = (patternNames ?? (Object.keys(PATTERNS) as (keyof ReadTimes)[])).map(
  (name) => [name, measurePattern(PATTERNS[name])] as const,
);
console.log(
  JSON.stringify(
    roots.map((_, index) => Object.fromEntries(results.map(([name, times]) => [name, times[index]]))),
  ),
);
