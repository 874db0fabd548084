import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { createEnvironment, generateBytes } from '../support/index.ts';
import { ANONYMOUS, formatSrt, READ_TOKEN, startServer, TOKEN } from './client.ts';

const { lintManifest } = createRequire(import.meta.url)('stremio-addon-linter');

test('the add-on serves catalogs, meta, streams and subtitles, by midfs id and by IMDb id', async () => {
  const env = createEnvironment([
    ...['Heat.1995.1080p.mkv', 'Heat.1995.2160p.mkv', 'Tom & Jerry.1992.mkv', 'Daily.Show.2020.03.04.mkv'],
    ...['S01E01E02', 'S02E01'].map((number) => `Severance/Severance.${number}.mkv`),
    ...Array.from({ length: 100 }, (_, index) => `Western.${1900 + index}.mkv`),
  ]);
  env.writeSourceFile('Heat.1995.1080p.de.srt', formatSrt('Hallo'));
  env.writeSourceFile(
    'Severance/tvshow.nfo',
    '<tvshow><title>Severance</title><uniqueid type="imdb">tt11280740</uniqueid></tvshow>',
  );
  const client = await startServer(env);
  await env.runCli('set', env.resolveSourcePath('Heat.1995.2160p.mkv'), 'imdb=tt0113277');
  const fetchAddonJson = (path: string, token = READ_TOKEN) =>
    client.requestJson(`/stremio/${token}/${path}.json`, { headers: ANONYMOUS });
  const listMetaNames = async (path: string) =>
    (await fetchAddonJson(path)).metas.map(({ name }: { name: string }) => name);
  const listStreamFiles = async (path: string) =>
    (await fetchAddonJson(`stream/${path}`)).streams.map(
      ({ behaviorHints }: { behaviorHints: { filename: string } }) => behaviorHints.filename,
    );

  expect(lintManifest(await fetchAddonJson('manifest'))).toEqual({ valid: true, errors: [], warnings: [] });
  expect((await fetchAddonJson('manifest')).resources).toEqual(['catalog', 'meta', 'stream']);
  expect(await listMetaNames('catalog/movie/midfs')).toHaveLength(100);
  expect(await listMetaNames('catalog/movie/midfs/skip=100')).toEqual(['Western', 'Western']);
  expect(await listMetaNames('catalog/movie/midfs/search=tom%20%26%20jerry&skip=0')).toEqual(['Tom & Jerry']);
  expect(await listMetaNames('catalog/movie/midfs/search=tom%20%26%20heat')).toEqual([]);

  const [heat] = (await fetchAddonJson('catalog/movie/midfs/search=heat')).metas;
  expect((await fetchAddonJson(`meta/movie/${encodeURIComponent(heat.id)}`)).meta).toMatchObject({
    name: 'Heat',
    releaseInfo: '1995',
  });
  expect(await listStreamFiles(`movie/${heat.id}`)).toHaveLength(2);
  expect(await listStreamFiles('movie/tt0113277')).toEqual(await listStreamFiles(`movie/${heat.id}`));

  const { streams } = await fetchAddonJson('stream/movie/tt0113277', TOKEN);
  expect(JSON.stringify(streams)).not.toContain(TOKEN);
  const { url, subtitles } = streams.find(({ name }: { name: string }) => name === 'midfs 1080p');
  expect(Buffer.from(await (await fetch(url)).arrayBuffer())).toEqual(generateBytes('Heat.1995.1080p.mkv'));
  expect(subtitles).toMatchObject([{ lang: 'ger' }]);
  expect(await fetchAddonJson('subtitles/movie/tt0113277/videoSize=2000&filename=a.mkv')).toEqual({
    subtitles,
  });
  expect(await (await fetch(subtitles[0].url)).text()).toContain('Hallo');

  const { videos } = (await fetchAddonJson('meta/series/tt11280740')).meta;
  expect(videos.map(({ id }: { id: string }) => id)).toEqual(
    ['1:1', '1:2', '2:1'].map((number) => `tt11280740:${number}`),
  );
  expect(await listStreamFiles('series/tt11280740%3A1%3A2')).toEqual([expect.stringContaining('S01E01')]);
  const [dailySeries] = (await fetchAddonJson('catalog/series/midfs')).metas;
  const [datedEpisode] = (await fetchAddonJson(`meta/series/${dailySeries.id}`)).meta.videos;
  expect(datedEpisode).toMatchObject({ season: 2020, episode: 304, released: '2020-03-04T00:00:00.000Z' });
  expect(await listStreamFiles(`series/${datedEpisode.id}`)).toHaveLength(1);

  for (const id of ['movie/tt0000001', 'series/tt0113277:1:1', 'series/tt11280740:9:9', 'movie/nonsense'])
    expect(await listStreamFiles(id)).toEqual([]);
  const getAddonStatus = (path: string) => client.requestStatus(`/stremio/${READ_TOKEN}/${path}.json`);
  for (const path of [
    'meta/movie/tt0000001',
    'catalog/movie/other',
    'catalog/tv/midfs',
    'constructor/movie/midfs',
  ])
    expect(await getAddonStatus(path), path).toBe(404);
  expect(await getAddonStatus('catalog/movie/midfs/skip=-1')).toBe(400);
});

test('a competition is a series, whose events have their own titles and streams', async () => {
  const env = createEnvironment(
    ['Qualifying.720p', 'Race.720p', 'Race.1080p'].map((session) => `MotoGP.2023.France.${session}.mkv`),
  );
  const client = await startServer(env);
  const fetchAddonJson = (path: string) => client.requestJson(`/stremio/${READ_TOKEN}/${path}.json`);

  expect((await fetchAddonJson('catalog/series/midfs')).metas).toEqual([]);
  const [competition] = (await fetchAddonJson('catalog/series/midfs-sport/search=moto')).metas;
  const { name, videos } = (await fetchAddonJson(`meta/series/${competition.id}`)).meta;
  expect(name).toBe('MotoGP');
  expect(videos).toMatchObject([
    { title: 'France Qualifying', season: 2023, episode: 1 },
    { title: 'France Race', season: 2023, episode: 2 },
  ]);
  expect((await fetchAddonJson(`stream/series/${videos[1].id}`)).streams).toHaveLength(2);
  expect((await client.requestJson('/api/works?kind=sport')).items).toMatchObject([
    { kind: 'sport', title: 'MotoGP' },
  ]);
});
