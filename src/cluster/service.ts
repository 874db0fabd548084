import { type Catalog, createCatalog } from '../catalog/catalog.js';
import { openReadOnlyDatabase } from '../catalog/open.js';
import { getCatalogPath } from '../config/state-directory.js';
import { loadFullAccessToken } from '../config/token.js';
import type { Library } from '../library/library.js';
import type { Service, ServiceHost } from '../model/service-host.js';
import { logMessage } from '../util/log.js';
import { ClusterConnection } from './cluster-connection.js';
import type { ClusterContext } from './cluster-context.js';
import { getAdvertisedUrl, HostLease } from './host-lease.js';
import { createWarningLogger } from './warning-logger.js';

interface ClusterServiceHost extends ServiceHost {
  readonly catalog: Catalog;
  readonly library: Pick<Library, 'cluster'>;
}

/** Shares the library through etcd. Returns without waiting for a connection. */
export async function startClusterService(indexer: ClusterServiceHost): Promise<Service> {
  const { settings, catalog, library, daemon, commitListeners } = indexer;
  const { cluster, http, stateDirectory } = settings;
  const database = openReadOnlyDatabase(getCatalogPath(stateDirectory));
  if (!cluster || !daemon || !database)
    throw new Error('the cluster service requires a daemon, a catalog and an etcd endpoint');
  const { hostName: host, prefix } = cluster;
  // Create the token now: the FUSE server reads it, but must not create it.
  loadFullAccessToken(stateDirectory);
  if (!http) logMessage('without --http, other hosts will list the files of this one but cannot open them');

  const committedCatalog = createCatalog(database);
  const eventSink = library.cluster;
  const advertisedUrl = getAdvertisedUrl(http?.publicUrl ?? daemon.url);
  const lease = new HostLease(host, eventSink.joinCluster(host), advertisedUrl);
  const context: ClusterContext = {
    host,
    publishesPrivateFiles: cluster.publishesPrivateFiles ?? false,
    catalog,
    committedCatalog,
    eventSink,
    commitListeners,
    expectedRecords: new Map(),
    logWarning: createWarningLogger(prefix),
  };
  const connection = new ClusterConnection(context, lease, cluster);
  daemon.clusterConnection = connection.state;
  void connection.run();
  return {
    async close() {
      daemon.clusterConnection = undefined;
      await connection.close();
      committedCatalog.close();
    },
  };
}
