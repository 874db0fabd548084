// Reads through the mount beside the disk and the peers, as root and as an ordinary user.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PROJECT_DIRECTORY } from '../test/support/environment.ts';
import { markSettled } from '../test/support/files.ts';
import { switchToUnprivilegedUser } from '../test/support/namespaces.ts';
import { defineBaseline, defineMidfs, type MountFunction, PEERS } from './file-systems.ts';
import { computeMedian, createBenchmarkEnvironment, roundMetrics, writeRandomFile } from './measure.ts';
import type { ReadClientOptions, ReadTimes } from './read-client.ts';

type PatternName = keyof ReadTimes;

const COLUMNS: Record<PatternName, string> = {
  sequential: 'sequential, MB/s',
  random: 'random 64 KiB, µs',
  reopen: 'open, 4 KiB, close, µs',
  openEach: 'the same on 200 files, µs',
  concurrent: '8 readers, MB/s',
  uncachedSequential: 'uncached sequential, MB/s',
  uncachedRandom: 'uncached random, µs',
};

/** These paths are the same in the source and in a midfs mount. */
const getMoviePath = (title: string, year: number) => `Movies/${title} (${year})/${title} (${year}).mkv`;
const FILES = {
  largeFile: getMoviePath('Heat', 1995),
  mediumFiles: Array.from({ length: 8 }, (_, index) => getMoviePath('Dune', 1980 + index)),
  smallFiles: Array.from({ length: 200 }, (_, index) => `Shows/Lost/Season 01/Lost - S01E${100 + index}.mkv`),
};

const mapColumns = (getValue: (pattern: PatternName) => number) =>
  roundMetrics(
    Object.fromEntries(
      Object.entries(COLUMNS).map(([pattern, title]) => [title, getValue(pattern as PatternName)]),
    ),
  );

/** Each round has one result for the disk, and then one for each name. */
function printResults(names: string[], rounds: ReadTimes[][]): void {
  const rowNames = ['the disk', ...names];
  const getTime = (round: ReadTimes[], name: string, pattern: PatternName) =>
    round[rowNames.indexOf(name)]?.[pattern] ?? Number.NaN;
  const buildRow = (getValue: (round: ReadTimes[], pattern: PatternName) => number) =>
    mapColumns((pattern) => computeMedian(rounds.map((round) => getValue(round, pattern))));
  const buildFigures = (name: string) =>
    buildRow(
      (round, pattern) => getTime(round, name, pattern) ** (COLUMNS[pattern].endsWith('MB/s') ? -1 : 1),
    );
  const buildSpeedRatios = (name: string, rivals: string[]) =>
    buildRow(
      (round, pattern) =>
        Math.min(...rivals.map((rival) => getTime(round, rival, pattern))) / getTime(round, name, pattern),
    );

  console.table(Object.fromEntries(rowNames.map((name) => [name, buildFigures(name)])));
  const peers = names.filter((name) => name in PEERS);
  const ratioRows = names
    .filter((name) => !peers.includes(name))
    .map((name) => [`${name} / best peer`, buildSpeedRatios(name, peers)]);
  if (names.includes('passthrough'))
    ratioRows.push(['passthrough / the disk', buildSpeedRatios('passthrough', ['the disk'])]);
  console.log('Speed ratios; above 1 is faster');
  console.table(Object.fromEntries(ratioRows));
}

async function measureAsUser(
  isRoot: boolean,
  fileSystems: Record<string, MountFunction>,
  roundCount: number,
) {
  await using env = createBenchmarkEnvironment('probe = false\n');
  // They stay root's. The kernel tells only an owner what is cached, so the other user is the harder case.
  for (const file of [FILES.largeFile, ...FILES.mediumFiles]) {
    const path = env.resolveSourcePath(file);
    mkdirSync(dirname(path), { recursive: true });
    markSettled(writeRandomFile(path, file === FILES.largeFile ? 256 : 32));
  }
  for (const file of FILES.smallFiles) env.writeSourceFile(file, 4096);
  if (!isRoot) await switchToUnprivilegedUser(env);

  const client = join(isRoot ? PROJECT_DIRECTORY : env.checkoutDirectory, 'bench/read-client.ts');
  const rounds: ReadTimes[][] = [];
  for (let round = 0; round < roundCount; round++) {
    await using mounts = new AsyncDisposableStack();
    const options: ReadClientOptions = { ...FILES, roots: [env.sourceDirectory] };
    for (const [name, mount] of Object.entries(fileSystems)) {
      mounts.use(await mount(env, env.resolvePath(name)));
      options.roots.push(env.resolvePath(name));
    }
    rounds.push(JSON.parse(await env.runCommand([env.nodePath, client, JSON.stringify(options)])));
  }
  console.log(`Reads as ${isRoot ? 'root' : 'an ordinary user'}; medians of ${roundCount} rounds`);
  printResults(Object.keys(fileSystems), rounds);
}

export async function benchReads(roundCount = 3): Promise<void> {
  const { bindfs, mergerfs } = PEERS;
  const copyingFlags = ['--no-passthrough'];
  const copying = { copying: defineMidfs(copyingFlags), ...defineBaseline('copying', copyingFlags) };
  await measureAsUser(true, { passthrough: defineMidfs(), ...copying, bindfs, mergerfs }, roundCount);
  // Debian's mergerfs mounts only as root.
  await measureAsUser(false, { ...copying, bindfs }, roundCount);
}
