import { chmodSync, renameSync, symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { createEnvironment, createScannedEnvironment, flipByte, generateBytes } from '../support/index.ts';
import { switchToUnprivilegedUser } from '../support/namespaces.ts';
import { buildRarSet } from '../support/rar.ts';

const content = generateBytes('member');
const buildSet = (stem, flags = {}) =>
  buildRarSet(stem, [{ name: 'a.mkv', content, ...flags }], { volumeBytes: 1000 });

test('ls --skipped lists every file that a scan counts as skipped, each with its reason', async () => {
  const env = createEnvironment({
    'Heat.1995/Heat.1995.mkv': 100,
    'Heat.1995/Heat.1995-sample.mkv': 100,
    '@eaDir/a.mkv': 100,
    'art/poster.jpg': 100,
    'denied.mkv': 100,
    'denied/a.mkv': 100,
    'download.mkv.part': 100,
    'empty.mkv': '',
    'notes\n.pdf': 100,
    'private/.ignore': '*.mkv\n',
    'private/a.mkv': 100,
    'split.z01': 100,
    ...buildSet('compressed', { isCompressed: true }),
    ...buildSet('encrypted', { isEncrypted: true }),
    'damaged.rar': flipByte(buildRarSet('a', { 'a.mkv': content })['a.rar'], 500),
    'incomplete.rar': buildSet('a')['a.rar'],
    ...buildRarSet('mixed', [
      { name: 'Alien.1979.mkv', content },
      { name: 'Alien.1979.srt', content, isCompressed: true },
    ]),
  });
  symlinkSync('/nonexistent', env.resolveSourcePath('link.mkv'));
  await env.runCommand(['mkfifo', env.resolveSourcePath('pipe.mkv')]);
  await switchToUnprivilegedUser(env);
  for (const name of ['denied', 'denied.mkv']) chmodSync(env.resolveSourcePath(name), 0);
  const { stdout } = await env.tryCli('scan', '--json', env.sourceDirectory);

  const files = await env.runCliJson('ls', '--skipped');
  const expected = [
    ['Heat.1995/Heat.1995-sample.mkv', 'leftOut', 'sample'],
    ['art/poster.jpg', 'leftOut', 'belongs to no'],
    ['@eaDir', 'ignored', 'system file'],
    ['compressed.r00', 'archive', 'RAR set that is compressed'],
    ['compressed.rar', 'archive', 'RAR set that is compressed'],
    ['damaged.rar', 'archive', 'is damaged: damaged.rar/a.mkv has a wrong CRC'],
    ['denied', 'unreadable', 'permission denied'],
    ['denied.mkv', 'unreadable', 'permission denied'],
    ['download.mkv.part', 'temporary', 'unfinished download'],
    ['empty.mkv', 'empty', 'is empty'],
    ['encrypted.r00', 'archive', 'RAR set that is encrypted'],
    ['encrypted.rar', 'archive', 'RAR set that is encrypted'],
    ['incomplete.rar', 'archive', 'last volume is missing'],
    ['link.mkv', 'link', 'symbolic link'],
    ['mixed.rar/Alien.1979.srt', 'archive', 'is compressed'],
    ['notes\n.pdf', 'other', 'not a video'],
    ['pipe.mkv', 'special', 'not a regular file'],
    ['private/.ignore', 'ignored', 'hidden'],
    ['private/a.mkv', 'ignored', 'excluded by private/.ignore'],
    ['split.z01', 'other', 'not a video'],
  ];
  expect(files.map(({ path, reason, why }) => [relative(env.sourceDirectory, path), reason, why])).toEqual(
    expected.map(([path, reason, why]) => [path, reason, expect.stringContaining(why)]),
  );
  const counts = Map.groupBy(files, ({ reason }) => reason)
    .entries()
    .map(([reason, { length }]) => [reason, length]);
  expect(JSON.parse(stdout).skippedBecause).toEqual(Object.fromEntries(counts));
  expect((await env.runCli('ls', '--skipped')).trimEnd().split('\n')).toHaveLength(expected.length);
});

test('ls --skipped takes a path or a source name, and fails for an offline source', async () => {
  const env = await createScannedEnvironment([
    'a/Heat.1995.mkv',
    'a/x.pdf',
    'ab/y.pdf',
    'Heat.1995-sample.mkv',
  ]);
  env.writeSourceFile('a/new.mkv');
  expect(await env.runCliJson('ls', '--skipped', env.resolveSourcePath('a'))).toMatchObject([
    { path: env.resolveSourcePath('a/new.mkv'), source: 'src', reason: 'waiting' },
    { path: env.resolveSourcePath('a/x.pdf'), source: 'src', reason: 'other' },
  ]);
  expect(await env.runCliJson('ls', '--skipped', 'src')).toHaveLength(4);
  expect((await env.tryCli('ls', '--skipped', 'Movies')).stderr).toContain('Movies is not in a source');

  renameSync(env.sourceDirectory, env.resolvePath('unplugged'));
  await env.tryCli('scan');
  expect(await env.tryCli('ls', '--skipped')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('sample.mkv'),
    stderr: expect.stringContaining('src: it is offline'),
  });
});
