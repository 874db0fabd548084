import type { Catalog } from '../catalog/catalog.js';
import { PROVIDER_DISPLAY_NAMES, PROVIDER_NOTICES, type WorkMatch } from '../contracts/metadata.js';
import { listFileEpisodes } from '../library/metadata/file-episodes.js';
import { type Classification, parseDetails } from '../model/classification.js';
import type { Copy } from '../model/copy.js';
import { buildRecordKey } from '../model/lookup.js';
import { omitUndefined } from '../util/omit-undefined.js';

/** Returns undefined if no provider is configured, or if the work is private or of another kind. */
export function getWorkMatch(
  catalog: Catalog,
  workId: number | null,
  fileLookupId = 0,
): WorkMatch | undefined {
  const lookup = catalog.state.getValue('lookupSettings') ? catalog.lookups.findByWork(workId) : undefined;
  if (!lookup) return undefined;
  // The files of one work may have matched it by different titles.
  const fileLookup = catalog.lookups.findById(fileLookupId);
  const { result, recordKey, failureCount } =
    fileLookup?.recordKey === lookup.recordKey ? fileLookup : lookup;
  const metadata = catalog.providerRecords.findMetadata(recordKey);
  if (metadata && result)
    return {
      state: 'matched',
      why: `matched ${PROVIDER_DISPLAY_NAMES[metadata.provider]} ${metadata.id} by ${result.reason}`,
      metadata,
      episodes: catalog.providerRecords.getEpisodeIndex(buildRecordKey(metadata)).episodes,
      notice: PROVIDER_NOTICES[metadata.provider],
      candidates: [],
    };
  const withoutMatch = { episodes: [], candidates: result?.candidates ?? [] };
  if (!result || result.outcome === 'matched')
    return {
      state: 'pending',
      why: `its metadata lookup ${failureCount > 0 ? 'failed, and will be retried' : 'is pending'}`,
      ...withoutMatch,
    };
  return {
    state: result.outcome,
    why: `no metadata, because ${result.reason}; "midfs identify" lists candidates`,
    ...withoutMatch,
  };
}

/** Returns what `info` adds to the `why` and the `properties` of a movie or an episode. */
export function describeFileMatch(
  catalog: Catalog,
  item: Classification,
  copy: Copy | undefined,
): { why: string; properties: Record<string, unknown> } | undefined {
  const { properties, lookupId } = parseDetails(item);
  const match = properties && getWorkMatch(catalog, item.workId, lookupId);
  if (!properties || !match) return undefined;
  const { metadata, why, notice } = match;
  if (!metadata) return { why, properties: {} };
  const episodes = copy ? listFileEpisodes(catalog, metadata, copy, properties) : [];
  const joinText = (key: 'title' | 'plot', separator: string) =>
    episodes.flatMap((episode) => episode[key] ?? []).join(separator) || undefined;
  const isLate = !catalog.lookups.findWorkLookup(item.workId ?? 0)?.isNamedByMatch;
  const hasOtherName = metadata.title !== properties.title || metadata.year !== properties.year;
  const year = metadata.year === undefined ? '' : ` (${metadata.year})`;
  return {
    why:
      isLate && hasOtherName
        ? `${why} after it was filed; "midfs relayout" files it as ${metadata.title}${year}`
        : why,
    properties: omitUndefined({
      ...metadata.ids,
      genres: metadata.genres.length > 0 ? metadata.genres : undefined,
      certification: metadata.certification,
      collection: metadata.collection,
      plot: metadata.plot,
      episodeTitle: joinText('title', ' + '),
      episodePlot: joinText('plot', ' '),
      providerUrl: metadata.url,
      notice,
    }),
  };
}
