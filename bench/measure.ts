// Statistics and fixtures that all benchmarks share.
import { randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, openSync, writeFileSync } from 'node:fs';
import { TestEnvironment } from '../test/support/environment.ts';
import { MIB } from '../test/support/files.ts';

export const BENCHMARK_TIMEOUT_MS = 3_600_000;

export function createBenchmarkEnvironment(config?: string): TestEnvironment {
  const env = new TestEnvironment([], { commandTimeoutMs: BENCHMARK_TIMEOUT_MS });
  if (config !== undefined) env.writeConfig(config);
  return env;
}

/** Returns the minimum result of each measurement. They are interleaved, so that noise affects all equally. */
export async function measureMinimums<Measurements extends ((round: number) => Promise<number>)[]>(
  roundCount: number,
  ...measurements: Measurements
) {
  const minimums = measurements.map(() => Number.POSITIVE_INFINITY);
  for (let round = 0; round < roundCount; round++)
    for (const [index, measure] of measurements.entries())
      minimums[index] = Math.min(await measure(round), minimums[index] ?? 0);
  return minimums as { [Index in keyof Measurements]: number };
}

export const computePercentile = (values: number[], fraction: number) =>
  values.toSorted((left, right) => left - right)[Math.floor((values.length - 1) * fraction)] ?? Number.NaN;

export const computeMedian = (values: number[]) => computePercentile(values, 0.5);

export const formatPercent = (fraction: number) => `${Math.round(fraction * 100)}%`;

/** Rounds each value to three significant digits. */
export const roundMetrics = (metrics: Record<string, number>) =>
  Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, Number(value.toPrecision(3))]));

export function writeRandomFile(path: string, sizeMib: number): string {
  const block = randomBytes(MIB);
  const fd = openSync(path, 'w');
  for (let writtenMib = 0; writtenMib < sizeMib; writtenMib++) writeFileSync(fd, block);
  // Flush now, so that writeback does not compete for CPU during a measurement.
  fsyncSync(fd);
  closeSync(fd);
  return path;
}
