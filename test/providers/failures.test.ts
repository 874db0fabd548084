import { chmodSync, globSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TMDB_KEY, TMDB_TOKEN } from '../support/fake-providers.ts';
import { PROJECT_DIRECTORY } from '../support/index.ts';
import { openMetadataLibrary } from '../support/metadata.ts';
import { startMockServer } from '../support/mock-server.ts';
import { MOVIES, WORKS } from './works.ts';

const FILE = 'Salt.and.Iron.1995.mkv';
const NAMED_PATH = 'Movies/Salt and Iron (1995)/Salt and Iron (1995).mkv';
const MATCHED_PATH = 'Movies/Salt & Iron (1995)/Salt & Iron (1995).mkv';

test.for([
  [
    'a 503',
    (_, response) => response.writeHead(503, { 'retry-after': '0' }).end('<html>'),
    'returned HTTP 503',
  ],
  [
    'a long Retry-After',
    (_, response) => response.writeHead(429, { 'retry-after': '600' }).end(),
    'returned HTTP 429',
  ],
  ['no reply', () => true, 'did not reply within 0.2 s'],
  ['a closed connection', (_, response) => response.destroy(), 'is unreachable'],
  ['invalid JSON', (_, response) => response.end('{"results": ['), 'malformed reply'],
  ['another schema', (_, response) => response.end('{"results": 7}'), 'malformed reply'],
  ['an oversized reply', (_, response) => response.end(Buffer.alloc(33 * 2 ** 20)), 'more than 32 MiB'],
])('after %s, files are filed by name and the lookup stays pending', async ([, intercept, problem]) => {
  const { fake, scanSource, getPaths, runCommand } = await openMetadataLibrary(MOVIES, [FILE], {
    metadataConfig: problem.includes('0.2 s') ? 'timeout = 0.2' : '',
  });
  fake.intercept = intercept;
  expect((await scanSource()).providerProblems).toEqual([expect.stringContaining(problem)]);
  expect(getPaths()).toEqual({ [FILE]: NAMED_PATH });
  expect((await runCommand('status', {})).metadata).toMatchObject({ pending: 1, failing: 1, unmatched: 0 });
});

test('a provider that is down gets a few requests, however many works there are', async () => {
  const files = Array.from({ length: 60 }, (_, index) => `Movie.Number.${index}.1990.mkv`);
  const { fake, scanSource, getPaths } = await openMetadataLibrary(MOVIES, files);
  fake.intercept = (_, response) => response.destroy();
  await scanSource();
  expect(Object.keys(getPaths())).toHaveLength(60);
  expect(fake.requests.length).toBeLessThan(30);
});

test('a request is repeated after a 500, and no earlier than Retry-After allows', async () => {
  const { fake, scanSource, getPaths } = await openMetadataLibrary(MOVIES, [FILE]);
  const times = [];
  fake.intercept = (_, response) => {
    const [status, headers] = [[500], [429, { 'retry-after': '1' }]][times.push(Date.now()) - 1] ?? [];
    return status && response.writeHead(status, headers).end();
  };
  expect((await scanSource()).providerProblems).toEqual([]);
  expect(getPaths()).toEqual({ [FILE]: MATCHED_PATH });
  expect(times[2]).toBeGreaterThanOrEqual(times[1] + 1000);
});

test('the next provider answers while the first is down', async () => {
  const { fake, scanSource, getInfo } = await openMetadataLibrary(WORKS, ['Harbour.Lights.S01E01.mkv'], {
    providers: ['tmdb', 'tvmaze'],
  });
  fake.intercept = (url, response) => url.pathname.startsWith('/tmdb') && response.destroy();
  await scanSource();
  expect(getInfo('Harbour').properties).toMatchObject({ tvmaze: '20', tvdb: '920' });
});

test('a refused key is reported by its setting, and a replaced one takes effect', async () => {
  const { fake, keyFile, scanSource, getInfo } = await openMetadataLibrary(MOVIES, [FILE]);
  writeFileSync(keyFile, 'f'.repeat(32));
  expect((await scanSource()).providerProblems).toEqual([
    'TMDB refused the key in metadata.tmdb-key-file; give a valid API key or read access token',
  ]);
  expect(fake.requests).toHaveLength(1);
  writeFileSync(keyFile, `\ufeff${TMDB_TOKEN}\n`);
  await scanSource();
  expect(getInfo(FILE).properties.tmdb).toBe('2');
});

test('the key is not stored, and goes neither to the image host nor through a redirect', async () => {
  const { env, fake, scanSource } = await openMetadataLibrary(MOVIES, [FILE, 'Low.Tide.1980.mkv']);
  const otherServer = await startMockServer();
  fake.intercept = (url, response) =>
    url.search.includes('Low') && response.writeHead(302, { location: otherServer.url + url.search }).end();
  await scanSource();
  expect(otherServer.requests).toEqual([]);
  const imageRequests = fake.requests.filter(({ url }) => url.pathname.startsWith('/images'));
  expect(imageRequests).toHaveLength(2);
  expect(JSON.stringify(imageRequests)).not.toContain(TMDB_KEY);
  for (const entry of readdirSync(env.stateDirectory, { recursive: true, withFileTypes: true }))
    if (entry.isFile())
      expect(readFileSync(join(entry.parentPath, entry.name)).includes(TMDB_KEY)).toBe(false);
});

test('only titles are sent, and none of a private or unsorted file', async () => {
  const files = [
    `Downloads/Salt.and.Iron.1995.1080p-GROUP.mkv`,
    'Low.Tide.1980.mkv',
    'secret/Twin.Peak.2005.mkv',
    'Anna at the lake.mp4',
  ];
  const { env, fake, scanSource, writeConfig, restartIndexer, getInfo } = await openMetadataLibrary(
    MOVIES,
    files,
  );
  chmodSync(env.resolveSourcePath('Low.Tide.1980.mkv'), 0o600);
  chmodSync(env.resolveSourcePath('secret'), 0o700);
  await scanSource();
  expect(fake.requests.flatMap(({ url }) => url.searchParams.getAll('query'))).toEqual([
    'Salt and Iron',
    'Salt & Iron',
  ]);

  writeConfig({ metadataConfig: 'include-private = true' });
  await restartIndexer();
  await scanSource();
  expect(getInfo('Low').properties.tmdb).toBe('6');
});

test('only the fake configures providers, so no test uses a default URL', () => {
  const paths = globSync('{test,bench}/**/*.{ts,toml}', { cwd: PROJECT_DIRECTORY });
  const hasProviderTable = (path) =>
    /\[metadata\](?:\\n|\n)/.test(readFileSync(join(PROJECT_DIRECTORY, path), 'utf8'));
  expect(paths.filter(hasProviderTable)).toEqual(['test/support/fake-providers.ts']);
});
