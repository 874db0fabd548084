import { globSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createEnvironment, mountFuse } from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const RONIN = 'Movies/Ronin (1998)/Ronin (1998).mkv';

async function reloadDaemon(daemon): Promise<void> {
  const countReloads = () => daemon.output.split('reloaded the settings').length;
  const previousCount = countReloads();
  daemon.process.kill('SIGHUP');
  await expect.poll(countReloads).toBe(previousCount + 1);
}

test('a reload or an indexer restart hides only the sources that were removed from the config', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  const formatSource = (path: string) => `[[sources]]\npath = "${path}"\n`;
  env.writeConfig(formatSource(env.sourceDirectory));
  const daemon = await env.mountAndScan([], []);
  await env.runCli('scan', env.createDirectory('added', ['Ronin.1998.mkv']));

  await reloadDaemon(daemon);
  expect(await env.listPaths()).toEqual([HEAT, RONIN]);
  const indexerPid = await env.getPid('librarian');
  process.kill(indexerPid, 'SIGKILL');
  await expect.poll(() => env.getPid('librarian')).not.toBe(indexerPid);
  expect(await env.listPaths()).toEqual([HEAT, RONIN]);

  env.writeConfig(formatSource(env.createDirectory('empty')));
  await reloadDaemon(daemon);
  expect(await env.listPaths()).toEqual([RONIN]);
});

test('a hook that is added after all hooks were removed receives only later changes', async () => {
  const env = createEnvironment(['Old.1990.mkv']);
  const logPath = env.writeFile('hook.log', '');
  const formatHook = (script: string) => `[[hooks]]\ndebounce = 0\ncommand = ["sh", "-c", "${script}"]\n`;
  env.writeConfig(formatHook('cat > /dev/null'));
  const daemon = await env.mountAndScan();
  env.writeConfig('');
  await reloadDaemon(daemon);
  env.writeSourceFile('Heat.1995.mkv');
  await env.runCli('scan');

  env.writeConfig(formatHook(`cat >> ${logPath}`));
  await reloadDaemon(daemon);
  env.writeSourceFile('Ronin.1998.mkv');
  await expect.poll(() => readFileSync(logPath, 'utf8')).toContain(RONIN);
  expect(readFileSync(logPath, 'utf8')).not.toContain(HEAT);
});

test('new sources on a hung file system do not delay the registration of another source', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  env.variables.UV_THREADPOOL_SIZE = '1';
  await env.mountAndScan();
  const hungRoot = env.resolvePath('hung');
  const bindfs = await mountFuse(env, hungRoot, [
    'bindfs',
    '-f',
    env.createDirectory('backing', ['a/x.mkv']),
  ]);
  const indexerPid = await env.getPid('librarian');
  bindfs.process.kill('SIGSTOP');
  env.startProcess(env.buildCliCommand('scan', `${hungRoot}/a`));
  const listWaitChannels = () =>
    globSync(`/proc/${indexerPid}/task/*/wchan`).map((path) => readFileSync(path, 'utf8'));
  await expect.poll(() => listWaitChannels().join()).toMatch(/request_wait_answer|fuse/);

  await env.runCli('scan', env.createDirectory('added', ['Ronin.1998.mkv']));
  expect(await env.listPaths()).toEqual([HEAT, RONIN]);
});

test('files are indexed after the settle time when the system clock steps back', async () => {
  const env = createEnvironment();
  const offsetPath = env.writeFile('clock-offset', '+0');
  env.writeConfig('settle = 3\n');
  env.commandPrefix = [
    'env',
    `LD_PRELOAD=${globSync('/usr/lib/*/faketime/libfaketimeMT.so.1')[0]}`,
    `FAKETIME_TIMESTAMP_FILE=${offsetPath}`,
    'FAKETIME_NO_CACHE=1',
    'FAKETIME_DONT_FAKE_MONOTONIC=1',
    'NO_FAKE_STAT=1',
  ];
  await env.mountAndScan();
  env.commandPrefix = [];
  writeFileSync(env.resolveSourcePath('Heat.1995.mkv'), 'Heat');
  await expect
    .poll(async () => (await env.getStatus()).queues.settle + (await env.listPaths()).length)
    .toBeGreaterThan(0);
  renameSync(env.writeFile('new-offset', '-1h'), offsetPath);
  writeFileSync(env.resolveSourcePath('Ronin.1998.mkv'), 'Ronin');
  await expect.poll(() => env.listPaths()).toEqual([HEAT, RONIN]);
});
