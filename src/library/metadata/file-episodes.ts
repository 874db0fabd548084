import type { Catalog } from '../../catalog/catalog.js';
import type { EpisodeMetadata, WorkMetadata } from '../../contracts/metadata.js';
import type { Properties } from '../../contracts/properties.js';
import type { Copy } from '../../model/copy.js';
import { buildRecordKey } from '../../model/lookup.js';
import { buildRequest } from './requests.js';

/** Returns the provider's episodes in a classified file of the series `metadata`. */
export function listFileEpisodes(
  { providerRecords }: Catalog,
  metadata: WorkMetadata,
  copy: Copy,
  properties: Properties,
): EpisodeMetadata[] {
  const reference = buildRequest(copy, properties, {})?.reference;
  return reference ? providerRecords.getEpisodeIndex(buildRecordKey(metadata)).listMatches(reference) : [];
}
