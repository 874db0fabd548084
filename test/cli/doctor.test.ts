import { chmodSync, closeSync, existsSync, openSync, rmSync, writeSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkKernel } from '../../src/cli/doctor/mount-requirements.js';
import { createMountEnvironment, parseJsonLines, type TestEnvironment } from '../support/index.ts';
import { mountSuspendableDisk } from '../support/mount-fixtures.ts';
import { enterNamespace, switchToUnprivilegedUser } from '../support/namespaces.ts';

/** Runs `midfs doctor`, and returns one line per finding: `fault device: cause => fix`. */
async function runDoctor(env: TestEnvironment, ...args: string[]) {
  const { status, stdout } = await env.tryCli('doctor', '--json', ...args);
  const findings = parseJsonLines(stdout);
  for (const finding of findings) expect(finding.fix === null, finding.detail).toBe(finding.status === 'ok');
  expect(status).toBe(findings.some((finding) => finding.status === 'fault') ? 1 : 0);
  return findings
    .map(({ status, check, detail, fix }) => `${status} ${check}: ${detail} => ${fix}`)
    .join('\n');
}

test('a healthy system has no fault before or after mounting, and doctor creates nothing', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('Heat.1995.mkv', 100);
  expect(await env.runCli('doctor', env.mountPoint)).toMatch(/^ok +mountpoint .* will be created$/m);
  expect([existsSync(env.stateDirectory), existsSync(env.mountPoint)]).toEqual([false, false]);

  await env.mountAndScan();
  const report = await runDoctor(env);
  expect(report).not.toMatch(/^fault/m);
  for (const check of [
    'catalog: intact',
    'daemon: running',
    'passthrough',
    'namespace',
    'mountpoint',
    'source',
  ])
    expect(report).toContain(`ok ${check}`);
});

test('an unprivileged user is shown every condition that would prevent a mount', async () => {
  const env = createMountEnvironment();
  env.writeConfig('allow-other = true');
  const fusermountPath = env.writeFile('bin/fusermount3', '');
  chmodSync(fusermountPath, 0o755);
  env.variables.PATH = `${env.rootDirectory}/bin:${env.variables.PATH}`;
  env.createDirectory('state/midfs');
  await switchToUnprivilegedUser(env, '600');
  env.commandPrefix.push('--no-new-privs');
  const report = await runDoctor(env, env.sourceDirectory);
  expect(report).toMatch(/fault device: .* => .*chmod 666/);
  expect(report).toMatch(/fault fusermount: .*not setuid root => .*chmod u\+s/);
  expect(report).toMatch(/fault privileges: NoNewPrivileges .* => remove it/);
  expect(report).toMatch(/fault allow-other: .*user_allow_other/);
  expect(report).toMatch(/warning passthrough: .* => .*CAP_SYS_ADMIN/);
  expect(report).toMatch(/fault state: .*EACCES/);
  expect(report).toMatch(/fault mountpoint: .*EACCES/);
});

test('NoNewPrivileges prevents a mount, and the mount error names it', async () => {
  const env = createMountEnvironment();
  await switchToUnprivilegedUser(env);
  expect(await runDoctor(env)).toMatch(/ok device.*\nok fusermount.*\nok privileges.*\nwarning allow-other/);
  env.commandPrefix.push('--no-new-privs');
  expect((await env.tryCli('mount', env.sourceDirectory, env.mountPoint)).stderr).toContain(
    'NoNewPrivileges is set',
  );
});

test('a private mount namespace is detected from inside and from the host', async () => {
  const env = createMountEnvironment();
  await enterNamespace(env, 'true');
  expect(await runDoctor(env, env.mountPoint)).toMatch(
    /fault namespace: this process .* => remove PrivateTmp/,
  );
  const { process: supervisor } = await env.startMount();
  env.commandPrefix = [];
  expect(env.listMountPoints()).toEqual([]);
  expect(await runDoctor(env)).toContain(`fault namespace: the daemon (process ${supervisor.pid})`);
});

test('a namespace whose mounts propagate to the host is not a fault', async () => {
  const env = createMountEnvironment();
  await env.runCommand(['mount', '-t', 'tmpfs', '--make-shared', 'tmpfs', env.createDirectory('shared')]);
  env.commandPrefix = ['unshare', '-m', '--propagation=unchanged'];
  expect(await runDoctor(env, `${env.rootDirectory}/shared/mnt`)).toContain('ok namespace');
});

test('a dead mount is a fault, and the suggested fix works', async () => {
  const env = createMountEnvironment();
  const mountScript =
    'mount -i -t fuse.midfs -o fd=3,rootmode=40000,user_id=0,group_id=0 "$0" "$1" 3<>/dev/fuse';
  await env.runCommand(['sh', '-c', mountScript, env.stateDirectory, env.createDirectory('mnt')]);
  expect(await runDoctor(env)).toContain(
    `fault dead-mount: ${env.mountPoint} is a dead mount => run "midfs unmount`,
  );
  await env.runCli('unmount', env.mountPoint);
  expect(await runDoctor(env, env.mountPoint)).toContain('ok mountpoint');
});

test('hung and missing sources are faults, and do not block doctor', async () => {
  const env = createMountEnvironment();
  env.writeFile('disk/Heat.1995.mkv', 100);
  const [hungSource, missingSource] = [env.createDirectory('hung'), env.createDirectory('gone')];
  const disk = await mountSuspendableDisk(env, `${env.rootDirectory}/disk`, hungSource);
  await env.runCli('scan', hungSource, missingSource, env.sourceDirectory);
  rmSync(missingSource, { recursive: true });
  disk.process.kill('SIGSTOP');
  const report = await runDoctor(env);
  expect(report).toContain(`fault source: ${hungSource} timed out after 5 s`);
  expect(report).toContain(`fault source: ${missingSource} is offline: no such file`);
});

test('low limits, a missing ffprobe, a world-readable secret and a corrupt catalog are detected', async () => {
  const env = createMountEnvironment();
  env.writeSourceFile('a/b/Heat.1995.mkv', 100);
  await env.runCli('scan', env.sourceDirectory);
  env.writeConfig('[[hooks]]\ntype = "plex"\nurl = "http://127.0.0.1:1"\ntoken = "secret"');
  await enterNamespace(
    env,
    `mount --bind ${env.writeFile('limit', '2\n')} /proc/sys/fs/inotify/max_user_watches`,
  );
  env.commandPrefix.push('env', `PATH=${env.createDirectory('bin')}`);
  const report = await runDoctor(env);
  expect(report).toMatch(
    /warning inotify: max_user_watches is 2, for 3 directories.* => .*max_user_watches=16/,
  );
  expect(report).toMatch(/warning ffprobe: .* => install ffmpeg/);
  expect(report).toMatch(/warning config: .*contains a secret.* => run "chmod o-r/);

  const catalogFd = openSync(`${env.stateDirectory}/catalog.db`, 'r+');
  writeSync(catalogFd, Buffer.alloc(4096, 0xff), 0, 4096, 20 * 4096);
  closeSync(catalogFd);
  env.writeConfig('setle = 1');
  env.writeFile('mnt/stray', '');
  const secondReport = await runDoctor(env, env.mountPoint);
  expect(secondReport).toMatch(/fault catalog: .*is damaged => move it aside/);
  expect(secondReport).toMatch(/fault config: .*key setle/);
  expect(secondReport).toMatch(/fault mountpoint: .*is not empty/);
});

test('a state directory that is nearly full, or on a network file system, is a fault', async () => {
  const env = createMountEnvironment();
  await env.runCommand([
    'mount',
    '-t',
    'tmpfs',
    '-o',
    'size=1m',
    'tmpfs',
    env.createDirectory('state/midfs'),
  ]);
  expect(await runDoctor(env)).toMatch(/fault state: .*only 1.05 MB free/);
  await env.runCommand(['umount', env.stateDirectory]);
  await env.runCommand(['bindfs', '-o', 'subtype=sshfs', env.sourceDirectory, env.stateDirectory]);
  expect(await runDoctor(env)).toContain('network file system (fuse.sshfs)');
});

test('passthrough and request resending require Linux 6.9', () => {
  const versions = ['5.15.0-91-generic', '6.8.12', '6.9.0', '6.12.4-amd64', '10.0.1'];
  expect(versions.map((version) => checkKernel(version).status).join()).toBe('warning,warning,ok,ok,ok');
});
