import { expect, test } from 'vitest';
import { createMountEnvironment, generateBytes, MIB } from '../support/index.ts';
import { isServedCorrectly, mountSuspendableDisk } from '../support/mount-fixtures.ts';

const FILE_COUNT = 300;

/** Opens every file. After a line of input, it starts a readahead of each, and then compares each in a thread. */
const READ_ALL = `
import concurrent.futures, glob, os, sys
paths = sorted(glob.glob(sys.argv[1] + '/Movies/Slow*/*'))
fds = [os.open(path, os.O_RDONLY) for path in paths]
print('open', flush=True)
input()
for fd in fds: os.posix_fadvise(fd, 0, 0, os.POSIX_FADV_WILLNEED)
print('requested', flush=True)
with concurrent.futures.ThreadPoolExecutor(len(fds)) as pool:
    contents = list(pool.map(lambda fd: os.read(fd, 65536), fds))
expected = [open(path, 'rb').read() for path in sorted(glob.glob(sys.argv[2] + '/*'))]
print('equal' if contents == expected else 'different', len(contents), 'done', flush=True)`;

test('the readaheads of a hung source block no other source, and its reads complete once it recovers', async () => {
  const env = createMountEnvironment();
  const hungSource = env.createDirectory('hung');
  for (let index = 0; index < FILE_COUNT; index++) {
    const name = `Slow${String.fromCharCode(97 + index / 26, 97 + (index % 26))}.2000.mkv`;
    env.writeFile(`disk/${name}`, generateBytes(name, 16 * 1024));
  }
  const healthyFile = env.writeSourceFile('Heat.1995.mkv', MIB);
  const disk = await mountSuspendableDisk(env, env.resolvePath('disk'), hungSource);
  await env.mountAndScan(['--no-passthrough', '--full-hash', 'never'], [env.sourceDirectory, hungSource]);
  // The kernel lowers the limit like this for a mount without privileges.
  const minor = Number(await env.runCommand(['stat', '-c', '%Ld', env.mountPoint]));
  const controlDirectory = env.createDirectory('fusectl');
  await env.runCommand([
    'unshare',
    '-m',
    'sh',
    '-c',
    `mount -t fusectl none "$0" && echo 128 > "$0/${minor}/max_background"`,
    controlDirectory,
  ]);

  const reader = await env
    .startProcess(['python3', '-c', READ_ALL, env.mountPoint, env.resolvePath('disk')])
    .waitForOutput('open\n');
  disk.process.kill('SIGSTOP');
  try {
    reader.process.stdin.write('\n');
    await reader.waitForOutput('requested');
    expect(await isServedCorrectly(env, healthyFile)).toBe(true);
  } finally {
    disk.process.kill('SIGCONT');
  }
  await reader.waitForOutput('done');
  expect(reader.output).toContain(`equal ${FILE_COUNT}`);
});
