import { onTestFinished } from 'vitest';
import { createEnvironment, runCommand } from '../support/index.ts';
import { createEtcdMembers, type EtcdOptions, type EtcdServer } from './etcd-server.ts';

/** Returns the members of a cluster, not yet started. They are killed after the test. */
export async function createEtcdCluster(options?: EtcdOptions) {
  const members = await createEtcdMembers(createEnvironment(), options);
  // On SIGTERM, a member would first spend seconds on transferring its leadership.
  onTestFinished(async () => void (await Promise.all(members.map((member) => member.kill()))));
  return members as [EtcdServer, ...EtcdServer[]];
}

export const startEtcd = async (options?: EtcdOptions) => (await createEtcdCluster(options))[0].start();

export const runEtcdctl = ({ url }: EtcdServer, args: string[], input?: string | Buffer) =>
  runCommand(['etcdctl', `--endpoints=${url}`, ...args], {
    env: { PATH: process.env.PATH, ETCDCTL_API: '3' },
    input,
  });

/** Returns the values whose keys start with `prefix`, by the remainder of the key. */
export async function readKeys(
  etcd: EtcdServer,
  prefix: string,
  ...flags: string[]
): Promise<Record<string, string>> {
  const response = JSON.parse(await runEtcdctl(etcd, ['get', '--prefix', prefix, '-w', 'json', ...flags]));
  const pairs: { key: string; value?: string }[] = response.kvs ?? [];
  const decodeBase64 = (base64 = '') => Buffer.from(base64, 'base64').toString();
  return Object.fromEntries(
    pairs.map(({ key, value }) => [decodeBase64(key).slice(prefix.length), decodeBase64(value)]),
  );
}

export const getRevision = async (etcd: EtcdServer): Promise<number> =>
  JSON.parse(await runEtcdctl(etcd, ['get', '/', '-w', 'json'])).header.revision;
