// The harness as tests import it, with clean-up bound to the running test. Benchmarks import the other files
// directly and use `await using`.
import { onTestFinished } from 'vitest';
import { type EnvironmentOptions, TestEnvironment } from './environment.ts';
import type { FileSet } from './files.ts';

export * from './disks.ts';
export * from './environment.ts';
export * from './files.ts';
export * from './media.ts';
export * from './mounts.ts';
export * from './processes.ts';
export * from './timing.ts';

export function disposeAfterTest<Resource extends AsyncDisposable>(resource: Resource): Resource {
  onTestFinished(async () => await resource[Symbol.asyncDispose]());
  return resource;
}

export const createEnvironment = (sourceFiles?: FileSet, options?: EnvironmentOptions) =>
  disposeAfterTest(new TestEnvironment(sourceFiles, options));

export async function createScannedEnvironment(sourceFiles: FileSet, ...scanFlags: string[]) {
  const env = createEnvironment(sourceFiles);
  await env.scanSource(...scanFlags);
  return env;
}

/** Returns an environment with no settle time, so that a daemon indexes a modified file immediately. */
export function createMountEnvironment(options?: EnvironmentOptions) {
  const env = createEnvironment([], options);
  env.writeConfig('settle = 0\n');
  return env;
}

/** Returns a directory that contains `files` and is removed after the test. */
export const createTemporaryDirectory = (files?: FileSet) => createEnvironment(files).sourceDirectory;
