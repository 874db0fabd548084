import { chmodSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { createMountEnvironment, type TestEnvironment } from '../support/index.ts';
import { getMoviePath, tryReadFile } from '../support/mount-fixtures.ts';
import { AS_NOBODY, NOBODY_ID } from '../support/namespaces.ts';

const tryReadAsNobody = (env: TestEnvironment, source: string) =>
  tryReadFile(env, getMoviePath(env, source), AS_NOBODY);

test('a symlink is not followed, even if it replaces a path after the scan', async () => {
  const env = createMountEnvironment();
  env.writeConfig('watch = false');
  symlinkSync(env.writeFile('outside/secret.mkv', 100), `${env.sourceDirectory}/Linked.1999.mkv`);
  const file = env.writeSourceFile('File.2000.mkv', 100);
  env.writeSourceFile('directory/Nested.2001.mkv', 100);
  await env.mountAndScan();
  await env.runCli('scan', '--full');
  expect(await env.runCommand(['ls', `${env.mountPoint}/Movies`])).toBe('File (2000)\nNested (2001)');

  // The indexer is suspended, so that the errors come from the check at open and not from a scan.
  const indexerPid = await env.getPid('librarian');
  process.kill(indexerPid, 'SIGSTOP');
  for (const path of [file, `${env.sourceDirectory}/directory`]) {
    renameSync(path, `${env.rootDirectory}/outside/${basename(path)}`);
    symlinkSync(`${env.rootDirectory}/outside/${basename(path)}`, path);
  }
  for (const name of ['File.2000.mkv', 'Nested.2001.mkv'])
    expect(await tryReadFile(env, getMoviePath(env, name))).toBe('ESTALE');
  process.kill(indexerPid, 'SIGCONT');
});

test('other users cannot access a mount without --allow-other', async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 100);
  await env.mountAndScan();
  expect(await tryReadAsNobody(env, source)).toBe('EACCES');
});

test.each(['kernel', 'fuse-native'])(
  '--allow-other with the %s driver never grants more access than the source',
  async (driver) => {
    const env = createMountEnvironment();
    env.writeConfig('watch = false');
    const publicFile = env.writeSourceFile('Open.2000.mkv', 100);
    const privateFile = env.writeSourceFile('Private.2001.mkv', 100);
    const fileInPrivateDirectory = env.writeSourceFile('closed/Hidden.2002.mkv', 100);
    chmodSync(privateFile, 0o600);
    chmodSync(`${env.sourceDirectory}/closed`, 0o700);
    await env.mountAndScan(['--allow-other', '--driver', driver]);
    const results = await Promise.all(
      [publicFile, privateFile, fileInPrivateDirectory].map((source) => tryReadAsNobody(env, source)),
    );
    expect(results).toEqual(['ok', 'ENOENT', 'ENOENT']);

    chmodSync(publicFile, 0o600);
    expect(await tryReadAsNobody(env, publicFile)).toBe('EACCES');
    chmodSync(privateFile, 0o644);
    await env.runCli('scan');
    await expect.poll(() => tryReadAsNobody(env, privateFile)).toBe('ok');
  },
);

test('a configured owner and modes override those of the source, and inotify events are still delivered', async () => {
  const env = createMountEnvironment();
  const sharingConfig = `allow-other = true\nuid = ${NOBODY_ID}\nfile-mode = "0400"\nfolder-mode = "0500"`;
  env.writeConfig(sharingConfig);
  const source = env.writeSourceFile('Private.2001.mkv', 100);
  chmodSync(source, 0o600);
  await env.mountAndScan();
  const modes = await env.runCommand([
    'stat',
    '-c',
    '%a %u',
    env.mountPoint,
    getMoviePath(env, 'Private.2001.mkv'),
  ]);
  expect(modes).toBe(`500 ${NOBODY_ID}\n400 ${NOBODY_ID}`);
  expect(await tryReadAsNobody(env, source)).toBe('ok');

  const watcher = await env
    .startProcess(['inotifywait', '-e', 'create', `${env.mountPoint}/Movies`])
    .waitForOutput('established');
  env.writeSourceFile('Late.2002.mkv', 100);
  await watcher.waitForOutput('CREATE,ISDIR Late (2002)');
});

test('of the child processes, only the FUSE server has CAP_SYS_ADMIN', async () => {
  const env = createMountEnvironment();
  await env.mountAndScan();
  const readCapabilities = async (role: 'server' | 'librarian') => {
    const status = readFileSync(`/proc/${await env.getPid(role)}/status`, 'utf8');
    return Number.parseInt(/^CapPrm:\s*(\w+)/m.exec(status)?.[1] ?? '', 16);
  };
  const [DAC_READ_SEARCH, SYS_ADMIN] = [1 << 2, 1 << 21];
  expect(await readCapabilities('server')).toBe(SYS_ADMIN | DAC_READ_SEARCH);
  expect(await readCapabilities('librarian')).toBe(DAC_READ_SEARCH);
});
