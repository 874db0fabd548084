import { HOST_NAME_PATTERN } from '../../config/network-settings.js';
import type { ForgetHostResult } from '../../contracts/command-output.js';
import type { ClusterSettings } from '../../model/settings.js';
import { UsageError, UserError } from '../../util/errors.js';
import type { Indexer } from '../indexer.js';

export interface ForgetHostInput {
  hostName: string;
  /** From the command line or the config. A daemon that is in a cluster uses its own settings instead. */
  cluster?: ClusterSettings;
}

/** Removes another host's files from the library of every host in the cluster. */
export async function forgetHost(
  { catalog, library, settings }: Indexer,
  input: ForgetHostInput,
): Promise<ForgetHostResult> {
  const host = input.hostName.trim().toLowerCase();
  const cluster = settings.cluster ?? input.cluster;
  if (!HOST_NAME_PATTERN.test(host))
    throw new UsageError(`"${input.hostName}" is not a valid host name; see "midfs status"`);
  if (!cluster)
    throw new UserError('hosts are stored in etcd, but no endpoint is configured; give --etcd URL');
  const sourceId = catalog.sources.findPeerId(host);
  const fileCount = sourceId === undefined ? 0 : catalog.copies.countInSource(sourceId);
  const { retireHost } = await import('../../cluster/retire-host.js');
  await retireHost(cluster, host, sourceId !== undefined);
  library.cluster.retireHost(host);
  library.commitEvents();
  return { host, files: fileCount };
}
