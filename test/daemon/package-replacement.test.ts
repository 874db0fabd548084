import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { createEnvironment, PROJECT_DIRECTORY } from '../support/index.ts';

const SUBTITLE = '1\n00:00:01,000 --> 00:00:02,000\nHello\n';
const TOKEN = 'a-token-that-is-long-enough-for-midfs';

/** Each leaves no script, asset or manifest of the running version at its path. */
const REPLACEMENTS = {
  'deleted, as by npm': (path) => rmSync(path),
  'overwritten in place, as by a build': (path) =>
    writeFileSync(path, path.endsWith('.json') ? '{ "type": "module" }' : 'throw new Error("next version");'),
};

/** Returns an environment whose daemon runs from a copy of the package, which `replacePackage` destroys. */
function createInstallation(sourceFiles) {
  const env = createEnvironment(sourceFiles);
  const packageDirectory = env.createDirectory('package');
  for (const name of ['bin', 'build', 'package.json'])
    cpSync(join(PROJECT_DIRECTORY, name), join(packageDirectory, name), { recursive: true });
  const files = readdirSync(packageDirectory, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  symlinkSync(join(PROJECT_DIRECTORY, 'node_modules'), join(packageDirectory, 'node_modules'));
  env.checkoutDirectory = packageDirectory;
  env.variables.MIDFS_TOKEN = TOKEN;
  env.writeConfig('settle = 0\n');
  const replacePackage = (replaceFile) => {
    for (const { parentPath, name } of files) replaceFile(join(parentPath, name));
    env.checkoutDirectory = PROJECT_DIRECTORY;
  };
  return { env, replacePackage };
}

async function restartChild(env, role) {
  const pid = await env.getPid(role);
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => env.getPid(role)).not.toBe(pid);
}

function readSchemaVersion(env) {
  using database = new DatabaseSync(join(env.stateDirectory, 'catalog.db'), { readOnly: true });
  return database.prepare('PRAGMA user_version').get()?.user_version;
}

test.each(Object.entries(REPLACEMENTS))(
  'the mount is served and indexed after the package is %s',
  async (_, replaceFile) => {
    const { env, replacePackage } = createInstallation(['Heat.1995.mkv']);
    const daemon = await env.mountAndScan(['--no-passthrough']);
    const schemaVersion = readSchemaVersion(env);
    const compareMovie = (title, year) =>
      env.runCommand([
        'cmp',
        env.resolveSourcePath(`${title}.${year}.mkv`),
        env.resolveMountPath(`Movies/${title} (${year})/${title} (${year}).mkv`),
      ]);

    replacePackage(replaceFile);
    await compareMovie('Heat', 1995);
    await restartChild(env, 'librarian');
    await restartChild(env, 'server');
    env.writeSourceFile('Alien.1979.mkv');
    await env.runCli('scan', '--full');
    await compareMovie('Alien', 1979);
    expect(await env.runCliJson('verify')).toMatchObject([{ status: 'ok' }, { status: 'ok' }]);
    expect(readSchemaVersion(env)).toBe(schemaVersion);
    expect(daemon.output.match(/restarting/g)).toHaveLength(2);
    expect(await daemon.stop()).toBe(0);
  },
);

test('an HTTP server that is first enabled after the replacement has its page, manifest and threads', async () => {
  const { env, replacePackage } = createInstallation({
    'Heat.1995.mkv': 'video',
    'Heat.1995.en.srt': SUBTITLE,
  });
  const daemon = await env.mountAndScan();
  replacePackage(REPLACEMENTS['deleted, as by npm']);
  env.writeConfig('http = "127.0.0.1:0"\n');
  daemon.process.kill('SIGHUP');
  await daemon.waitForOutput('reloaded the settings');

  const { http } = await env.getStatus();
  const fetchText = async (path) =>
    (await fetch(`${http}${path}`, { headers: { authorization: `Bearer ${TOKEN}` } })).text();
  const readProjectFile = (path) => readFileSync(join(PROJECT_DIRECTORY, path), 'utf8');
  expect(await fetchText('/app.js')).toBe(readProjectFile('build/web/app.js'));
  const manifest = JSON.parse(await fetchText(`/stremio/${TOKEN}/manifest.json`));
  expect(manifest.version).toBe(JSON.parse(readProjectFile('package.json')).version);
  const [{ hashes }] = await env.runCliJson('hash', env.resolveSourcePath('Heat.1995.en.srt'));
  expect(await fetchText(`/subtitles/${hashes.midhash}.vtt`)).toMatch(/^WEBVTT.*Hello/s);
});
