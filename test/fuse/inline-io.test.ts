import { chownSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createEnvironment, generateBytes, MIB, mountFileSystem } from '../support/index.ts';
import {
  getMoviePath,
  holdFileOpen,
  isServedCorrectly,
  mountSuspendableDisk,
  READ_MODES,
  tryReadFile,
} from '../support/mount-fixtures.ts';
import { NOBODY_ID } from '../support/namespaces.ts';

const MOVIE = 'Heat.1995.mkv';

/** With 1 KiB blocks and no extents, each 256 KiB of a file has its own block map, which a read must load. */
async function createDiskImage(env, files, ownerId = 0) {
  const directory = env.createDirectory('image-content', files);
  for (const name of Object.keys(files)) chownSync(`${directory}/${name}`, ownerId, ownerId);
  const image = env.writeFile('images/disk.img', '');
  await env.runCommand(['mkfs.ext2', '-q', '-b', '1024', '-d', directory, image, '32M']);
  return image;
}

const dropPageCache = (env, path) => env.runCommand(['dd', `if=${path}`, 'iflag=nocache', 'count=0']);

async function mountDiskWithMovie(flags) {
  const env = createEnvironment();
  env.writeConfig('watch = false\nprobe = false\nfull-hash = "never"\n');
  const image = await createDiskImage(env, { [MOVIE]: 2 * MIB });
  mountFileSystem(env.sourceDirectory, '-t', 'ext4', '-o', 'loop', image);
  rmSync(env.resolveSourcePath('lost+found'), { recursive: true });
  await env.mountAndScan(flags);
  const source = env.resolveSourcePath(MOVIE);
  // The first open on a mount is a worker's, which finds out that the file system is local.
  expect(await isServedCorrectly(env, source)).toBe(true);
  return { env, source, movie: getMoviePath(env, MOVIE) };
}

test('a cached file is opened and read with no system call in a worker', async () => {
  const { env, source, movie } = await mountDiskWithMovie(['--no-passthrough']);
  await dropPageCache(env, movie);
  const [pid, traceFile] = [await env.getPid('server'), env.resolvePath('trace')];
  const traceOptions = ['-fy', '-e', 'trace=openat,openat2,pread64,preadv2', '-o', traceFile];
  const tracer = await env
    .startProcess(['strace', ...traceOptions, '-p', `${pid}`])
    .waitForOutput('attached');
  expect(await isServedCorrectly(env, source)).toBe(true);
  await tracer.stop();

  const calls = readFileSync(traceFile, 'utf8')
    .split('\n')
    .filter((line) => line.includes(MOVIE));
  const threadsAndNames = new Set(calls.map((line) => line.split(/[ (]+/, 2).join(' ')));
  expect(threadsAndNames).toEqual(new Set([`${pid} openat2`, `${pid} preadv2`]));
});

test('a file that is only partly cached is read completely', async () => {
  const { env, source, movie } = await mountDiskWithMovie(['--no-passthrough']);
  await dropPageCache(env, movie);
  await env.runCommand([
    'dd',
    `if=${source}`,
    'iflag=nocache',
    'bs=4k',
    'skip=100',
    'count=50',
    'of=/dev/null',
  ]);
  const served = await env.runCommand(['sha256sum', movie]);
  expect(served.slice(0, 64)).toBe((await env.runCommand(['sha256sum', source])).slice(0, 64));
});

const REPLACEMENTS = {
  'rewritten with the same size and mtime': (env) => env.writeSourceFile(MOVIE, 2 * MIB),
  'replaced by another file': (env, source) => renameSync(env.writeSourceFile('other', 2 * MIB), source),
  'replaced by a link to itself': (env, source) => {
    renameSync(source, env.resolveSourcePath('moved'));
    symlinkSync('moved', source);
  },
};

test.each(READ_MODES.flatMap((mode) => Object.keys(REPLACEMENTS).map((change) => ({ ...mode, change }))))(
  'with $mode, a cached file that is $change is not served',
  async ({ flags, change }) => {
    const { env, source, movie } = await mountDiskWithMovie(flags);
    // Otherwise the catalog would follow the change as soon as the FUSE server reports it.
    const indexerPid = await env.getPid('librarian');
    process.kill(indexerPid, 'SIGSTOP');
    REPLACEMENTS[change](env, source);
    const result = await tryReadFile(env, movie).finally(() => process.kill(indexerPid, 'SIGCONT'));
    expect(result).toBe('ESTALE');
  },
);

test.each(READ_MODES)(
  'with $mode, a file replaced between two immediate opens is not served',
  async ({ flags }) => {
    const { env, source, movie } = await mountDiskWithMovie(flags);
    const indexerPid = await env.getPid('librarian');
    process.kill(indexerPid, 'SIGSTOP');
    const script =
      'import os, sys; _, movie, new, old = sys.argv; open(movie).close(); os.rename(new, old); open(movie)';
    const command = ['python3', '-c', script, movie, env.writeSourceFile('other', 2 * MIB), source];
    const { stderr } = await env.tryCommand(command).finally(() => process.kill(indexerPid, 'SIGCONT'));
    expect(stderr).toContain('Stale file handle');
  },
);

test('a second open of a file that is rewritten while open is checked', async () => {
  const { env, movie } = await mountDiskWithMovie([]);
  await holdFileOpen(env, movie);
  const indexerPid = await env.getPid('librarian');
  process.kill(indexerPid, 'SIGSTOP');
  env.writeSourceFile(MOVIE, 2 * MIB);
  expect(await tryReadFile(env, movie).finally(() => process.kill(indexerPid, 'SIGCONT'))).toBe('ESTALE');
});

// The kernel tells only an owner which pages are cached, so the other case can block the serving thread.
test.each([
  { owner: 'the daemon', ownerId: 0 },
  { owner: 'another user', ownerId: NOBODY_ID },
])('a hung block device with files of $owner stalls only its own files', async ({ ownerId }) => {
  const env = createEnvironment({ 'Alien.1979.mkv': MIB });
  env.writeConfig('probe = false\nfull-hash = "never"\n');
  const content = generateBytes(MOVIE, 16 * MIB);
  await createDiskImage(env, { [MOVIE]: content }, ownerId);
  const device = await mountSuspendableDisk(env, env.resolvePath('images'), env.resolvePath('device'));
  const disk = env.resolvePath('disk');
  const mountDisk = () =>
    mountFileSystem(disk, '-t', 'ext4', '-o', 'loop,ro', env.resolvePath('device/disk.img'));
  mountDisk();
  await env.scanSource(disk);
  // A new mount has none of the block maps that the scan loaded.
  await env.runCommand(['umount', disk]);
  mountDisk();
  const daemon = await env.mountAndScan(['--no-passthrough'], [env.sourceDirectory, disk]);
  const readBlock = (index) =>
    env.runCommand([
      'sh',
      '-c',
      `dd if="$0" bs=4k skip=${index} count=1 status=none | base64 -w0`,
      getMoviePath(env, MOVIE),
    ]);
  const getBlock = (index) => content.subarray(index * 4096, (index + 1) * 4096).toString('base64');
  expect(await readBlock(0)).toBe(getBlock(0));

  device.process.kill('SIGSTOP');
  let isReadFinished = false;
  const read = readBlock(3000).finally(() => {
    isReadFinished = true;
  });
  await expect
    .poll(() => env.runCommand(['ps', '-C', 'dd', '-o', 'stat=,args=']).catch(String))
    .toMatch(new RegExp(`D.* dd if=${RegExp.escape(env.mountPoint)}`));
  expect(await isServedCorrectly(env, env.resolveSourcePath('Alien.1979.mkv'))).toBe(true);
  expect(isReadFinished).toBe(false);
  device.process.kill('SIGCONT');
  expect(await read).toBe(getBlock(3000));
  if (ownerId === 0) expect(daemon.output).not.toContain('restarting');
});

test('reads through a worker complete when no timer ever fires in the FUSE server', async () => {
  const env = createEnvironment();
  const source = env.writeFile(`disk/${MOVIE}`, 2 * MIB);
  await mountSuspendableDisk(env, env.resolvePath('disk'), env.sourceDirectory);
  const preload = env.writeFile(
    'disable-timers.cjs',
    `if (process.title.includes('server')) {
       const { setTimeout } = globalThis;
       globalThis.setTimeout = globalThis.setInterval = () => setTimeout(() => {}, 2 ** 30);
       console.error('timers are disabled');
     }`,
  );
  env.variables.NODE_OPTIONS = `--require ${preload}`;
  const daemon = await env.mountAndScan(['--no-passthrough', '--full-hash', 'never']);
  expect(daemon.output).toContain('timers are disabled');
  expect(await isServedCorrectly(env, source)).toBe(true);
});
