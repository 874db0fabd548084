import { copyFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createMountEnvironment, MIB, mountTmpfs } from '../support/index.ts';
import {
  computeSha256,
  getMoviePath,
  holdFileOpen,
  isServedCorrectly,
  mountSuspendableDisk,
  tryReadFile,
} from '../support/mount-fixtures.ts';

async function measureResult<Result>(
  operation: Promise<Result>,
): Promise<{ result: Result; seconds: number }> {
  const start = performance.now();
  return { result: await operation, seconds: (performance.now() - start) / 1000 };
}

test('a hung source blocks neither listings, other sources nor shutdown, and its reads time out', async () => {
  const env = createMountEnvironment();
  const hungSource = env.createDirectory('hung');
  env.writeFile('disk/Slow.2000.mkv', 2 * MIB);
  const healthyFile = env.writeSourceFile('Heat.1995.mkv', 2 * MIB);
  const disk = await mountSuspendableDisk(env, `${env.rootDirectory}/disk`, hungSource);
  const daemon = await env.mountAndScan([], [env.sourceDirectory, hungSource]);
  const serverPid = await env.getPid('server');
  const blockedPath = getMoviePath(env, 'Slow.2000.mkv');
  disk.process.kill('SIGSTOP');

  const blockedRead = measureResult(tryReadFile(env, blockedPath));
  expect(await env.runCommand(['ls', '-lR', env.mountPoint], { timeoutMs: 10_000 })).toContain(
    'Slow (2000).mkv',
  );
  expect(await isServedCorrectly(env, healthyFile)).toBe(true);
  const { result, seconds } = await blockedRead;
  expect(result).toBe('EIO');
  expect(seconds).toBeGreaterThan(35);

  process.kill(serverPid, 'SIGKILL');
  expect(await isServedCorrectly(env, healthyFile)).toBe(true);
  const blockedReader = await env
    .startProcess(['sh', '-c', 'echo opening; exec cat "$0"', blockedPath])
    .waitForOutput('opening');
  expect(await daemon.stop()).toBe(0);
  expect(await blockedReader.exited).toBe(1);
  expect(env.listMountPoints()).toEqual([hungSource]);
}, 90_000);

test('listing makes no system call on a source, which can be unmounted and then fails reads quickly', async () => {
  const env = createMountEnvironment();
  mountTmpfs(env.sourceDirectory);
  const source = env.writeSourceFile('films/Heat.1995.mkv', 2 * MIB);
  await env.mountAndScan();
  await env.runCli('scan', '--full');
  expect(await isServedCorrectly(env, source)).toBe(true);
  await expect.poll(() => env.getStatus()).toMatchObject({ handles: 0, queues: { scan: 0, hash: 0 } });

  const pidArgs = Object.values((await env.getStatus()).pids).flatMap((pid) => ['-p', String(pid)]);
  const traceFile = `${env.rootDirectory}/trace`;
  const tracer = await env
    .startProcess(['strace', '-fy', '-o', traceFile, ...pidArgs])
    .waitForOutput(`${pidArgs.at(-1)} attached`);
  await env.runCommand(['sh', '-c', 'ls -lR "$0" && df "$0" && getfattr -dR "$0"', env.mountPoint]);
  await tracer.stop();
  expect(readFileSync(traceFile, 'utf8')).toContain('/dev/fuse');
  expect(readFileSync(traceFile, 'utf8')).not.toContain(env.sourceDirectory);

  await env.runCommand(['umount', env.sourceDirectory]);
  await env.tryCli('scan');
  const { result, seconds } = await measureResult(tryReadFile(env, getMoviePath(env, 'Heat.1995.mkv')));
  expect(result).toBe('EIO');
  expect(seconds).toBeLessThan(2);
});

test('only a verified copy is a fallback for an offline one', async () => {
  const env = createMountEnvironment();
  mountTmpfs(env.sourceDirectory);
  const backupSource = env.createDirectory('backup');
  const source = env.writeSourceFile('Heat.1995.mkv', 2 * MIB);
  const daemon = await env.mountAndScan(['--full-hash', 'never'], [env.sourceDirectory, backupSource]);
  copyFileSync(source, `${backupSource}/Heat.1995.mkv`);
  await env.runCli('scan');
  await daemon.stop();

  await env.runCommand(['umount', env.sourceDirectory]);
  const daemonWithoutHashing = await env.startMount(
    ['--full-hash', 'never'],
    [env.sourceDirectory, backupSource],
  );
  expect(await tryReadFile(env, getMoviePath(env, 'Heat.1995.mkv'))).toBe('EIO');
  await daemonWithoutHashing.stop();
  await env.startMount([], [env.sourceDirectory, backupSource]);
  await expect.poll(() => isServedCorrectly(env, `${backupSource}/Heat.1995.mkv`)).toBe(true);
});

test('a copying read fails over to a verified copy when its disk fails', async () => {
  const env = createMountEnvironment();
  const failingSource = env.createDirectory('failing');
  const source = env.writeFile('disk/Heat.1995.mkv', 2 * MIB);
  const disk = await mountSuspendableDisk(env, `${env.rootDirectory}/disk`, failingSource);
  await env.mountAndScan(['--no-passthrough', '--full-hash', 'always'], [env.sourceDirectory, failingSource]);
  copyFileSync(source, `${env.sourceDirectory}/Heat.1995.mkv`);
  await env.runCli('scan', '--full');

  const finishReading = await holdFileOpen(env, getMoviePath(env, 'Heat.1995.mkv'));
  await disk.stop('SIGKILL');
  expect(await finishReading()).toBe(await computeSha256(env, source));
});

test('a file on a stacked file system is copied, while other files still use passthrough', async () => {
  const env = createMountEnvironment();
  const [lower, empty, merged] = ['lower', 'empty', 'merged'].map((name) => env.createDirectory(name));
  const stackedFile = env.writeFile('lower/Deep.2000.mkv', 1000);
  env.writeSourceFile('Heat.1995.mkv', 1000);
  await env.runCommand([
    'mount',
    '-t',
    'overlay',
    '-o',
    `lowerdir=${lower}:${empty}`,
    'overlay',
    `${merged}`,
  ]);
  await env.mountAndScan([], [env.sourceDirectory, `${merged}`]);
  expect(await isServedCorrectly(env, stackedFile)).toBe(true);
  await holdFileOpen(env, getMoviePath(env, 'Heat.1995.mkv'));
  await expect
    .poll(() => env.getStatus())
    .toMatchObject({ passthrough: true, backingIds: 1, copyingBecause: expect.stringContaining('stacked') });
});
