import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createEnvironment, MIB } from '../support/index.ts';

const FILES = ['a/b/1.mkv', 'a/b/2.avi', 'a/3.avi', 'c/4.avi'];

test('adding, editing, renaming and removing an ignore file updates a watched source', async () => {
  const env = createEnvironment(FILES);
  const indexer = await env.openIndexer();
  await indexer.watchSources();
  const waitForCopies = (paths) =>
    expect.poll(() => indexer.listCopyPaths().sort()).toEqual(paths.toSorted());

  env.writeSourceFiles({ 'a/.ignore': '*.avi\n' });
  await waitForCopies(['a/b/1.mkv', 'c/4.avi']);
  env.writeSourceFiles({ 'a/b/5.avi': 9, 'a/b/6.mkv': 9 });
  await waitForCopies(['a/b/1.mkv', 'a/b/6.mkv', 'c/4.avi']);
  env.writeSourceFiles({ 'a/.ignore': '*.mkv\n' });
  await waitForCopies(['a/b/2.avi', 'a/b/5.avi', 'a/3.avi', 'c/4.avi']);
  renameSync(env.resolveSourcePath('a/.ignore'), env.resolveSourcePath('a/.nomedia'));
  await waitForCopies(['c/4.avi']);
  rmSync(env.resolveSourcePath('a/.nomedia'));
  await waitForCopies([...FILES, 'a/b/5.avi', 'a/b/6.mkv']);
});

test('an oversized ignore file is reported, and its directory stays as it was', async () => {
  const env = createEnvironment(FILES);
  const indexer = await env.openIndexer();
  await indexer.scanSource();
  env.writeSourceFiles({ 'a/.ignore': '*\n'.repeat(MIB), 'c/5.avi': 9 });
  expect((await indexer.scanSource()).problem).toMatch(/cannot read \.ignore: it exceeds 1048576 bytes/);
  expect(indexer.listCopyPaths().sort()).toEqual([...FILES, 'c/5.avi'].sort());
});
