import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createMountEnvironment, type TestEnvironment } from '../support/index.ts';
import {
  buildProbeCommand,
  getMoviePath,
  holdFileOpen,
  isServedCorrectly,
} from '../support/mount-fixtures.ts';
import { enterNamespace, switchToUnprivilegedUser } from '../support/namespaces.ts';

async function expectFailure(
  env: TestEnvironment,
  command: string[],
  expectedMessage: RegExp,
): Promise<void> {
  const { status, stderr } = await env.tryCommand(command);
  expect(stderr.trimEnd().split('\n').at(-1)).toMatch(expectedMessage);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(status).toBe(1);
}

const buildMountCommand = (env: TestEnvironment, ...flags: string[]) =>
  env.buildCliCommand('mount', env.sourceDirectory, env.mountPoint, ...flags);

test('a mount point that is not an empty directory is rejected', async () => {
  const env = createMountEnvironment();
  const file = env.writeFile('mnt/existing', 'keep');
  await expectFailure(env, buildMountCommand(env), /is not empty; choose/);
  await expectFailure(
    env,
    env.buildCliCommand('mount', env.sourceDirectory, file),
    /is not a directory; choose/,
  );
  await expectFailure(env, env.buildCliCommand('unmount', env.mountPoint), /is not a midfs mount/);
});

test('an active mount point and a locked state directory are rejected, and their daemon is unaffected', async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 100);
  await env.mountAndScan();
  await expectFailure(
    env,
    env.buildCliCommand('mount', env.sourceDirectory, `${env.rootDirectory}/other`),
    /another midfs.*--state/,
  );
  const otherStateCommand = buildMountCommand(env, '--state', `${env.stateDirectory}2`);
  await expectFailure(env, otherStateCommand, /served by another midfs/);
  expect(await isServedCorrectly(env, source)).toBe(true);
});

test('a corrupt catalog is rejected before anything is mounted', async () => {
  const env = createMountEnvironment();
  env.writeFile('state/midfs/catalog.db', 8192);
  await expectFailure(env, buildMountCommand(env), /is damaged; move it aside/);
  expect(env.listMountPoints()).toEqual([]);
});

test('a missing /dev/fuse is reported', async () => {
  const env = createMountEnvironment();
  await enterNamespace(env, 'mount -t tmpfs tmpfs /dev; mknod -m 666 /dev/null c 1 3');
  await expectFailure(env, buildMountCommand(env), /\/dev\/fuse is missing; run "modprobe fuse"/);
});

test('a /dev/fuse that the user cannot open is reported', async () => {
  const env = createMountEnvironment();
  await switchToUnprivilegedUser(env, '600');
  await expectFailure(env, buildMountCommand(env), /\/dev\/fuse is not accessible to this user/);
});

test('an unprivileged user gets the cause of a fusermount3 failure', async () => {
  const env = createMountEnvironment();
  await switchToUnprivilegedUser(env);
  await expectFailure(env, ['setpriv', '--no-new-privs', ...buildMountCommand(env)], /NoNewPrivileges/);
  await expectFailure(env, buildMountCommand(env, '--allow-other'), /"user_allow_other" in \/etc\/fuse.conf/);
});

test("SIGKILL of an unprivileged user's supervisor leaves no dead mount", async () => {
  const env = createMountEnvironment();
  await switchToUnprivilegedUser(env);
  await (await env.startMount()).stop('SIGKILL');
  await expect.poll(() => env.runCommand(['cat', '/proc/self/mounts'])).not.toContain(env.mountPoint);
});

test('a busy mount fails to unmount but stops on SIGTERM, also when its mount point is a symlink', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Heat.1995.mkv', 100);
  const realMountPoint = env.createDirectory('real, with "odd" characters');
  symlinkSync(realMountPoint, env.mountPoint);
  const daemon = await env.mountAndScan();
  await holdFileOpen(env, getMoviePath(env, 'Heat.1995.mkv'));
  await expectFailure(env, env.buildCliCommand('unmount', env.mountPoint), /is in use/);
  expect(env.listMountPoints()).toEqual([realMountPoint]);
  expect(await daemon.stop()).toBe(0);
  expect(env.listMountPoints()).toEqual([]);
});

test('systemd is notified when the mount is ready, and SIGHUP reloads without a remount', async () => {
  const env = createMountEnvironment();
  const socket = `${env.rootDirectory}/notify`;
  const systemd = await env
    .startProcess(buildProbeCommand(env, 'receive_datagrams', socket))
    .waitForOutput('listening');
  env.variables.NOTIFY_SOCKET = socket;
  const configureSources = (...names: string[]) =>
    env.writeConfig(
      `settle = 0\n${names.map((name) => `[[sources]]\npath = "${env.resolvePath(name)}"\n`).join('')}`,
    );
  configureSources('src');
  const addedFile = env.writeFile('more/Heat.1995.mkv', 100);
  const daemon = await env.mountAndScan([], []);
  await systemd.waitForOutput('READY=1');
  const { pids } = await env.getStatus();

  env.writeConfig('settle = [');
  daemon.process.kill('SIGHUP');
  await daemon.waitForOutput('keeping the old settings');
  configureSources('src', 'more');
  daemon.process.kill('SIGHUP');
  await expect.poll(() => isServedCorrectly(env, addedFile)).toBe(true);
  expect((await env.getStatus()).pids).toEqual(pids);
});

test('a file manager can open the directory of a movie', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Heat.1995.mkv', 100);
  await env.mountAndScan();
  const xServer = await env.startProcess(['Xvfb', '-displayfd', '1', '-nolisten', 'tcp']).waitForOutput('\n');
  env.variables.DISPLAY = `:${/^\d+$/m.exec(xServer.output)?.[0]}`;
  env.variables.XDG_RUNTIME_DIR = env.createDirectory('run');
  env.variables.DBUS_SESSION_BUS_ADDRESS = 'disabled:';
  const accessWatcher = await env
    .startProcess(['inotifywait', '-mr', '-e', 'access', env.mountPoint])
    .waitForOutput('established');
  env.startProcess(['pcmanfm', `${env.mountPoint}/Movies`]);

  const findWindow = (name: string) => env.tryCommand(['xdotool', 'search', '--onlyvisible', '--name', name]);
  await expect.poll(async () => (await findWindow('^Movies$')).status).toBe(0);
  // The first icon is the movie's directory.
  const windowId = (await findWindow('^Movies$')).stdout.trim();
  await expect
    .poll(async () => {
      await env.tryCommand([
        'xdotool',
        'mousemove',
        '--window',
        windowId,
        '220',
        '130',
        'click',
        '--repeat',
        '2',
        '1',
      ]);
      return (await findWindow('^Heat .1995.$')).status;
    })
    .toBe(0);
  await accessWatcher.waitForOutput('Heat (1995)/ ACCESS');
});
