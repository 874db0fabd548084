import { existsSync, statfsSync } from 'node:fs';

/** A commit needs less, but the next one would soon fail. */
const MIN_FREE_BYTES = 2 ** 20;

export function getFreeBytes(directory: string): number {
  const { bavail, bsize } = statfsSync(directory);
  return bavail * bsize;
}

export function findFullDiskProblem(stateDirectory: string): string | undefined {
  if (!existsSync(stateDirectory) || getFreeBytes(stateDirectory) >= MIN_FREE_BYTES) return undefined;
  return `the disk of the state directory ${stateDirectory} is full; free some space there`;
}
