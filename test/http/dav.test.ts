import { readdirSync } from 'node:fs';
import { DOMParser } from '@xmldom/xmldom';
import { expect, test } from 'vitest';
import { createEnvironment, tryCommand } from '../support/index.ts';
import { connectClient, LOOPBACK, READ_TOKEN, startServer, TOKEN } from './client.ts';

const SPECIAL_NAMES = [
  'a&b.mkv',
  '100% %41.mkv',
  '#1 + more;.mkv',
  `it's “so”.mkv`,
  '千と千尋.mkv',
  'café.mkv',
];
const buildPropfind = (depth: string | undefined, body?: string) => ({
  method: 'PROPFIND',
  headers: { depth },
  body,
});
const buildPropfindBody = (inner: string) =>
  `<?xml version="1.0"?><propfind xmlns="DAV:">${inner}</propfind>`;

function getElementTexts(xml: string, name: string, namespace = 'DAV:'): string[] {
  const elements = new DOMParser().parseFromString(xml, 'text/xml').getElementsByTagNameNS(namespace, name);
  return [...elements].map(({ textContent }) => textContent ?? '');
}

test('rclone and cadaver see the same files as the mount', async () => {
  const env = createEnvironment([
    ...SPECIAL_NAMES.map((name) => `odd & #/${name}`),
    'Tom & "Jerry" 100%.1992.mkv',
    'Severance.S01E02.mkv',
  ]);
  env.variables.MIDFS_TOKEN = TOKEN;
  const client = await connectClient(env, await env.mountAndScan(['--http', LOOPBACK]));

  const password = (await tryCommand(['rclone', 'obscure', '--', READ_TOKEN])).stdout.trim();
  const remoteFlags = [
    '--config=',
    `--webdav-url=${client.url}/dav/`,
    '--webdav-user=any',
    `--webdav-pass=${password}`,
  ];
  const checkResult = await tryCommand([
    'rclone',
    'check',
    '--download',
    ...remoteFlags,
    ':webdav:',
    env.mountPoint,
  ]);
  expect(checkResult).toMatchObject({ status: 0, stderr: expect.stringContaining('8 matching files') });

  env.writeFile('.netrc', `machine 127.0.0.1 login any password ${TOKEN}\n`);
  const directory = 'Unsorted/src/odd & #';
  const { stdout } = await env.tryCommand(['cadaver', `${client.url}/dav/`], {
    input: `cd "${directory}"\nls\nget "100% %41.mkv" downloaded\nmkcol new\n`,
  });
  const davNames = [...stdout.matchAll(/^\s+(.*\.mkv)\s+2000 /gm)].map(([, name]) => name);
  const mountNames = (await tryCommand(['ls', '--literal', env.resolveMountPath(directory)])).stdout
    .trim()
    .split('\n');
  expect(davNames.sort()).toEqual(mountNames.sort());
  expect(davNames).toHaveLength(SPECIAL_NAMES.length);
  expect(stdout).toContain('405');
  expect(
    (await tryCommand(['cmp', env.resolvePath('downloaded'), env.resolveSourcePath('odd & #/100% %41.mkv')]))
      .status,
  ).toBe(0);
});

test('PROPFIND returns the requested properties, and invalid requests get the correct status', async () => {
  const clipPaths = Array.from(
    { length: 1001 },
    (_, index) => `many/clip-${index.toString(2).replaceAll('0', 'a').replaceAll('1', 'b')}.mkv`,
  );
  const client = await startServer(
    [...clipPaths, 'café.mkv', 'Heat.1995/VIDEO_TS/page.html'],
    '--full-hash',
    'never',
  );
  const filePath = '/dav/Unsorted/src/caf%C3%A9.mkv';

  const listing = await client.request('/dav/Unsorted/src/many', buildPropfind('1'));
  expect(getElementTexts(listing.text, 'displayname').slice(1).sort()).toEqual(
    readdirSync(client.env.resolveSourcePath('many')).sort(),
  );
  expect(getElementTexts(listing.text, 'href')[0]).toBe('/dav/Unsorted/src/many/');
  expect((await client.request('/playlist/Unsorted/src/many.m3u')).text.match(/^#EXTINF/gm)).toHaveLength(
    clipPaths.length,
  );
  expect(getElementTexts((await client.request('/dav', buildPropfind('0'))).text, 'href')).toEqual(['/dav/']);

  const { headers } = await client.request(filePath);
  const namedProperties = await client.request(
    filePath,
    buildPropfind(
      '0',
      buildPropfindBody('<prop><getetag/><getlastmodified/><x xmlns="a&amp;&quot;b"/></prop>'),
    ),
  );
  expect(getElementTexts(namedProperties.text, 'prop')).toEqual([
    `${headers.etag}${headers['last-modified']}`,
    '',
  ]);
  expect(getElementTexts(namedProperties.text, 'status')).toEqual([
    'HTTP/1.1 200 OK',
    'HTTP/1.1 404 Not Found',
  ]);
  expect(getElementTexts(namedProperties.text, 'x', 'a&"b')).toEqual(['']);
  expect(
    getElementTexts(
      (await client.request(filePath, buildPropfind('0', buildPropfindBody('<propname/>')))).text,
      'getetag',
    ),
  ).toEqual(['']);
  expect(await client.requestStatus('/dav/Unsorted/src/cafe%CC%81.mkv')).toBe(200);
  expect((await client.request('/dav/', { method: 'OPTIONS' })).headers).toMatchObject({ dav: '1' });
  expect(
    (await client.request(encodeURI('/dav/Movies/Heat (1995)/VIDEO_TS/page.html'))).headers,
  ).toMatchObject({
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
  });

  const bodies: [string, number][] = [
    ['<propfind xmlns="DAV:"><prop>', 400],
    ['<propfind><allprop/></propfind>', 400],
    [buildPropfindBody(''), 400],
    [buildPropfindBody('<prop><unbound:x/></prop>'), 400],
    [buildPropfindBody(`<prop>${'<x/>'.repeat(101)}</prop>`), 400],
    ['<!DOCTYPE a [<!ENTITY b "c">]><propfind xmlns="DAV:"><allprop/></propfind>', 400],
    [buildPropfindBody(`<allprop/>${' '.repeat(70_000)}`), 413],
  ];
  for (const [body, status] of bodies)
    expect(await client.requestStatus('/dav/', buildPropfind('0', body)), body.slice(0, 90)).toBe(status);
  for (const [depth, status] of [
    ['infinity', 403],
    [undefined, 403],
    ['2', 400],
  ] as const)
    expect(await client.requestStatus('/dav/', buildPropfind(depth))).toBe(status);
  for (const path of ['..', '%2e%2e/x', 'Unsorted%2Fsrc', '%00', '%ff', '%'])
    expect(await client.requestStatus(`/dav/${path}`), path).toBe(400);
  for (const path of ['/dav/absent', `${filePath}/below`])
    expect(await client.requestStatus(path, buildPropfind('0'))).toBe(404);
  for (const method of ['PUT', 'DELETE', 'MKCOL', 'MOVE', 'COPY', 'PROPPATCH', 'LOCK'])
    expect(await client.request(filePath, { method }), method).toMatchObject({
      status: 405,
      headers: { allow: 'OPTIONS, GET, HEAD, PROPFIND' },
    });
});
