// Measures reads through the mount during background hashing, compared with hashing paused.

import { setTimeout as sleep } from 'node:timers/promises';
import { getMoviePath } from '../test/support/mount-fixtures.ts';
import { measureSeconds } from '../test/support/timing.ts';
import {
  computeMedian,
  createBenchmarkEnvironment,
  formatPercent,
  roundMetrics,
  writeRandomFile,
} from './measure.ts';

const MOVIE_NAME = 'Heat.1995.mkv';
const [MOVIE_MIB, BACKLOG_MIB] = [256, 2048];
const ROUND_COUNT = 7;

async function measureReadsDuringHashing(flags: string[], passCount: number) {
  await using env = createBenchmarkEnvironment();
  // Sparse files are fast to create, and take the same CPU time to hash.
  env.writeConfig('settle = 0\nprobe = false\ninclude-incomplete = true\n');
  writeRandomFile(`${env.sourceDirectory}/${MOVIE_NAME}`, MOVIE_MIB);
  await env.runCli('scan', env.sourceDirectory, '--full');
  for (let index = 0; index < 2 * ROUND_COUNT; index++)
    await env.runCommand([
      'truncate',
      '-s',
      `${BACKLOG_MIB + index}M`,
      `${env.sourceDirectory}/Show.S01E${index + 1}.mkv`,
    ]);
  await env.runCli('pause');
  await env.mountAndScan(flags);
  // Keep the file open, as a player does.
  env.startProcess(['sh', '-c', 'exec sleep 600 <"$0"', getMoviePath(env, MOVIE_NAME)]);
  const passScript = `${flags.length > 0 ? 'dd if="$0" iflag=nocache count=0 && ' : ''}dd if="$0" of=/dev/null bs=1M`;
  const readCommand = [
    'sh',
    '-c',
    `for _ in $(seq ${passCount}); do ${passScript} || exit; done`,
    getMoviePath(env, MOVIE_NAME),
  ];
  const measureSpeedAfter = async (command: string) => {
    await env.runCli(command);
    // Wait for the workers to start.
    await sleep(500);
    const seconds = await measureSeconds(() => env.runCommand(readCommand));
    if ((await env.getStatus()).hashing.files === 0)
      throw new Error('the hash queue was empty before the measurement ended');
    return (passCount * MOVIE_MIB * 2 ** 20) / 1e6 / seconds;
  };
  const [pausedSpeeds, hashingSpeeds]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUND_COUNT; round++) {
    pausedSpeeds.push(await measureSpeedAfter('pause'));
    hashingSpeeds.push(await measureSpeedAfter('resume'));
  }
  return {
    ...roundMetrics({
      'paused, MB/s': computeMedian(pausedSpeeds),
      'hashing, MB/s': computeMedian(hashingSpeeds),
    }),
    result: formatPercent(computeMedian(hashingSpeeds) / computeMedian(pausedSpeeds)),
    target: '90%',
  };
}

export async function benchAnalysis(): Promise<void> {
  console.table({
    passthrough: await measureReadsDuringHashing([], 40),
    copying: await measureReadsDuringHashing(['--no-passthrough'], 8),
  });
}
