import { chmodSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  createEnvironment,
  createTemporaryDirectory,
  generateFileSet,
  generateMediaFile,
  MIB,
} from '../support/index.ts';
import { AUTO_POLICY, setUpAnalysis } from './fixtures.ts';

const createFiles = () => generateFileSet(8, (index) => `Film.${2000 + index}.mkv`, MIB);

test('interrupting scan --full or verify stops the hashing that it started in a paused daemon', async () => {
  const env = createEnvironment({ 'Heat.1995.mkv': 8 * MIB });
  env.writeConfig('hash-rate = 0.05\nprobe = false\n');
  await env.runCli('pause');
  await env.mountAndScan();
  const indexerPid = await env.getPid('librarian');
  const listOpenFiles = () =>
    env.runCommand(['find', `/proc/${indexerPid}/fd`, '-lname', '*.mkv']).catch(() => undefined);
  for (const args of [['scan', '--full'], ['verify']]) {
    const command = env.startProcess(env.buildCliCommand(...args));
    await expect.poll(listOpenFiles).toMatch(/\d/);
    command.process.kill('SIGINT');
    await expect.poll(listOpenFiles).toBe('');
    expect((await env.getStatus()).hashing).toMatchObject({ state: 'paused', files: 1 });
  }
});

test('each finished hash is stored while the other files of its batch are still being read', async () => {
  const env = createEnvironment(createFiles());
  env.writeConfig('hash-rate = 1\nprobe = false\n');
  const command = env.startProcess(env.buildCliCommand('scan', '--full', env.sourceDirectory));
  const countHashedFiles = async () =>
    (await env.runCliJson('ls')).filter(({ hashes }) => hashes.sha256).length;
  await expect.poll(countHashedFiles).toBeGreaterThan(0);
  command.process.kill('SIGINT');
  await command.stop();
  expect(await countHashedFiles()).toSatisfy((count) => count > 0 && count < 8);
});

test('with full-hash = "never" and no daemon, status reports nothing left to hash', async () => {
  const env = createEnvironment(['Heat.1995.mkv']);
  env.writeConfig('full-hash = "never"\n');
  await env.scanSource();
  expect((await env.getStatus()).hashing.files).toBe(0);
});

test.each(['kill -KILL $$', 'exit 127'])(
  'a file is probed again after ffprobe fails with `%s`',
  async (script) => {
    const clip = await generateMediaFile('ts', 'testsrc=duration=1:size=64x48:rate=10');
    const directory = createTemporaryDirectory({ broken: 1 });
    const wrapper = `#!/bin/sh\n[ -e ${directory}/broken ] && ${script}\nexec /usr/bin/ffprobe "$@"\n`;
    const binDirectory = createTemporaryDirectory({ ffprobe: wrapper });
    chmodSync(`${binDirectory}/ffprobe`, 0o755);
    vi.stubEnv('PATH', binDirectory);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { indexer, scheduler } = await setUpAnalysis({ 'a.ts': clip }, { probe: true });
    await scheduler.drainQueue([1], AUTO_POLICY);
    expect(indexer.getContent('a.ts').probeResult).toBeNull();
    rmSync(`${directory}/broken`);
    await scheduler.drainQueue([1], AUTO_POLICY);
    expect(JSON.parse(indexer.getContent('a.ts').probeResult)).toHaveProperty('duration');
  },
);
