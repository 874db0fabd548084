import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getBlobDirectory } from '../../dist/config/state-directory.js';
import { BlobStore } from '../../dist/storage/blob-store.js';
import { createEnvironment, generateMediaFile, waitUntil } from '../support/index.ts';
import { formatSrt, startServer } from './client.ts';

const SUBTITLE = 'Movies/Heat (1995)/Heat (1995).en.srt';

test('the daemon serves attachments, detaches a damaged one, and collects unused blobs', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  const store = new BlobStore(getBlobDirectory(env.stateDirectory, 'generated'));
  const image = await generateMediaFile('png', 'testsrc=size=100x200', '-frames:v', '1');
  const [poster, subtitle, unused] = await Promise.all(
    [image, formatSrt('Hello'), 'unused'].map((content) => store.writeBlob(Buffer.from(content))),
  );
  for (const { sha256 } of [poster, subtitle, unused]) utimesSync(store.getPath(sha256), 1, 1);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  const attachments = [
    [poster, { type: 'artwork', scope: 'work', artwork: 'poster' }, 'png'],
    [subtitle, { type: 'subtitle', scope: 'file', language: 'en' }, 'srt'],
  ];
  indexer.library.updateAttachments(
    attachments.map(([blob, role, extension]) => ({
      origin: 'generated',
      ownerItemId: 1,
      name: { role, extension },
      blob,
    })),
  );

  const client = await startServer(env);
  await waitUntil(() => !existsSync(store.getPath(unused.sha256)));
  const { id } = await client.getItem(SUBTITLE);
  const etag = `"${subtitle.sha256}"`;
  expect(await client.request(`/content/${id}`)).toMatchObject({
    text: formatSrt('Hello'),
    headers: { etag },
  });
  expect((await client.request(`/subtitles/${id}.vtt`)).text).toContain('Hello');
  const listing = await client.request(encodeURI(`/dav/${SUBTITLE}`), {
    method: 'PROPFIND',
    headers: { depth: '0' },
  });
  expect(listing.text).toContain(subtitle.sha256);
  const { picture: thumbnail } = await client.requestJson('/api/works/1');
  expect([thumbnail.poster, (await client.request(thumbnail.url)).headers['content-type']]).toEqual([
    true,
    'image/jpeg',
  ]);
  expect(await env.runCli('info', SUBTITLE)).toContain('generated');

  writeFileSync(store.getPath(subtitle.sha256), formatSrt('Hullo'));
  expect(await client.requestStatus(`/content/${id}`)).toBe(503);
  await expect.poll(() => env.listPaths()).not.toContain(SUBTITLE);
});
