import {
  chownSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { createMountEnvironment, MIB } from '../support/index.ts';
import { isServedCorrectly } from '../support/mount-fixtures.ts';
import { buildReaderProbe, listChildPids, runUnderLoad } from '../support/mount-load.ts';
import { switchToUnprivilegedUser } from '../support/namespaces.ts';
import { installPackageCopy, replaceInFile } from '../support/package-copy.ts';
import { getCapabilityFlags } from './systemd-units.ts';

const BUNDLES = ['cli/main', 'daemon/indexer-main', 'daemon/fuse-server-main'];

/** Installs the next release, whose catalog migration runs `sql`. */
function installRelease(env, sql) {
  const directory = installPackageCopy(env, `release-${readdirSync(env.rootDirectory).length}`);
  replaceInFile(`${directory}/package.json`, /"version": "[^"]*"/, '"version": "9.0.0"');
  for (const bundle of sql ? BUNDLES : [])
    replaceInFile(
      `${directory}/build/${bundle}.js`,
      /(MIGRATIONS\s*=\s*\[[^\]]*)\]/,
      `$1,database=>database.exec("${sql}")]`,
    );
  switchRelease(env, directory);
  return directory;
}

function switchRelease(env, directory) {
  rmSync(env.resolvePath('current'), { force: true });
  symlinkSync(directory, env.resolvePath('current'));
  env.checkoutDirectory = env.resolvePath('current');
}

async function mountInstallation(flags, hasResend = true) {
  const env = createMountEnvironment();
  const movies = ['Heat.1995.mkv', 'Alien.1979.mkv'].map((name) => env.writeSourceFile(name, 2 * MIB));
  const firstRelease = installPackageCopy(env);
  if (!hasResend) replaceInFile(`${firstRelease}/build/cli/main.js`, /HAS_RESEND:\s*128/, 'HAS_RESEND:0');
  switchRelease(env, firstRelease);
  env.nodePath = env.resolvePath('node');
  symlinkSync(process.execPath, env.nodePath);
  const daemon = await env.mountAndScan(flags);
  return { env, daemon, firstRelease, probe: buildReaderProbe(env, movies) };
}

function readSchemaVersion(env) {
  using database = new DatabaseSync(`${env.stateDirectory}/catalog.db`, { readOnly: true });
  return database.prepare('PRAGMA user_version').get()?.user_version;
}

const readMountInfo = (env) => env.runCommand(['grep', ` ${env.mountPoint} `, '/proc/self/mountinfo']);
const listSharedDescriptors = (pid) =>
  readdirSync(`/proc/${pid}/fd`)
    .map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`))
    .filter((path) => /memfd|fuse|lock|node$/.test(path))
    .sort();

test.each([
  { mode: 'passthrough', flags: [] },
  { mode: 'the features of Linux 6.8', flags: ['--no-passthrough'], hasResend: false },
])('restarts and a migration keep the mount and its open files, with $mode', async ({ flags, hasResend }) => {
  const { env, daemon, firstRelease, probe } = await mountInstallation(flags, hasResend);
  const { pid } = daemon.process;
  const [mountInfo, descriptors, schemaVersion] = [
    await readMountInfo(env),
    listSharedDescriptors(pid),
    readSchemaVersion(env),
  ];

  const { failures, operationCount } = await runUnderLoad(env, probe, async () => {
    await env.runCli('restart');
    installRelease(env, 'CREATE TABLE added (id)');
    rmSync(`${firstRelease}/build`, { recursive: true });
    expect(await env.runCli('restart', env.mountPoint)).toMatch(/^restarted midfs \S+ as 9\.0\.0, serving /);
  });
  expect(failures).toEqual([]);
  expect(operationCount).toBeGreaterThan(0);
  expect(readSchemaVersion(env)).toBe(schemaVersion + 1);
  expect(await readMountInfo(env)).toBe(mountInfo);
  expect(listSharedDescriptors(pid)).toEqual(descriptors);
  // The indexer, the FUSE server and the watchdog.
  await expect.poll(() => listChildPids(pid)).toHaveLength(3);
  expect(listSharedDescriptors(await env.getPid('librarian')).join()).not.toMatch(/fuse|lock/);
  const lateMovie = env.writeSourceFile('Late.2002.mkv', 100);
  await expect.poll(() => isServedCorrectly(env, lateMovie)).toBe(true);

  await daemon.stop('SIGKILL');
  await expect.poll(() => env.listMountPoints()).toEqual([]);
});

test('the old code keeps serving, with its catalog, however the new code fails', async () => {
  const { env, daemon, firstRelease, probe } = await mountInstallation(['--no-passthrough']);
  const schemaVersion = readSchemaVersion(env);
  const expectFailure = async (reason) => {
    const { status, stderr } = await env.tryCommand([
      process.execPath,
      `${firstRelease}/bin/midfs.js`,
      'restart',
      env.mountPoint,
    ]);
    expect(stderr).toMatch(/^midfs: the installed midfs did not start, and \S+ is still running: .*\n$/);
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(reason) });
    expect(readSchemaVersion(env)).toBe(schemaVersion);
  };

  const { failures } = await runUnderLoad(env, probe, async () => {
    writeFileSync(`${installRelease(env)}/build/daemon/indexer-main.js`, 'throw new Error("bad build");');
    await expectFailure('bad build');
    // The migration is committed, and the indexer then fails.
    installRelease(env, 'ALTER TABLE entries RENAME TO renamed');
    await expectFailure('no such table');
    replaceInFile(
      `${installRelease(env)}/build/daemon/fuse-server-main.js`,
      /^/,
      'if (process.send) process.exit(7);',
    );
    await expectFailure('the FUSE server exited (status 7)');
    env.writeConfig('no-such-key = 1\n');
    await expectFailure('key no-such-key');
    env.writeConfig('settle = 0\n');
    rmSync(env.nodePath);
    await expectFailure('ENOENT');
  });
  expect(failures).toEqual([]);
  const lateMovie = env.writeSourceFile('Late.2002.mkv', 100);
  await expect.poll(() => isServedCorrectly(env, lateMovie)).toBe(true);

  symlinkSync(process.execPath, env.nodePath);
  installRelease(env);
  expect(await env.runCli('restart')).toContain('as 9.0.0');
  expect(await daemon.stop()).toBe(0);
  expect(env.listMountPoints()).toEqual([]);
});

test('a writer reads back what it wrote during a restart', async () => {
  const { env } = await mountInstallation(['--writable']);
  const script = `cd "$0"; echo busy; count=0
    until [ -e "$1" ]; do
      count=$((count + 1)); echo $count > new.tmp; mv new.tmp "$2"; [ "$(cat "$2")" = $count ]; rm "$2"
    done`;
  const directory = env.resolveMountPath('Movies/Heat (1995)');
  const writer = await env
    .startProcess(['sh', '-ec', script, directory, env.resolvePath('stop'), 'Heat (1995).en.srt'])
    .waitForOutput('busy');
  await env.runCli('restart');
  await env.runCli('restart');
  env.writeFile('stop', '');
  expect({ status: await writer.exited, output: writer.output }).toEqual({ status: 0, output: 'busy\n' });
});

test('a service user keeps its capability, and cannot restart into code that it may change', async () => {
  const env = createMountEnvironment();
  const movie = env.writeSourceFile('Heat.1995.mkv', 100);
  await switchToUnprivilegedUser(env);
  env.commandPrefix.push(...getCapabilityFlags('midfs.service'));
  await env.mountAndScan();
  expect((await env.tryCli('restart')).stderr).toContain(
    `${env.rootDirectory} is writable by the daemon's user`,
  );

  chownSync(env.rootDirectory, 0, 0);
  expect(await env.runCli('restart')).toContain('reads use passthrough');
  expect(readFileSync(`/proc/${await env.getPid('librarian')}/status`, 'utf8')).toMatch(/^CapPrm:\s+0+$/m);
  expect(await isServedCorrectly(env, movie)).toBe(true);
});

test('a daemon without a mount restarts, and a missing daemon is reported', async () => {
  const env = createMountEnvironment();
  expect(await env.tryCli('restart')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^midfs: no daemon is running.*\n$/),
  });
  await env.startDaemon('serve', env.sourceDirectory, '--http', '127.0.0.1:0');
  const { pids } = await env.getStatus();
  for (const output of await Promise.all([env.runCli('restart'), env.runCli('restart')]))
    expect(output).toContain('running with no mount');
  expect((await env.getStatus()).pids).toEqual({
    ...pids,
    librarian: expect.toSatisfy((pid) => pid !== pids.librarian),
  });
});
