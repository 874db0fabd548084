import { test } from 'vitest';
import { startEtcd } from './etcd.ts';
import { joinAll, TestHost, waitForPaths } from './hosts.ts';

test('a sport event and its correction reach another host', async () => {
  const etcd = await startEtcd();
  const attic = new TestHost('attic', ['Sport/County Cup/Final.mkv']);
  const den = new TestHost('den');
  await joinAll(etcd, attic, den);
  await waitForPaths([attic, den], ['Sport/County Cup/County Cup - Final.mkv']);

  await den.runCli('set', 'Sport/County Cup/County Cup - Final.mkv', 'title=Replay', 'date=2018-05-06');
  await waitForPaths([attic, den], ['Sport/County Cup/Season 2018/County Cup - 2018-05-06 - Replay.mkv']);
});
