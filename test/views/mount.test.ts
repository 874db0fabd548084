import { chmodSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createEnvironment, waitUntil } from '../support/index.ts';

const BAMBI = 'Movies/Bambi (1942)/Bambi (1942).mkv';
const KIDS_VIEW = '[[views]]\nname = "kids"\npreset = "plex"\nfilter = { tag = "kids" }\n';

it.each(['kernel', 'fuse-native'])('a reload adds, changes and removes a view: %s', async (driver) => {
  const env = createEnvironment({ 'Bambi.1942.mkv': 'bambi', 'Heat.1995.mkv': 'heat' });
  const daemon = await env.mountAndScan(['--driver', driver]);
  const hookOutput = env.writeFile('hook-output', '');
  const hook = `[[hooks]]\nview = "kids"\ndebounce = 0\ncommand = ["sh", "-c", "cat >> ${hookOutput}"]\n`;
  const waitForListing = (expected: string) =>
    waitUntil(async () => {
      const { stdout } = await env.tryCommand([
        'find',
        env.resolveMountPath('Views'),
        '-type',
        'f',
        '-printf',
        '%P',
      ]);
      return stdout === expected;
    });
  const reloadConfig = (toml: string) => {
    env.writeConfig(toml);
    daemon.process.kill('SIGHUP');
  };
  const listRoot = () => env.runCommand(['ls', env.mountPoint]);
  expect(await listRoot()).toBe('Movies');

  reloadConfig(KIDS_VIEW + hook);
  await daemon.waitForOutput('reloaded');
  await env.runCli('set', env.resolveMountPath(BAMBI), 'tags=kids');
  await waitForListing(`kids/${BAMBI}`);
  expect(await env.runCommand(['cat', env.resolveMountPath(`Views/kids/${BAMBI}`)])).toBe('bambi');
  expect(await env.runCommand(['cat', env.resolveMountPath(BAMBI)])).toBe('bambi');
  await waitUntil(() => readFileSync(hookOutput, 'utf8').includes(`Views/kids/${BAMBI}`));

  reloadConfig('[[views]]\nname = "kids"\npreset = "plex"\nfilter = { min-year = 1990 }\n');
  await waitForListing('kids/Movies/Heat (1995)/Heat (1995).mkv');
  reloadConfig('');
  await waitUntil(async () => (await listRoot()) === 'Movies');
});

it('another user sees an empty view, and none of the private names in it', async () => {
  const env = createEnvironment(['Bambi.1942.mkv', 'Heat.1995.mkv']);
  chmodSync(env.resolveSourcePath('Heat.1995.mkv'), 0o600);
  env.writeConfig('[[views]]\nname = "all"\n[[views]]\nname = "new"\nfilter = { min-year = 1990 }\n');
  await env.mountAndScan(['--allow-other']);
  const command = ['find', env.resolveMountPath('Views'), '-mindepth', '1', '-printf', '%P\n'];
  const listNames = async (...prefix: string[]) =>
    (await env.runCommand([...prefix, ...command])).split('\n');
  expect(await listNames()).toContain('new/Movies/Heat (1995)/Heat (1995).mkv');
  expect(await listNames('setpriv', '--reuid=65534', '--regid=65534', '--clear-groups')).toEqual([
    'all',
    'all/Movies',
    'all/Movies/Bambi (1942)',
    `all/${BAMBI}`,
    'new',
  ]);
});
