import { hash } from 'node:crypto';
import { once } from 'node:events';
import { renameSync, truncateSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { createEnvironment, generateBytes, generateMediaFile, MIB, tryCommand } from '../support/index.ts';
import { connectClient, type HttpTestClient, READ_TOKEN, startServer, TOKEN } from './client.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const MOVIE_BYTES = generateBytes('heat', 3 * MIB + 17);
const sha256 = hash('sha256', MOVIE_BYTES);

/** Returns a response whose body is not consumed. */
async function openStalledResponse(client: HttpTestClient, url: string): Promise<IncomingMessage> {
  const [response] = await once(get(`${client.url}${url}?token=${READ_TOKEN}`, { agent: false }), 'response');
  return response;
}

test('a file is served completely and in ranges, by any of its CIDs', async () => {
  const client = await startServer({ 'Heat.1995.mkv': MOVIE_BYTES });
  await client.env.runCli('scan', '--full');
  const { url, info } = await client.getItem(HEAT);
  const { crc32, ...cids } = info.cids;
  expect(Object.keys(cids)).toEqual(expect.arrayContaining(['midhash', 'sha256', 'md5']));
  for (const cid of Object.values(cids))
    expect(hash('sha256', (await client.request(`/content/${cid}`)).bytes)).toBe(sha256);
  expect(await client.requestStatus(`/content/${crc32}`)).toBe(404);
  expect(await client.requestStatus('/content/not-a-cid')).toBe(400);

  expect(await client.request(url, { method: 'HEAD' })).toMatchObject({
    status: 200,
    text: '',
    headers: {
      'content-length': `${MOVIE_BYTES.length}`,
      'content-type': 'video/x-matroska',
      'accept-ranges': 'bytes',
    },
  });

  const lastOffset = MOVIE_BYTES.length - 1;
  const ranges: [string, number, number][] = [
    ['0-0', 0, 0],
    ['65530-1200000', 65_530, 1_200_000],
    [`${2 * MIB}-`, 2 * MIB, lastOffset],
    ['-500', lastOffset - 499, lastOffset],
    ['-99999999999', 0, lastOffset],
    [`${lastOffset}-99999999999`, lastOffset, lastOffset],
    ['0-9, 10-19', 0, 19],
  ];
  for (const [range, start, end] of ranges) {
    const { status, headers, bytes } = await client.request(url, { headers: { range: `bytes=${range}` } });
    expect([status, headers['content-range']]).toEqual([206, `bytes ${start}-${end}/${MOVIE_BYTES.length}`]);
    expect(bytes.equals(MOVIE_BYTES.subarray(start, end + 1)), range).toBe(true);
  }
  for (const range of [
    `bytes=${MOVIE_BYTES.length}-`,
    'bytes=9-2',
    'bytes=-0',
    'bytes=a-b',
    'bytes=',
    'nonsense',
  ])
    expect(await client.request(url, { headers: { range } }), range).toMatchObject({
      status: 416,
      headers: { 'content-range': `bytes */${MOVIE_BYTES.length}` },
    });
  for (const range of ['bytes=0-1,100-101', 'frames=1-2'])
    expect(await client.requestStatus(url, { headers: { range } })).toBe(200);
});

test('the ETag is the SHA-256 only while the copy is verified, and conditional requests use it', async () => {
  const client = await startServer({ 'Heat.1995.mkv': MOVIE_BYTES }, '--full-hash', 'never');
  const { url } = await client.getItem(HEAT);
  const getEtag = async () => String((await client.request(url, { method: 'HEAD' })).headers.etag);
  const requestRangeStatus = (headers: Record<string, string>) =>
    client.requestStatus(url, { headers: { range: 'bytes=0-9', ...headers } });
  const unverifiedEtag = await getEtag();
  expect(unverifiedEtag).toMatch(/^"\w{5,40}"$/);
  await client.env.runCli('scan', '--full');
  const verifiedEtag = await getEtag();
  expect(verifiedEtag).toBe(`"${sha256}"`);

  const date = String((await client.request(url, { method: 'HEAD' })).headers['last-modified']);
  const cases: [Record<string, string>, number][] = [
    [{ 'if-match': verifiedEtag, 'midfs-local-only': '1' }, 206],
    [{ 'if-match': `"other", ${unverifiedEtag}` }, 206],
    [{ 'if-match': '*' }, 206],
    [{ 'if-match': '"other"' }, 412],
    [{ 'if-match': `W/${verifiedEtag}` }, 412],
    [{ 'if-unmodified-since': date }, 206],
    [{ 'if-unmodified-since': 'Wed, 01 Jan 2020 00:00:00 GMT' }, 412],
    [{ 'if-none-match': `W/${verifiedEtag}` }, 304],
    [{ 'if-none-match': '"other"', 'if-modified-since': date }, 206],
    [{ 'if-modified-since': date }, 304],
    [{ 'if-modified-since': 'some day' }, 206],
    [{ 'if-range': unverifiedEtag }, 206],
    [{ 'if-range': date }, 206],
    [{ 'if-range': '"other"' }, 200],
  ];
  for (const [headers, status] of cases)
    expect(await requestRangeStatus(headers), JSON.stringify(headers)).toBe(status);

  // The edit is outside all sampled ranges, so the midhash does not change.
  const edited = Buffer.from(MOVIE_BYTES).fill(1, 200_000, 200_010);
  client.env.writeSourceFile('Heat.1995.mkv', edited);
  expect([verifiedEtag, unverifiedEtag]).not.toContain(await getEtag());
  expect(await requestRangeStatus({ 'if-match': verifiedEtag })).toBe(412);
  expect(await requestRangeStatus({ 'if-range': unverifiedEtag })).toBe(200);
});

test('an offline copy returns 503 and stays listed, and is served again once it is online', async () => {
  const client = await startServer({ 'Heat.1995.mkv': MOVIE_BYTES });
  const { url } = await client.getItem(HEAT);
  const source = client.env.sourceDirectory;
  renameSync(source, `${source}.moved`);
  for (const path of [url, `/dav/${encodeURI(HEAT)}`])
    expect(await client.request(path)).toMatchObject({ status: 503, headers: { 'retry-after': '10' } });
  expect(await client.requestStatus(`/dav/${encodeURI(HEAT)}`, { method: 'PROPFIND' })).toBe(207);
  await expect
    .poll(async () => (await client.request('/metrics')).text)
    .toContain('midfs_source_up{source="src"} 0');
  renameSync(`${source}.moved`, source);
  expect(await client.requestStatus(url)).toBe(200);
});

test('stalled clients cause no unbounded read-ahead, block no other client, and leak no descriptor', async () => {
  const size = 96 * MIB;
  const client = await startServer({ 'Heat.1995.mkv': generateBytes('large', size) }, '--full-hash', 'never');
  const { url } = await client.getItem(HEAT);
  const bytesReadBefore = client.countBytesRead();
  const stalledResponses = await Promise.all([1, 2, 3].map(() => openStalledResponse(client, url)));
  expect((await client.request(url)).bytes.length).toBe(size);
  expect(client.countBytesRead() - bytesReadBefore).toBeLessThan(2 * size);
  await expect.poll(() => client.listOpenFiles().length).toBe(3);
  for (const response of stalledResponses) response.destroy();
  await expect.poll(() => client.listOpenFiles()).toEqual([]);

  const { hostname, port } = new URL(client.url);
  const pipelinedSocket = connect(Number(port), hostname);
  pipelinedSocket.write(`GET ${url}?token=${READ_TOKEN} HTTP/1.1\r\nHost: test\r\n\r\n`.repeat(2));
  // The second request waits for the first response, and opens nothing until then.
  await expect.poll(() => client.listOpenFiles().length).toBe(1);
  pipelinedSocket.destroy();
  await expect.poll(() => client.listOpenFiles()).toEqual([]);

  const truncatedResponse = await openStalledResponse(client, url);
  truncateSync(client.env.resolveSourcePath('Heat.1995.mkv'), size / 2);
  await expect(buffer(truncatedResponse)).rejects.toThrow('aborted');
  await expect.poll(() => client.listOpenFiles()).toEqual([]);
});

test("a changed listen address takes effect on SIGHUP, and the old server's files are closed", async () => {
  const env = createEnvironment({ 'Heat.1995.mkv': generateBytes('large', 32 * MIB) });
  env.variables.MIDFS_TOKEN = TOKEN;
  env.writeConfig('http = "127.0.0.1:0"');
  const client = await connectClient(
    env,
    await env.startDaemon('serve', '--full-hash', 'never', env.sourceDirectory),
  );
  const response = await openStalledResponse(client, (await client.getItem(HEAT)).url);
  response.on('error', () => {});
  env.writeConfig('http = "127.0.0.2:0"');
  client.daemon.process.kill('SIGHUP');
  await expect.poll(async () => (await env.getStatus()).http).toMatch('127.0.0.2');
  expect(client.listOpenFiles()).toEqual([]);
  expect((await fetch(`${(await env.getStatus()).http}/healthz`)).status).toBe(200);
});

test('ffmpeg and mpv seek, and mpv plays a playlist', async () => {
  const clip = await generateMediaFile('mkv', 'testsrc=size=320x240:rate=5:duration=40', '-c:v', 'huffyuv');
  const client = await startServer({ 'Heat.1995.mkv': clip }, '--full-hash', 'never');
  const contentUrl = `${client.url}${(await client.getItem(HEAT)).url}?token=${READ_TOKEN}`;
  const hashFrameAt35Seconds = (input: string) =>
    tryCommand(['ffmpeg', '-v', 'error', '-ss', '35', '-i', input, '-frames:v', '1', '-f', 'md5', '-']);
  const expected = await hashFrameAt35Seconds(client.env.resolveSourcePath('Heat.1995.mkv'));
  expect(expected.stdout).toMatch(/^MD5=/);
  expect(await hashFrameAt35Seconds(contentUrl)).toEqual(expected);
  expect(
    await hashFrameAt35Seconds(`${client.url.replace('//', `//any:${TOKEN}@`)}/dav/${encodeURI(HEAT)}`),
  ).toEqual(expected);

  const { status, stdout } = await tryCommand([
    'mpv',
    ...'--no-config --load-scripts=no --ytdl=no --vo=null --ao=null --start=35 --frames=1'.split(' '),
    // biome-ignore lint/suspicious/noTemplateCurlyInString: these are mpv's own placeholders
    '--term-playing-msg=at ${=time-pos} seekable ${seekable} in ${media-title}',
    `${client.url}/playlist/Movies.m3u?token=${READ_TOKEN}`,
  ]);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/at 35\.0+ seekable yes in Heat \(1995\)/)]);
  expect((await client.request('/metrics')).text).toMatch(
    /requests_total\{route="\/content[^}]*status="206"/,
  );
});
