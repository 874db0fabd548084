import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { deriveReadToken } from '../../src/config/token.js';
import { ReadAhead } from '../../src/storage/read-ahead.js';
import { flipByte, generateBytes, HEADER_OFFSET, MIB, runCommand } from '../support/index.ts';
import { type RecordedRequest, startMockServer } from '../support/mock-server.ts';
import { runEtcdctl, startEtcd } from './etcd.ts';
import { ALIEN, computeMidhashCid, computeQuickHashes, HEAT, LARGE_CONTENT } from './fixtures.ts';
import { TestHost, TOKEN, waitForSync } from './hosts.ts';

/** Larger than what the kernel and the read-ahead buffer hold after a read at offset 0. */
const LONG_CONTENT = generateBytes('long', 16 * MIB);
const computeSha256 = (bytes: Buffer) => hash('sha256', bytes);

const runFfmpeg = (...args: string[]) => runCommand(['ffmpeg', '-v', 'error', '-xerror', ...args]);

/** Writes the headers of a 206 response to `request`, and returns the requested range of `bytes`. */
function startRangeResponse({ headers }: RecordedRequest, response: ServerResponse, bytes: Buffer): Buffer {
  const [start = 0, end = 0] = headers.range?.match(/\d+/g)?.map(Number) ?? [];
  response.writeHead(206, {
    'content-range': `bytes ${start}-${end}/${bytes.length}`,
    'content-length': end - start + 1,
    etag: '"first"',
  });
  return bytes.subarray(start, end + 1);
}

/** Starts a mock of another host, which serves ranges of `bytes` as midfs does. */
const startMockPeer = (bytes: Buffer) =>
  startMockServer((request, response) => response.end(startRangeResponse(request, response, bytes)));

test("two mounts play each other's files", async () => {
  const etcd = await startEtcd();
  const [attic, den] = [new TestHost('attic', { 'Heat.1995.en.srt': 'Hello' }), new TestHost('den')];
  const [heat, alien] = [attic.resolveSourcePath('Heat.1995.mkv'), den.resolveSourcePath('Alien.1979.mkv')];
  const encodeVideo = (pattern: string, file: string) =>
    runFfmpeg('-f', 'lavfi', '-i', `${pattern}=d=2`, '-c:v', 'rawvideo', '-pix_fmt', 'yuv420p', file);
  await Promise.all([encodeVideo('testsrc', heat), encodeVideo('testsrc2', alien)]);
  await Promise.all([
    attic.joinCluster(etcd, { mount: true }),
    den.joinCluster(etcd, { mount: true, flags: ['--full-hash=never'] }),
  ]);
  const subtitle = HEAT.replace('.mkv', '.en.srt');
  for (const host of [attic, den]) await expect.poll(host.listMountPaths).toEqual([ALIEN, subtitle, HEAT]);
  await expect.poll(() => den.listFiles().find(({ path }) => path === HEAT)?.hashes.sha256).toBeDefined();

  const hashFrames = (file: string) => runFfmpeg('-ss', '0.5', '-i', file, '-f', 'framemd5', '-');
  expect(await hashFrames(den.resolveMountPath(HEAT))).toBe(await hashFrames(heat));
  expect(await hashFrames(attic.resolveMountPath(ALIEN))).toBe(await hashFrames(alien));
  expect(String(await den.readMountFile(subtitle))).toBe('Hello');

  const bytes = readFileSync(heat);
  expect(computeSha256(await den.readMountFile(`.by-id/${computeMidhashCid(bytes)}`))).toBe(
    computeSha256(bytes),
  );
  expect((await den.fetchContent(computeMidhashCid(bytes), { range: 'bytes=0-0' })).headers.get('etag')).toBe(
    `"${computeSha256(bytes)}"`,
  );
  expect((await den.fetchContent(computeMidhashCid(bytes), { 'midfs-local-only': '1' })).ok).toBe(false);

  // A new local copy is preferred, even if its name has no title.
  den.writeSourceFile('x.mkv', bytes);
  await expect.poll(() => den.listFiles().find(({ path }) => path === HEAT)?.copies).toHaveLength(2);
  await attic.daemon.stop();
  expect(computeSha256(await den.downloadContent(computeMidhashCid(bytes)))).toBe(computeSha256(bytes));
  expect(await den.listMountPaths()).toEqual([ALIEN, subtitle, HEAT]);
  await expect(den.readMountFile(subtitle)).rejects.toThrow('EIO');
});

test('a handle fails over only between copies with equal SHA-256', async () => {
  const etcd = await startEtcd();
  const [attic, den] = [new TestHost('attic', { 'Heat.1995.mkv': LONG_CONTENT }), new TestHost('den')];
  await Promise.all([attic.joinCluster(etcd), den.joinCluster(etcd, { mount: true })]);
  await waitForSync(attic);
  await expect.poll(() => den.listFiles()[0]?.hashes.sha256).toBeDefined();
  const cellar = await new TestHost('cellar', { 'Heat.1995.mkv': LONG_CONTENT }).joinCluster(etcd, {
    flags: ['--full-hash=never'],
  });
  await expect.poll(() => den.listFiles()[0]?.copies).toHaveLength(2);

  const handle = await open(den.resolveMountPath(HEAT));
  onTestFinished(() => handle.close());
  const isCorrectAt = async (position: number) =>
    (await handle.read(Buffer.alloc(100), 0, 100, position)).buffer.equals(
      LONG_CONTENT.subarray(position, position + 100),
    );
  expect(await isCorrectAt(0)).toBe(true);
  await attic.daemon.stop();
  await expect(isCorrectAt(8 * MIB)).rejects.toThrow('EIO');

  await cellar.scanSource('--full');
  await expect.poll(() => isCorrectAt(8 * MIB)).toBe(true);
  expect(await isCorrectAt(LONG_CONTENT.length - 100)).toBe(true);
});

test('a peer URL from etcd receives only the read token, cannot redirect, and must serve matching content', async () => {
  const etcd = await startEtcd();
  const den = await new TestHost('den').joinCluster(etcd);
  const [untrustedPeer, redirectTarget] = [
    await startMockPeer(flipByte(LARGE_CONTENT, HEADER_OFFSET)),
    await startMockPeer(LARGE_CONTENT),
  ];
  const hostRecord = {
    version: 1,
    size: LARGE_CONTENT.length,
    ...computeQuickHashes(LARGE_CONTENT),
    files: [{ path: 'src/Heat.1995.mkv', mtime: 0 }],
  };
  await runEtcdctl(etcd, ['put', '/host/stranger/url', `${untrustedPeer.url}/\n`]);
  await runEtcdctl(etcd, [
    'put',
    `/file/${computeMidhashCid(LARGE_CONTENT)}/hosts/stranger`,
    JSON.stringify(hostRecord),
  ]);
  await expect.poll(den.listCatalogPaths).toEqual([HEAT]);

  expect((await den.fetchContent(computeMidhashCid(LARGE_CONTENT))).ok).toBe(false);
  untrustedPeer.handler = (_, response) =>
    void response.writeHead(302, { location: redirectTarget.url }).end();
  expect((await den.fetchContent(computeMidhashCid(LARGE_CONTENT))).ok).toBe(false);
  expect(redirectTarget.requests).toEqual([]);
  expect(new Set(untrustedPeer.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set([`Bearer ${deriveReadToken(TOKEN)}`]),
  );
  expect(JSON.stringify(untrustedPeer.requests)).not.toContain(TOKEN);

  untrustedPeer.handler = redirectTarget.handler;
  expect((await den.downloadContent(computeMidhashCid(LARGE_CONTENT))).equals(LARGE_CONTENT)).toBe(true);
});

test('random reads are correct, and sequential reads use a few growing ranges', async () => {
  const host = await startMockPeer(LONG_CONTENT);
  const reader = new ReadAhead({ url: host.url, size: LONG_CONTENT.length, token: 'read' }, 30);
  onTestFinished(() => reader.close());
  const isCorrectRange = async (position: number, length: number) =>
    Buffer.concat(await reader.read(position, length)).equals(
      LONG_CONTENT.subarray(position, position + length),
    );

  for (let position = 0; position < LONG_CONTENT.length; position += MIB / 8)
    expect(await isCorrectRange(position, MIB / 8)).toBe(true);
  expect(host.requests.length).toBeLessThan(10);
  expect(host.requests.slice(1).map(({ headers }) => headers['if-match'])).not.toContain(undefined);

  const offsets = Array.from(
    { length: 50 },
    (_, index) => generateBytes(`offset ${index}`, 4).readUInt32LE() % (LONG_CONTENT.length - MIB),
  );
  expect(await Promise.all(offsets.map((offset) => isCorrectRange(offset, offset % MIB)))).not.toContain(
    false,
  );
});

test('a truncated or timed-out range is an error, and can be requested again', async () => {
  const host = await startMockPeer(LARGE_CONTENT);
  const { handler } = host;
  const reader = new ReadAhead({ url: host.url, size: LARGE_CONTENT.length, token: 'read' }, 0.2);
  onTestFinished(() => reader.close());
  host.handler = () => {};
  await expect(reader.read(0, 10)).rejects.toThrow('the peer sent no data for 0.2 s');

  reader.timeoutSeconds = 30;
  host.handler = (request, response) =>
    response.write(startRangeResponse(request, response, LARGE_CONTENT).subarray(0, 5), () =>
      response.destroy(),
    );
  await expect(reader.read(0, 10)).rejects.toThrow();

  host.handler = handler;
  expect(Buffer.concat(await reader.read(0, 10))).toEqual(LARGE_CONTENT.subarray(0, 10));
});
