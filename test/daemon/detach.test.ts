import {
  closeSync,
  existsSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { getLogPath, openLogFile, trimLogFile } from '../../src/daemon/daemon-log.ts';
import {
  createMountEnvironment,
  createTemporaryDirectory,
  MIB,
  PROJECT_DIRECTORY,
} from '../support/index.ts';
import { enterNamespace } from '../support/namespaces.ts';

const JOURNAL_SCRIPT = `
import os, socket, sys
os.makedirs('/run/systemd/journal')
listener = socket.socket(socket.AF_UNIX)
listener.bind('/run/systemd/journal/stdout')
listener.listen()
print('listening', flush=True)
for line in listener.accept()[0].makefile(): print(line, end='', flush=True)`;

/** Returns an environment in a mount namespace that has no journal, and has the helper in its own /sbin. */
async function createHostEnvironment(helperNames = ['mount.midfs', 'mount.fuse.midfs']) {
  const env = createMountEnvironment();
  env.writeSourceFile('Heat.1995.mkv', 100);
  env.createDirectory('mnt');
  const sbin = env.createDirectory('sbin');
  for (const name of helperNames) symlinkSync(`${PROJECT_DIRECTORY}/bin/mount.midfs.js`, `${sbin}/${name}`);
  writeFileSync(`${sbin}/midfs`, `#!/bin/sh\nexec ${env.buildCliCommand().join(' ')} "$@"\n`, {
    mode: 0o755,
  });
  // mount(8) removes PATH, so both programs must be in a standard directory.
  symlinkSync(process.execPath, `${sbin}/node`);
  await enterNamespace(
    env,
    `mount -n -t tmpfs tmpfs /run; mount -n --bind "${sbin}" /usr/local/sbin
     mount -n -t overlay -o "lowerdir=${sbin}:/sbin" overlay /sbin`,
  );
  onTestFinished(async () => void (await env.tryCli('unmount', env.mountPoint)));
  return env;
}

const listMounts = async (env) =>
  (await env.tryCommand(['findmnt', '-rno', 'FSTYPE', '-M', env.mountPoint])).stdout;
const listMovies = async (env) => (await env.tryCommand(['ls', `${env.mountPoint}/Movies`])).stdout;
/** Every process of a test has that test's state directory in its environment. */
const listDaemonProcesses = async (env) =>
  (await env.runCommand(['ps', 'axeww']))
    .split('\n')
    .filter(
      (line) => line.includes(`XDG_STATE_HOME=${env.rootDirectory}/`) && !/ (ps axeww|sleep 600) /.test(line),
    );

test('--daemon returns once mounted, and reload reports its changes and its errors', async () => {
  const env = await createHostEnvironment();
  env.commandPrefix.push('env', '--chdir', env.rootDirectory);
  const writeConfig = (toml) => env.writeFile('relative.toml', `mountpoint = "mnt"\nsettle = 0\n${toml}`);
  writeConfig('sources = ["src"]\nwatch = false\npreset = "kodi"');
  const { status, stderr } = await env.tryCli(
    'mount',
    '--daemon',
    '--config',
    'relative.toml',
    '--preset',
    'kodi',
  );
  expect({ status, mounts: await listMounts(env) }).toEqual({ status: 0, mounts: 'fuse.midfs\n' });
  expect(stderr).toContain(`logging to ${getLogPath(env.stateDirectory)}`);
  expect(await env.runCli('reload')).toBe('no setting has changed\n');

  env.writeFile('more/Alien.1979.mkv', 100);
  writeConfig('sources = ["src", "more"]\npreset = "plex"\nhash-rate = 5\npassthrough = false');
  expect((await env.runCli('reload', env.mountPoint)).split('\n')).toEqual([
    `added the source ${env.rootDirectory}/more`,
    'changed preset, with no effect: it is overridden, unused or the default',
    'removed watch',
    'added passthrough',
    'added hash-rate',
    'the new settings for the mount and the state directory take effect at the next start',
    '',
  ]);
  await expect.poll(() => listMovies(env)).toBe('Alien (1979)\nHeat (1995)\n');

  writeConfig('settle = = 1');
  expect(await env.tryCli('reload')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^midfs: keeping the old settings: .*line 3.*\n$/),
  });
  writeConfig('sources = ["absent"]');
  expect(await env.tryCli('reload')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^midfs: .*absent does not exist.*\n$/),
  });
  expect(await listMovies(env)).toBe('Alien (1979)\nHeat (1995)\n');
  expect(readFileSync(getLogPath(env.stateDirectory), 'utf8')).toMatch(
    /^\d{4}-\S+Z midfs: reloaded the settings$/m,
  );
});

test('a log file keeps its newest whole lines', () => {
  const directory = createTemporaryDirectory();
  const fd = openLogFile(directory);
  writeSync(fd, `${'an old line\n'.repeat(100_000)}the newest line\n`);
  trimLogFile(fd);
  writeSync(fd, 'a later line\n');
  closeSync(fd);
  expect(statSync(getLogPath(directory)).size).toBeLessThan(MIB);
  expect(readFileSync(getLogPath(directory), 'utf8').replaceAll('an old line\n', '')).toBe(
    'the newest line\na later line\n',
  );
});

test('mount -a is idempotent, logs to the journal, and umount ends the daemon', async () => {
  const env = await createHostEnvironment();
  const journal = await env.startProcess(['python3', '-c', JOURNAL_SCRIPT]).waitForOutput('listening');
  env.writeFile('more films/Alien.1979.mkv', 100);
  const sources = `${env.sourceDirectory}:${env.rootDirectory}/more\\040films`;
  const options = `defaults,nofail,_netdev,noatime,x-systemd.mount-timeout=1min,preset=jellyfin,allow_other,state=${env.stateDirectory}`;
  const fstab = env.writeFile('fstab', `${sources} ${env.mountPoint} midfs ${options} 0 0\n`);
  for (let count = 0; count < 2; count++) {
    expect(await env.tryCommand(['mount', '-a', '-T', fstab])).toEqual({ status: 0, stdout: '', stderr: '' });
    expect(await listMounts(env)).toBe('fuse.midfs\n');
  }
  await expect.poll(() => listMovies(env)).toBe('Alien (1979)\nHeat (1995)\n');
  await journal.waitForOutput(/^listening\nmidfs\n\n6\n(0\n){4}.*midfs: serving/s);
  expect(existsSync(getLogPath(env.stateDirectory))).toBe(false);

  const otherMountPoint = env.createDirectory('other');
  for (const [source, mountPoint, reason] of [
    [env.sourceDirectory, otherMountPoint, 'another midfs is using the state directory'],
    [otherMountPoint, env.mountPoint, 'already mounted, with other sources'],
  ]) {
    const { status, stderr } = await env.tryCommand(['mount', '-t', 'fuse.midfs', source, mountPoint]);
    expect({ status, lines: stderr.split('\n') }).toEqual({
      status: 32,
      lines: [expect.stringContaining(reason), ''],
    });
  }
  await env.runCommand(['umount', env.mountPoint]);
  await expect.poll(() => listDaemonProcesses(env)).toEqual([]);
});

test('a failed or fake mount leaves no process or mount', async () => {
  const env = await createHostEnvironment();
  const tryMount = (...args) => env.tryCommand(['mount', '-t', 'midfs', ...args, env.mountPoint]);
  expect(await tryMount('-o', 'colour=blue', env.sourceDirectory)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^midfs: unknown mount option "colour".*\n$/),
  });
  expect(await tryMount(env.resolvePath('absent'))).toMatchObject({
    status: 32,
    stderr: expect.stringMatching(/^midfs: the source .*absent does not exist.*\n$/),
  });
  expect(await tryMount('-sfn', '-o', 'colour=blue', env.sourceDirectory)).toMatchObject({
    status: 0,
    stderr: '',
  });
  expect(await listMounts(env)).toBe('');
  expect(await listDaemonProcesses(env)).toEqual([]);
});

test('mount.fuse can run midfs itself, with the sources of a config file', async () => {
  const env = await createHostEnvironment([]);
  const config = env.writeFile('other.toml', 'sources = ["src"]\nsettle = 0\n');
  await env.runCommand(['mount', '-t', 'fuse.midfs', '-o', `config=${config}`, 'none', env.mountPoint]);
  await expect.poll(() => listMovies(env)).toBe('Heat (1995)\n');
});
