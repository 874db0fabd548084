// A walk of a large tree with sizes, beside the disk and the peers.
import { measureSeconds } from '../test/support/timing.ts';
import { defineBaseline, defineMidfs, PEERS } from './file-systems.ts';
import { computeMedian, createBenchmarkEnvironment, roundMetrics } from './measure.ts';

const [SEASONS_PER_SERIES, EPISODES_PER_SEASON] = [4, 25];

/** The source has as many directories as the midfs tree, so that every walk does the same work. */
function getEpisodePath(index: number): string {
  const series = `Show${Math.floor(index / (SEASONS_PER_SERIES * EPISODES_PER_SEASON))}`;
  const season = 1 + (Math.floor(index / EPISODES_PER_SEASON) % SEASONS_PER_SERIES);
  return `${series}/Season ${season}/${series}.S0${season}E${1 + (index % EPISODES_PER_SEASON)}.mkv`;
}

export async function benchWalk(fileCount = 100_000, roundCount = 3): Promise<void> {
  await using env = createBenchmarkEnvironment('probe = false\n');
  for (let index = 0; index < fileCount; index++)
    env.writeSourceFile(getEpisodePath(index), `episode ${index}`);
  await env.runCommand(['sync', '-f', env.sourceDirectory]);

  const measureWalk = (root: string) =>
    measureSeconds(async () => {
      const count = await env.runCommand(['sh', '-c', 'find "$0" -type f -printf "%s\\n" | wc -l', root]);
      if (Number(count) !== fileCount)
        throw new Error(`expected ${fileCount} files in ${root}, found ${count}`);
    });
  const fileSystems = { midfs: defineMidfs(), ...defineBaseline('midfs'), ...PEERS };
  const resultsByName = new Map<string, Record<'first' | 'second' | 'disk', number>[]>();
  // Each round has fresh mounts, so that the first walk finds nothing cached.
  for (let round = 0; round < roundCount; round++)
    for (const [name, mount] of Object.entries(fileSystems)) {
      const mountPoint = env.resolvePath(name);
      await using _ = await mount(env, mountPoint);
      resultsByName.getOrInsert(name, []).push({
        first: await measureWalk(mountPoint),
        second: await measureWalk(mountPoint),
        disk: await measureWalk(env.sourceDirectory),
      });
    }

  const getSeconds = (name: string, walk: 'first' | 'second' | 'disk') =>
    computeMedian((resultsByName.get(name) ?? []).map((result) => result[walk]));
  const buildRow = (name: string) =>
    roundMetrics({
      'first walk, s': getSeconds(name, 'first'),
      'second walk, s': getSeconds(name, 'second'),
      'the disk, s': getSeconds(name, 'disk'),
      'first walk / midfs': getSeconds(name, 'first') / getSeconds('midfs', 'first'),
    });
  console.log(`Walks of ${fileCount} files; medians of ${roundCount} mounts`);
  console.table(Object.fromEntries(Object.keys(fileSystems).map((name) => [name, buildRow(name)])));
}
