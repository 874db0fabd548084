import { readFileSync, renameSync, rmSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { expect, test } from 'vitest';
import {
  createEnvironment,
  generateBytes,
  generateFileSet,
  MIB,
  markSettled,
  mountRemovableDisk,
} from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';

test('a rescan opens no media file', async () => {
  const env = createEnvironment(['a/Heat.1995.mkv', 'a/Heat.1995.en.srt', 'b/x.flac']);
  const traceFile = env.resolvePath('trace');
  const traceOpenedFiles = async () => {
    const strace = ['strace', '-f', '-e', 'trace=open,openat', '-o', traceFile];
    const command = [...strace, ...env.buildCliCommand('scan', env.sourceDirectory)];
    expect(await env.tryCommand(command)).toMatchObject({ status: 0 });
    return readFileSync(traceFile, 'utf8').match(/\.(?:mkv|srt|flac)"/g) ?? [];
  };
  expect(await traceOpenedFiles()).toHaveLength(3);
  expect(await traceOpenedFiles()).toEqual([]);
});

test('a new file appears in the mount, is hashed, keeps its inode when moved, and disappears when deleted', async () => {
  const env = createEnvironment(['other/Ronin.1998.mkv']);
  await env.mountAndScan();
  const entryPath = env.resolveMountPath(HEAT);
  const isListed = () =>
    stat(entryPath).then(
      () => true,
      () => false,
    );
  renameSync(env.writeFile('film', generateBytes('heat', 2 * MIB)), env.resolveSourcePath('Heat.1995.mkv'));
  await expect.poll(() => isListed()).toBe(true);
  await expect.poll(async () => (await env.runCliJson('ls'))[0].hashes).toHaveProperty('sha256');
  const { ino } = await stat(entryPath);
  renameSync(env.resolveSourcePath('Heat.1995.mkv'), env.resolveSourcePath('other/Heat.1995.mkv'));
  await expect
    .poll(async () => (await env.runCliJson('ls'))[0].copies)
    .toEqual([env.resolveSourcePath('other/Heat.1995.mkv')]);
  expect((await stat(entryPath)).ino).toBe(ino);
  rmSync(env.resolveSourcePath('other/Heat.1995.mkv'));
  await expect.poll(() => isListed()).toBe(false);
});

test('a mount point inside the source is not scanned', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  await env.startDaemon('mount', env.sourceDirectory, env.resolveSourcePath('library'));
  await env.runCli('scan');
  await env.runCli('scan');
  expect(await env.runCliJson('ls')).toMatchObject([
    { path: HEAT, copies: [env.resolveSourcePath('Heat.1995.mkv')] },
  ]);
});

test('an unmounted source stays listed, fails to open, and is served again once remounted', async () => {
  const env = createEnvironment(['stray.mkv']);
  const disk = mountRemovableDisk(env, env.sourceDirectory, { 'Heat.1995.mkv': 'film' });
  await env.mountAndScan();
  disk.detach();
  await env.tryCli('scan');
  expect(await env.listPaths()).toEqual([HEAT]);
  await expect(readFile(env.resolveMountPath(HEAT))).rejects.toThrow('EIO');
  disk.attach();
  await expect.poll(() => readFile(env.resolveMountPath(HEAT), 'utf8')).toBe('film');
});

test('files whose events are lost to an inotify queue overflow are all found', async () => {
  const env = createEnvironment(['a/x.mkv', 'b/y.mkv', 'in/z.mkv']);
  await env.mountAndScan(['--full-hash', 'never']);
  const indexerPid = await env.getPid('librarian');
  process.kill(indexerPid, 'SIGSTOP');
  // The kernel merges equal consecutive events, so two files alternate.
  const queueLimit = Number(await readFile('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  for (let index = 0; index <= queueLimit; index++)
    markSettled(env.resolveSourcePath(index % 2 ? 'a/x.mkv' : 'b/y.mkv'));
  env.writeSourceFiles(generateFileSet(1000, (index) => `in/clip ${index}x.mkv`));
  process.kill(indexerPid, 'SIGCONT');
  await expect.poll(async () => (await env.getStatus()).files, { interval: 500 }).toBe(1003);
});

test('a source with more directories than the inotify watch limit is polled', async () => {
  const env = createEnvironment(['a/x.mkv', 'b/y.mkv', 'c/z.mkv']);
  env.writeConfig('poll-every = 0.3\n');
  // A user namespace has its own limit, so the host's limit is not changed.
  const script = 'echo 2 > /proc/sys/user/max_inotify_watches && exec "$@"';
  const command = env.buildCliCommand('mount', env.sourceDirectory, env.mountPoint);
  const daemon = env.startProcess([
    'unshare',
    '--map-root-user',
    '--mount',
    'sh',
    '-c',
    script,
    'sh',
    ...command,
  ]);
  await daemon.waitForOutput(/midfs: serving/);
  await env.runCli('scan');
  for (const directory of ['a', 'b', 'c']) env.writeSourceFile(`${directory}/new.mkv`);
  await expect.poll(() => env.listPaths()).toHaveLength(6);
});
