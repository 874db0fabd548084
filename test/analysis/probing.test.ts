import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTemporaryDirectory, generateMediaFile } from '../support/index.ts';
import type { TestIndexer } from '../support/indexer.ts';
import { AUTO_POLICY, setUpAnalysis } from './fixtures.ts';

const VIDEO_GRAPH = 'testsrc=duration=1:size=64x48:rate=10';
const AUDIO_GRAPH = 'sine=duration=1';

const getProbeResult = (indexer: TestIndexer, path: string) =>
  JSON.parse(indexer.getContent(path).probeResult ?? 'null');

test('duration, resolution, codecs and languages become properties', async () => {
  const subtitlePath = join(
    createTemporaryDirectory({ 'a.srt': '1\n00:00:00,000 --> 00:00:01,000\nHello\n' }),
    'a.srt',
  );
  const trackArgs = '-map 0 -map 1 -map 1 -map 2 -c:v mpeg4 -c:a flac';
  const languageArgs =
    '-metadata:s:a:0 language=eng -metadata:s:a:1 language=fre -metadata:s:s:0 language=ger';
  const { indexer, scheduler } = await setUpAnalysis(
    {
      'a.mkv': await generateMediaFile(
        'mkv',
        VIDEO_GRAPH,
        ...`-f lavfi -i ${AUDIO_GRAPH} -i ${subtitlePath} ${trackArgs} ${languageArgs}`.split(' '),
      ),
      'b.mp4': await generateMediaFile('mp4', VIDEO_GRAPH, '-c:v', 'mpeg4'),
      'c.ts': await generateMediaFile('ts', VIDEO_GRAPH),
      'd.mp3': await generateMediaFile(
        'mp3',
        AUDIO_GRAPH,
        ...`-f lavfi -i ${VIDEO_GRAPH.replace('rate=10', 'rate=1')} -map 0 -map 1`.split(' '),
      ),
    },
    { probe: true },
  );
  const pathsBefore = indexer.listEntryPaths();
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(getProbeResult(indexer, 'a.mkv')).toMatchObject({
    duration: '1',
    'video/codec': 'mpeg4',
    'video/width': '64',
    'video/height': '48',
    'audio/codec': 'flac',
    'audio/languages': 'eng,fre',
    'subtitle/languages': 'ger',
  });
  expect(['b.mp4', 'c.ts', 'd.mp3'].map((path) => getProbeResult(indexer, path)['video/codec'])).toEqual([
    'mpeg4',
    'mpeg2video',
    undefined,
  ]);
  expect(getProbeResult(indexer, 'd.mp3')['audio/codec']).toBe('mp3');
  expect(indexer.listEntryPaths()).toEqual(pathsBefore);
});

test('non-media files, truncated files and playlists yield no properties', async () => {
  const clip = await generateMediaFile('ts', VIDEO_GRAPH);
  const externalPath = join(createTemporaryDirectory({ 'a.ts': clip }), 'a.ts');
  const { indexer, scheduler } = await setUpAnalysis(
    {
      'noise.mkv': 'not a video',
      'cut.mkv': (await generateMediaFile('mkv', VIDEO_GRAPH)).subarray(0, 30),
      'playlist.avi': `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${externalPath}\n#EXT-X-ENDLIST\n`,
    },
    { probe: true },
  );
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(indexer.listCopyPaths().map((path) => getProbeResult(indexer, path))).toEqual([{}, {}, {}]);
});

test('nothing is probed on a remote source, in a quick scan, or without ffprobe', async () => {
  const files = { 'a.ts': await generateMediaFile('ts', VIDEO_GRAPH) };
  const remote = await setUpAnalysis(files, { probe: true }, { kind: 'remote' });
  await remote.scheduler.drainQueue([1], { fullHash: 'always' });
  const quick = await setUpAnalysis(files, { probe: true });
  await quick.scheduler.drainQueue([1], { fullHash: 'never' });
  vi.stubEnv('PATH', createTemporaryDirectory());
  onTestFinished(() => void vi.unstubAllEnvs());
  const withoutFfprobe = await setUpAnalysis(files, { probe: true });
  await withoutFfprobe.scheduler.drainQueue([1], AUTO_POLICY);
  expect([remote.events, quick.events, withoutFfprobe.events]).toEqual([
    ['hashed a.ts'],
    [],
    ['hashed a.ts'],
  ]);
});
