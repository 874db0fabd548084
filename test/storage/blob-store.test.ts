import { hash } from 'node:crypto';
import { existsSync, globSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BlobStore } from '../../src/storage/blob-store.ts';
import { createEnvironment } from '../support/index.ts';

const createStore = () => new BlobStore(join(createEnvironment().stateDirectory, 'blobs', 'user'));

test('a blob is named after its SHA-256, and only its owner can read it', async () => {
  const store = createStore();
  const blob = await store.writeBlob(Buffer.from('poster'));
  expect(blob).toEqual({ sha256: hash('sha256', 'poster'), size: 6 });
  expect(String(await store.readBlob(blob))).toBe('poster');
  const path = store.getPath(blob.sha256);
  const modes = [path, dirname(path), store.directory].map((file) => statSync(file).mode & 0o777);
  expect(modes).toEqual([0o600, 0o700, 0o700]);
  expect(globSync(`${store.directory}/*/*`)).toEqual([path]);
});

test('a damaged blob is not returned, and writing it again repairs it', async () => {
  const store = createStore();
  const blob = await store.writeBlob(Buffer.from('poster'));
  writeFileSync(store.getPath(blob.sha256), 'pester');
  expect(await store.readBlob(blob)).toBeUndefined();
  await store.writeBlob(Buffer.from('poster'));
  expect(String(await store.readBlob(blob))).toBe('poster');
});

test('importFile moves a file into the store, and makes it private and recent', async () => {
  const store = createStore();
  await store.writeBlob(Buffer.from('other'));
  const stagingPath = join(store.directory, 'staged');
  writeFileSync(stagingPath, 'subtitle', { mode: 0o644 });
  utimesSync(stagingPath, 1, 1);
  const blob = await store.importFile(stagingPath);
  expect(await store.collectBlobs(() => false)).toBe(0);
  expect(String(await store.readBlob(blob))).toBe('subtitle');
  expect([existsSync(stagingPath), statSync(store.getPath(blob.sha256)).mode & 0o777]).toEqual([
    false,
    0o600,
  ]);
});

test('collectBlobs deletes old unreferenced blobs and temporary files', async () => {
  const store = createStore();
  expect(await store.collectBlobs(() => false)).toBe(0);
  const [referenced, unreferenced, recent] = await Promise.all(
    ['a', 'b', 'c'].map(async (text) => (await store.writeBlob(Buffer.from(text))).sha256),
  );
  writeFileSync(store.getPath(`${referenced}.partial`), '');
  for (const name of [referenced, unreferenced, `${referenced}.partial`])
    utimesSync(store.getPath(name), 1, 1);
  expect(await store.collectBlobs((sha256) => sha256 === referenced)).toBe(2);
  expect((await Array.fromAsync(store.iterateNames())).sort()).toEqual([referenced, recent].sort());
});
