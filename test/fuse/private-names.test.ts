import { chmodSync, chownSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createMountEnvironment, type TestEnvironment } from '../support/index.ts';
import { getMoviePath, holdFileOpen, mountSuspendableDisk, tryReadFile } from '../support/mount-fixtures.ts';
import { AS_NOBODY, NOBODY_ID } from '../support/namespaces.ts';

const [USER_ID, GROUP_ID] = [4001, 4002];
const AS_USER = ['setpriv', `--reuid=${USER_ID}`, `--regid=${USER_ID}`, `--groups=${GROUP_ID}`];

/** Returns the first word of each name at a depth of two, such as the title of a movie. */
async function listTitles(env: TestEnvironment, commandPrefix: string[] = []) {
  const find = ['find', env.mountPoint, '-mindepth', '2', '-maxdepth', '2', '-printf', '%f\n'];
  const names = (await env.runCommand(['env', '-C', '/', ...commandPrefix, ...find])).split('\n');
  return names
    .map((name) => name.split(' ')[0])
    .sort()
    .join(' ');
}

test.each(['kernel', 'fuse-native'])(
  'with --driver %s, each user sees only the names of readable files',
  async (driver) => {
    const env = createMountEnvironment();
    env.writeConfig('watch = false');
    const [, diary] = [
      'Heat.1995.mkv',
      'user/Diary.2020.mkv',
      'group/Family.2019.mkv',
      'unlistable/Guess.2018.mkv',
      'root/Owned.2017.mkv',
      'user/Journal.S01E01.mkv',
    ].map((path) => env.writeSourceFile(path));
    const setPermissions = (path: string, mode: number, uid = 0, gid = 0) => {
      chownSync(env.resolveSourcePath(path), uid, gid);
      chmodSync(env.resolveSourcePath(path), mode);
    };
    setPermissions('user', 0o700, USER_ID);
    setPermissions('group', 0o750, 0, GROUP_ID);
    setPermissions('unlistable', 0o711);
    setPermissions('root', 0o700);
    setPermissions('root/Owned.2017.mkv', 0o644, NOBODY_ID);
    await env.mountAndScan(['--allow-other', '--driver', driver]);
    const diaryPath = getMoviePath(env, diary);
    const id = await env.runCommand(['getfattr', '--only-values', '-n', 'user.midfs.id', diaryPath]);

    // The second round runs on whatever the first left in the kernel's caches.
    for (let round = 0; round < 2; round++) {
      expect(await listTitles(env)).toBe('Diary Family Guess Heat Journal Owned');
      expect(await listTitles(env, AS_NOBODY)).toBe('Heat');
      expect(await listTitles(env, AS_USER)).toBe('Diary Family Heat Journal');
      for (const path of [diaryPath, env.resolveMountPath(`.by-id/${id}`)]) {
        expect(await tryReadFile(env, path, AS_USER)).toBe('ok');
        expect(await tryReadFile(env, path, AS_NOBODY)).toBe('ENOENT');
      }
    }
    expect(await env.runCommand([...AS_NOBODY, 'ls', env.mountPoint])).toBe('Movies');
    expect(await tryReadFile(env, getMoviePath(env, 'Family.2019.mkv'), AS_USER)).toBe('ok');
  },
);

test('cached names follow changes of permissions, and a private name raises no inotify event', async () => {
  const env = createMountEnvironment();
  env.writeConfig('watch = false');
  env.writeSourceFile('Heat.1995.mkv');
  const diary = env.writeSourceFile('Diary.2020.mkv');
  const daemon = await env.mountAndScan(['--allow-other']);
  expect(await listTitles(env, AS_NOBODY)).toBe('Diary Heat');
  for (const [mode, titles, result] of [
    [0o600, 'Heat', 'ENOENT'],
    [0o644, 'Diary Heat', 'ok'],
  ] as const) {
    chmodSync(diary, mode);
    await env.runCli('scan');
    await expect.poll(() => listTitles(env, AS_NOBODY)).toBe(titles);
    expect(await listTitles(env)).toBe('Diary Heat');
    expect(await tryReadFile(env, getMoviePath(env, diary), AS_NOBODY)).toBe(result);
  }

  const watcher = await env
    .startProcess([...AS_NOBODY, 'inotifywait', '-m', '-e', 'create,delete', env.resolveMountPath('Movies')])
    .waitForOutput('established');
  const secret = env.writeSourceFile('Secret.2021.mkv');
  chmodSync(secret, 0o600);
  await env.runCli('scan');
  expect(await listTitles(env)).toBe('Diary Heat Secret');
  for (const path of [secret, diary]) {
    rmSync(path);
    await env.runCli('scan');
  }
  await watcher.waitForOutput('DELETE,ISDIR Diary');
  expect(watcher.output).not.toContain('Secret');
  expect(await listTitles(env, AS_NOBODY)).toBe('Heat');
  expect(daemon.output).not.toContain('failed');
});

test.each(['local', 'bindfs'])(
  'a chmod of any directory above a %s file applies to the next open',
  async (kind) => {
    const env = createMountEnvironment();
    env.writeConfig('watch = false');
    const home = env.createDirectory('home', kind === 'local' ? ['src/inner/Heat.1995.mkv'] : []);
    if (kind === 'bindfs')
      await mountSuspendableDisk(env, env.createDirectory('disk', ['src/inner/Heat.1995.mkv']), home);
    await env.mountAndScan(['--allow-other'], [`${home}/src`]);
    const path = getMoviePath(env, 'Heat.1995.mkv');
    // The second round shares the file that another process holds open.
    for (const directories of [[home, `${home}/src`], [`${home}/src/inner`]]) {
      for (const directory of directories) {
        expect(await tryReadFile(env, path, AS_NOBODY)).toBe('ok');
        chmodSync(directory, 0o700);
        expect(await tryReadFile(env, path, AS_NOBODY)).toBe('EACCES');
        chmodSync(directory, 0o755);
      }
      await holdFileOpen(env, path);
    }
    chownSync(home, 0, GROUP_ID);
    chmodSync(home, 0o750);
    expect(await tryReadFile(env, path, AS_NOBODY)).toBe('EACCES');
    expect(await tryReadFile(env, path, AS_USER)).toBe('ok');
  },
);
