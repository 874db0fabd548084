import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getJournalPath } from '../../src/config/state-directory.js';
import { cidOf } from '../../src/hashing/cid.js';
import { flipByte, generateBytes, HEADER_OFFSET, UNSAMPLED_OFFSET } from '../support/index.ts';
import { readKeys, runEtcdctl, startEtcd } from './etcd.ts';
import { ALIEN, computeMidhashCid, getMoviePath, HEAT, LARGE_CONTENT } from './fixtures.ts';
import { joinAll, TestHost, waitForPaths, waitForSync } from './hosts.ts';

const computeSha256Cid = (bytes: Buffer) => cidOf('sha256', hash('sha256', bytes));
const getIdsByPath = (host: TestHost) =>
  Object.fromEntries(host.listFiles().map(({ path, id }) => [path, id]));

test('a correction on any host propagates to all hosts, survives a rescan, and can be reverted on another host', async () => {
  const etcd = await startEtcd();
  const attic = new TestHost('attic', {
    'Heat.1995.mkv': generateBytes('heat'),
    'Heat.1995.en.srt': 'Hello',
  });
  const den = new TestHost('den');
  const addSubtitlePath = (path: string) => [path, path.replace('.mkv', '.en.srt')];
  const readRecord = () => readKeys(etcd, `/file/${computeMidhashCid(generateBytes('heat'))}/`);
  await joinAll(etcd, attic, den);
  await waitForPaths([den], addSubtitlePath(HEAT));

  await den.runCli('set', HEAT, 'title=Léon', 'year=1994');
  await waitForPaths([attic, den], addSubtitlePath(getMoviePath('Léon', 1994)));
  expect(readFileSync(getJournalPath(attic.stateDirectory), 'utf8')).toContain(
    attic.resolveSourcePath('Heat.1995.mkv'),
  );

  await attic.scanSource('--full');
  await waitForSync(attic);
  expect(await readRecord()).toMatchObject({ title: 'Léon', year: '1994' });

  const exported = await den.runCli('export');
  await attic.runCli('unset', getMoviePath('Léon', 1994));
  await waitForPaths([attic, den], addSubtitlePath(HEAT));
  await expect.poll(readRecord).toMatchObject({ title: 'Heat', year: '1995' });

  await den.runCli('import', den.writeFile('corrections.jsonl', exported));
  await waitForSync(den);
  expect(await den.listPaths()).toEqual(addSubtitlePath(HEAT).sort());
  expect(await readRecord()).toMatchObject({ title: 'Heat', year: '1995' });
});

test('rules and flags reach all hosts, in keys that 0.1.0 ignores, and shift each file once', async () => {
  const etcd = await startEtcd();
  const attic = new TestHost('attic', ['tv/Voyage.S01E25.mkv', 'Heat.1995.mkv']);
  const den = new TestHost('den');
  const getPath = (number) => `Shows/Voyage/Season 01/Voyage - S01E${number}.mkv`;
  await joinAll(etcd, attic, den);
  await waitForPaths([den], [HEAT, getPath(25)]);

  await den.runCli('set', '--rule', getPath(25), 'episode=+10');
  await den.runCli('set', HEAT, 'hidden=true');
  await attic.runCli('set', '--rule', 'src/tv', 'resolution=720p', 'episode=+1');
  attic.writeSourceFile('tv/Voyage.S01E26.mkv');
  await attic.scanSource();
  await waitForPaths([attic, den], [getPath(36), getPath(37)]);
  const keys = Object.keys(await readKeys(etcd, '/file/'));
  expect(keys.flatMap((key) => key.match(/\/(rules|corrections)\//)?.[1] ?? [])).toEqual(
    Array(3).fill('rules'),
  );

  await attic.runCli('unset', '--rule', getPath(37));
  await den.runCli('unset', HEAT);
  await waitForPaths([attic, den], [HEAT, getPath(25), getPath(26)]);
});

test('`etcdctl put` on a property acts as a correction, even while the host that stores the file is offline', async () => {
  const etcd = await startEtcd();
  const [attic, den] = [
    new TestHost('attic', { 'Heat.1995.mkv': generateBytes('heat') }),
    new TestHost('den'),
  ];
  const recordPrefix = `/file/${computeMidhashCid(generateBytes('heat'))}/`;
  const putProperty = (key: string, value: string | Buffer) =>
    runEtcdctl(etcd, ['put', recordPrefix + key], value);
  await joinAll(etcd, attic, den);
  await waitForPaths([den], [HEAT]);
  await attic.daemon.stop();

  await putProperty('year', 'nineteen');
  await putProperty('edition', Buffer.from('Caf\xe9', 'latin1'));
  await putProperty('title', 'Ame\u0301lie\n');
  await waitForPaths([den], [getMoviePath('Amélie', 1995)]);
  await den.daemon.waitForOutput(/skipping \S+\/year in etcd: year=nineteen cannot be used/);
  await den.daemon.waitForOutput(/skipping \S+\/edition in etcd: it is not UTF-8/);
  await runEtcdctl(etcd, ['del', `${recordPrefix}edition`]);

  // `season` is valid only together with `episode`.
  await putProperty('season', ' 2');
  await putProperty('episode', '03\r\n');
  await runEtcdctl(etcd, ['put', `${recordPrefix}year`, '']);
  await attic.joinCluster(etcd);
  await waitForPaths([attic, den], ['Shows/Amélie/Season 02/Amélie - S02E03.mkv']);

  await putProperty('video/codec', 'av1\n');
  await putProperty('size', '7');
  await runEtcdctl(etcd, ['del', `${recordPrefix}title`]);
  await expect
    .poll(() => readKeys(etcd, recordPrefix))
    .toMatchObject({ title: 'Amélie', episode: '3', size: '2000' });
  await expect
    .poll(() => den.runCliJson('info', computeMidhashCid(generateBytes('heat'))))
    .toMatchObject([{ properties: { 'video/codec': 'av1' } }]);
});

test.each([
  ['fingerprint', flipByte(LARGE_CONTENT, HEADER_OFFSET), 'never'],
  ['SHA-256', flipByte(LARGE_CONTENT, UNSAMPLED_OFFSET), 'auto'],
])(
  'a file whose %s differs is published under its SHA-256, and does not inherit the correction',
  async (_, collidingBytes, fullHash) => {
    const etcd = await startEtcd();
    const attic = await new TestHost('attic', { 'Heat.1995.mkv': LARGE_CONTENT }).joinCluster(etcd);
    await waitForSync(attic);
    await attic.runCli('set', HEAT, 'year=1996');

    const den = new TestHost('den', { 'Alien.1979.mkv': collidingBytes });
    await den.joinCluster(etcd, { flags: [`--full-hash=${fullHash}`] });
    const ids = {
      [getMoviePath('Heat', 1996)]: computeMidhashCid(LARGE_CONTENT),
      [ALIEN]: computeSha256Cid(collidingBytes),
    };
    await expect.poll(() => [getIdsByPath(attic), getIdsByPath(den)]).toEqual([ids, ids]);
    await waitForSync(attic, den);
    expect(await readKeys(etcd, `/file/${computeSha256Cid(collidingBytes)}/`)).toMatchObject({
      title: 'Alien',
    });
    expect((await attic.downloadContent(computeSha256Cid(collidingBytes))).equals(collidingBytes)).toBe(true);
    expect((await den.downloadContent(computeMidhashCid(LARGE_CONTENT))).equals(LARGE_CONTENT)).toBe(true);

    await runEtcdctl(etcd, ['put', `/file/${computeSha256Cid(collidingBytes)}/title`, 'Aliens']);
    await waitForPaths([attic, den], [getMoviePath('Aliens', 1979), getMoviePath('Heat', 1996)]);
  },
);

test("another host's full hash does not verify a local copy", async () => {
  const etcd = await startEtcd();
  const collidingBytes = flipByte(LARGE_CONTENT, UNSAMPLED_OFFSET);
  const attic = await new TestHost('attic', { 'Heat.1995.mkv': LARGE_CONTENT }).joinCluster(etcd);
  await waitForSync(attic);
  const den = await new TestHost('den', { 'Heat.1995.mkv': collidingBytes }).joinCluster(etcd, {
    flags: ['--full-hash=never'],
  });
  await expect.poll(() => den.listFiles()[0]?.copies).toHaveLength(2);
  await waitForSync(den);

  expect(den.listFiles().map(({ hashes }) => hashes)).toEqual([{}]);
  expect((await den.runCliJson('duplicates'))[0]).toMatchObject({
    reclaimable: 0,
    probablyReclaimable: LARGE_CONTENT.length,
  });
  expect(
    JSON.parse((await readKeys(etcd, `/file/${computeMidhashCid(LARGE_CONTENT)}/hosts/`)).den ?? ''),
  ).not.toHaveProperty('sha256');

  await den.scanSource('--full');
  const listSortedIds = (host: TestHost) => Object.values(getIdsByPath(host)).sort();
  const expectedIds = [computeSha256Cid(collidingBytes), computeMidhashCid(LARGE_CONTENT)];
  await expect.poll(() => [listSortedIds(attic), listSortedIds(den)]).toEqual([expectedIds, expectedIds]);
  expect([getIdsByPath(attic)[HEAT], getIdsByPath(den)[HEAT]]).toEqual([
    computeMidhashCid(LARGE_CONTENT),
    computeSha256Cid(collidingBytes),
  ]);
});
