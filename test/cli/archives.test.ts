import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { runMktorrent } from '../hashing/torrent-tools.ts';
import { startServer } from '../http/client.ts';
import {
  createEnvironment,
  flipByte,
  generateLargeContent,
  generateMediaFile,
  UNSAMPLED_OFFSET,
} from '../support/index.ts';
import { buildRarSet } from '../support/rar.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const MEMBER = 'Heat.1995.rar/Heat.1995.mkv';

test('a member is hashed, probed, verified, matched, and served over HTTP with a thumbnail', async () => {
  const movie = await generateMediaFile(
    'mkv',
    'testsrc=duration=6:rate=5:size=192x144',
    '-c:v',
    'rawvideo',
    '-pix_fmt',
    'yuv420p',
  );
  const env = createEnvironment(
    buildRarSet('Heat.1995', { 'Heat.1995.mkv': movie }, { volumeBytes: 50_000 }),
  );
  const [memberPath, unpackedPath] = [
    env.resolveSourcePath(MEMBER),
    env.writeFile('unpacked/Heat.mkv', movie),
  ];
  const sha256 = hash('sha256', movie);
  await env.scanSource('--full');

  for (const target of [memberPath, env.resolveSourcePath('Heat.1995.r07')])
    expect(await env.runCliJson('info', target)).toMatchObject([
      { path: HEAT, hashes: { sha256 }, properties: { duration: '6', 'video/width': '192' } },
    ]);
  expect(await env.runCliJson('verify')).toEqual([{ path: memberPath, status: 'ok', sha256 }]);
  expect(await env.runCli('checksums', '--tree')).toBe(`${sha256}  ${HEAT}\n`);
  const torrentPath = env.writeFile('heat.torrent', runMktorrent(unpackedPath));
  expect(await env.runCliJson('match', torrentPath)).toMatchObject([
    { status: 'certain', source: memberPath },
  ]);

  const client = await startServer(env);
  const { id } = await client.getItem(HEAT);
  expect(await env.runCli('hash', unpackedPath)).toContain(id);
  const response = await client.request(`/content/${id}`, { headers: { range: 'bytes=49000-160000' } });
  expect(response.bytes.equals(movie.subarray(49_000, 160_001))).toBe(true);
  expect((await client.request(`/thumbnails/${id}`)).headers['content-type']).toBe('image/jpeg');
});

test('verify reports a member that does not match the CRC in its archive', async () => {
  const volume = buildRarSet('a', { 'Heat.1995.mkv': generateLargeContent('heat') })['a.rar'];
  const env = createEnvironment({ 'a.rar': flipByte(volume, UNSAMPLED_OFFSET) });
  await env.scanSource();
  const { status, stdout } = await env.tryCli('verify');
  expect([status, stdout]).toEqual([1, expect.stringMatching(/^wrong-crc32 .*a\.rar\/Heat\.1995\.mkv/)]);
  expect(await env.runCliJson('ls', '--skipped')).toMatchObject([
    { reason: 'archive', why: expect.stringContaining('is damaged') },
  ]);
});
