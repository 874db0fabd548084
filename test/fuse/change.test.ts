import { appendFileSync, closeSync, openSync, renameSync, rmSync, writeSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createMountEnvironment, MIB } from '../support/index.ts';
import {
  buildProbeCommand,
  computeSha256,
  getMoviePath,
  holdFileOpen,
  isServedCorrectly,
  READ_MODES,
  tryReadFile,
} from '../support/mount-fixtures.ts';
import { runUnderLoad } from '../support/mount-load.ts';

const UNWATCHED_CONFIG = 'settle = 0\nwatch = false\n';

test('an added or removed entry is visible immediately, and advances the mtime of its ancestors', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Show.S01E01.mkv', 100);
  await env.mountAndScan();
  const seasonDirectory = `${env.mountPoint}/Shows/Show/Season 01`;
  const secondEpisode = `${seasonDirectory}/Show - S01E02.mkv`;
  const captureState = async () => ({
    entryCount: (await env.runCommand(['ls', seasonDirectory])).split('\n').length,
    readResult: await tryReadFile(env, secondEpisode),
    mtime: Number(await env.runCommand(['stat', '-c', '%Y', `${env.mountPoint}/Shows`])),
  });

  const before = await captureState();
  const source = env.writeSourceFile('Show.S01E02.mkv', 100);
  await env.runCli('scan');
  const added = await captureState();
  rmSync(source);
  await env.runCli('scan');
  const removed = await captureState();

  expect([before, added, removed]).toMatchObject([
    { entryCount: 1, readResult: 'ENOENT' },
    { entryCount: 2, readResult: 'ok' },
    { entryCount: 1, readResult: 'ENOENT' },
  ]);
  expect(added.mtime).toBeGreaterThan(before.mtime);
  expect(removed.mtime).toBeGreaterThan(added.mtime);
});

test('a listing of 20,000 entries has each stable entry once, while others are added and removed', async () => {
  const env = createMountEnvironment({ commandTimeoutMs: 200_000 });
  env.writeConfig('settle = 0\nprobe = false\n');
  for (let index = 0; index < 20_000; index++)
    env.writeSourceFile(`Stable${index}.1999.mkv`, `film ${index}`);
  await env.mountAndScan(['--full-hash', 'never']);
  const moviesDirectory = `${env.mountPoint}/Movies`;
  const report = await runUnderLoad(
    env,
    buildProbeCommand(env, 'list_continuously', moviesDirectory, 'Stable', '20000'),
    async () => {
      for (let round = 0; round < 6; round++) {
        const transientFile = env.writeSourceFile(`transient/Transient${round}.2001.mkv`, 100);
        await expect.poll(() => isServedCorrectly(env, transientFile)).toBe(true);
        if (round % 2) rmSync(transientFile);
      }
    },
  );
  expect(report.failures).toEqual([]);
  expect(report.operationCount).toBeGreaterThan(1);
  await expect
    .poll(async () => (await env.runCommand(['ls', '-f', moviesDirectory])).split('\n').length)
    .toBe(20_005);
}, 240_000);

test('inotify reports added and removed entries, and the mount stays read-only', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Show.S01E01.mkv', 100);
  await env.mountAndScan();
  const events = ['create', 'close_write', 'delete'].flatMap((event) => ['-e', event]);
  const watcher = env.startProcess(['inotifywait', '-mr', ...events, '--format', '%e %f', env.mountPoint]);
  await watcher.waitForOutput('established');

  const sources = [env.writeSourceFile('Show.S01E02.mkv', 100), env.writeSourceFile('Heat.1995.mkv', 100)];
  await watcher.waitForOutput('CLOSE_WRITE,CLOSE Show - S01E02.mkv');
  await watcher.waitForOutput('CREATE,ISDIR Movies');
  expect(await isServedCorrectly(env, sources[1] ?? '')).toBe(true);
  for (const source of sources) rmSync(source);
  await watcher.waitForOutput('DELETE Show - S01E02.mkv');
  await watcher.waitForOutput('DELETE,ISDIR Movies');

  expect(watcher.output.match(/^CREATE Show - S01E02.mkv$/gm)).toHaveLength(1);
  expect(await env.runCommand(['ls', env.mountPoint])).toBe('Shows');
  expect((await env.tryCommand(['mkdir', `${env.mountPoint}/Movies`])).stderr).toContain(
    'Read-only file system',
  );
});

test('a directory that is removed and restored can be listed by a process that has it as working directory', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Other.2000.mkv', 100);
  const source = env.writeSourceFile('Heat.1995.mkv', 100);
  await env.mountAndScan();
  const script = 'cd "$0"; echo in; read _; ls; echo done';
  const shell = await env
    .startProcess(['sh', '-c', script, `${env.mountPoint}/Movies/Heat (1995)`])
    .waitForOutput('in');
  renameSync(source, `${env.rootDirectory}/moved`);
  await env.runCli('scan');
  renameSync(`${env.rootDirectory}/moved`, source);
  await env.runCli('scan');
  shell.process.stdin.end('\n');
  expect((await shell.waitForOutput('done')).output).toBe('in\nHeat (1995).mkv\ndone\n');
});

describe.each(READ_MODES)('with $mode', ({ flags }) => {
  test('an open handle keeps its content when another file is renamed over the source', async () => {
    const env = createMountEnvironment();
    const source = env.writeSourceFile('Heat.1995.mkv', 2 * MIB);
    const originalSha256 = await computeSha256(env, source);
    await env.mountAndScan(flags);
    const finishReading = await holdFileOpen(env, getMoviePath(env, 'Heat.1995.mkv'));
    renameSync(env.writeFile('other', 2 * MIB), source);
    await env.runCli('scan');
    expect(await isServedCorrectly(env, source)).toBe(true);
    expect(await finishReading()).toBe(originalSha256);
  });

  test('opening a modified file fails even while another handle is open, and triggers a rescan', async () => {
    const env = createMountEnvironment();
    env.writeConfig(UNWATCHED_CONFIG);
    const source = env.writeSourceFile('Heat.1995.mkv', 2 * MIB);
    await env.mountAndScan([...flags, '--full-hash', 'never']);
    await holdFileOpen(env, getMoviePath(env, 'Heat.1995.mkv'));
    appendFileSync(source, 'more');
    expect(await tryReadFile(env, getMoviePath(env, 'Heat.1995.mkv'))).toBe('ESTALE');
    await expect.poll(() => isServedCorrectly(env, source)).toBe(true);
  });

  test('the page cache does not hide an edit that the quick hashes miss', async () => {
    const env = createMountEnvironment();
    env.writeConfig(UNWATCHED_CONFIG);
    const source = env.writeSourceFile('Heat.1995.mkv', 4 * MIB);
    await env.mountAndScan([...flags, '--full-hash', 'never']);
    expect(await isServedCorrectly(env, source)).toBe(true);
    const fd = openSync(source, 'r+');
    writeSync(fd, 'edited', MIB / 2);
    closeSync(fd);
    expect(await isServedCorrectly(env, source)).toBe(true);
  });
});
