import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { getImageBytes } from '../support/fake-providers.ts';
import { createMetadataEnvironment } from '../support/metadata.ts';
import { MOVIES } from './works.ts';

test('a daemon matches new files, serves their artwork, and reports a refused key', async () => {
  const { env, fake } = await createMetadataEnvironment(MOVIES, ['Salt.and.Iron.1995.mkv'], {
    metadataConfig: 'wait = 600',
  });
  const daemon = await env.startMount();
  const posterPath = env.resolveMountPath('Movies/Salt & Iron (1995)/poster.jpg');
  await expect.poll(() => readFile(posterPath).catch(() => {})).toEqual(getImageBytes('w780/poster2.jpg'));
  expect(await env.runCli('identify', 'Movies/Salt & Iron (1995)')).toMatch(
    /^tmdb=2 +Salt & Iron \(1995\): movie, .*the current match\n$/,
  );

  fake.intercept = (_, response) => response.writeHead(401).end();
  env.writeSourceFile('low.tide.1980.mkv');
  await daemon.waitForOutput(/TMDB refused the key in metadata\.tmdb-key-file/);
  const status = await env.runCli('status');
  expect(status).toContain('metadata 1 matched, 0 ambiguous, 0 unmatched, 1 pending, 1 failing');
  expect(status).toContain('This product uses TMDB');
});
