import type { Catalog } from '../catalog/catalog.js';
import type { JournalLine } from '../contracts/corrections.js';
import { sanitizeName } from '../layout/safe-name.js';
import { getPeerRoot, type Source } from '../model/source.js';
import { formatPath } from '../util/byte-path.js';

/** Returns the directory name under which peers list the files of `source`. */
export const getPublishedSourceName = (source: Pick<Source, 'name'>) => sanitizeName(source.name);

/** Converts `line.copy` between a local path and its cluster form, `host:/source/path`. */
export function translateCopyPath(
  catalog: Catalog,
  host: string,
  line: JournalLine,
  direction: 'toLocal' | 'toCluster',
): JournalLine {
  if ('removed' in line) return line;
  for (const source of catalog.sources.listWithoutPeers()) {
    const localPrefix = `${formatPath(source.root).replace(/\/$/, '')}/`;
    const clusterPrefix = `${getPeerRoot(host)}/${getPublishedSourceName(source)}/`;
    const [oldPrefix, newPrefix] =
      direction === 'toLocal' ? [clusterPrefix, localPrefix] : [localPrefix, clusterPrefix];
    if (line.copy.startsWith(oldPrefix))
      return { ...line, copy: newPrefix + line.copy.slice(oldPrefix.length) };
  }
  return line;
}
