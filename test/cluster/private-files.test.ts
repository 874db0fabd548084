import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generateBytes } from '../support/index.ts';
import { getRevision, readKeys, startEtcd } from './etcd.ts';
import { getMoviePath, HEAT } from './fixtures.ts';
import { joinAll, TestHost, waitForPaths, waitForSync } from './hosts.ts';

test('private files and their corrections are not published, and are withdrawn from etcd and from peers', async () => {
  const etcd = await startEtcd();
  const attic = new TestHost('attic', [
    'Heat.1995.mkv',
    'Mode.2018.mkv',
    'outer/inner/Diary.2020.mkv',
    'later/a/Holiday.2019.mkv',
  ]);
  const cellar = new TestHost('cellar');
  attic.writeSourceFile('outer/Duplicate.2017.mkv', generateBytes('Heat.1995.mkv'));
  const setMode = (path: string, mode: number) => chmodSync(attic.resolveSourcePath(path), mode);
  // A private source root hides nothing, and must not mask the directories in it.
  for (const path of ['', 'outer']) setMode(path, 0o700);
  setMode('Mode.2018.mkv', 0o640);
  await joinAll(etcd, attic, cellar);
  await waitForSync(attic);
  const setTitle = (path: string, title: string) =>
    attic.runCli('set', attic.resolveSourcePath(path), `title=${title}`);
  await setTitle('outer/inner/Diary.2020.mkv', 'Secret');
  await setTitle('outer/Duplicate.2017.mkv', 'Secret');
  await setTitle('later/a/Holiday.2019.mkv', 'Beach');
  await waitForPaths([cellar], [HEAT, getMoviePath('Beach', 2019)]);
  const readAllKeys = async () => {
    await waitForSync(attic, cellar);
    return JSON.stringify(await readKeys(etcd, '/'));
  };
  expect(await readAllKeys()).not.toMatch(/Mode|Diary|Duplicate|Secret|outer/);

  setMode('later', 0o750);
  await attic.runCli('scan');
  await waitForPaths([cellar], [HEAT]);
  expect(await readAllKeys()).not.toMatch(/Holiday|Beach|later|2019"/);
  const revision = await getRevision(etcd);
  await attic.runCli('scan');
  await waitForSync(attic, cellar);
  expect(await getRevision(etcd)).toBe(revision);
  expect(attic.listCatalogPaths()).toContain(getMoviePath('Beach', 2019));

  setMode('later', 0o755);
  await attic.runCli('scan');
  await waitForPaths([cellar], [HEAT, getMoviePath('Beach', 2019)]);
});

test('files that an earlier run published are withdrawn at startup', async () => {
  const etcd = await startEtcd();
  const attic = new TestHost('attic', ['Heat.1995.mkv', 'private/Diary.2020.mkv']);
  attic.writeSourceFile('private/Duplicate.2017.mkv', generateBytes('Heat.1995.mkv'));
  chmodSync(attic.resolveSourcePath('private'), 0o700);
  attic.writeConfig('etcd-publish-private = true');
  await waitForSync(await attic.joinCluster(etcd));
  for (const name of ['Diary.2020', 'Duplicate.2017'])
    await attic.runCli('set', attic.resolveSourcePath(`private/${name}.mkv`), 'year=2001');
  await waitForSync(attic);
  const readAllKeys = async () => JSON.stringify(await readKeys(etcd, '/'));
  expect(await readAllKeys()).toContain('src/private/Diary.2020.mkv');

  await attic.daemon.stop();
  attic.writeConfig('');
  await waitForSync(await attic.joinCluster(etcd));
  expect(await readAllKeys()).not.toMatch(/Diary|private\//);
  expect(await readAllKeys()).toContain('src/Heat.1995.mkv');
});
