import type { EpisodeMetadata } from '../contracts/metadata.js';
import type { EpisodeReference } from '../model/lookup.js';
import { getTitleKey } from '../parser/keys.js';

const getSoleItem = <Item>(items: Item[] = []) => (items.length === 1 ? items[0] : undefined);

/** Finds the episodes of one series by number, air date or title. */
export class EpisodeIndex {
  private readonly byNumber: Map<string, EpisodeMetadata[]>;
  private readonly byAbsolute: Map<number | undefined, EpisodeMetadata[]>;
  private readonly byDate: Map<string | undefined, EpisodeMetadata[]>;
  private readonly byTitle: Map<string | undefined, EpisodeMetadata[]>;

  constructor(readonly episodes: EpisodeMetadata[]) {
    this.byNumber = Map.groupBy(
      episodes.filter(({ isUnnumbered }) => !isUnnumbered),
      ({ season, episode }) => `${season}x${episode}`,
    );
    this.byAbsolute = Map.groupBy(episodes, ({ absolute }) => absolute);
    this.byDate = Map.groupBy(episodes, ({ date }) => date);
    this.byTitle = Map.groupBy(episodes, ({ title }) => title && getTitleKey(title));
  }

  /** Returns the episodes in one file. The result is empty if any is unknown, ambiguous or contradicted. */
  listMatches({ season, episodes, date, episodeTitle }: EpisodeReference): EpisodeMetadata[] {
    const titled = (episodeTitle && this.byTitle.get(getTitleKey(episodeTitle))) || [];
    let matches: (EpisodeMetadata | undefined)[];
    if (season === 0 && getSoleItem(titled)?.isUnnumbered) matches = titled;
    else if (episodes)
      matches = episodes.map((number) =>
        getSoleItem(
          season === undefined ? this.byAbsolute.get(number) : this.byNumber.get(`${season}x${number}`),
        ),
      );
    else if (date)
      matches = [
        getSoleItem(this.byDate.get(date)) ?? getSoleItem(titled.filter((other) => other.date === date)),
      ];
    else matches = [getSoleItem(titled.filter((other) => other.season === (season ?? other.season)))];
    if (!matches.every((match) => match !== undefined)) return [];
    const isContradicted = titled.length > 0 && !matches.some((match) => titled.includes(match));
    return isContradicted ? [] : matches;
  }
}
