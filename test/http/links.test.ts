import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createEnvironment, MIB } from '../support/index.ts';
import { ANONYMOUS, formatSrt, READ_TOKEN, startServer, TOKEN } from './client.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';

test('a link opens only its own resource, and a preflight request needs no token', async () => {
  const env = createEnvironment(['Heat.1995.mkv', 'Alien.1979.mkv']);
  truncateSync(env.writeSourceFile('Ronin.1998.mkv', 100), 16 * MIB);
  env.writeSourceFile('Heat.1995.en.srt', formatSrt('Heat'));
  env.writeSourceFile('Alien.1979.en.srt', formatSrt('Alien'));
  const client = await startServer(env);
  const heat = await client.getItem(HEAT);
  const alien = await client.getItem('Movies/Alien (1979)/Alien (1979).mkv');
  const [incomplete] = (await client.requestJson('/api/search?q=ronin')).items;
  const getLink = async (path: string) =>
    (await client.requestJson(`/api/link?path=${encodeURIComponent(path)}`)).url;
  const heatUrls = [heat.url, heat.subtitles[0].url, heat.subtitles[0].vttUrl];
  const playlistUrl = '/playlist/Movies/Heat%20(1995).m3u';
  const urls = [
    ...heatUrls,
    ...[alien.url, alien.subtitles[0].url, alien.subtitles[0].vttUrl, `/content/${alien.id}/${heat.id}`],
    ...[incomplete.url, playlistUrl, '/playlist.m3u', '/playlist/Movies.m3u', `/thumbnails/${heat.id}`],
    ...['/api/status', '/api/session', '/metrics', '/dav/', '/dav/Missing', '/content/malformed', '/missing'],
  ];
  const listAuthorizedUrls = async (link: string) => {
    const { search, searchParams } = new URL(link, client.url);
    const candidates = [...urls, `/stremio/${searchParams.get('token')}/manifest.json`];
    const statuses = await Promise.all(
      candidates.map((url) => client.requestStatus(url + search, { headers: ANONYMOUS })),
    );
    return candidates.filter((_, index) => statuses[index] !== 401);
  };

  const playlistEntry = (await client.request(playlistUrl)).text.trim().split('\n').at(-1);
  const addonUrl = `/stremio/${READ_TOKEN}`;
  const [meta] = (await client.requestJson(`${addonUrl}/catalog/movie/midfs/search=heat.json`)).metas;
  const [stream] = (await client.requestJson(`${addonUrl}/stream/movie/${meta.id}.json`)).streams;
  for (const link of [playlistEntry, stream.url, await getLink(HEAT)])
    expect(await listAuthorizedUrls(link)).toEqual(heatUrls);
  expect(await listAuthorizedUrls(stream.subtitles[0].url)).toEqual(heatUrls.slice(1));
  expect(await listAuthorizedUrls(meta.poster)).toEqual([`/thumbnails/${heat.id}`]);
  expect(await listAuthorizedUrls(await getLink('Movies/Heat (1995)'))).toEqual([playlistUrl]);
  expect(await listAuthorizedUrls(await getLink(''))).toEqual(['/playlist.m3u']);
  expect(await listAuthorizedUrls(await getLink(incomplete.path))).toEqual([incomplete.url]);
  for (const token of [READ_TOKEN, TOKEN])
    expect(await client.requestStatus(`${alien.url}?token=${token}`, { headers: ANONYMOUS })).toBe(200);

  await env.runCli('set', env.resolveSourcePath('Heat.1995.mkv'), 'title=Collateral');
  const response = await fetch(stream.url);
  expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([200, '*']);

  for (const url of [`${addonUrl}/manifest.json`, ...heatUrls]) {
    const { status, headers } = await client.request(url, {
      method: 'OPTIONS',
      headers: { ...ANONYMOUS, origin: 'https://player.example', 'access-control-request-headers': 'range' },
    });
    expect(status, url).toBe(204);
    expect(headers).toMatchObject({
      'access-control-allow-origin': '*',
      'access-control-allow-methods': 'GET, HEAD',
      'access-control-allow-headers': 'range',
      'access-control-allow-private-network': 'true',
    });
    expect(headers).not.toHaveProperty('access-control-allow-credentials');
  }
});
