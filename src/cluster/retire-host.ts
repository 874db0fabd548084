import { HOST_RECORD_PREFIX } from '../contracts/etcd.js';
import type { ClusterSettings } from '../model/settings.js';
import { UserError } from '../util/errors.js';
import { EtcdClient, formatEtcdError, type KeyWrite, TRANSACTION_LIMITS } from './etcd-client.js';
import { buildHostKey, splitKey } from './keys.js';
import { listFileKeys } from './list-file-keys.js';

/**
 * Removes an offline host from etcd, keeping its files' properties and corrections. If `isKnown`, the local
 * catalog lists `host`, so it is retired even if etcd has no keys for it.
 */
export async function retireHost(settings: ClusterSettings, host: string, isKnown: boolean): Promise<void> {
  let lastErrorMessage = '';
  for (const endpoint of settings.endpoints) {
    let etcd: EtcdClient | undefined;
    try {
      etcd = await EtcdClient.connect(endpoint, settings);
      return await deleteHostKeys(etcd, host, isKnown);
    } catch (error) {
      if (error instanceof UserError) throw error;
      lastErrorMessage = `etcd at ${endpoint}: ${formatEtcdError(error)}`;
    } finally {
      etcd?.close();
    }
  }
  throw new UserError(`${lastErrorMessage}; try again when etcd is reachable`);
}

async function deleteHostKeys(etcd: EtcdClient, host: string, isKnown: boolean): Promise<void> {
  const runningError = new UserError(`${host} is running, and would publish its files again; stop it first`);
  const { pairs, revision } = await etcd.readPrefix(buildHostKey(host));
  if (pairs.some(({ key }) => key === buildHostKey(host, 'online'))) throw runningError;

  const writes: KeyWrite[] = [];
  for await (const page of listFileKeys(etcd, revision))
    for (const { key } of page) if (splitKey(key)[1] === HOST_RECORD_PREFIX + host) writes.push([key, null]);
  if (writes.length + pairs.length === 0 && !isKnown)
    throw new UserError(`there is no host ${host}; give a name that "midfs status" lists`);
  // `retired` is written last. Peers need it because they do not treat a missing key as a deletion.
  writes.push([buildHostKey(host, 'url'), null], [buildHostKey(host, 'retired'), new Date().toISOString()]);
  while (writes.length > 0) {
    const batch = writes.splice(0, TRANSACTION_LIMITS.operations);
    if ((await etcd.writeKeys(batch, [{ key: buildHostKey(host), revision }])) === undefined)
      throw runningError;
  }
}
