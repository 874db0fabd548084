import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import {
  createEnvironment,
  createMountEnvironment,
  generateBytes,
  generateMediaFile,
} from '../support/index.ts';
import { buildRarSet } from '../support/rar.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
let movie: Buffer;

beforeAll(async () => {
  // Raw video makes a large file quickly, with a key frame at each position.
  movie = await generateMediaFile(
    'mkv',
    'testsrc=duration=6:rate=10:size=192x144',
    '-c:v',
    'rawvideo',
    '-pix_fmt',
    'yuv420p',
  );
});

test.each([
  { format: 4, naming: 'old', volumeBytes: 10 },
  { format: 4, naming: 'parts', volumeBytes: 100 },
  { format: 5, naming: 'parts', volumeBytes: 100 },
] as const)('unar verifies and unpacks the test sets: RAR$format with $naming naming', async (options) => {
  const content = Buffer.from(generateBytes('text', 625).toString('hex'));
  const volumes = buildRarSet('set', { 'a.mkv': content }, options);
  const firstVolume = createEnvironment(volumes).resolveSourcePath(Object.keys(volumes)[0]);
  expect(await createEnvironment().runCommand(['unar', '-q', '-o', '-', firstVolume])).toBe(
    content.toString(),
  );
});

test.each([
  { driver: 'kernel', format: 4 },
  { driver: 'fuse-native', format: 5 },
] as const)(
  'mpv plays and seeks across RAR$format volumes through the $driver driver',
  async ({ driver, format }) => {
    const env = createMountEnvironment();
    const volumes = buildRarSet('Heat.1995', { 'Heat.1995.mkv': movie }, { format, volumeBytes: 300_001 });
    const volumePaths = Object.keys(volumes).map((path) => env.resolveSourcePath(path));
    env.writeSourceFiles(volumes);
    expect(await env.runCommand(['lsar', '-t', volumePaths[0]])).toMatch(/1 passed, 0 failed/);
    await env.mountAndScan(['--driver', driver]);

    const path = env.resolveMountPath(HEAT);
    const playFromSeek = (file) =>
      env.runCommand([
        'mpv',
        '--no-config',
        '--really-quiet',
        '--start=2',
        '--of=framemd5',
        '--ovc=rawvideo',
        '--o=-',
        file,
      ]);
    const frameHashes = await playFromSeek(path);
    expect(frameHashes.match(/^0,/gm)).toHaveLength(40);
    expect(frameHashes).toBe(await playFromSeek(env.writeFile('unpacked.mkv', movie)));
    expect(await env.runCommand(['sha256sum', path])).toContain(hash('sha256', movie));

    rmSync(volumePaths[3]);
    await expect.poll(async () => (await env.tryCommand(['sha256sum', path])).status).toBe(1);
  },
);
