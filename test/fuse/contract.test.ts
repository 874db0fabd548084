import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { cidOf } from '../../src/hashing/cid.js';
import { type BackgroundProcess, MIB, mountTmpfs, TestEnvironment } from '../support/index.ts';
import {
  buildProbeCommand,
  computeSha256,
  getMoviePath,
  isServedCorrectly,
  tryReadFile,
} from '../support/mount-fixtures.ts';
import { switchToUnprivilegedUser } from '../support/namespaces.ts';

const FRONTENDS = [
  { frontend: 'passthrough', flags: [], copyingBecause: null },
  { frontend: 'copying', flags: ['--no-passthrough'], copyingBecause: /turned off/ },
  { frontend: 'an unprivileged user', flags: [], isUnprivileged: true, copyingBecause: /CAP_SYS_ADMIN/ },
  { frontend: 'fuse-native', flags: ['--driver', 'fuse-native'], copyingBecause: /fuse-native/ },
];

const MOVIE_SIZE = 3 * MIB + 123;
const OFFSET_ABOVE_4_GIB = 5 * 2 ** 30 + 1;

describe.each(FRONTENDS)('a mount with $frontend', ({ flags, isUnprivileged, copyingBecause }) => {
  let env: TestEnvironment;
  let daemon: BackgroundProcess;
  let [source, moviePath, clip, nativePath, sha256] = ['', '', '', '', ''];
  const runJsonCommand = async (command: string[]) => JSON.parse(await env.runCommand(command));

  beforeAll(async () => {
    env = new TestEnvironment();
    source = env.writeSourceFile('Heat.1995.mkv', MOVIE_SIZE);
    moviePath = getMoviePath(env, 'Heat.1995.mkv');
    sha256 = await computeSha256(env, source);
    clip = `${env.sourceDirectory}/Alien.1979.mp4`;
    const inputArgs = ['testsrc=d=6:s=160x120:r=10', 'sine=d=6'].flatMap((name) => [
      '-f',
      'lavfi',
      '-i',
      name,
    ]);
    await env.runCommand(['ffmpeg', '-v', 'error', ...inputArgs, '-g', '10', clip]);

    const sparseFd = openSync(`${env.createDirectory('sparse')}/Long.2002.mkv`, 'w');
    writeSync(sparseFd, 'the far end', OFFSET_ABOVE_4_GIB);
    closeSync(sparseFd);
    // The sparse source is declared remote, because hashing its 5 GiB would dominate the run time.
    env.writeConfig(
      `settle = 0\n[[sources]]\npath = "${env.sourceDirectory}"\n[[sources]]\npath = "${env.rootDirectory}/sparse"\nkind = "remote"\n`,
    );

    const nativeDirectory = env.createDirectory('native');
    mountTmpfs(nativeDirectory);
    nativePath = env.writeFile('native/Heat (1995)/Heat (1995).mkv', readFileSync(source));
    await env.runCommand(['chmod', '444', nativePath]);
    await env.runCommand(['mount', '-o', 'remount,ro', nativeDirectory]);
    if (isUnprivileged) await switchToUnprivilegedUser(env);
    daemon = await env.mountAndScan(flags, []);
  });

  afterAll(() => env[Symbol.asyncDispose]());

  test('serves the correct content, and reports its read mode', async () => {
    expect(await isServedCorrectly(env, source)).toBe(true);
    const status = await env.getStatus();
    expect(status.passthrough).toBe(copyingBecause === null);
    expect(status.copyingBecause).toEqual(copyingBecause && expect.stringMatching(copyingBecause));
  });

  test('returns the same results and errnos as a read-only native directory', async () => {
    const [actual, expected] = await Promise.all(
      [moviePath, nativePath].map((path) => runJsonCommand(buildProbeCommand(env, 'run_system_calls', path))),
    );
    expect(actual).toEqual(expected);
    expect(actual).toMatchObject({
      read: sha256,
      create: 'EROFS',
      'open to write': 'EROFS',
      unlink: 'EROFS',
    });
  });

  test('lets ffmpeg decode after a seek', async () => {
    const hashFrames = (path: string) =>
      env.runCommand(['ffmpeg', '-v', 'error', '-ss', '4', '-i', path, '-f', 'framemd5', '-']);
    const [actual, expected] = await Promise.all([getMoviePath(env, 'Alien.1979.mp4'), clip].map(hashFrames));
    expect(actual).toBe(expected);
    expect(actual?.match(/^0,/gm)).toHaveLength(20);
  });

  test('lets mpv play from a seek position to the end', async () => {
    const options = ['--no-config', '--vo=null', '--no-audio', '--untimed', '--start=4'];
    const messageOption = `--term-playing-msg=from $\{=time-pos}`;
    const output = await env.runCommand([
      'mpv',
      ...options,
      messageOption,
      getMoviePath(env, 'Alien.1979.mp4'),
    ]);
    expect(output).toMatch(/from 4\.0.*End of file/s);
  });

  test('serves 50 concurrent opens of one file, and leaks no handle', async () => {
    expect(await runJsonCommand(buildProbeCommand(env, 'open_concurrently', moviePath, '50'))).toEqual(
      Array(50).fill(sha256),
    );
    await expect.poll(() => env.getStatus()).toMatchObject({ handles: 0, backingIds: 0 });
  });

  test('supports mmap', async () => {
    expect(await runJsonCommand(buildProbeCommand(env, 'hash_mappings', moviePath))).toEqual([
      sha256,
      sha256,
    ]);
  });

  test('reads beyond 4 GiB', async () => {
    const path = `${env.mountPoint}/Incomplete/sparse/Long.2002.mkv`;
    expect(await env.runCommand(['stat', '-c', '%s', path])).toBe(String(OFFSET_ABOVE_4_GIB + 11));
    expect(
      await env.runCommand(buildProbeCommand(env, 'read_at', path, String(OFFSET_ABOVE_4_GIB + 4), '100')),
    ).toBe('far end');
  });

  test('exposes the hashes as extended attributes, and resolves them in .by-id', async () => {
    const id = (await env.runCli('hash', source)).split(' ')[0];
    await expect
      .poll(async () => (await env.runCommand(['getfattr', '-d', moviePath])).split('\n').slice(1))
      .toEqual([`user.midfs.id="${id}"`, `user.midfs.sha256="${sha256}"`]);
    expect(
      await runJsonCommand(buildProbeCommand(env, 'query_xattr_size', moviePath, 'user.midfs.sha256')),
    ).toEqual([64, 'ERANGE']);
    for (const cid of [id, cidOf('sha256', sha256)])
      expect(await computeSha256(env, `${env.mountPoint}/.by-id/${cid}`)).toBe(sha256);
    expect(await tryReadFile(env, `${env.mountPoint}/.by-id/${cidOf('sha256', '0'.repeat(64))}`)).toBe(
      'ENOENT',
    );
    expect(await env.runCommand(['ls', '-A', env.mountPoint])).toBe('Incomplete\nMovies');
    expect(await env.runCommand(['ls', '-A', `${env.mountPoint}/.by-id`])).toBe('');
  });

  test('reports the library size in statfs', async () => {
    const { bytes } = await env.getStatus();
    const expected = `${Math.ceil(bytes / 4096)} 4096 0 3 255`;
    expect(await env.runCommand(['stat', '-f', '-c', '%b %S %a %c %l', env.mountPoint])).toBe(expected);
  });

  test('invalidates a negative lookup when the file is added', async () => {
    expect(await tryReadFile(env, getMoviePath(env, 'Late.2003.mkv'))).toBe('ENOENT');
    const addedFile = env.writeSourceFile('Late.2003.mkv', 1000);
    await env.runCli('scan');
    expect(await isServedCorrectly(env, addedFile)).toBe(true);
  });

  test('exits with status 0 when it is unmounted', async () => {
    await env.runCli('unmount', env.mountPoint);
    expect(await daemon.exited).toBe(0);
    expect(await env.runCommand(['ls', '-A', env.mountPoint])).toBe('');
  });
});
