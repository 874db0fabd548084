/** A line of `midfs missing --json`: one season that has gaps. */
export interface MissingEpisodes {
  /** The library directory that holds the season's files. */
  path: string;
  title: string;
  year: number | null;
  season: number;
  /** The missing numbers, in ascending order. */
  episodes: number[];
}
