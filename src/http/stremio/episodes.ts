import type { VisibleEntryRow } from '../../catalog/queries/browsing.js';
import type { Properties } from '../../contracts/properties.js';
import { parseDetails } from '../../model/classification.js';
import { getSeasonNumber } from '../../model/item.js';
import { getItemTitle } from '../../model/media-kinds.js';

type EpisodeNumber = [season: number, episode: number];

/** One video of a series. The files that have one `idSuffix` are its versions. */
export interface EpisodeFile {
  file: VisibleEntryRow;
  /** Follows the id of the series: `2:5`. */
  idSuffix: string;
  season: number;
  episode: number;
}

/** Stremio has no date-based episodes, so those use the year as the season and MMDD as the episode. */
function listEpisodeNumbers({ season = 1, episodes, date }: Partial<Properties>): EpisodeNumber[] {
  if (episodes) return episodes.map((episode) => [season, episode]);
  return date ? [[Number(date.slice(0, 4)), Number(date.slice(5).replace('-', ''))]] : [];
}

/**
 * Videos that have titles instead of numbers are counted within their year. Their ids contain an inode number
 * instead of that count, because Stremio stores the watched state by id, and an arrival changes the count.
 */
export function listEpisodeFiles(files: VisibleEntryRow[]): EpisodeFile[] {
  const countsBySeason = new Map<number, number>();
  return [...Map.groupBy(files, ({ itemKey }) => itemKey).values()].flatMap((versions) => {
    const { properties } = parseDetails(versions[0] as VisibleEntryRow);
    if (!properties || getItemTitle(properties) === undefined)
      return versions.flatMap((file) =>
        listEpisodeNumbers(parseDetails(file).properties ?? {}).map(([season, episode]) => ({
          file,
          idSuffix: `${season}:${episode}`,
          season,
          episode,
        })),
      );
    const season = properties.year ?? getSeasonNumber(properties) ?? 1;
    const episode = (countsBySeason.get(season) ?? 0) + 1;
    countsBySeason.set(season, episode);
    const idSuffix = `${season}:${Math.min(...versions.map(({ inode }) => inode))}`;
    return versions.map((file) => ({ file, idSuffix, season, episode }));
  });
}
