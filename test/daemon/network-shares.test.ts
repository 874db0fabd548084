import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMountEnvironment, MIB, PROJECT_DIRECTORY, type TestEnvironment } from '../support/index.ts';
import { hasSameContent } from '../support/mount-fixtures.ts';
import { enterNamespace } from '../support/namespaces.ts';

// Runs real servers with the config files shown in docs/deployment.md.

const HEAT = 'Movies/Heat (1995)/Heat (1995).mkv';

function readDocumentedConfig(env: TestEnvironment, firstLine: string): string {
  const blocks = readFileSync(join(PROJECT_DIRECTORY, 'docs/deployment.md'), 'utf8').split(/^```.*\n/m);
  const block = blocks.find((text) => text.startsWith(`# ${firstLine}\n`));
  if (!block) throw new Error(`docs/deployment.md has no block for ${firstLine}`);
  return block.replaceAll('/srv/midfs/library', env.mountPoint);
}

/** Runs all later commands of `env` in a network namespace, with empty state directories for the servers. */
function isolateServers(env: TestEnvironment): Promise<void> {
  const directories = '/run /var/lib/samba /var/cache/samba /var/log /var/lib/nfs';
  const setupScript = `ip link set lo up; for directory in ${directories}; do mount -t tmpfs -o mode=755 tmpfs $directory; done`;
  return enterNamespace(env, setupScript, ['--net', '--mount']);
}

const waitForPort = (env: TestEnvironment, port: number) =>
  expect.poll(() => env.runCommand(['ss', '-Hltn', `sport = ${port}`])).not.toBe('');

test('Samba lists and serves the tree to a guest without mangling names, and hides a private file', async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 3 * MIB);
  env.writeSourceFile('Alien: Covenant (2017).mkv', 100);
  chmodSync(env.writeSourceFile('Private.2001.mkv', 100), 0o600);
  await isolateServers(env);
  await env.mountAndScan(['--allow-other']);
  await env.runCommand(['mkdir', '/var/lib/samba/private', '/run/samba']);
  const config = env.writeFile('smb.conf', readDocumentedConfig(env, '/etc/samba/smb.conf'));
  // smbd signals its whole process group on exit, and treats a socket on stdin as a client.
  env.startProcess([
    'setsid',
    'sh',
    '-c',
    'exec smbd --foreground --no-process-group -s "$0" </dev/null',
    config,
  ]);
  await waitForPort(env, 445);
  const runSmbclient = (command: string) =>
    env.tryCommand(['smbclient', '//127.0.0.1/media', '-N', '-s', config, '-c', command]);

  const { stdout } = await runSmbclient('ls Movies/*');
  expect(stdout).toMatch(/Alien\W+Covenant \(2017\)/);
  await runSmbclient(`get "${HEAT}" ${env.rootDirectory}/fetched`);
  expect(await hasSameContent(env, `${env.rootDirectory}/fetched`, source)).toBe(true);
  const privateResult = await runSmbclient('get "Movies/Private (2001)/Private (2001).mkv" /dev/null');
  expect(privateResult.stdout).toContain('NT_STATUS_OBJECT_PATH_NOT_FOUND');
});

test('minidlna indexes and streams the tree, and detects a new movie automatically', async () => {
  const env = createMountEnvironment();
  const addMovie = async (name: string) => {
    const inputArgs = ['-f', 'lavfi', '-i', `testsrc=duration=1:size=64x48:rate=${name.length}`];
    await env.runCommand(['ffmpeg', ...inputArgs, '-c:v', 'mpeg4', `${env.rootDirectory}/${name}`]);
    await env.runCommand(['mv', `${env.rootDirectory}/${name}`, env.sourceDirectory]);
    return `${env.sourceDirectory}/${name}`;
  };
  const source = await addMovie('Heat.1995.mkv');
  await isolateServers(env);
  await env.mountAndScan(['--allow-other']);
  const localSettings = `network_interface=lo\nport=8200\ndb_dir=${env.createDirectory('db')}\nlog_dir=${env.rootDirectory}/db\n`;
  const config = env.writeFile(
    'minidlna.conf',
    localSettings + readDocumentedConfig(env, '/etc/minidlna.conf'),
  );
  const server = env.startProcess([
    'minidlnad',
    '-S',
    '-f',
    config,
    '-P',
    `${env.rootDirectory}/minidlna.pid`,
  ]);
  await waitForPort(env, 8200);

  const service = 'urn:schemas-upnp-org:service:ContentDirectory:1';
  const browseRequest = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><u:Browse xmlns:u="${service}">
    <ObjectID>2$8</ObjectID><BrowseFlag>BrowseDirectChildren</BrowseFlag><Filter>*</Filter>
    <StartingIndex>0</StartingIndex><RequestedCount>9</RequestedCount></u:Browse></s:Body></s:Envelope>`;
  const runCurl = (...args: string[]) => env.runCommand(['curl', '-sS', ...args]);
  const browseVideos = () =>
    runCurl(
      '-H',
      `SOAPAction: "${service}#Browse"`,
      '-d',
      browseRequest,
      'http://127.0.0.1:8200/ctl/ContentDir',
    );
  await expect.poll(browseVideos).toContain('Heat (1995)');
  const [url = ''] = /http:\/\/127\.0\.0\.1:8200\/MediaItems\/\d+\.mkv/.exec(await browseVideos()) ?? [];
  await runCurl('-o', `${env.rootDirectory}/fetched`, url);
  expect(await hasSameContent(env, `${env.rootDirectory}/fetched`, source)).toBe(true);

  const listInotifyWatches = () =>
    env.tryCommand(['grep', '-rh', '^inotify', `/proc/${server.process.pid}/fdinfo`]);
  await expect.poll(async () => (await listInotifyWatches()).stdout).toMatch(/inotify.*\ninotify/);
  await addMovie('Alien.1979.mkv');
  await expect.poll(browseVideos).toContain('Alien (1979)');
});

test('NFS Ganesha lists and serves the tree', async () => {
  const env = createMountEnvironment();
  const source = env.writeSourceFile('Heat.1995.mkv', 3 * MIB);
  await isolateServers(env);
  await env.mountAndScan(['--allow-other']);
  const exportConfig = readDocumentedConfig(env, '/etc/ganesha/ganesha.conf').replace(
    '192.168.1.0/24',
    '127.0.0.1',
  );
  const config = env.writeFile('ganesha.conf', `${exportConfig}NFSv4 { Graceless = true; }\n`);
  const server = env.startProcess([
    'ganesha.nfsd',
    '-F',
    '-L',
    'STDERR',
    '-f',
    config,
    '-p',
    `${env.rootDirectory}/ganesha.pid`,
  ]);
  await server.waitForOutput('NFS SERVER INITIALIZED');
  const getNfsUrl = (path: string) => `nfs://127.0.0.1/media/${path}?version=4`;

  expect(await env.runCommand(['nfs-ls', getNfsUrl('Movies')])).toContain('Heat (1995)');
  await env.runCommand(['nfs-cp', getNfsUrl(HEAT), `${env.rootDirectory}/fetched`]);
  expect(await hasSameContent(env, `${env.rootDirectory}/fetched`, source)).toBe(true);
  await server.stop('SIGKILL');
});
