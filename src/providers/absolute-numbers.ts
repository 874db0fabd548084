import type { EpisodeMetadata } from '../contracts/metadata.js';

/**
 * Returns `episodes` in order, with their absolute numbers. `absoluteOrders` are the provider's lists of episode
 * ids. Without one, regular episodes are counted. Numbering stops at a gap, or where the lists disagree.
 */
export function assignAbsoluteNumbers(
  episodes: EpisodeMetadata[],
  absoluteOrders: string[][] = [],
): EpisodeMetadata[] {
  const sorted = episodes.toSorted(
    (left, right) => left.season - right.season || left.episode - right.episode,
  );
  const [order = listIdsUntilGap(sorted), ...otherOrders] = absoluteOrders;
  const numbers = new Map<string, number>();
  for (const [index, id] of order.entries()) {
    if (otherOrders.some((other) => (other[index] ?? id) !== id)) break;
    numbers.set(id, index + 1);
  }
  return sorted.map((episode) => ({ ...episode, absolute: numbers.get(episode.id) }));
}

function listIdsUntilGap(sorted: EpisodeMetadata[]): string[] {
  const regular = sorted.filter(({ season, episode }) => season > 0 && episode > 0);
  const gapIndex = regular.findIndex(({ season, episode }, index) => {
    const previous = regular[index - 1] ?? { season: 0, episode: 0 };
    if (season === previous.season) return episode !== previous.episode + 1;
    // A season starts at 1, or continues the count of the previous one.
    return season !== previous.season + 1 || (episode !== 1 && episode !== index + 1);
  });
  return regular.slice(0, gapIndex < 0 ? undefined : gapIndex).map(({ id }) => id);
}
