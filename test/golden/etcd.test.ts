import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { writeSourceTree } from '../support/source-tree.ts';
import { STATE_FIXTURES_DIRECTORY } from '../support/state-fixtures.ts';
import { startEtcd } from './support/etcd.ts';
import { expectGolden, maskIdsAndTimes } from './support/golden-file.ts';
import { Installation } from './support/installation.ts';
import { SAMPLE_LIBRARY } from './support/sample-library.ts';

/** Returns the keys with which host `den` of the shared fixture published its address and one movie. */
function readPeerValues(): Record<string, string> {
  const values = JSON.parse(readFileSync(join(STATE_FIXTURES_DIRECTORY, 'shared/etcd.json'), 'utf8'));
  const prefix = Object.keys(values)
    .find((key) => values[key] === 'Fargo')
    ?.replace(/title$/, '');
  const keys = Object.keys(values).filter((key) => key.startsWith(`${prefix}`) || key === '/host/den/url');
  return Object.fromEntries(keys.map((key) => [key, values[key]]));
}

test('etcd keys and values, and the commands of a shared library', async () => {
  await using etcd = await startEtcd(readPeerValues());
  await using installation = new Installation();
  writeSourceTree(installation.rootDirectory, { ...SAMPLE_LIBRARY, 'downloads/Ran.1985.mkv': {} });
  const latin1Path = Buffer.from(installation.resolvePath('archive/caf\xe9.mkv'), 'latin1');
  writeFileSync(latin1Path, 'private');
  utimesSync(latin1Path, 1e9, 1e9);
  installation.writeConfig('public-url = "http://attic.invalid:8080"\nwatch = false');
  await installation.runCli('scan', 'downloads');
  await installation.runCli('scan', '--full', 'archive', 'downloads');
  await installation.startHttpDaemon('serve', '--host-name=attic', `--etcd=${etcd.url}`);

  const { cluster } = await installation.fetchJson('/api/status');
  const peerFiles = await installation.runCliJson('ls', 'Movies/Fargo (1996)');
  const runAndPublish = async (...args: string[]) => {
    const output = await installation.runCliJson(...args);
    await installation.waitUntilIdle();
    return output;
  };
  await runAndPublish('set', 'downloads/a8f3.mkv', 'title=Ronin', 'year=1998', 'tmdb=8195');
  await runAndPublish('set', 'downloads/clip.mp4', 'title=Mistake', 'year=2000');
  await runAndPublish('unset', 'downloads/clip.mp4');
  rmSync(installation.resolvePath('downloads/Ran.1985.mkv'));
  await runAndPublish('scan');
  const forgetHost = await runAndPublish('forget', '--host=den');
  expectGolden('cli-cluster', { cluster, peerFiles, forgetHost });

  // A host record holds a timestamp as its version, and the inode and birth time of each hard link.
  const linkPath = installation.resolvePath('downloads/Seeding/Heat.1995.1080p.mkv');
  const { ino, birthtimeNs } = statSync(linkPath, { bigint: true });
  const lines = Object.entries(await etcd.readValues()).map(([key, value]) =>
    `${key} ${value}`
      .replace(/"version":\d{13}\b/, '"version":<milliseconds>')
      .replaceAll(`${ino.toString(36)}:${birthtimeNs.toString(36)}`, '<file id>'),
  );
  expectGolden('etcd', maskIdsAndTimes(lines), installation);
});
