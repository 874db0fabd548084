// A media server's refresh of a slow source: a walk that reads every sidecar, beside the peers.

import { generateBytes, writeFixtures } from '../test/support/files.ts';
import { unmountAll } from '../test/support/mounts.ts';
import { measureSeconds } from '../test/support/timing.ts';
import { defineBaseline, defineMidfs, mountSlowDisk, PEERS } from './file-systems.ts';
import { computeMedian, createBenchmarkEnvironment, roundMetrics } from './measure.ts';
import { generateTitle } from './shapes.ts';

const LATENCY_MS = 10;
const SIDECAR_SIZES = {
  'movie.nfo': 4000,
  'movie.en.srt': 60_000,
  'poster.jpg': 250_000,
  'fanart.jpg': 500_000,
};
const REFRESH_SCRIPT = 'find "$0" -type f -size +0 ! -name "*.mkv" -exec cat {} + | wc -c';

function writeMovie(directory: string, index: number): void {
  const movie = `${generateTitle(index)} (2001)`;
  const files = Object.entries({ 'movie.mkv': 2000, ...SIDECAR_SIZES }).map(([name, size]) => [
    `${movie}/${name.replace('movie', movie)}`,
    generateBytes(`${index} ${name}`, size),
  ]);
  writeFixtures(directory, Object.fromEntries(files));
}

export async function benchRefresh(movieCount = 200, roundCount = 3): Promise<void> {
  await using env = createBenchmarkEnvironment('probe = false\n');
  const diskDirectory = env.createDirectory('disk');
  for (let index = 0; index < movieCount; index++) writeMovie(diskDirectory, index);
  const expectedBytes = movieCount * Object.values(SIDECAR_SIZES).reduce((sum, size) => sum + size);
  await mountSlowDisk(env, diskDirectory, env.sourceDirectory, LATENCY_MS);

  const { bindfs, mergerfs } = PEERS;
  const fileSystems = { midfs: defineMidfs(), ...defineBaseline('midfs'), bindfs, mergerfs };
  const secondsByName = new Map<string, number[]>();
  const fillSeconds = await measureSeconds(() =>
    env.scanSource('--full', '--full-hash=never', `--state=${env.resolvePath('midfs.state')}`),
  );
  console.log(`The first scan, with caching, took ${fillSeconds.toFixed(1)} s`);
  // Each round has fresh mounts, so that the kernel has cached nothing of them.
  for (let round = 0; round < roundCount; round++)
    for (const [name, mount] of Object.entries(fileSystems)) {
      const mountPoint = env.resolvePath(name);
      await using _ = await mount(env, mountPoint);
      const seconds = await measureSeconds(async () => {
        const byteCount = Number(await env.runCommand(['sh', '-c', REFRESH_SCRIPT, mountPoint]));
        if (byteCount !== expectedBytes)
          throw new Error(`expected ${expectedBytes} bytes from ${name}, read ${byteCount}`);
      });
      secondsByName.getOrInsert(name, []).push(seconds);
    }
  // strace ignores SIGTERM, but exits with bindfs.
  await unmountAll(env.sourceDirectory);

  const getSeconds = (name: string) => computeMedian(secondsByName.get(name) ?? []);
  const buildRow = (name: string) =>
    roundMetrics({ 'refresh, s': getSeconds(name), 'time / midfs': getSeconds(name) / getSeconds('midfs') });
  console.log(
    `Refreshes of ${movieCount} movies with ${LATENCY_MS} ms of latency; medians of ${roundCount} mounts`,
  );
  console.table(Object.fromEntries(Object.keys(fileSystems).map((name) => [name, buildRow(name)])));
}
