import type { Catalog } from '../catalog/catalog.js';
import type { EpisodeMetadata } from '../contracts/metadata.js';
import type { MissingEpisodes } from '../contracts/missing-episodes.js';
import { parseDetails } from '../model/classification.js';
import { buildRecordKey } from '../model/lookup.js';
import { getDirectorySeason } from '../parser/sidecars/candidate.js';

/**
 * Returns the aired episodes that the provider lists and the work lacks, by season. Returns undefined if the work
 * has no match, or if the provider knows none of its files, which are then numbered in another way.
 */
export function listMissingProviderEpisodes(catalog: Catalog, workId: number): MissingEpisodes[] | undefined {
  const { providerRecords, entries, items, works } = catalog;
  const metadata = providerRecords.findByWork(workId);
  if (!metadata) return undefined;
  const index = providerRecords.getEpisodeIndex(buildRecordKey(metadata));
  const ownedEpisodes = new Set<EpisodeMetadata>();
  const directoryInodes = new Map<number, number>();
  for (const item of items.listContentIdsByWork(workId).flatMap((id) => items.listByContent(id))) {
    const { season, episodes, date, extra } = parseDetails(item).properties ?? {};
    const entry = item.workId === workId && !extra ? entries.findByItem(item.id) : undefined;
    if (!entry?.visible) continue;
    const references = episodes?.map((episode) => ({ season, episodes: [episode] })) ?? [{ date }];
    for (const episode of references.flatMap((reference) => index.listMatches(reference))) {
      ownedEpisodes.add(episode);
      directoryInodes.set(episode.season, entry.parentInode);
    }
  }
  const [anyInode] = directoryInodes.values();
  if (anyInode === undefined) return undefined;

  const seriesPath = entries.getPathComponents(anyInode);
  if (getDirectorySeason(seriesPath.at(-1) ?? '') !== undefined) seriesPath.pop();
  const today = new Date().toISOString().slice(0, 10);
  const isMissing = (episode: EpisodeMetadata) =>
    episode.season > 0 && (episode.date ?? today) < today && !ownedEpisodes.has(episode);
  const { title, year = null } = JSON.parse(works.findById(workId)?.displayProperties ?? '{}');
  return [...Map.groupBy(index.episodes.filter(isMissing), ({ season }) => season)].map(
    ([season, episodes]) => {
      const inode = directoryInodes.get(season);
      const path = (inode === undefined ? seriesPath : entries.getPathComponents(inode)).join('/');
      return { path, title, year, season, episodes: episodes.map(({ episode }) => episode) };
    },
  );
}
