import { mkdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  createEnvironment,
  createMountEnvironment,
  createTemporaryDirectory,
  runCommand,
  type TestEnvironment,
} from '../support/index.ts';
import { isServedCorrectly } from '../support/mount-fixtures.ts';
import { switchToUnprivilegedUser } from '../support/namespaces.ts';
import { getCapabilityFlags, getUnitPath, readUnitArguments, readUnitSettings } from './systemd-units.ts';

const SYSTEM_UNITS = ['midfs.service', 'midfs-verify.service', 'midfs-verify.timer'];

/** Prints each notification. For READY=1 it appends the listing of the mount point at that moment. */
const NOTIFY_LISTENER_SCRIPT = `
import os, socket, sys
listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
listener.bind(sys.argv[1])
print('listening', flush=True)
while True:
    message = listener.recv(100).decode()
    print(message, *(os.listdir(sys.argv[2]) if message == 'READY=1' else []), flush=True)`;

const configureSources = (env: TestEnvironment, sources: string[], extraConfig = '') =>
  env.writeConfig(
    `settle = 0\nmountpoint = "${env.mountPoint}"\nsources = ${JSON.stringify(sources)}\n${extraConfig}`,
  );

/** The last flags override the system paths in the unit. */
const buildUnitCommand = (env: TestEnvironment, unit: string) =>
  env.buildCliCommand(...readUnitArguments(unit), '--state', env.stateDirectory, '--config', env.configFile);

const startUnit = (env: TestEnvironment, unit = 'midfs.service') =>
  env.startProcess(buildUnitCommand(env, unit));

async function startNotifyListener(env: TestEnvironment) {
  env.variables.NOTIFY_SOCKET = `${env.rootDirectory}/notify`;
  return env
    .startProcess(['python3', '-c', NOTIFY_LISTENER_SCRIPT, env.variables.NOTIFY_SOCKET, env.mountPoint])
    .waitForOutput('listening');
}

test.each([
  { scope: '--system', units: SYSTEM_UNITS },
  { scope: '--user', units: ['user/midfs.service'] },
])('systemd-analyze accepts the $scope units', async ({ scope, units }) => {
  const env = createEnvironment();
  env.variables.XDG_RUNTIME_DIR = env.createDirectory('run');
  const result = await env.tryCommand(['systemd-analyze', scope, 'verify', ...units.map(getUnitPath)]);
  expect(result).toEqual({ status: 0, stdout: '', stderr: '' });
});

test('the sysusers file creates the user that the units specify', async () => {
  const root = createTemporaryDirectory();
  mkdirSync(`${root}/etc`);
  await runCommand(['systemd-sysusers', `--root=${root}`, '-'], {
    input: readFileSync(getUnitPath('midfs.sysusers')),
  });
  expect(readFileSync(`${root}/etc/passwd`, 'utf8')).toMatch(
    new RegExp(`^${readUnitSettings('midfs.service').User}:`),
  );
});

test.each(['midfs.service', 'user/midfs.service'])(
  '%s neither hides the mount nor disables fusermount3',
  (unit) => {
    const incompatibleKeys =
      /^(Private|Protect|Restrict|SystemCall|Bind|Root|Lock|MemoryDeny|Temporary|Mount|Proc)|Paths$|^(NoNewPrivileges|DynamicUser)$/;
    expect(Object.keys(readUnitSettings(unit)).filter((key) => incompatibleKeys.test(key))).toEqual([]);
    expect(readUnitSettings(unit)).toMatchObject({ Type: 'notify', ExecReload: '/bin/kill -HUP $MAINPID' });
  },
);

test('READY=1 is sent once, when the mount is ready, and never by a failed start', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Heat.1995.mkv', 100);
  configureSources(env, [env.sourceDirectory]);
  await env.runCli('scan');
  const systemd = await startNotifyListener(env);
  const daemon = startUnit(env);
  await systemd.waitForOutput('READY=1 Movies');

  process.kill(await env.getPid('server'), 'SIGKILL');
  await daemon.waitForOutput('restarting');
  // systemd stops a service by signalling every process, the main one first.
  for (const pid of [await env.getPid('keeper'), await env.getPid('server'), await env.getPid('librarian')])
    process.kill(pid, 'SIGTERM');
  expect(await daemon.exited).toBe(0);
  expect(env.listMountPoints()).toEqual([]);

  configureSources(env, [`${env.rootDirectory}/absent`]);
  expect(await startUnit(env).exited).toBe(1);
  await expect.poll(() => systemd.output).toBe('listening\nREADY=1 Movies\nSTOPPING=1\nSTOPPING=1\n');

  configureSources(env, [env.sourceDirectory], 'no-such-key = 1');
  expect(await startUnit(env).exited).toBe(
    Number(readUnitSettings('midfs.service').RestartPreventExitStatus),
  );
});

test('SIGHUP changes the sources without a remount, and an invalid config changes nothing', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Heat.1995.mkv', 100);
  const secondSourceFile = env.writeFile('more/Alien.1979.mkv', 100);
  const listMovies = () => env.runCommand(['sh', '-c', 'ls "$0"/Movies || true', env.mountPoint]);
  const readMountInfo = () => env.runCommand(['grep', ` ${env.mountPoint} `, '/proc/self/mountinfo']);
  configureSources(env, [env.sourceDirectory]);
  const daemon = await startUnit(env).waitForOutput('serving');
  await expect.poll(listMovies).toBe('Heat (1995)');
  const before = [await readMountInfo(), (await env.getStatus()).pids];

  configureSources(env, [env.sourceDirectory, `${env.rootDirectory}/more`]);
  daemon.process.kill('SIGHUP');
  await expect.poll(listMovies).toBe('Alien (1979)\nHeat (1995)');

  configureSources(env, [env.sourceDirectory], 'settle = = 1');
  daemon.process.kill('SIGHUP');
  await daemon.waitForOutput('keeping the old settings');
  configureSources(env, [env.sourceDirectory, `${env.rootDirectory}/absent`]);
  daemon.process.kill('SIGHUP');
  await daemon.waitForOutput('the new settings were not applied');
  expect(daemon.output.match(/reloaded the settings/g)).toHaveLength(1);
  expect(await isServedCorrectly(env, secondSourceFile)).toBe(true);
  expect([await readMountInfo(), (await env.getStatus()).pids]).toEqual(before);

  // The restarted indexer must not receive the rejected settings.
  process.kill(await env.getPid('librarian'), 'SIGKILL');
  env.writeFile('more/Brazil.1985.mkv', 100);
  await expect.poll(listMovies).toBe('Alien (1979)\nBrazil (1985)\nHeat (1995)');

  configureSources(env, [`${env.rootDirectory}/more`]);
  daemon.process.kill('SIGHUP');
  await expect.poll(listMovies).toBe('Alien (1979)\nBrazil (1985)');
  expect(await readMountInfo()).toBe(before[0]);
});

test("the system unit's capabilities give an unprivileged user passthrough, allow-other and inotify events", async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 100);
  configureSources(env, [env.sourceDirectory], 'allow-other = true');
  await switchToUnprivilegedUser(env);
  env.commandPrefix.push(...getCapabilityFlags('midfs.service'));
  const daemon = await startUnit(env).waitForOutput('serving');
  await env.runCli('scan', '--full');
  expect(await isServedCorrectly(env, source)).toBe(true);
  const { passthrough, copyingBecause, pids } = await env.getStatus();
  expect({ passthrough, copyingBecause }).toEqual({ passthrough: true, copyingBecause: null });
  expect(readFileSync(`/proc/${pids.librarian}/status`, 'utf8')).toMatch(/^CapPrm:\s+0+$/m);

  const watcher = await env
    .startProcess(['inotifywait', '-e', 'create', `${env.mountPoint}/Movies`])
    .waitForOutput('established');
  env.writeSourceFile('Late.2002.mkv', 100);
  await watcher.waitForOutput('Late (2002)');
  expect((await env.tryCommand(buildUnitCommand(env, 'midfs-verify.service'))).stderr).toContain(
    'checked 1 file:',
  );

  await daemon.stop('SIGKILL');
  await expect.poll(() => env.runCommand(['cat', '/proc/self/mountinfo'])).not.toContain(env.mountPoint);
});

test('the user unit serves without any capability', async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 100);
  configureSources(env, [env.sourceDirectory]);
  await switchToUnprivilegedUser(env);
  await startUnit(env, 'user/midfs.service').waitForOutput('reads are copied');
  await expect.poll(() => isServedCorrectly(env, source)).toBe(true);
});
