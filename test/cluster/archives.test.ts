import { expect, test } from 'vitest';
import { generateLargeContent } from '../support/index.ts';
import { buildRarSet } from '../support/rar.ts';
import { startEtcd } from './etcd.ts';
import { computeMidhashCid, HEAT } from './fixtures.ts';
import { joinAll, TestHost, waitForPaths } from './hosts.ts';

test('another host lists and reads a member of a RAR set, with the subtitle beside the set', async () => {
  const movie = generateLargeContent('heat');
  const volumes = buildRarSet('Heat.1995/grp', { 'grp.mkv': movie }, { format: 5, volumeBytes: 700_000 });
  const [attic, den] = [
    new TestHost('attic', { ...volumes, 'Heat.1995/grp.en.srt': 'Hello' }),
    new TestHost('den'),
  ];
  await joinAll(await startEtcd(), attic, den);
  await waitForPaths([attic, den], [HEAT, HEAT.replace('.mkv', '.en.srt')]);
  expect((await den.downloadContent(computeMidhashCid(movie))).equals(movie)).toBe(true);
});
