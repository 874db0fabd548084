import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { EtcdClient } from '../../src/cluster/etcd-client.js';
import { listFileKeys } from '../../src/cluster/list-file-keys.js';
import { cidOf } from '../../src/hashing/cid.js';
import { generateBytes, MIB, SETTLED_MTIME } from '../support/index.ts';
import { getRevision, readKeys, runEtcdctl, startEtcd } from './etcd.ts';
import type { EtcdServer } from './etcd-server.ts';
import { ALIEN, computeMidhashCid, computeQuickHashes, getMoviePath, HEAT } from './fixtures.ts';
import { joinAll, TestHost, waitForPaths, waitForSync } from './hosts.ts';

async function connectEtcdClient({ url }: EtcdServer): Promise<EtcdClient> {
  const client = await EtcdClient.connect(url, { endpoints: [url], hostName: 'test', prefix: '', tls: {} });
  onTestFinished(() => client.close());
  return client;
}

test('writes are batched within the operation and size limits of a transaction', async () => {
  const etcd = await startEtcd();
  const years = Array.from({ length: 100 }, (_, index) => 1900 + index);
  const attic = new TestHost(
    'attic',
    years.map((year) => `Film.${year}.mkv`),
  );
  await attic.scanSource('--full');
  // These corrections share one midhash, and exceed both the key limit and the size limit of a transaction.
  const lines = Array.from({ length: 150 }, (_, index) => ({
    id: randomUUID(),
    at: SETTLED_MTIME.toISOString(),
    ...computeQuickHashes(generateBytes('Film.1900.mkv')),
    copy: `/elsewhere/${index}.mkv`,
    replaces: { kind: 'movie', title: `Name ${index}` },
    spares: [],
    typed: { title: 'x'.repeat(index < 140 ? 1 : MIB / 4) },
    properties: null,
  }));
  await attic.runCli(
    'import',
    attic.writeFile('corrections.jsonl', lines.map((line) => JSON.stringify(line)).join('\n')),
  );

  await attic.joinCluster(etcd);
  await waitForSync(attic);
  const keys = Object.keys(await readKeys(etcd, '/file/', '--keys-only'));
  expect(keys.filter((key) => key.includes('/corrections/'))).toHaveLength(lines.length);
  expect(keys.filter((key) => key.endsWith('/hosts/attic'))).toHaveLength(years.length);
  expect(await getRevision(etcd)).toBeLessThan(keys.length / 40);
  expect(attic.daemon.output).not.toContain('cannot publish');
});

test('a listing larger than one response is read in pages at one revision, without splitting a record', async () => {
  const client = await connectEtcdClient(await startEtcd());
  const ids = Array.from({ length: 100 }, (_, index) =>
    cidOf('midhash', generateBytes(String(index), 32)),
  ).sort();
  for (const id of ids)
    await client.writeKeys(Array.from({ length: 110 }, (_, key) => [`/file/${id}/${key}`, '']));
  let revision = 0;
  for (let key = 0; key < 36; key++)
    revision = (await client.writeKeys([[`/file/${ids[0]}/large${key}`, 'x'.repeat(MIB)]])) ?? 0;
  await client.writeKeys([[`/file/${ids.at(-1)}/0`, null]]);

  const pages: string[][] = [];
  for await (const pairs of listFileKeys(client, revision))
    pages.push(pairs.map(({ key }) => key.split('/')[2] ?? ''));
  expect(pages.flat()).toHaveLength(100 * 110 + 36);
  expect(pages.flatMap((page) => [...new Set(page)])).toEqual(ids);
});

test('unchanged values are not rewritten, and history is never compacted', async () => {
  const etcd = await startEtcd();
  const [attic, den] = [new TestHost('attic', ['Heat.1995.mkv']), new TestHost('den', ['Alien.1979.mkv'])];
  await joinAll(etcd, attic, den);
  await waitForPaths([attic, den], [ALIEN, HEAT]);
  await den.runCli('set', HEAT, 'year=1996');
  await waitForPaths([attic], [ALIEN, getMoviePath('Heat', 1996)]);
  await waitForSync(attic, den, attic);
  const revisionBefore = await getRevision(etcd);

  await attic.scanSource('--full');
  await attic.runCli('verify');
  await attic.runCli('relayout', '--apply');
  await den.daemon.stop();
  await den.joinCluster(etcd);
  await waitForSync(attic, den);
  await expect.poll(attic.getClusterStatus).toMatchObject({ hosts: [{ state: 'online' }] });
  // The two revisions delete and recreate den's lease key.
  expect(await getRevision(etcd)).toBe(revisionBefore + 2);
  expect(await readKeys(etcd, '/', '--rev=1')).toEqual({});
});

test('a watch from a compacted revision fails, so that the records are listed again', async () => {
  const etcd = await startEtcd();
  const client = await connectEtcdClient(etcd);
  for (const value of 'abc') await client.writeKeys([['/file/x/title', value]]);
  await runEtcdctl(etcd, ['compact', String(await getRevision(etcd))]);
  await expect(client.watchPrefix('/file/', 1).next()).rejects.toThrow('compacted');
});

test('a host that is suspended during changes and a compaction resynchronizes', async () => {
  const etcd = await startEtcd();
  const client = await connectEtcdClient(etcd);
  const [attic, den] = [new TestHost('attic', ['Heat.1995.mkv']), new TestHost('den')];
  await joinAll(etcd, attic, den);
  await waitForPaths([den], [HEAT]);
  const indexerPid = Number((await den.getLiveStatus()).pids.librarian);

  process.kill(indexerPid, 'SIGSTOP');
  try {
    // These writes fill every buffer between etcd and the host, so that its watch falls behind.
    for (let count = 0; count < 600; count++)
      await client.writeKeys([['/file/other/notes', 'x'.repeat(count < 60 ? MIB / 4 : 1)]]);
    attic.writeSourceFile('Alien.1979.mkv');
    await attic.runCli('set', HEAT, 'year=1996');
    await waitForPaths([attic], [ALIEN, getMoviePath('Heat', 1996)]);
    await waitForSync(attic);
    await client.writeKeys([['/file/other/notes', null]]);
    await runEtcdctl(etcd, ['compact', String(await getRevision(etcd))]);
  } finally {
    process.kill(indexerPid, 'SIGCONT');
  }
  await waitForPaths([den], [ALIEN, getMoviePath('Heat', 1996)]);
  expect(den.daemon.output).toContain('compacted');
});

test('malformed and oversized records are skipped with a warning, and no path escapes the tree', async () => {
  const etcd = await startEtcd();
  const client = await connectEtcdClient(etcd);
  const den = await new TestHost('den', { 'Heat.1995.mkv': generateBytes('heat') }).joinCluster(etcd);
  await waitForSync(den);
  const buildHostRecord = (seed: string, file: object, overrides = {}): [string, string] => [
    `/file/${computeMidhashCid(generateBytes(seed))}/hosts/odd`,
    JSON.stringify({
      version: 1,
      size: 2000,
      ...computeQuickHashes(generateBytes(seed)),
      files: [{ mtime: 0, ...file }],
      ...overrides,
    }),
  ];
  const heatPrefix = `/file/${computeMidhashCid(generateBytes('heat'))}`;
  const invalidRecords: [string, string][] = [
    ['/file/not-a-cid/title', 'x'],
    [`${heatPrefix}/hosts/broken`, '{'],
    [`${heatPrefix}/hosts/../up`, '{}'],
    [`${heatPrefix}/corrections/one`, '{"id":"one"}'],
    [`${heatPrefix}/title`, 'x'.repeat(5000)],
    [`${heatPrefix}/hosts/huge`, ' '.repeat(600_000)],
    buildHostRecord('up', { path: 'src/../../Up.2009.mkv' }),
    buildHostRecord('absolute', { path: '/films/Up.2009.mkv' }),
    buildHostRecord('no media', { path: 'src/notes.docx' }),
    buildHostRecord('no size', { path: 'src/Up.2009.mkv' }, { size: -1 }),
    ['/host/odd/url', 'file:///films'],
  ];
  const peerClassification = {
    as: 'confident',
    properties: { kind: 'movie', title: '../../Away', year: 2000 },
  };
  await client.writeKeys([
    ...invalidRecords,
    buildHostRecord('title', { path: 'src/a.mkv', stated: peerClassification }),
  ]);

  await expect
    .poll(den.listCatalogPaths)
    .toEqual([expect.stringMatching(/^Movies\/[^/.][^/]*Away \(2000\)\/[^/]+$/), HEAT]);
  for (const [key] of invalidRecords)
    await expect.poll(() => den.daemon.output).toContain(`skipping ${key.replace(/(?<=cid\/).*/, '')}`);
  await expect.poll(() => readKeys(etcd, `${heatPrefix}/title`)).toEqual({ '': 'Heat' });
  await waitForSync(den);
});
