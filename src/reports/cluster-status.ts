import type { Catalog } from '../catalog/catalog.js';
import type { ClusterStatus, HostStatus } from '../contracts/status.js';
import { getPeerHost } from '../model/source.js';
import type { ClusterConnectionState } from '../model/status.js';

/** Returns undefined unless this host is a member of a cluster. */
export function getClusterStatus(
  catalog: Catalog,
  connection?: ClusterConnectionState,
): ClusterStatus | undefined {
  const host = catalog.state.getValue('membership')?.host;
  if (!host) return undefined;
  const { files, oldest: oldestMessageAt } = catalog.outbox.getBacklog();
  const disconnectedAt = connection?.phase === 'unreachable' ? connection.lastResponseAt : null;
  const now = Date.now();
  return {
    host,
    state: connection?.phase ?? 'stopped',
    problem: connection?.problem ?? null,
    lag: {
      unpublished: files,
      seconds: (now - Math.min(now, oldestMessageAt ?? now, disconnectedAt ?? now)) / 1000,
    },
    hosts: catalog.sources.listPeers().map(
      (peer): HostStatus => ({
        name: getPeerHost(peer),
        url: peer.url || null,
        state: peer.offline ? 'offline' : 'online',
        files: catalog.copies.countInSource(peer.id),
      }),
    ),
  };
}
