import { expect, it } from 'vitest';
import { createEnvironment, waitUntil } from '../support/index.ts';
import { formatSrt, READ_TOKEN, startServer } from './client.ts';

const BAMBI = 'Movies/Bambi (1942)/Bambi (1942).mkv';
const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const OTHER_VIEW = '[[views]]\nname = "all"\n';
const CONFIG = `${OTHER_VIEW}[[views]]\nname = "kids"\nfilter = { max-year = 1990 }\n`;

it("a view's token reads that view by every route, and nothing else", async () => {
  const env = createEnvironment({
    'secret/Bambi.1942.mkv': 'bambi',
    'secret/Bambi.1942.en.srt': formatSrt('deer'),
    'Heat.1995.{imdb-tt0113277}/Heat.1995.mkv': 'heat',
    'Heat.1995.{imdb-tt0113277}/Heat.1995.en.srt': formatSrt('bank'),
    'Heat.1995.{imdb-tt0113277}/poster.jpg': 'poster',
  });
  env.writeConfig(CONFIG);
  const client = await startServer(env);
  const token = (await env.runCli('token', 'kids')).trim();
  const headers = { authorization: `Bearer ${token}` };
  const requestText = async (path: string, method = 'GET') => {
    const { status, text } = await client.request(encodeURI(path), {
      method,
      headers: { ...headers, depth: '1' },
    });
    return `${status} ${text}`;
  };
  const [bambi, heat, heatSubtitle, heatPoster] = await Promise.all(
    [BAMBI, HEAT, HEAT.replace('mkv', 'en.srt'), 'Movies/Heat (1995)/poster.jpg'].map((path) =>
      client.getItem(path),
    ),
  );
  const addon = `/stremio/${token}`;

  for (const [path, expected, method] of [
    [`/dav/Views/kids/${BAMBI}`, 'bambi'],
    ['/dav/', 'Views', 'PROPFIND'],
    ['/dav/Views', 'kids', 'PROPFIND'],
    [`/content/${bambi.id}`, 'bambi'],
    [bambi.subtitles[0].vttUrl, 'deer'],
    ['/playlist.m3u', 'Bambi'],
    ['/api/session', token],
    ['/api/browse?path=', 'Views'],
    ['/api/browse?path=Views', 'Views/kids'],
    [`/api/item?id=${bambi.id}`, `Views/kids/${BAMBI}`],
    ['/api/search?q=mkv', `Views/kids/${BAMBI}`],
    ['/api/works', 'Bambi'],
    [`/api/works/${bambi.work}`, 'Views/kids/Movies'],
    [`/api/works/${bambi.work}/files`, `Views/kids/${BAMBI}`],
    [`/api/lookup?midhash=${heat.id}`, '[]'],
    ['/api/changes?since=0', `Views/kids/${BAMBI}`],
    ['/api/link?path=Views/kids', 'token='],
    [`${addon}/stream/movie/midfs:${bambi.work}.json`, 'Bambi'],
    [`${addon}/stream/movie/midfs:${heat.work}.json`, '[]'],
    [`${addon}/stream/movie/tt0113277.json`, '[]'],
  ]) {
    const text = await requestText(path, method);
    expect(text, path).toMatch(/^20/);
    expect(text, path).toContain(expected);
    expect(text, path).not.toMatch(new RegExp(`Heat|secret|Views/all|"Movies|dav/Movies|${READ_TOKEN}`));
  }
  for (const path of [
    `/dav/${BAMBI}`,
    `/dav/Views/all/${BAMBI}`,
    `/dav/.by-id/${heat.id}`,
    `/content/${heat.id}`,
    `/subtitles/${heatSubtitle.id}.vtt`,
    `/thumbnails/${heatPoster.id}`,
    '/playlist/Movies.m3u',
    '/api/browse?path=Movies',
    `/api/item?id=${heat.id}`,
    `/api/link?id=${heat.id}`,
    `/api/works/${heat.work}`,
    `/api/works/${heat.work}/files`,
    `${addon}/meta/movie/tt0113277.json`,
  ]) {
    expect(
      await client.requestStatus(encodeURI(path), { headers: { authorization: `Bearer ${READ_TOKEN}` } }),
      path,
    ).toBe(path.startsWith(addon) ? 404 : 200);
    expect(await requestText(path), path).toMatch(/^404/);
  }
  for (const path of [
    '/api/status',
    '/api/duplicates',
    '/api/corrections',
    '/metrics',
    '/api/link?path=',
    '/api/link?path=Views',
  ])
    expect(await requestText(path), path).toMatch(/^403/);
  const correction = { method: 'POST', headers, body: { path: `Views/kids/${BAMBI}`, set: { year: '1' } } };
  expect(await client.requestStatus('/api/corrections', correction)).toBe(403);

  // The whole library lists each file once.
  expect((await client.request('/playlist.m3u')).text.match(/#EXTINF/g)).toHaveLength(2);
  expect((await client.requestJson('/api/search?q=mkv')).items).toHaveLength(2);
  expect(await client.requestJson('/api/changes?since=0')).toMatchObject({ more: false });

  const signIn = await client.request('/api/session', { method: 'POST', body: { token } });
  const session = {
    headers: { authorization: undefined, cookie: signIn.headers['set-cookie'][0].split(';')[0] },
  };
  expect(await client.requestJson('/api/session', session)).toMatchObject({
    access: 'read',
    readToken: token,
  });
  expect(await client.requestStatus(`/content/${heat.id}`, session)).toBe(404);

  env.writeConfig(OTHER_VIEW);
  client.daemon.process.kill('SIGHUP');
  await waitUntil(async () => (await requestText('/api/works')).startsWith('401'));
  expect(await client.requestStatus('/api/works', session)).toBe(401);
});
