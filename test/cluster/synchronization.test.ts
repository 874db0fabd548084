import { hash } from 'node:crypto';
import { linkSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cidOf } from '../../src/hashing/cid.js';
import { generateBytes, SETTLED_MTIME } from '../support/index.ts';
import { readKeys, startEtcd } from './etcd.ts';
import {
  ALIEN,
  computeMidhashCid,
  computeQuickHashes,
  getMoviePath,
  HEAT,
  LARGE_CONTENT,
} from './fixtures.ts';
import { joinAll, TestHost, waitForPaths, waitForSync } from './hosts.ts';

test('a record has one plain string per property, and analysis adds the full hashes', async () => {
  const etcd = await startEtcd();
  const host = new TestHost('attic', { 'Severance.S01E02.1080p.mkv': LARGE_CONTENT });
  await host.joinCluster(etcd, { flags: ['--full-hash=never'] });
  await waitForSync(host);
  const readRecord = () => readKeys(etcd, `/file/${computeMidhashCid(LARGE_CONTENT)}/`);
  const { midhash, fingerprint } = computeQuickHashes(LARGE_CONTENT);

  const { published, 'hosts/attic': hostRecord = '', ...plainValues } = await readRecord();
  const parsedProperties = {
    kind: 'episode',
    title: 'Severance',
    season: '1',
    episode: '2',
    resolution: '1080p',
  };
  const size = String(LARGE_CONTENT.length);
  expect(plainValues).toEqual({
    ...parsedProperties,
    size,
    fingerprint,
    cid_midhash256: cidOf('midhash-raw', midhash),
  });
  expect(JSON.parse(published ?? '')).toEqual(parsedProperties);
  expect(JSON.parse(hostRecord)).toMatchObject({
    verified: false,
    files: [{ path: 'src/Severance.S01E02.1080p.mkv', mtime: SETTLED_MTIME.getTime() * 1000 }],
  });

  await host.scanSource('--full');
  await expect.poll(readRecord).toMatchObject({
    'cid_sha2-256': cidOf('sha256', hash('sha256', LARGE_CONTENT)),
    cid_md5: cidOf('md5', hash('md5', LARGE_CONTENT)),
  });
});

test("another host's files keep their classification, and follow its changes", async () => {
  const etcd = await startEtcd();
  const attic = new TestHost('attic', {
    'Heat.1995/x.mkv': generateBytes('heat'),
    'Heat.1995/x.en.srt': 'Hello',
    'Heat.1995/poster.jpg': generateBytes('poster'),
    'Heat.1995/x.sample.mkv': generateBytes('sample'),
    'odd/a1.mkv': generateBytes('named by its NFO'),
    'odd/a1.nfo': '<movie><title>Amélie</title><year>2001</year></movie>',
    'odd/holiday.mkv': generateBytes('holiday'),
    'poster.jpg': generateBytes('has no owner'),
  });
  writeFileSync(
    Buffer.from(attic.resolveSourcePath('Caf\xe9.Society.2016.mkv'), 'latin1'),
    generateBytes('not UTF-8'),
  );
  await attic.joinCluster(etcd);
  await waitForSync(attic);
  const localPaths = attic.listCatalogPaths();
  expect(localPaths).toEqual(
    expect.arrayContaining([HEAT, getMoviePath('Amélie', 2001), 'Movies/Heat (1995)/poster.jpg']),
  );

  const den = await new TestHost('den').joinCluster(etcd);
  const remotePaths = localPaths.map((path) => path.replace('Unsorted/', 'Unsorted/attic/'));
  await waitForPaths([den], remotePaths);
  expect(den.listFiles().find(({ path }) => path === HEAT)).toMatchObject({
    id: computeMidhashCid(generateBytes('heat')),
    copies: ['attic:/src/Heat.1995/x.mkv'],
  });

  renameSync(attic.resolveSourcePath('odd/holiday.mkv'), attic.resolveSourcePath('Alien.1979.mkv'));
  rmSync(attic.resolveSourcePath('Heat.1995'), { recursive: true });
  attic.writeSourceFile('odd/a1.mkv', generateBytes('new bytes'));
  await waitForPaths([attic, den], [ALIEN, ...remotePaths.filter((path) => !/Heat|holiday/.test(path))]);
  await expect
    .poll(() => den.listFiles().map(({ id }) => id))
    .toContain(computeMidhashCid(generateBytes('new bytes')));
});

test('status and duplicates span hosts, and an offline host stays listed until it is retired', async () => {
  const etcd = await startEtcd();
  const attic = new TestHost('attic', {
    'Heat.1995.mkv': LARGE_CONTENT,
    'Alien.1979.mkv': generateBytes('alien'),
  });
  linkSync(attic.resolveSourcePath('Heat.1995.mkv'), attic.resolveSourcePath('seeding.mkv'));
  const [den, cellar] = [new TestHost('den', { 'heat (1995).mkv': LARGE_CONTENT }), new TestHost('cellar')];
  await joinAll(etcd, attic, den, cellar);
  await waitForPaths([attic, den, cellar], [ALIEN, HEAT]);
  await waitForSync(attic, den);

  await expect
    .poll(() => den.runCliJson('duplicates'))
    .toMatchObject([
      {
        path: HEAT,
        reclaimable: LARGE_CONTENT.length,
        copies: [
          { path: den.resolveSourcePath('heat (1995).mkv'), status: 'original' },
          { path: 'attic:/src/Heat.1995.mkv', source: 'attic', status: 'verified' },
          { path: 'attic:/src/seeding.mkv', status: 'hardlink' },
        ],
      },
    ]);
  expect(await den.runCli('duplicates', '--only-on', 'attic')).toBe('attic:/src/Alien.1979.mkv\n');
  expect(await den.runCli('status')).toMatch(
    /etcd +following, as den; up to date\n.*attic \(http:.*\): online, 3 files/s,
  );
  expect(await den.runCliJson('verify')).toHaveLength(1);
  expect(await den.tryCli('forget', '--host', 'attic')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/is running/),
  });
  expect(await den.tryCli('forget', '--host', 'nobody')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no host nobody/),
  });

  await attic.daemon.stop();
  await expect
    .poll(async () => (await den.getClusterStatus())?.hosts)
    .toContainEqual(expect.objectContaining({ name: 'attic', state: 'offline' }));
  expect(den.listCatalogPaths()).toEqual([ALIEN, HEAT]);
  expect((await den.fetchContent(computeMidhashCid(generateBytes('alien')))).ok).toBe(false);

  expect(await den.runCli('forget', '--host', 'Attic')).toBe('retired attic, which held 3 files\n');
  await waitForPaths([den, cellar], [HEAT]);
  expect((await cellar.getClusterStatus())?.hosts.map(({ name }) => name)).toEqual(['den']);

  await attic.joinCluster(etcd);
  await waitForPaths([den, cellar], [ALIEN, HEAT]);
});

test('changes made without a daemon, or with one outside the cluster, are published later', async () => {
  const etcd = await startEtcd();
  const [attic, den] = [
    new TestHost('attic', ['Heat.1995.mkv', 'Up.2009.mkv']),
    new TestHost('den', ['Alien.1979.mkv']),
  ];
  await joinAll(etcd, attic, den);
  await waitForPaths([attic, den], [ALIEN, HEAT, getMoviePath('Up', 2009)]);

  await waitForSync(attic);
  await attic.daemon.stop();
  await attic.runCli('set', ALIEN, 'title=Aliens');
  expect((await attic.getStatus()).cluster).toMatchObject({ state: 'stopped', lag: { unpublished: 1 } });

  const standaloneDaemon = await attic.startDaemon('serve', '--http=127.0.0.1:0');
  rmSync(attic.resolveSourcePath('Up.2009.mkv'));
  await waitForPaths([attic], [HEAT]);
  expect(await attic.getStatus()).not.toHaveProperty('cluster');
  await standaloneDaemon.stop();

  await attic.joinCluster(etcd);
  await waitForPaths([attic, den], [getMoviePath('Aliens', 1979), HEAT]);
});

test('a second host with the same name publishes nothing', async () => {
  const etcd = await startEtcd();
  const first = await new TestHost('attic', ['Heat.1995.mkv']).joinCluster(etcd);
  await waitForSync(first);
  const before = await readKeys(etcd, '/');

  const second = await new TestHost('attic', ['Alien.1979.mkv']).joinCluster(etcd);
  await expect
    .poll(second.getClusterStatus)
    .toMatchObject({ state: 'following', problem: expect.stringMatching(/--host-name/) });
  await waitForPaths([second], [ALIEN]);
  expect(await readKeys(etcd, '/')).toEqual(before);
});
