import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { get } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { createMountEnvironment, generateBytes, MIB, mountTmpfs } from '../support/index.ts';

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';
const RONIN = 'Movies/Ronin (1998)/Ronin (1998).mkv';
const HEAT_BYTES = generateBytes('Heat', 32 * MIB);
const FLAGS = ['--http', '127.0.0.1:0', '--full-hash', 'never'];

function createSmallStateDisk() {
  const env = createMountEnvironment();
  env.variables.MIDFS_TOKEN = 'a-token-for-this-test-only';
  env.writeSourceFile('Heat.1995.mkv', HEAT_BYTES);
  const fillerPath = `${mountTmpfs(env.resolvePath('state'), '-o', 'size=8m')}/filler`;
  return {
    env,
    fillDisk: () => expect(() => writeFileSync(fillerPath, Buffer.alloc(8 * MIB))).toThrow('ENOSPC'),
    freeDisk: () => rmSync(fillerPath),
    async startDownload() {
      const url = new URL(`dav/${HEAT}`, (await env.getStatus()).http);
      const headers = { authorization: `Bearer ${env.variables.MIDFS_TOKEN}` };
      return (await once(get(url, { headers }), 'response'))[0];
    },
  };
}

test('a full state disk interrupts no read, is reported, and indexing resumes when space is freed', async () => {
  const { env, fillDisk, freeDisk, startDownload } = createSmallStateDisk();
  const daemon = await env.mountAndScan(FLAGS);
  const { pids } = await env.getStatus();
  const download = await startDownload();
  fillDisk();
  env.writeSourceFile('Ronin.1998.mkv');
  await daemon.waitForOutput(/indexing is suspended/);

  expect(await env.getStatus()).toMatchObject({
    running: true,
    pids,
    problem: expect.stringMatching(/is full/),
  });
  expect(await env.runCli('status')).toMatch(/^problem .*is full/m);
  expect(await env.tryCli('doctor')).toMatchObject({ status: 1, stdout: expect.stringMatching(/is full/) });
  expect(await env.tryCli('scan')).toMatchObject({ status: 1, stderr: expect.stringMatching(/is full/) });
  expect((await buffer(await startDownload())).equals(HEAT_BYTES)).toBe(true);
  expect((await readFile(env.resolveMountPath(HEAT))).equals(HEAT_BYTES)).toBe(true);

  freeDisk();
  await expect.poll(() => env.listPaths()).toEqual([HEAT, RONIN]);
  expect((await buffer(download)).equals(HEAT_BYTES)).toBe(true);
  expect(await env.getStatus()).toMatchObject({ pids });
  expect(await env.getStatus()).not.toHaveProperty('problem');
});

test('with a full state disk, commands read the saved tree and a new daemon serves it', async () => {
  const { env, fillDisk, freeDisk, startDownload } = createSmallStateDisk();
  await env.scanSource();
  fillDisk();
  env.writeSourceFile('Ronin.1998.mkv');
  expect(await env.listPaths()).toEqual([HEAT]);
  expect(await env.getStatus()).toMatchObject({ running: false, problem: expect.stringMatching(/is full/) });

  await env.startMount(FLAGS);
  expect((await buffer(await startDownload())).equals(HEAT_BYTES)).toBe(true);
  expect((await readFile(env.resolveMountPath(HEAT))).equals(HEAT_BYTES)).toBe(true);
  freeDisk();
  await env.runCli('scan');
  expect(await env.listPaths()).toEqual([HEAT, RONIN]);
});
