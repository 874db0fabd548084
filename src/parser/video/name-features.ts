import { isYearNumber } from './dates.js';
import type { Numbering } from './markers.js';
import {
  isAtBoundary,
  isPlainNumber,
  type NumberSequence,
  parseSequence,
  splitSeason,
} from './number-sequences.js';
import type { Token } from './tokens.js';

/** The input of the rules that find an episode number in a name without an episode marker. */
export interface NameFeatures {
  /** The tokens from the start of the title to the first release tag. */
  beforeTags: Token[];
  fromFirstTag: Token[];
  /** The first token inside each pair of brackets. */
  bracketOpeners: Token[];
  year: Token | undefined;
  /** The name follows anime fansub conventions: a `[Group]` prefix, a checksum or a subtitle tag. */
  isFansub: boolean;
  isDirectory: boolean;
  hasTags: boolean;
  hasDiscTag: boolean;
  hasBroadcastTag: boolean;
  /** The category that the parent directories or the source's hint imply. */
  category: 'movies' | 'shows' | undefined;
  season: number | undefined;
}

export function matchSequence(token: Token): NumberSequence | undefined {
  if (!isPlainNumber(token) || !token.startsWord || isYearNumber(token) || token.digitCount > 4)
    return undefined;
  const sequence = parseSequence(token);
  return sequence.last.endsWord || sequence.last.next.tag ? sequence : undefined;
}

export const isStandalone = ({ last }: NumberSequence): boolean => isAtBoundary(last);

/** If the season is known to be 4, `408` is episode 8. So is `408 (08)`. */
export function toNumbering(sequence: NumberSequence, { season, isFansub }: NameFeatures): Numbering {
  const split = splitSeason(sequence);
  const { first, last, numbers } = sequence;
  const repeatsEpisode =
    first.digitCount === 3 && last.next.opensBracket && last.next.value === split.episodes[0];
  const includesSeason = (split.season === season || repeatsEpisode) && split.season > 0 && !isFansub;
  return { first, last, ...(includesSeason ? split : { episodes: numbers }) };
}
