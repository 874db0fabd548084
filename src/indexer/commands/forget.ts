import type { ForgetResult } from '../../contracts/command-output.js';
import type { Indexer } from '../indexer.js';

/**
 * If `sourceIds` is empty, applies the pending deletions of the online sources. Otherwise rescans those
 * sources and accepts their current state: one that is empty, offline or inactive loses all its files.
 */
export async function forgetFiles(
  indexer: Indexer,
  { sourceIds }: { sourceIds: number[] },
): Promise<ForgetResult> {
  const { library, catalog, scanner } = indexer;
  const listSources = () => catalog.sources.listActive().filter(({ id }) => sourceIds.includes(id));
  await Promise.all(listSources().map(({ id }) => scanner.scanSource(id, { acceptEmptySource: true })));
  const offlineSources = listSources().filter(({ offline }) => offline);
  library.deactivateSources(offlineSources.map(({ id }) => id));
  if (indexer.daemon) scanner.watchSources(indexer.settings.scan);
  const onlineSources = catalog.sources.listActive().filter(({ offline }) => !offline);
  return library.forgetDeletedFiles(sourceIds.length > 0 ? sourceIds : onlineSources.map(({ id }) => id));
}
