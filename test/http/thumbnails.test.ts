import { readdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ThumbnailCache } from '../../src/http/thumbnails/cache.js';
import {
  createEnvironment,
  createTemporaryDirectory,
  generateMediaFile,
  tryCommand,
  writeFixture,
} from '../support/index.ts';
import { type HttpTestClient, startServer } from './client.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const POSTER = 'Movies/Heat (1995)/poster.png';

const createMovieWithPoster = async () =>
  createEnvironment({
    'Heat.1995/Heat.1995.mkv': await generateMediaFile(
      'mkv',
      'testsrc=size=1280x720:rate=1:duration=3',
      '-preset',
      'ultrafast',
    ),
    'Heat.1995/poster.png': await generateMediaFile('png', 'testsrc=size=1000x2000', '-frames:v', '1'),
  });

const requestThumbnail = async (client: HttpTestClient, path: string) =>
  client.request(`/thumbnails/${(await client.getItem(path)).id}`);

async function probeFormat(input: Buffer): Promise<string> {
  const options = '-v error -show_entries stream=codec_name,width,height -of csv=p=0 -'.split(' ');
  return (await tryCommand(['ffprobe', ...options], { input })).stdout.trim();
}

test('a thumbnail is generated once, never from a playlist, and is served while its source is offline', async () => {
  const env = await createMovieWithPoster();
  const moviePath = env.resolveSourcePath('Heat.1995/Heat.1995.mkv');
  env.writeSourceFile(
    'list.mkv',
    `#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:3,\nfile:${moviePath}\n#EXT-X-ENDLIST\n`,
  );
  const client = await startServer(env);
  const [frame, concurrentFrame] = await Promise.all([
    requestThumbnail(client, HEAT),
    requestThumbnail(client, HEAT),
  ]);
  expect(frame.headers['content-type']).toBe('image/jpeg');
  expect(await probeFormat(concurrentFrame.bytes)).toBe('mjpeg,640,360');
  expect(await probeFormat((await requestThumbnail(client, POSTER)).bytes)).toBe('mjpeg,320,640');
  expect((await requestThumbnail(client, 'Unsorted/src/list.mkv')).status).toBe(404);
  expect(readdirSync(join(env.stateDirectory, 'thumbnails'))).toHaveLength(3);
  await expect.poll(() => client.listOpenFiles()).toEqual([]);

  renameSync(env.sourceDirectory, `${env.sourceDirectory}.moved`);
  expect((await requestThumbnail(client, HEAT)).bytes).toEqual(frame.bytes);
});

test('without ffmpeg, artwork is served unscaled', async () => {
  const env = await createMovieWithPoster();
  env.variables.PATH = createTemporaryDirectory();
  const client = await startServer(env);
  expect(await probeFormat((await requestThumbnail(client, POSTER)).bytes)).toBe('png,1000,2000');
  expect(await requestThumbnail(client, HEAT)).toMatchObject({
    status: 404,
    text: expect.stringContaining('ffmpeg'),
  });
});

test('the cache evicts its oldest files', async () => {
  const directory = createTemporaryDirectory();
  for (const [age, name] of ['new', 'middle', 'old'].entries())
    utimesSync(writeFixture(join(directory, name)), 0, 100 - age);
  await new ThumbnailCache(directory, 2).put('added', Buffer.from('jpeg'));
  expect(readdirSync(directory).sort()).toEqual(['added', 'middle', 'new']);
});
