import { expect, onTestFinished, test, vi } from 'vitest';
import { EtcdClient } from '../../src/cluster/etcd-client.js';
import { createCertificate } from '../support/certificates.ts';
import { createEnvironment } from '../support/index.ts';
import { startMockServer } from '../support/mock-server.ts';
import { readKeys, runEtcdctl, startEtcd } from './etcd.ts';
import { ALIEN, HEAT } from './fixtures.ts';
import { joinAll, TestHost, waitForPaths } from './hosts.ts';

test('a trusted certificate for another address is rejected', async () => {
  const { cert, key } = await createCertificate(createEnvironment(), 'IP:127.0.0.2,DNS:etcd');
  const { url } = await startEtcd({ scheme: 'https', flags: [`--cert-file=${cert}`, `--key-file=${key}`] });
  const etcd = await EtcdClient.connect(url, {
    endpoints: [url],
    hostName: '',
    prefix: '',
    tls: { ca: cert },
  });
  onTestFinished(() => etcd.close());
  await expect(etcd.readPrefix('/')).rejects.toThrow("127.0.0.1 is not in the cert's list");
});

test('a client ignores the proxy variables', async () => {
  const { url } = await startEtcd();
  // This server closes the connection on a CONNECT request.
  vi.stubEnv('grpc_proxy', (await startMockServer()).url).stubEnv('no_grpc_proxy', 'example.invalid');
  onTestFinished(() => void vi.unstubAllEnvs());
  const etcd = await EtcdClient.connect(url, { endpoints: [url], hostName: '', prefix: '', tls: {} });
  onTestFinished(() => etcd.close());
  expect((await etcd.readPrefix('/')).pairs).toEqual([]);
});

test('a client with a user works while authentication is disabled, and logs in once it is enabled', async () => {
  const server = await startEtcd({ flags: ['--bcrypt-cost=4'] });
  const settings = {
    endpoints: [server.url],
    hostName: '',
    prefix: '',
    tls: {},
    user: 'root',
    password: 'pw',
  };
  const etcd = await EtcdClient.connect(server.url, settings);
  onTestFinished(() => etcd.close());
  await etcd.writeKeys([['/key', 'value']]);

  for (const command of ['user add root:pw', 'user grant-role root root', 'auth enable'])
    await runEtcdctl(server, command.split(' '));
  await expect(etcd.readPrefix('/')).rejects.toThrow('user name is empty');
  const clock = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 61_000);
  await etcd.refreshToken().finally(() => clock.mockRestore());
  expect((await etcd.readPrefix('/')).pairs).toMatchObject([{ key: '/key' }]);
});

test('hosts connect with client certificates as a user restricted to the prefix, and report a wrong password', async () => {
  const { cert, key } = await createCertificate(createEnvironment(), 'IP:127.0.0.1');
  const flags = [
    `--cert-file=${cert}`,
    `--key-file=${key}`,
    `--trusted-ca-file=${cert}`,
    '--client-cert-auth',
    '--bcrypt-cost=4',
  ];
  const etcd = await startEtcd({ scheme: 'https', flags });
  const tls = [`--cacert=${cert}`, `--cert=${cert}`, `--key=${key}`];
  for (const command of [
    'user add root:root',
    'user grant-role root root',
    'role add media',
    'role grant-permission media --prefix readwrite /films/',
    'user add midfs:secret',
    'user grant-role midfs media',
    'auth enable',
  ])
    await runEtcdctl(etcd, [...tls, ...command.split(' ')]);

  const createHost = (name: string, files: string[], password: string) => {
    const host = new TestHost(name, files);
    const config = { prefix: '/films', user: 'midfs', password, ca: cert, cert, key };
    host.writeConfig(
      Object.entries(config)
        .map(([setting, value]) => `etcd-${setting} = "${value}"\n`)
        .join(''),
    );
    return host;
  };
  const attic = createHost('attic', ['Heat.1995.mkv'], 'secret');
  const den = createHost('den', ['Alien.1979.mkv'], 'secret');
  const unauthorizedHost = createHost('stranger', [], 'mistyped');
  await joinAll(etcd, attic, den, unauthorizedHost);

  await waitForPaths([attic, den], [ALIEN, HEAT]);
  const keys = Object.keys(await readKeys(etcd, '/', ...tls, '--user=root:root'));
  expect(new Set(keys.map((path) => path.split('/', 2).join('/')))).toEqual(
    new Set(['films/file', 'films/host']),
  );
  await expect
    .poll(async () => (await unauthorizedHost.getClusterStatus())?.problem)
    .toContain('invalid user ID or password');
  expect(unauthorizedHost.daemon.output).not.toContain('mistyped');
});
