import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { writeSourceTree } from '../support/source-tree.ts';
import { restoreStateFixture, STATE_FIXTURES_DIRECTORY } from '../support/state-fixtures.ts';
import { startEtcd } from './support/etcd.ts';
import { Installation } from './support/installation.ts';
import {
  collectCliReport,
  collectDaemonReport,
  readHookInput,
  statEntries,
} from './support/library-report.ts';

const readSharedFixtureFile = (file: string) =>
  JSON.parse(readFileSync(join(STATE_FIXTURES_DIRECTORY, 'shared', file), 'utf8'));

/** Defines the tests that every fixture must pass. They leave a daemon running for the suite's other tests. */
function describeCommonBehavior(
  name: string,
  { getDaemonFlags = (): string[] => [], deletedWorkId = 0 } = {},
) {
  const context = {} as { installation: Installation; fixture: ReturnType<typeof restoreStateFixture> };
  beforeAll(() => {
    context.installation = new Installation();
    context.fixture = restoreStateFixture(name, context.installation.rootDirectory);
  });
  afterAll(() => context.installation[Symbol.asyncDispose]());

  test('lists the recorded files, hashes and corrections without a daemon', async () => {
    expect(await collectCliReport(context.installation)).toEqual(context.fixture.readExpectedReport().cli);
  });

  test('has the recorded paths, inodes, times, ids and changes, also after a rescan', async () => {
    const { installation, fixture } = context;
    const collectReport = async () => {
      const report = await collectDaemonReport(installation);
      return { ...report, works: report.works.filter(({ id }) => id !== deletedWorkId) };
    };
    await installation.startHttpDaemon('mount', 'mnt', ...getDaemonFlags());
    expect(await collectReport()).toEqual(fixture.readExpectedReport().daemon);
    await installation.runCli('scan');
    expect(await collectReport()).toEqual(fixture.readExpectedReport().daemon);
  });
  return context;
}

describe('the version 1 fixture "library"', () => {
  const context = describeCommonBehavior('library');

  test('delivers exactly the changes after the saved hook cursor', async () => {
    await expect
      .poll(() => readHookInput(context.installation))
      .toEqual(context.fixture.readExpectedReport().hookInput);
  });

  test('restores the paths, inodes and times of deleted files that return', async () => {
    const { installation, fixture } = context;
    fixture.restoreDeletedFiles();
    await installation.runCli('scan');
    const entries = await statEntries(installation);
    for (const path of ['Movies/Ran (1985)/Ran (1985).mkv', 'Movies/Ran (1985)/Ran (1985).en.srt'])
      expect(entries[path]).toEqual(fixture.removedEntries[path]);
    expect(entries['Movies/Ran (1985)'].inode).toBe(fixture.removedEntries['Movies/Ran (1985)'].inode);
  });
});

describe('the version 1 fixture "deleted-work"', () => {
  // Release 0.1.0 deleted work 1 although an entry refers to it. A migration may recreate it under that id.
  describeCommonBehavior('deleted-work', { deletedWorkId: 1 });
});

describe('the version 1 fixture "forgotten-inode"', () => {
  const context = describeCommonBehavior('forgotten-inode');

  test('names a new file by the saved preset, and does not reuse a forgotten inode', async () => {
    const { installation, fixture } = context;
    writeSourceTree(installation.rootDirectory, { 'downloads/Fargo.1996.Extended.mkv': {} });
    await installation.runCli('scan');
    const entries = await statEntries(installation);
    const maxForgottenInode = Math.max(...Object.values(fixture.removedEntries).map(({ inode }) => inode));
    const directory = 'Movies/Fargo (1996) {edition-Extended}';
    for (const path of [directory, `${directory}/Fargo (1996) {edition-Extended}.mkv`])
      expect(entries[path].inode).toBeGreaterThan(maxForgottenInode);
  });

  test('completes the pending analysis after resume', async () => {
    const { installation } = context;
    await installation.runCli('resume');
    await installation.waitForStatus('the hash queue to empty', ({ queues }) => queues.hash === 0);
    const files = await installation.runCliJson('ls');
    expect(files.map(({ hashes }) => hashes.sha256?.length)).toEqual([64, 64, 64, 64, 64]);
  });
});

describe('the version 1 fixture "shared"', () => {
  let etcd: Awaited<ReturnType<typeof startEtcd>>;
  beforeAll(async () => {
    etcd = await startEtcd(readSharedFixtureFile('etcd.json'));
    return () => etcd[Symbol.asyncDispose]();
  });
  const context = describeCommonBehavior('shared', { getDaemonFlags: () => [`--etcd=${etcd.url}`] });

  test('publishes the outbox, and rewrites no other key', async () => {
    expect(await etcd.listChangedKeys()).toEqual(context.fixture.readExpectedReport().changedEtcdKeys);
  });

  test('publishes a file that is added later', async () => {
    const { installation } = context;
    writeSourceTree(installation.rootDirectory, { 'videos/Stalker.1979.mkv': {} });
    await installation.runCli('scan');
    const [{ id }] = await installation.runCliJson('ls', 'Movies/Stalker (1979)');
    await expect.poll(async () => (await etcd.readValues())[`/file/${id}/title`]).toBe('Stalker');
  });
});

test('a new host reads every file and correction that release 0.1.0 wrote to etcd', async () => {
  await using etcd = await startEtcd(readSharedFixtureFile('etcd.json'));
  await using installation = new Installation();
  writeSourceTree(installation.rootDirectory, { 'empty/notes.txt': {} });
  await installation.startHttpDaemon('serve', 'empty', '--host-name=new', `--etcd=${etcd.url}`);
  const { files, corrections } = await collectCliReport(installation);
  const expected = readSharedFixtureFile('expected-new-host.json');
  // Release 0.1.0 numbered this version, because only another copy's name has its resolution.
  for (const file of expected.files)
    file.path = file.path.replace('Heat (1995) - 2.', 'Heat (1995) - 1080p.');
  expect({ files, corrections }).toEqual(expected);
});
