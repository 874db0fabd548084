import { networkInterfaces } from 'node:os';
import type { HostKeyName } from '../contracts/etcd.js';
import type { EtcdClient, KeyWrite } from './etcd-client.js';
import { buildHostKey } from './keys.js';

const LEASE_TTL_SECONDS = 10;

/** Returns `url` with a wildcard address replaced by one that peers can reach, or '' if there is no `url`. */
export function getAdvertisedUrl(url: string | undefined): string {
  if (url === undefined) return '';
  const externalInterface = Object.values(networkInterfaces())
    .flat()
    .find((address) => address?.family === 'IPv4' && !address.internal);
  return url
    .replace(/(?<=:\/\/)(?:0\.0\.0\.0|\[::\])(?=:)/, externalInterface?.address ?? '127.0.0.1')
    .replace(/\/$/, '');
}

/** This host's keys in etcd at `revision`. */
export interface LeaseState {
  revision: number;
  /** The instance that holds the host name. */
  holder: 'self' | 'none' | 'other';
  url?: string;
  isRetired: boolean;
}

/** Announces that this host is online, and its URL. The lease survives a reconnection. */
export class HostLease {
  private leaseId?: string;

  constructor(
    private readonly host: string,
    private readonly instanceId: string,
    private readonly url: string,
  ) {}

  async readState(etcd: EtcdClient): Promise<LeaseState> {
    const { pairs, revision } = await etcd.readPrefix(buildHostKey(this.host));
    const findPair = (name: HostKeyName) => pairs.find(({ key }) => key === buildHostKey(this.host, name));
    const online = findPair('online');
    // A key without a lease is a manual edit. It never expires, so it must not count as a conflict.
    const hasNameConflict = online && online.lease !== '0' && online.value.toString() !== this.instanceId;
    const holder = hasNameConflict ? 'other' : online && online.lease === this.leaseId ? 'self' : 'none';
    const url = findPair('url')?.value.toString();
    return { revision, holder, url, isRetired: findPair('retired') !== undefined };
  }

  /** Renews the lease and restores any lost key. Returns true if this instance holds the host name. */
  async acquireOrRenew(etcd: EtcdClient, { revision, holder, url, isRetired }: LeaseState): Promise<boolean> {
    const writes: KeyWrite[] = [];
    if (holder === 'self' && this.leaseId) await etcd.renewLease(this.leaseId);
    else {
      this.leaseId = await etcd.grantLease(LEASE_TTL_SECONDS);
      writes.push([buildHostKey(this.host, 'online'), this.instanceId, this.leaseId]);
    }
    if (url !== this.url) writes.push([buildHostKey(this.host, 'url'), this.url]);
    if (isRetired) writes.push([buildHostKey(this.host, 'retired'), null]);
    if (writes.length === 0) return true;
    return (await etcd.writeKeys(writes, [{ key: buildHostKey(this.host), revision }])) !== undefined;
  }

  /** Marks this host offline immediately. If etcd is unreachable, the lease expires instead. */
  async revoke(etcd: EtcdClient): Promise<void> {
    if (this.leaseId) await etcd.revokeLease(this.leaseId).catch(() => {});
  }
}
