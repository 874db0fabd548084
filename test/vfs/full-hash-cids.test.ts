import { hash } from 'node:crypto';
import { chmod, open, readFile, stat } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { cidOf } from '../../src/index.js';
import { connectClient, LOOPBACK, TOKEN } from '../http/client.ts';
import {
  createEnvironment,
  flipByte,
  generateLargeContent,
  MIB,
  UNSAMPLED_OFFSET,
} from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const BYTES = generateLargeContent('a');
const CHANGED_BYTES = flipByte(BYTES, UNSAMPLED_OFFSET);
const SHA256 = hash('sha256', BYTES);
const CIDS = [cidOf('sha256', SHA256), cidOf('md5', hash('md5', BYTES))];

async function mountHashedLibrary(flags: string[], extraFiles = {}) {
  const env = createEnvironment({ 'Heat.1995.mkv': BYTES, ...extraFiles });
  await env.scanSource('--full');
  await env.runCli('pause');
  env.variables.MIDFS_TOKEN = TOKEN;
  const daemon = await env.startMount(['--http', LOOPBACK, ...flags]);
  const changeInPlace = async () => {
    await using file = await open(env.resolveSourcePath('Heat.1995.mkv'), 'r+');
    await file.write(CHANGED_BYTES, UNSAMPLED_OFFSET, 1, UNSAMPLED_OFFSET);
  };
  const client = await connectClient(env, daemon);
  return { env, changeInPlace, client };
}

it.each([[[]], [['--no-passthrough']]])(
  'a full-hash CID never serves changed bytes, given %j',
  async (flags) => {
    const { env, changeInPlace, client } = await mountHashedLibrary(flags);
    const cidPaths = CIDS.map((cid) => env.resolveMountPath(`.by-id/${cid}`));
    await using pathHandle = await open(env.resolveMountPath(HEAT));
    await using cidHandle = await open(cidPaths[0]);
    expect((await stat(cidPaths[0])).ino).toBe((await pathHandle.stat()).ino);
    expect((await cidHandle.read(Buffer.alloc(4096), 0, 4096, 2 * MIB)).buffer).toEqual(
      BYTES.subarray(2 * MIB, 2 * MIB + 4096),
    );
    expect(await client.requestStatus(`/content/${CIDS[0]}`)).toBe(200);

    await changeInPlace();
    // This puts the changed bytes in the kernel's cache for the path.
    expect((await pathHandle.readFile()).equals(CHANGED_BYTES)).toBe(true);
    await expect(cidHandle.read(Buffer.alloc(1), 0, 1, UNSAMPLED_OFFSET)).rejects.toThrow(/ESTALE|EIO|116/);
    await cidHandle.close();
    for (const path of cidPaths) await expect(readFile(path)).rejects.toThrow(/ESTALE|116/);
    for (const cid of CIDS) expect(await client.requestStatus(`/content/${cid}`)).toBe(503);

    // These requests have queued the file for hashing, which shows that no file has these CIDs now.
    await env.runCli('scan', '--settle', '0');
    for (const path of cidPaths) await expect(readFile(path)).rejects.toThrow(/ESTALE|116|ENOENT/);
    for (const cid of CIDS) expect([404, 503]).toContain(await client.requestStatus(`/content/${cid}`));
  },
);

it('a full-hash CID switches to an unchanged copy, also in an open handle', async () => {
  const { env, changeInPlace, client } = await mountHashedLibrary([], { 'z/backup.mkv': BYTES });
  await using handle = await open(env.resolveMountPath(`.by-id/${CIDS[0]}`));
  await changeInPlace();
  expect(hash('sha256', await handle.readFile())).toBe(SHA256);
  expect(hash('sha256', (await client.request(`/content/${CIDS[0]}`)).bytes)).toBe(SHA256);
});

it('a request for a full-hash CID has a touched copy hashed again, even with full-hash = never', async () => {
  const { env, client } = await mountHashedLibrary(['--full-hash', 'never']);
  await env.runCli('resume');
  const sourcePath = env.resolveSourcePath('Heat.1995.mkv');
  await chmod(sourcePath, 0o664);
  const hashCidFile = async () => hash('sha256', await readFile(env.resolveMountPath(`.by-id/${CIDS[0]}`)));
  await expect.poll(hashCidFile).toBe(SHA256);
  await chmod(sourcePath, 0o644);
  await env.runCli('scan', '--settle', '0');
  await expect.poll(() => client.requestStatus(`/content/${CIDS[0]}`)).toBe(200);
});
