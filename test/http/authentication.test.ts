import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deriveReadToken } from '../../src/config/token.js';
import { createCertificate } from '../support/certificates.ts';
import { createEnvironment, tryCommand } from '../support/index.ts';
import {
  ANONYMOUS,
  connectClient,
  LOOPBACK,
  READ_TOKEN,
  type RequestOptions,
  startServer,
  TOKEN,
} from './client.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const encodeBasicAuth = (password: string) => `Basic ${btoa(`anyone:${password}`)}`;
const buildCorrectionRequest = (headers: RequestOptions['headers']): RequestOptions => ({
  method: 'POST',
  body: { path: HEAT, set: { imdb: 'tt0113277' } },
  headers,
});

test('all library data requires a token, and no token appears in logs, metrics or errors', async () => {
  const client = await startServer(['Heat.1995.mkv']);
  const { id, url, work } = await client.getItem(HEAT);
  const apiRoutes = 'session status browse item search works lookup duplicates corrections changes'.split(
    ' ',
  );
  const protectedPaths = [
    ...[...apiRoutes, `works/${work}`, `works/${work}/files`].map((route) => `/api/${route}`),
    ...[url, `/thumbnails/${id}`, `/subtitles/${id}.vtt`, '/dav/', '/playlist.m3u', '/metrics', '/unknown'],
    ...['/stremio/wrong/manifest.json', '/stremio/wrong/catalog/movie/midfs.json'],
  ];
  for (const path of protectedPaths)
    for (const authorization of [undefined, 'Bearer wrong', 'Bearer', encodeBasicAuth(''), `Digest ${TOKEN}`])
      expect(await client.requestStatus(`${path}?token=wrong`, { headers: { authorization } }), path).toBe(
        401,
      );
  expect(await client.request('/dav/', { method: 'PROPFIND', headers: ANONYMOUS })).toMatchObject({
    status: 401,
    headers: { 'www-authenticate': 'Basic realm="midfs"' },
  });
  expect(await client.request('/healthz', { headers: ANONYMOUS })).toMatchObject({
    status: 200,
    text: 'ok\n',
  });
  expect(await client.requestStatus('/', { headers: ANONYMOUS })).toBe(200);

  for (const token of [TOKEN, READ_TOKEN]) {
    for (const authorization of [`Bearer ${token}`, encodeBasicAuth(token)])
      expect((await client.request(url, { headers: { authorization } })).status).toBe(200);
    expect(await client.request(`${url}?token=${token}`, { headers: ANONYMOUS })).toMatchObject({
      status: 200,
      headers: { 'access-control-allow-origin': '*' },
    });
  }
  expect((await client.request(url)).headers).not.toHaveProperty('access-control-allow-origin');

  const rejections = await Promise.all(
    [`/stremio/${TOKEN}/%zz`, `/stremio/${TOKEN}/a`].map((path) => client.request(path)),
  );
  expect(rejections.map(({ status }) => status)).toEqual([400, 404]);
  await client.requestJson(`/stremio/${READ_TOKEN}/manifest.json`);
  const metrics = (await client.request('/metrics')).text;
  expect(metrics).toContain('midfs_library_files 1\n');
  const status = await client.env.runCli('status');
  expect(status).toContain(`${client.url} (the token is in $MIDFS_TOKEN)`);
  const allOutput = [client.daemon.output, metrics, status, ...rejections.map(({ text }) => text)].join();
  expect([TOKEN, READ_TOKEN].filter((token) => allOutput.includes(token))).toEqual([]);
});

test('a correction requires the full token, and is rejected cross-site or with the token in the URL', async () => {
  const client = await startServer(['Heat.1995.mkv']);
  const signIn = (token: string) =>
    client.request('/api/session', { method: 'POST', body: { token }, headers: ANONYMOUS });
  const getSessionCookie = async (token: string) => (await signIn(token)).headers['set-cookie']?.[0] ?? '';
  expect((await signIn('wrong')).status).toBe(401);
  const [fullCookie, readCookie] = [await getSessionCookie(TOKEN), await getSessionCookie(READ_TOKEN)];
  expect(fullCookie).toMatch(/HttpOnly; SameSite=Strict/);
  expect(fullCookie).not.toContain(TOKEN);
  const buildCookieHeaders = (cookie: string) => ({ ...ANONYMOUS, cookie: cookie.split(';')[0] });

  const cases: [RequestOptions['headers'], number][] = [
    [ANONYMOUS, 401],
    [{ authorization: `Bearer ${READ_TOKEN}` }, 403],
    [buildCookieHeaders(readCookie), 403],
    [buildCookieHeaders(readCookie.replace('=read-', '=full-')), 401],
    [{ ...buildCookieHeaders(fullCookie), origin: 'http://other.example' }, 403],
    [{ ...buildCookieHeaders(fullCookie), origin: 'null' }, 403],
    [{ authorization: encodeBasicAuth(TOKEN), 'sec-fetch-site': 'same-site' }, 403],
    [{ ...buildCookieHeaders(fullCookie), 'content-type': 'text/plain' }, 415],
  ];
  for (const [headers, status] of cases)
    expect(
      await client.requestStatus('/api/corrections', buildCorrectionRequest(headers)),
      JSON.stringify(headers),
    ).toBe(status);
  expect(
    await client.requestStatus(`/api/corrections?token=${TOKEN}`, buildCorrectionRequest(ANONYMOUS)),
  ).toBe(403);
  expect((await client.requestJson('/api/corrections')).items).toEqual([]);
  expect(
    await client.requestStatus(
      '/api/corrections',
      buildCorrectionRequest({ ...buildCookieHeaders(fullCookie), origin: client.url }),
    ),
  ).toBe(200);
});

test('a token is generated once with mode 0600, and TLS and the public URL come from the config', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  const { cert, key } = await createCertificate(env);
  const tokenFile = join(env.stateDirectory, 'token');
  const writeTlsConfig = (keyFile: string) =>
    env.writeConfig(`http-cert = "${cert}"\nhttp-key = "${keyFile}"\npublic-url = "https://media.example"`);

  writeTlsConfig(cert);
  expect(await env.tryCli('serve', '--http', LOOPBACK, env.sourceDirectory)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/cannot use .* for TLS/),
  });
  const token = readFileSync(tokenFile, 'utf8').trim();
  expect([token.length, statSync(tokenFile).mode & 0o777]).toEqual([48, 0o600]);

  writeTlsConfig(key);
  const { url } = await connectClient(
    env,
    await env.startDaemon('serve', '--http', LOOPBACK, env.sourceDirectory),
  );
  expect(await env.getStatus()).toMatchObject({ http: expect.stringMatching(/^https:/), tokenAt: tokenFile });
  const runCurl = async (path: string) =>
    (await tryCommand(['curl', '-s', '--noproxy', '*', '--cacert', cert, '-u', `any:${token}`, url + path]))
      .stdout;
  const playlist = await runCurl('/playlist.m3u');
  expect(playlist).toMatch(/^https:\/\/media.example\/content\/.*\?token=[\w-]{32}$/m);
  expect(playlist).not.toContain(deriveReadToken(token));
  expect(await runCurl(`/dav/${encodeURI(HEAT)}`)).toBe(
    readFileSync(env.resolveSourcePath('Heat.1995.mkv'), 'utf8'),
  );

  const secondEnv = createEnvironment(['Alien.1979.mkv']);
  expect(
    await secondEnv.tryCli('serve', '--http', new URL(url).host, secondEnv.sourceDirectory),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('the port is already in use'),
  });
});
