import { hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { createCatalog } from '../../src/catalog/catalog.js';
import { openReadOnlyDatabase } from '../../src/catalog/open.js';
import { getCatalogPath } from '../../src/config/state-directory.js';
import { cidOf } from '../../src/hashing/cid.js';
import { ROOT_INODE } from '../../src/model/entry.js';
import { Permissions } from '../../src/vfs/permissions.js';
import { Vfs } from '../../src/vfs/vfs.js';
import { createEnvironment, generateBytes, MIB, type TestEnvironment } from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const ALIEN = 'Movies/Alien (1979)/Alien (1979).mkv';

async function scanAndOpenVfs(env: TestEnvironment, ...scanFlags: string[]): Promise<Vfs> {
  await env.scanSource(...scanFlags);
  const database = openReadOnlyDatabase(getCatalogPath(env.stateDirectory));
  if (!database) throw new Error('the scan did not create a catalog');
  onTestFinished(() => void database.close());
  return new Vfs(createCatalog(database));
}

const lookUpInode = (vfs: Vfs, path: string) => vfs.resolvePath(path)?.inode ?? 0;

test('lookup matches only the exact name, and .by-id resolves but is not listed', async () => {
  const vfs = await scanAndOpenVfs(createEnvironment(['Heat.1995.mkv']));
  expect(vfs.resolvePath(`/${HEAT}`)).toMatchObject({ name: 'Heat (1995).mkv', size: 2000 });
  expect([HEAT.toLowerCase(), `${HEAT}/x`, 'Movies/..'].map((path) => vfs.resolvePath(path))).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect(vfs.listDirectory(ROOT_INODE).map(({ name }) => name)).toEqual(['Movies']);
  expect(vfs.resolvePath('.by-id')).toMatchObject({ size: null });
});

test('a listing resumes after an entry that has since been removed', async () => {
  const env = createEnvironment(['One.2001.mkv', 'Three.2003.mkv', 'Two.2002.mkv']);
  const vfs = await scanAndOpenVfs(env);
  const moviesInode = lookUpInode(vfs, 'Movies');
  const [first, ...rest] = vfs.listDirectory(moviesInode);
  expect(first?.name).toBe('One (2001)');
  rmSync(env.resolveSourcePath('One.2001.mkv'));
  await env.scanSource();
  expect(vfs.listDirectory(moviesInode, first?.inode)).toEqual(rest);
  expect(vfs.getNode(first?.inode ?? 0)).toBeDefined();
  expect(vfs.getVisibleNode(first?.inode ?? 0)).toBeUndefined();
});

test('every CID of a file resolves in .by-id, except its CRC32', async () => {
  const bytes = generateBytes('film', 2 * MIB);
  const env = createEnvironment({ 'Heat.1995.mkv': bytes });
  const vfs = await scanAndOpenVfs(env, '--full');
  const inode = lookUpInode(vfs, HEAT);
  const digests = (['sha256', 'sha1', 'md5'] as const).map((name) => cidOf(name, hash(name, bytes)));
  for (const cid of [vfs.getHashes(inode).id, ...digests])
    expect(lookUpInode(vfs, `.by-id/${cid}`)).toBe(inode);
  for (const text of [cidOf('crc32', crc32(bytes).toString(16).padStart(8, '0')), 'nonsense'])
    expect(vfs.resolvePath(`.by-id/${text}`)).toBeUndefined();
});

test('the SHA-256 is reported only after a full hash', async () => {
  const bytes = generateBytes('film', 2 * MIB);
  const env = createEnvironment({ 'Heat.1995.mkv': bytes });
  const vfs = await scanAndOpenVfs(env);
  expect(vfs.getHashes(lookUpInode(vfs, HEAT))).toEqual({ id: expect.stringMatching(/^bagacb/) });
  await env.scanSource('--full');
  expect(vfs.getHashes(lookUpInode(vfs, HEAT)).sha256).toBe(hash('sha256', bytes));
  expect(vfs.getHashes(ROOT_INODE)).toEqual({});
});

test('two files with the same midhash have distinct ids that resolve to them', async () => {
  const original = generateBytes('film', 3 * MIB);
  const edited = Buffer.concat([Buffer.from('edited'), original.subarray(6)]);
  const vfs = await scanAndOpenVfs(
    createEnvironment({ 'Alien.1979.mkv': original, 'Heat.1995.mkv': edited }),
    '--full',
  );
  const inodes = [ALIEN, HEAT].map((path) => lookUpInode(vfs, path));
  expect(inodes.map((inode) => lookUpInode(vfs, `.by-id/${vfs.getHashes(inode).id}`))).toEqual(inodes);
  expect(new Set(inodes).size).toBe(2);
});

const [OWNER, GROUP, OTHER] = [40_001, 40_002, 40_003];

test.each([
  ['unchanged', { uid: OTHER, gid: OTHER }, 0o444, GROUP, true],
  ['unreadable for others', { uid: OTHER, gid: OTHER }, 0o440, GROUP, false],
  ['still readable for its group', { uid: OTHER, gid: GROUP }, 0o440, GROUP, true],
  ['owned by another group', { uid: OTHER, gid: GROUP }, 0o440, OTHER, false],
  ['unreadable for a group that may include the caller', { uid: OTHER, gid: OTHER }, 0o404, GROUP, false],
  ['private, and opened by its owner', { uid: OWNER, gid: OTHER }, 0o400, GROUP, true],
])('access check for a shared file that is now %s', (_, caller, mode, gid, expected) => {
  const storedAccess = { mode: 0o444, uid: OWNER, gid: GROUP };
  const currentAccess = { mode, uid: OWNER, gid };
  expect(new Permissions({}).canStillRead(caller, storedAccess, currentAccess)).toBe(expected);
  expect(
    new Permissions({ fileMode: 0o444, gid: GROUP }).canStillRead(caller, storedAccess, currentAccess),
  ).toBe(true);
});
