import { hash, randomBytes } from 'node:crypto';
import { appendFileSync, linkSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  createEnvironment,
  flipByte,
  generateFileSet,
  generateLargeContent,
  HEADER_OFFSET,
  MIB,
  runCommand,
  UNSAMPLED_OFFSET,
  waitUntil,
} from '../support/index.ts';
import { AUTO_POLICY, setUpAnalysis } from './fixtures.ts';

const MOVIE_BYTES = generateLargeContent('movie');

const computeDigest = (algorithm: string, path: string) => hash(algorithm, readFileSync(path));

const countCachedBytes = async (path: string) =>
  Number(await runCommand(['fincore', '--bytes', '--noheadings', '--output=RES', path]));

test('every file gets its digests, whether hashed in a batch or on several threads', async () => {
  const { env, indexer, scheduler } = await setUpAnalysis(generateFileSet(150, (index) => `${index}.mkv`));
  await scheduler.drainQueue([1], AUTO_POLICY);
  env.writeSourceFiles({ 'big.mkv': 40 * MIB });
  await indexer.scanSource();
  await scheduler.drainQueue([1], AUTO_POLICY);
  const storedDigests = indexer
    .listCopies()
    .map(({ contentId: content }) => indexer.catalog.contents.getById(content).sha256);
  expect(storedDigests).toEqual(
    indexer.listCopyPaths().map((path) => computeDigest('sha256', env.resolveSourcePath(path))),
  );
  expect(indexer.catalog.contents.getDigests(indexer.getContent('big.mkv').sha256 ?? '')).toMatchObject({
    md5: computeDigest('md5', env.resolveSourcePath('big.mkv')),
    sha1: computeDigest('sha1', env.resolveSourcePath('big.mkv')),
  });
  expect(scheduler.getProgress()).toMatchObject({ files: 0, bytes: 0, state: 'idle' });
});

test('collisions are hashed first, then probable duplicates', async () => {
  const duplicateBytes = randomBytes(99);
  const { indexer, scheduler, events } = await setUpAnalysis({
    'a.mkv': 9,
    'b.mkv': duplicateBytes,
    'c.mkv': duplicateBytes,
    'd.mkv': MOVIE_BYTES,
    'e.mkv': flipByte(MOVIE_BYTES, HEADER_OFFSET),
  });
  indexer.library.updateSourceHealth(1, { spinning: 1 });
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(events).toEqual(['e', 'b', 'c', 'a', 'd'].map((name) => `hashed ${name}.mkv`));
});

test('a collision is hashed under every policy, and an incomplete file under none', async () => {
  const { scheduler, events } = await setUpAnalysis({
    'a.mkv': MOVIE_BYTES,
    'b.mkv': flipByte(MOVIE_BYTES, HEADER_OFFSET),
    'c.mkv': 9,
    'c.mkv.aria2': 9,
  });
  await scheduler.drainQueue([1], { fullHash: 'never' });
  expect(events).toEqual(['hashed b.mkv']);
  await scheduler.drainQueue([1], { fullHash: 'always' });
  expect(events).toEqual(['hashed b.mkv', 'hashed a.mkv']);
});

test('hard links are hashed once', async () => {
  const env = createEnvironment({ 'a.mkv': MOVIE_BYTES });
  for (const name of ['b.mkv', 'c.mkv'])
    linkSync(env.resolveSourcePath('a.mkv'), env.resolveSourcePath(name));
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  const { scheduler, events } = indexer.createScheduler();
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(events).toEqual(['hashed a.mkv']);
  expect(indexer.listCopies().every((copy) => copy.verifiedAt !== null)).toBe(true);
});

test('remote duplicates are distinguished by samples, and fully hashed only on request', async () => {
  const files = { 'a.mkv': MOVIE_BYTES, 'b.mkv': flipByte(MOVIE_BYTES, UNSAMPLED_OFFSET), 'c.mkv': 2 * MIB };
  const { indexer, scheduler, events } = await setUpAnalysis(files, {}, { kind: 'remote' });
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(indexer.getCopy('a.mkv').sampleHash).toMatch(/^1:[\da-f]{64}$/);
  expect(indexer.getCopy('a.mkv').contentId).not.toBe(indexer.getCopy('b.mkv').contentId);
  expect(events.toSorted()).toEqual(['hashed b.mkv', 'sampled a.mkv', 'sampled b.mkv']);
  await scheduler.drainQueue([1], { fullHash: 'always' });
  expect(indexer.listCopies().every((copy) => copy.verifiedAt !== null)).toBe(true);
});

test('after a restart, only the remaining files are hashed', async () => {
  const { env, indexer, scheduler, events } = await setUpAnalysis(
    generateFileSet(3, (index) => `${index}.mkv`, 17 * MIB),
    { maxBytesPerSecond: 20 * MIB },
  );
  indexer.library.updateSourceHealth(1, { spinning: 1 });
  scheduler.notifyWorkAvailable();
  await expect.poll(() => events).not.toEqual([]);
  scheduler.close();
  indexer.library.commitEvents();
  const restarted = (await env.openIndexer()).createScheduler();
  await restarted.scheduler.drainQueue([1], AUTO_POLICY);
  expect(restarted.events).not.toEqual([]);
  expect([...events, ...restarted.events]).toEqual(['hashed 0.mkv', 'hashed 1.mkv', 'hashed 2.mkv']);
});

test('a file modified during hashing stores no digest, and is reported as stale', async () => {
  const { env, indexer, scheduler, events } = await setUpAnalysis(
    { 'a.mkv': 4 * MIB },
    { maxBytesPerSecond: 3 * MIB },
  );
  const draining = scheduler.drainQueue([1], AUTO_POLICY);
  await expect.poll(() => scheduler.getProgress().bytes).toBeLessThan(4 * MIB);
  appendFileSync(env.resolveSourcePath('a.mkv'), 'more');
  await draining;
  expect([events, indexer.getContent('a.mkv').sha256]).toEqual([['failed a.mkv', 'stale a.mkv'], null]);
});

test('a failed file is skipped until its retry time, and then retried automatically', async () => {
  const { env, indexer, scheduler, events } = await setUpAnalysis({ 'a.mkv': 9 });
  rmSync(env.resolveSourcePath('a.mkv'));
  await scheduler.drainQueue([1], AUTO_POLICY);
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(events).toEqual(['failed a.mkv', 'stale a.mkv']);
  expect(scheduler.getProgress()).toMatchObject({ files: 1, failing: 1, state: 'idle' });
  indexer.catalog.analysisJobs.updateJob(indexer.getCopy('a.mkv'), { retryAt: Date.now() + 300 });
  scheduler.notifyWorkAvailable();
  await waitUntil(() => events.length > 2);
  expect(indexer.getCopy('a.mkv').failureCount).toBe(2);
});

test('an offline source is skipped', async () => {
  const { indexer, scheduler, events } = await setUpAnalysis({ 'a.mkv': 9 });
  indexer.library.updateSourceHealth(1, { offline: 1 });
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(events).toEqual([]);
});

test('a hashed file is evicted from the page cache, unless its source is in use for playback', async () => {
  const { env, indexer, scheduler } = await setUpAnalysis({ 'a.mkv': 20 * MIB });
  await runCommand(['sync', env.resolveSourcePath('a.mkv')]);
  await scheduler.drainQueue([1], AUTO_POLICY);
  env.writeSourceFiles({ 'b.mkv': 20 * MIB });
  await runCommand(['sync', env.resolveSourcePath('b.mkv')]);
  await indexer.scanSource();
  scheduler.setSourceActivity({ scanningSourceIds: [], playingSourceIds: [1] });
  await scheduler.drainQueue([1], AUTO_POLICY);
  expect(await countCachedBytes(env.resolveSourcePath('a.mkv'))).toBeLessThan(4 * MIB);
  expect(await countCachedBytes(env.resolveSourcePath('b.mkv'))).toBeGreaterThan(16 * MIB);
});

test('reread returns digests, emits no event, and rejects with the underlying error', async () => {
  const { env, indexer, scheduler, events } = await setUpAnalysis({
    'a.mkv': MOVIE_BYTES,
    'b.mkv': 9,
    'c.mkv': 9,
  });
  scheduler.setPaused(true);
  env.writeSourceFiles({ 'b.mkv': 10 });
  rmSync(env.resolveSourcePath('c.mkv'));
  const path = env.resolveSourcePath('a.mkv');
  expect(
    await Promise.allSettled(indexer.listCopies().map((copy) => scheduler.rehashCopy(copy, ['md5']))),
  ).toMatchObject([
    { value: { sha256: computeDigest('sha256', path), md5: computeDigest('md5', path) } },
    { reason: { name: 'ChangedError' } },
    { reason: { code: 'ENOENT' } },
  ]);
  expect(events).toEqual([]);
});
