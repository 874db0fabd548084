import { expect, test } from 'vitest';
import { createMountEnvironment, MIB, mountTmpfs } from '../support/index.ts';
import {
  buildProbeCommand,
  computeSha256,
  getMoviePath,
  isServedCorrectly,
  READ_MODES,
  tryReadFile,
} from '../support/mount-fixtures.ts';
import { buildReaderProbe, killChild, listChildPids, runUnderLoad } from '../support/mount-load.ts';

test.each(READ_MODES)(
  'readers are unaffected by SIGKILL of either child process, with $mode',
  async ({ flags }) => {
    const env = createMountEnvironment();
    mountTmpfs(env.sourceDirectory);
    const sources = ['One', 'Two', 'Three'].map((title) => env.writeSourceFile(`${title}.2000.mkv`, 2 * MIB));
    await env.mountAndScan(flags);
    const supervisorPid = await env.getPid('keeper');

    const report = await runUnderLoad(env, buildReaderProbe(env, sources), async () => {
      for (const role of ['server', 'librarian', 'server', 'server'] as const)
        await killChild(supervisorPid, role, 600);
      // This kill occurs during startup.
      await killChild(supervisorPid, 'server', 60);
    });
    expect(report.failures).toEqual([]);
    expect(report.operationCount).toBeGreaterThan(100);

    const addedFile = env.writeSourceFile('Late.2001.mkv', 100);
    await expect.poll(() => isServedCorrectly(env, addedFile)).toBe(true);
    await expect.poll(() => env.getStatus()).toMatchObject({ running: true, handles: 0, backingIds: 0 });
    // A leaked descriptor or backing id would make the unmount fail with EBUSY.
    await expect.poll(async () => (await env.tryCommand(['umount', env.sourceDirectory])).stderr).toBe('');
  },
);

test('the fuse-native driver remounts after its FUSE server is killed', async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 100);
  const daemon = await env.mountAndScan(['--driver', 'fuse-native']);
  process.kill(await env.getPid('server'), 'SIGKILL');
  await daemon.waitForOutput('restarting');
  await expect.poll(() => isServedCorrectly(env, source)).toBe(true);
  expect(await daemon.stop()).toBe(0);
  expect(env.listMountPoints()).toEqual([]);
});

test('SIGKILL of the supervisor leaves no dead mount', async () => {
  const env = createMountEnvironment();
  const daemon = await env.startMount();
  await daemon.stop('SIGKILL');
  await expect.poll(() => env.listMountPoints()).toEqual([]);
});

test('after SIGKILL of every process, the next start removes the dead mount', async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 100);
  const daemon = await env.mountAndScan();
  const childPids = listChildPids(await env.getPid('keeper'));
  daemon.process.kill('SIGSTOP');
  for (const childPid of childPids) process.kill(childPid, 'SIGKILL');
  await daemon.stop('SIGKILL');
  expect(await tryReadFile(env, `${env.mountPoint}/anything`)).toBe('ENOTCONN');

  expect((await env.startMount()).output).toContain('cleared a dead mount');
  expect(await isServedCorrectly(env, source)).toBe(true);
  await env.runCli('unmount', env.mountPoint);
  expect(env.listMountPoints()).toEqual([]);
});

test('during a restart the tree is complete or unmounted, and inodes and mtimes are preserved', async () => {
  const env = createMountEnvironment();
  for (let index = 0; index < 300; index++) env.writeSourceFile(`Film${index}.1999.mkv`, 100);
  let daemon = await env.mountAndScan();
  const listTree = () => env.runCommand(['find', env.mountPoint, '-printf', '%i %T@ %p\\n']);
  const before = await listTree();
  // A listing that is in progress during the unmount fails with one of these errors.
  const listingProbe = buildProbeCommand(
    env,
    'list_continuously',
    `${env.mountPoint}/Movies`,
    'Film',
    '300',
    'ENOENT,ENOTCONN,ECONNABORTED',
  );
  const report = await runUnderLoad(env, listingProbe, async () => {
    for (const signal of ['SIGINT', 'SIGTERM'] as const) {
      expect(await daemon.stop(signal)).toBe(0);
      daemon = await env.startMount();
    }
  });
  expect(report.failures).toEqual([]);
  expect(await listTree()).toBe(before);
});

test('file handles, as used by NFS, stay valid across a restart unless their file is deleted', async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 1000);
  env.writeSourceFile('Other.2000.mkv', 1000);
  const daemon = await env.mountAndScan();
  const directory = `${env.mountPoint}/Movies/Heat (1995)`;
  const paths = [getMoviePath(env, 'Heat.1995.mkv'), directory, getMoviePath(env, 'Other.2000.mkv')];
  const handles = await Promise.all(
    paths.map((path) => env.runCommand(buildProbeCommand(env, 'get_file_handle', path))),
  );
  await daemon.stop();
  await env.runCommand(['rm', `${env.sourceDirectory}/Other.2000.mkv`]);
  await env.mountAndScan();
  const openResults = await Promise.all(
    handles.map((handle) => env.runCommand(buildProbeCommand(env, 'open_handle', env.mountPoint, handle))),
  );
  expect(openResults).toEqual([await computeSha256(env, source), directory, 'ESTALE']);
});

test("after a restart, a container's bind mount of the mount point is dead, and one of its parent recovers", async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Heat.1995.mkv', 100);
  const parent = env.createDirectory('shared');
  await env.runCommand(['mount', '-t', 'tmpfs', '--make-shared', 'tmpfs', parent]);
  const startMount = () => env.startDaemon('mount', env.sourceDirectory, `${parent}/mnt`);
  const daemon = await startMount();
  await env.runCli('scan');

  const [directBind, parentBind] = [env.createDirectory('direct'), env.createDirectory('above')];
  const binds = `mount --make-rslave /; mount --bind --make-private ${parent}/mnt ${directBind}; mount --rbind ${parent} ${parentBind}`;
  const script = `${binds}; echo bound; exec sleep 60`;
  const container = await env
    .startProcess(['unshare', '-m', '--propagation=unchanged', 'sh', '-ec', script])
    .waitForOutput('bound');
  await daemon.stop();
  await startMount();

  const containerPrefix = ['nsenter', '-m', '-t', String(container.process.pid)];
  const moviePath = 'Movies/Heat (1995)/Heat (1995).mkv';
  expect(await tryReadFile(env, `${directBind}/${moviePath}`, containerPrefix)).toBe('ENOTCONN');
  expect(await tryReadFile(env, `${parentBind}/mnt/${moviePath}`, containerPrefix)).toBe('ok');
});
