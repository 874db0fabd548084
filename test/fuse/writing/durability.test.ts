import { hash } from 'node:crypto';
import { existsSync, globSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { mkdir, open, readFile, unlink, writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { createMountEnvironment, MIB, mountTmpfs, type TestEnvironment } from '../../support/index.ts';
import {
  getOutcome,
  HEAT,
  HEAT_DIRECTORY,
  killDaemon,
  mountWritable,
  readTree,
} from '../../support/writable-mount.ts';

const FILES = { 'Heat.1995.mkv': 'video', 'Heat.1995.en.srt': 'original', 'Heat.1995.de.srt': 'deleted' };

function getBlobPath(env: TestEnvironment, text: string): string {
  const sha256 = hash('sha256', text);
  return `${env.stateDirectory}/blobs/user/${sha256.slice(0, 2)}/${sha256}`;
}

test('acknowledged writes survive a kill of every process, a lost catalog, and export and import', async () => {
  const { env, getPath } = await mountWritable(FILES);
  await mkdir(getPath('Notes/empty'), { recursive: true });
  for (const path of [`${HEAT}.en.srt`, `${HEAT_DIRECTORY}/poster.jpg`, 'Notes/todo.txt'])
    await writeFile(getPath(path), path);
  await unlink(getPath(`${HEAT}.de.srt`));
  const file = await open(getPath(`${HEAT}.nfo`), 'w');
  await file.write('synced');
  await file.sync();
  const tree = await readTree(env.mountPoint);
  expect(tree).toMatchObject({ [`${HEAT}.nfo`]: 'synced', 'Notes/empty/': '' });
  const exportFile = env.writeFile('export.jsonl', await env.runCli('export'));
  expect(await env.runCli('export', '--no-files')).toBe('');
  // A child process closes its copy of the descriptor, which would save the file.
  const { pids } = await env.getStatus();
  await file.write(', not acknowledged');
  await killDaemon(env, pids);
  await getOutcome(file.close());

  const orphanPath = env.writeFile(getBlobPath(env, 'orphan').slice(env.rootDirectory.length), 'orphan');
  utimesSync(getBlobPath(env, 'synced'), 0, 0);
  let daemon = await env.mountAndScan(['--writable']);
  expect(await readTree(env.mountPoint)).toEqual(tree);
  await expect.poll(() => existsSync(orphanPath)).toBe(false);

  await daemon.stop();
  for (const path of globSync(`${env.stateDirectory}/catalog.db*`)) rmSync(path);
  daemon = await env.mountAndScan(['--writable']);
  expect(await readTree(env.mountPoint)).toEqual(tree);

  await daemon.stop();
  rmSync(env.stateDirectory, { recursive: true });
  expect((await env.tryCli('import', exportFile)).stderr).toContain('7 written files');
  await env.mountAndScan(['--writable']);
  expect(await readTree(env.mountPoint)).toEqual(tree);
  expect((await env.tryCli('import', exportFile)).stderr).not.toContain('written file');
});

test('an open file survives restarts of the FUSE server and the indexer, and replaced bytes are collected', async () => {
  const { env, getPath } = await mountWritable(FILES);
  const path = getPath(`${HEAT}.fr.srt`);
  await writeFile(path, 'first');
  const { pids } = await env.getStatus();
  const file = await open(path, 'a+');
  await file.write(', second');
  for (const role of ['server', 'librarian'] as const) {
    process.kill(pids[role], 'SIGKILL');
    await file.write(`, ${role}`);
  }
  await file.close();
  expect(await readFile(path, 'utf8')).toBe('first, second, server, librarian');
  await expect.poll(() => existsSync(getBlobPath(env, 'first'))).toBe(false);
});

test('a full state disk gives ENOSPC and damages nothing', async () => {
  const env = createMountEnvironment();
  const fillerPath = `${mountTmpfs(env.resolvePath('state'), '-o', 'size=12m')}/filler`;
  const { getPath } = await mountWritable(FILES, '', env);
  const writeText = (path: string, text: string | Buffer) => getOutcome(writeFile(getPath(path), text));
  await writeText(`${HEAT}.fr.srt`, 'saved');
  const tree = await readTree(env.mountPoint);
  expect(await writeText(`${HEAT}.fr.srt`, Buffer.alloc(12 * MIB))).toBe('ENOSPC');

  const file = await open(getPath(`${HEAT}.en.srt`), 'w');
  await file.write('written before the disk filled');
  expect(() => writeFileSync(fillerPath, Buffer.alloc(12 * MIB))).toThrow('ENOSPC');
  expect(await getOutcome(file.close())).toBe('ENOSPC');
  expect(await writeText(`${HEAT}.fr.srt`, 'lost')).toBe('ENOSPC');
  expect(await writeText(`${HEAT}.es.srt`, 'lost')).toBe('ENOSPC');
  expect(await getOutcome(unlink(getPath(`${HEAT}.mkv`)))).toBe('ENOSPC');
  expect(await readTree(env.mountPoint)).toEqual(tree);

  rmSync(fillerPath);
  expect(await writeText(`${HEAT}.es.srt`, 'new')).toBe('ok');
  expect(await readTree(env.mountPoint)).toEqual({ ...tree, [`${HEAT}.es.srt`]: 'new' });
});
