import type { Catalog, WritableCatalog } from '../../catalog/catalog.js';
import type { Properties, ProviderIds } from '../../contracts/properties.js';
import { isWorldReadable } from '../../model/access.js';
import type { Copy } from '../../model/copy.js';
import {
  type EpisodeReference,
  isMetadataKind,
  type Lookup,
  type LookupQuery,
  MIN_REFRESH_INTERVAL_MS,
} from '../../model/lookup.js';
import { getStem } from '../../parser/file-type.js';
import { parseEpisodeTitle } from '../../parser/video/episode-title.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import type { LookupRequest } from './lookup-state.js';

const MAX_REFERENCE_COUNT = 100;

export const isPrivateCopy = ({ directories }: Catalog, { mode, directoryId }: Copy) =>
  !isWorldReadable(mode) || directories.isInPrivateSubtree(directoryId);

export const getCopyStem = ({ name }: Copy) => getStem(decodePath(getBaseName(name)));

/** Returns undefined for a kind that no provider describes. Any of `ids` replaces the title. */
export function buildRequest(
  copy: Copy,
  properties: Properties,
  ids: ProviderIds,
): LookupRequest | undefined {
  const { kind, title, year, country, season, episodes, date, extra } = properties;
  if (!isMetadataKind(kind) || !title) return undefined;
  const query: LookupQuery =
    Object.keys(ids).length > 0
      ? { kind, ids }
      : omitUndefined({ kind, title, year, country: kind === 'episode' ? country : undefined });
  if (kind === 'movie' || extra) return { query };
  const stem = getCopyStem(copy);
  // A special may have got its number from its title.
  const episodeTitle =
    parseEpisodeTitle(stem, title, Boolean(episodes ?? date)) ??
    (season === 0 ? parseEpisodeTitle(stem, title, false) : undefined);
  return { query, reference: omitUndefined({ season, episodes, date, episodeTitle }) };
}

/** Returns `references` with `added`, reduced to the first and the last episode of each season or year. */
function addReference(references: EpisodeReference[], added: EpisodeReference): EpisodeReference[] {
  if (added.season === 0 || references.length >= MAX_REFERENCE_COUNT) return references;
  // Releases and providers often disagree on titles, so a title counts only where there is no number.
  const reference = added.episodes ? omitUndefined({ ...added, episodeTitle: undefined }) : added;
  const getPosition = ({ episodes, date, episodeTitle }: EpisodeReference) =>
    episodes?.[0]?.toString().padStart(6) ?? date ?? episodeTitle ?? '';
  const groups = Map.groupBy([...references, reference], ({ season, date }) => season ?? date?.slice(0, 4));
  return [...groups.values()].flatMap((group) => {
    const distinct = new Map(group.toReversed().map((other) => [getPosition(other), other]));
    return [...distinct.keys()]
      .sort()
      .filter((_, index) => index === 0 || index === distinct.size - 1)
      .flatMap((position) => distinct.get(position) ?? []);
  });
}

/** Returns the lookup for `request`, creating it if necessary. It is due if a provider may now say more. */
export function registerRequest(catalog: WritableCatalog, { query, reference }: LookupRequest): Lookup {
  const lookup = catalog.lookups.findByQuery(query) ?? catalog.lookups.insertLookup(query);
  const changes: Partial<Lookup> = {};
  if (lookup.recordKey !== null) {
    if (isRecordOutdated(catalog, lookup.recordKey, reference)) changes.dueAt = 0;
  } else if (reference) {
    const episodeReferences = addReference(lookup.episodeReferences, reference);
    if (JSON.stringify(episodeReferences) !== JSON.stringify(lookup.episodeReferences)) {
      changes.episodeReferences = episodeReferences;
      if (lookup.result?.outcome === 'ambiguous') changes.dueAt = 0;
    }
  }
  // A failing lookup keeps its retry delay.
  if (lookup.failureCount > 0 || lookup.dueAt === 0) delete changes.dueAt;
  if (Object.keys(changes).length > 0) catalog.lookups.updateLookup(lookup.id, changes);
  return { ...lookup, ...changes };
}

/** An episode that the record lacks may have aired since it was fetched. */
function isRecordOutdated(
  { providerRecords }: Catalog,
  recordKey: string,
  reference?: EpisodeReference,
): boolean {
  const fetchedAt = providerRecords.findFetchTime(recordKey);
  if (fetchedAt === undefined) return true;
  if (!reference || fetchedAt > Date.now() - MIN_REFRESH_INTERVAL_MS) return false;
  return !providerRecords.getEpisodeIndex(recordKey).listMatches(reference)[0]?.title;
}

/** Returns true if the answer to `lookup` is about to arrive or change. */
export const isUnanswered = ({ dueAt, failureCount, releaseAt }: Lookup) =>
  releaseAt !== null || (dueAt === 0 && failureCount === 0);
