import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTemporaryDirectory } from '../support/index.ts';
import { createEtcdCluster, readKeys, runEtcdctl, startEtcd } from './etcd.ts';
import type { EtcdServer } from './etcd-server.ts';
import { ALIEN, getMoviePath, HEAT } from './fixtures.ts';
import { joinAll, TestHost, waitForPaths, waitForSync } from './hosts.ts';

const UP = getMoviePath('Up', 2009);
const createTwoHosts = () =>
  [new TestHost('attic', ['Heat.1995.mkv', 'Up.2009.mkv']), new TestHost('den', ['Alien.1979.mkv'])] as const;

const listPublishedTitles = async (etcd: EtcdServer) =>
  Object.entries(await readKeys(etcd, '/file/'))
    .flatMap(([key, value]) => (key.endsWith('/title') ? value : []))
    .sort();

test('hosts converge after etcd is down at startup, and after it is killed while both make corrections', async () => {
  const [etcd] = await createEtcdCluster();
  const [attic, den] = createTwoHosts();
  await Promise.all([attic.joinCluster(etcd), den.joinCluster(etcd, { mount: true })]);
  await expect.poll(den.listMountPaths).toEqual([ALIEN]);
  await expect.poll(den.getClusterStatus).toMatchObject({ state: 'unreachable', lag: { unpublished: 1 } });

  await etcd.start();
  await expect.poll(den.listMountPaths).toEqual([ALIEN, HEAT, UP]);
  await waitForPaths([attic], [ALIEN, HEAT, UP]);
  await attic.runCli('set', UP, 'year=2010');
  await waitForPaths([den], [ALIEN, HEAT, getMoviePath('Up', 2010)]);

  await etcd.kill();
  expect(await den.listMountPaths()).toEqual([ALIEN, HEAT, getMoviePath('Up', 2010)]);
  expect(await den.readMountFile(HEAT)).toHaveLength(2000);
  await Promise.all([attic.runCli('set', HEAT, 'title=Thief'), den.runCli('set', HEAT, 'year=1981')]);
  await Promise.all([
    attic.runCli('set', ALIEN, 'title=Earlier'),
    den.runCli('set', getMoviePath('Up', 2010), 'title=Down'),
  ]);
  await Promise.all([
    den.runCli('set', ALIEN, 'title=Later'),
    attic.runCli('set', getMoviePath('Up', 2010), 'year=2011'),
  ]);
  expect(await den.listMountPaths()).toEqual([
    getMoviePath('Down', 2010),
    getMoviePath('Heat', 1981),
    getMoviePath('Later', 1979),
  ]);

  await etcd.start();
  const mergedPaths = [getMoviePath('Down', 2011), getMoviePath('Later', 1979), getMoviePath('Thief', 1981)];
  await waitForPaths([attic, den], mergedPaths);
  await expect.poll(den.listMountPaths).toEqual(mergedPaths);
  await waitForSync(attic, den);
  expect(await listPublishedTitles(etcd)).toEqual(['Down', 'Later', 'Thief']);
});

test("an unset overrides a disconnected host's earlier correction, and not its later one", async () => {
  const etcd = await startEtcd();
  const [attic, den] = createTwoHosts();
  await joinAll(etcd, attic, den);
  await waitForPaths([attic, den], [ALIEN, HEAT, UP]);

  await etcd.kill();
  await Promise.all([den.runCli('set', HEAT, 'year=1981'), attic.runCli('set', HEAT, UP, 'year=2010')]);
  await attic.runCli('unset', getMoviePath('Heat', 2010), getMoviePath('Up', 2010));
  await den.runCli('set', UP, 'year=2011');

  await etcd.start();
  await waitForPaths([attic, den], [ALIEN, HEAT, getMoviePath('Up', 2011)]);
});

test('records are republished, and no file is removed, after etcd is emptied, wiped or restored', async () => {
  const etcd = await startEtcd();
  const [attic, den] = createTwoHosts();
  await joinAll(etcd, attic, den);
  await waitForSync(attic, den);
  const snapshot = join(createTemporaryDirectory(), 'snapshot');
  await runEtcdctl(etcd, ['snapshot', 'save', snapshot]);

  rmSync(attic.resolveSourcePath('Up.2009.mkv'));
  attic.writeSourceFile('Ran.1985.mkv');
  await den.runCli('set', ALIEN, 'title=Aliens');
  const expectedPaths = [getMoviePath('Aliens', 1979), HEAT, getMoviePath('Ran', 1985)];
  await waitForPaths([attic, den], expectedPaths);
  await waitForSync(attic, den);
  await attic.daemon.stop();

  const dataLossScenarios = [
    () => runEtcdctl(etcd, ['del', '--prefix', '/']),
    () => etcd.killAndDeleteData().then(() => etcd.start()),
    async () => {
      await etcd.killAndDeleteData();
      await runEtcdctl(etcd, ['snapshot', 'restore', snapshot, ...etcd.identityFlags]);
      await etcd.start();
    },
  ];
  for (const loseData of dataLossScenarios) {
    await loseData();
    await expect.poll(() => listPublishedTitles(etcd)).toContain('Aliens');
    await expect.poll(() => readKeys(etcd, '/host/den/')).toHaveProperty('online');
    await waitForSync(den);
    expect(den.listCatalogPaths()).toEqual(expectedPaths);
  }

  await waitForPaths([den, ...(await joinAll(etcd, attic, new TestHost('newcomer')))], expectedPaths);
});

test('a host that has lost its catalog retracts no file that it still has', async () => {
  const etcd = await startEtcd();
  const attic = await new TestHost('attic', ['Heat.1995.mkv', 'Up.2009.mkv']).joinCluster(etcd);
  await waitForSync(attic);
  await attic.runCli('set', HEAT, 'year=1996');
  await waitForSync(attic);
  await attic.daemon.stop();
  rmSync(attic.stateDirectory, { recursive: true });
  rmSync(attic.resolveSourcePath('Up.2009.mkv'));

  const hosts = await joinAll(etcd, attic, new TestHost('den'));
  await waitForSync(...hosts);
  await waitForPaths(hosts, [getMoviePath('Heat', 1996)]);
});

test('a three-member cluster survives the loss of its leader', async () => {
  const members = await createEtcdCluster({ memberCount: 3 });
  await Promise.all(members.map((member) => member.start()));
  const isLeader = async (member: EtcdServer) =>
    (await runEtcdctl(member, ['endpoint', 'status'])).split(', ')[4] === 'true';
  const getLeaderFlags = () => Promise.all(members.map((member) => isLeader(member).catch(() => false)));
  await expect.poll(getLeaderFlags).toContain(true);
  const leaderFlags = await getLeaderFlags();
  // Both hosts first connect to the member that will be killed.
  const leaderFirst = members.toSorted(
    (left, right) => Number(leaderFlags[members.indexOf(right)]) - Number(leaderFlags[members.indexOf(left)]),
  );
  const [attic, den] = createTwoHosts();
  await joinAll(leaderFirst, attic, den);
  await waitForPaths([attic, den], [ALIEN, HEAT, UP]);

  await leaderFirst[0]?.kill();
  attic.writeSourceFile('Ran.1985.mkv');
  await Promise.all([attic.runCli('set', ALIEN, 'title=Aliens'), den.runCli('set', HEAT, 'year=1996')]);
  await waitForPaths(
    [attic, den],
    [getMoviePath('Aliens', 1979), getMoviePath('Heat', 1996), getMoviePath('Ran', 1985), UP],
  );
  await expect.poll(den.getClusterStatus).toMatchObject({ state: 'following', hosts: [{ state: 'online' }] });
});
