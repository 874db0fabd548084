import { cpSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import {
  createEnvironment,
  generateBytes,
  PROJECT_DIRECTORY,
  runCommand,
  writeFixture,
} from '../support/index.ts';

/** Runs a tool with the user's own environment, which has the npm registry settings and cache. */
async function runTool(cwd: string, command: string[], variables = {}) {
  return (
    await runCommand(command, { cwd, env: { ...process.env, ...variables }, timeoutMs: 240_000 })
  ).trim();
}

/** Copies the project into a new git repository, without node_modules or build output. */
async function cloneProject(directory: string) {
  const files = await runTool(PROJECT_DIRECTORY, [
    'git',
    'ls-files',
    '--cached',
    '--others',
    '--exclude-standard',
  ]);
  for (const file of files.split('\n'))
    if (existsSync(join(PROJECT_DIRECTORY, file)))
      cpSync(join(PROJECT_DIRECTORY, file), join(directory, file));
  const authorFlags = ['-c', 'user.name=test', '-c', 'user.email=test@localhost'];
  for (const command of [
    ['init', '-q'],
    ['add', '.'],
    [...authorFlags, 'commit', '-qm', 'Copy'],
  ])
    await runTool(directory, ['git', ...command]);
  return directory;
}

const PACKAGE_BUILDERS = {
  async tarball(clone: string) {
    symlinkSync(join(PROJECT_DIRECTORY, 'node_modules'), join(clone, 'node_modules'));
    return join(clone, (await runTool(clone, ['npm', 'pack', '--silent'])).split('\n').at(-1));
  },
  'git URL': async (clone: string) => `git+file://${clone}`,
};

it.each([
  {
    kind: 'tarball',
    flags: ['--global', '--ignore-scripts'],
    packagesPath: 'lib/node_modules/midfs/node_modules',
    binPath: 'bin/midfs',
  },
  { kind: 'git URL', flags: [], packagesPath: 'node_modules', binPath: 'node_modules/.bin/midfs' },
])(
  'installs from a $kind with flags $flags and no compiler, and works without fuse-native',
  { timeout: 480_000 },
  async ({ kind, flags, packagesPath, binPath }) => {
    const env = createEnvironment(['Heat.1995.mkv']);
    const appDirectory = env.createDirectory('app', { 'package.json': '{"type": "module"}' });
    const spec = await PACKAGE_BUILDERS[kind](await cloneProject(env.resolvePath('clone')));
    await runTool(
      appDirectory,
      ['npm', 'install', '--prefer-offline', '--no-audit', '--prefix', appDirectory, ...flags, spec],
      { CC: 'false', CXX: 'false' },
    );
    rmSync(join(appDirectory, packagesPath, 'fuse-native'), { recursive: true, force: true });

    const bin = join(appDirectory, binPath);
    // The launcher finds Node.js through PATH.
    Object.assign(env.variables, { PATH: process.env.PATH, MIDFS_TOKEN: 'a-token-for-this-test' });
    const fuseNativeResult = await env.tryCommand([
      bin,
      'mount',
      '--driver',
      'fuse-native',
      env.sourceDirectory,
      env.mountPoint,
    ]);
    expect(fuseNativeResult).toMatchObject({ status: 1, stderr: expect.stringMatching(/fuse-native/) });

    const daemon = env.startProcess([
      bin,
      'mount',
      '--http',
      '127.0.0.1:0',
      env.sourceDirectory,
      env.mountPoint,
    ]);
    await daemon.waitForOutput(/midfs: serving \//);
    await env.runCommand([bin, 'scan']);
    expect(await readFile(join(env.mountPoint, 'Movies/Heat (1995)/Heat (1995).mkv'))).toEqual(
      generateBytes('Heat.1995.mkv'),
    );
    const { http } = JSON.parse(await env.runCommand([bin, 'status', '--json']));
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(http)).text());
    expect((await fetch(new URL(script, http))).headers.get('content-type')).toMatch(/javascript/);

    // A global package cannot be imported.
    if (flags.includes('--global')) return;
    writeFixture(
      join(appDirectory, 'use.ts'),
      `import { hashFile } from 'midfs';
     const { midhash } = await hashFile(${JSON.stringify(env.resolveSourcePath('Heat.1995.mkv'))}, ['midhash']);
     // @ts-expect-error: the package has type declarations, so this is an error.
     const mistyped: number = midhash;
     console.log(midhash);`,
    );
    await runTool(appDirectory, [
      join(PROJECT_DIRECTORY, 'node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--target',
      'es2022',
      'use.ts',
    ]);
    expect(await runTool(appDirectory, [process.execPath, 'use.js'])).toBe(
      (await env.runCliJson('ls'))[0].id,
    );
  },
);
