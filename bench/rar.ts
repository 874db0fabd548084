// Reads a movie in a stored RAR set beside the same bytes in a plain file, both through a copying mount.
import { join } from 'node:path';
import { PROJECT_DIRECTORY } from '../test/support/environment.ts';
import { generateBytes, MIB } from '../test/support/files.ts';
import { buildRarSet } from '../test/support/rar.ts';
import { defineMidfs } from './file-systems.ts';
import { computeMedian, createBenchmarkEnvironment, roundMetrics } from './measure.ts';
import type { ReadClientOptions, ReadTimes } from './read-client.ts';

const MOVIE_PATH = 'Movies/Heat (1995)/Heat (1995).mkv';
const COLUMNS = {
  sequential: 'sequential, MB/s',
  random: 'random 64 KiB, µs',
  uncachedSequential: 'uncached sequential, MB/s',
  uncachedRandom: 'uncached random, µs',
};
type PatternName = keyof typeof COLUMNS;
const PATTERN_NAMES = Object.keys(COLUMNS) as PatternName[];

/** The times of the disk, the plain file and the member. */
type Round = [ReadTimes, ReadTimes, ReadTimes];

function printResults(rounds: Round[]): void {
  const buildRow = (getValue: (round: Round, pattern: PatternName) => number) =>
    roundMetrics(
      Object.fromEntries(
        PATTERN_NAMES.map((pattern) => [
          COLUMNS[pattern],
          computeMedian(rounds.map((round) => getValue(round, pattern))),
        ]),
      ),
    );
  const buildFigures = (index: 1 | 2) =>
    buildRow((round, pattern) => round[index][pattern] ** (COLUMNS[pattern].endsWith('MB/s') ? -1 : 1));
  console.table({
    'plain file': buildFigures(1),
    'RAR member': buildFigures(2),
    'speed ratio': buildRow(([, plain, member], pattern) => plain[pattern] / member[pattern]),
  });
}

/** The default volume size is the smallest that releases commonly use. */
export async function benchRar(roundCount = 3, volumeBytes = 15_000_000): Promise<void> {
  await using plain = createBenchmarkEnvironment('probe = false\n');
  await using archived = createBenchmarkEnvironment('probe = false\n');
  const movie = generateBytes('movie', 256 * MIB);
  const volumes = buildRarSet('heat', { 'Heat.1995.mkv': movie }, { volumeBytes });
  // The client reads and caches its first root directly, which would favor a mount of that directory.
  const directRoot = plain.createDirectory('direct', { [MOVIE_PATH]: movie });
  const plainPath = plain.writeSourceFile(MOVIE_PATH, movie);
  const volumePaths = Object.entries(volumes).map(([name, bytes]) => archived.writeSourceFile(name, bytes));
  await plain.runCommand(['sync', join(directRoot, MOVIE_PATH), plainPath, ...volumePaths]);

  const mountCopying = defineMidfs(['--no-passthrough']);
  await using _plainMount = await mountCopying(plain, plain.mountPoint);
  await using _archiveMount = await mountCopying(archived, archived.mountPoint);
  const options: ReadClientOptions = {
    roots: [directRoot, plain.mountPoint, archived.mountPoint],
    largeFile: MOVIE_PATH,
    mediumFiles: [],
    smallFiles: [],
    patternNames: PATTERN_NAMES,
    otherSourcePaths: [plainPath, ...volumePaths],
  };
  const command = [plain.nodePath, join(PROJECT_DIRECTORY, 'bench/read-client.ts'), JSON.stringify(options)];
  const rounds: Round[] = [];
  while (rounds.length < roundCount) rounds.push(JSON.parse(await plain.runCommand(command)));
  console.log(`256 MiB in ${volumePaths.length} volumes; medians of ${roundCount} rounds`);
  printResults(rounds);
}
