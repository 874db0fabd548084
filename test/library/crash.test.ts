import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { createEnvironment, MIB, mountTmpfs, type TestEnvironment, waitUntil } from '../support/index.ts';
import { readStoredFiles } from '../support/stored-tree.ts';

const SOURCE_FILES = Array.from({ length: 400 }, (_, index) =>
  ['film.1080p.mkv', 'film.2160p.mkv', 'film.1080p.en.srt', 'poster.jpg'].map(
    (name) => `Film ${'abcdefghij'[index % 10]} (${1950 + Math.floor(index / 10)})/${name}`,
  ),
).flat();

function checkIntegrity(env: TestEnvironment) {
  using database = new DatabaseSync(join(env.stateDirectory, 'catalog.db'));
  return database.prepare('PRAGMA integrity_check').get().integrity_check;
}

/** Returns the listing after an uninterrupted scan into a new state directory. */
async function listAfterCleanScan(env: TestEnvironment) {
  await env.scanSource('--full', '--state', 'clean');
  return env.runCliJson('ls', '--state', 'clean');
}

function createEnvironmentWithoutProbing(files: string[]) {
  const env = createEnvironment(files);
  env.writeConfig('probe = false');
  return env;
}

it('a repeatedly killed scan loses no entry, and ends with the same result as an uninterrupted scan', {
  timeout: 180_000,
}, async () => {
  const env = createEnvironmentWithoutProbing(SOURCE_FILES);
  const walFile = join(env.stateDirectory, 'catalog.db-wal');
  const getWalMtime = () => (existsSync(walFile) ? statSync(walFile).mtimeMs : 0);
  let visibleFiles = {};
  for (const delayMs of await fc.sample(fc.nat(350), { seed: 7, numRuns: 10 })) {
    const previousMtime = getWalMtime();
    const scan = env.startProcess(env.buildCliCommand('scan', '--full', env.sourceDirectory));
    await waitUntil(() => getWalMtime() !== previousMtime || !scan.isRunning, { intervalMs: 2 });
    await setTimeout(delayMs);
    await scan.stop('SIGKILL');
    expect(checkIntegrity(env)).toBe('ok');
    expect(readStoredFiles(env.stateDirectory)).toMatchObject(visibleFiles);
    visibleFiles = readStoredFiles(env.stateDirectory);
  }
  await env.scanSource('--full');
  expect(await env.runCliJson('ls')).toEqual(await listAfterCleanScan(env));
});

function mountSmallDisk(directory: string) {
  mountTmpfs(directory, '-o', 'size=16m,mode=700');
  const fillerFile = join(directory, 'filler');
  return {
    fill: () => expect(() => writeFileSync(fillerFile, Buffer.alloc(16 * MIB))).toThrow('ENOSPC'),
    free: () => rmSync(fillerFile),
  };
}

it('a full state disk causes a one-line error and loses no data', async () => {
  const env = createEnvironmentWithoutProbing(['abc.mkv']);
  const disk = mountSmallDisk(env.stateDirectory);
  await env.scanSource();
  await env.runCli('set', 'src/abc.mkv', 'title=Heat', 'year=1995');
  for (const name of SOURCE_FILES.slice(0, 200)) env.writeSourceFile(name);
  disk.fill();
  for (const command of [['scan'], ['set', 'src/abc.mkv', 'year=1996']])
    expect(await env.tryCli(...command)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^midfs: [^\n]*(full|room)[^\n]*\n$/),
    });
  disk.free();
  await env.scanSource();
  expect(checkIntegrity(env)).toBe('ok');
  expect(await env.listPaths()).toHaveLength(201);
  expect(await env.listPaths()).toContain('Movies/Heat (1995)/Heat (1995).mkv');
});

it('a mount survives a full state disk, and indexes pending files once space is freed', async () => {
  const env = createEnvironmentWithoutProbing(['Heat.1995.mkv']);
  const disk = mountSmallDisk(env.stateDirectory);
  const daemon = await env.mountAndScan();
  disk.fill();
  for (const name of SOURCE_FILES.slice(0, 200)) env.writeSourceFile(name);
  await daemon.waitForOutput(/disk is full/);
  expect(await readdir(env.resolveMountPath('Movies'))).toContain('Heat (1995)');
  disk.free();
  await expect.poll(() => readdir(env.resolveMountPath('Movies')), { timeout: 40_000 }).toHaveLength(51);
  expect(checkIntegrity(env)).toBe('ok');
});
