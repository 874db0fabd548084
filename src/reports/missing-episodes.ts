import type { Catalog } from '../catalog/catalog.js';
import type { SeasonRow } from '../catalog/queries/search.js';
import type { MissingEpisodes } from '../contracts/missing-episodes.js';
import { ROOT_INODE } from '../model/entry.js';
import { compareNaturally } from '../util/natural-order.js';
import { listMissingProviderEpisodes } from './provider-episodes.js';

/** A longer gap means another numbering, such as a running number or a date, rather than missing files. */
const MAX_GAP_LENGTH = 100;

/** Returns the seasons with gaps whose files are under the directory `inode`, in path order. */
export function listMissingEpisodes(catalog: Catalog, inode = ROOT_INODE): MissingEpisodes[] {
  const pathPrefix = inode === ROOT_INODE ? '' : `${catalog.entries.getPath(inode)}/`;
  const seasons = catalog.views.listViewIdsAt(inode).flatMap((viewId) => catalog.search.listSeasons(viewId));
  const matchedWorkIds = catalog.lookups.listMatchedSeriesIds();
  const listedByProvider = new Map(
    matchedWorkIds.map((id) => [id, listMissingProviderEpisodes(catalog, id)]),
  );
  return seasons
    .flatMap((row, index) => {
      const episodes = listedByProvider.get(row.workId) ? [] : findGaps(row, seasons[index - 1]);
      if (episodes.length === 0) return [];
      const { title, year, season } = row;
      return { path: catalog.entries.getPath(row.directoryInode), title, year, season, episodes };
    })
    .concat([...listedByProvider.values()].flatMap((rows) => rows ?? []))
    .filter(({ path }) => `${path}/`.startsWith(pathPrefix))
    .sort((left, right) => compareNaturally(left.path, right.path) || left.season - right.season);
}

/** A season starts at episode 1, unless its numbers directly follow those of the previous season. */
function findGaps({ workId, episodes }: SeasonRow, previous: SeasonRow | undefined): number[] {
  const previousLast = previous?.workId === workId ? previous.episodes.at(-1) : undefined;
  const isContinuation = previousLast !== undefined && episodes[0] === previousLast + 1;
  return episodes.flatMap((episode, index) => {
    const first = (episodes[index - 1] ?? (isContinuation ? previousLast : 0)) + 1;
    const length = episode - first;
    return length > MAX_GAP_LENGTH ? [] : Array.from({ length }, (_, offset) => first + offset);
  });
}
