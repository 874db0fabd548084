import { addAbsoluteNumbers } from './absolute.js';
import { type DateSpan, findDate, findYear, isYear } from './dates.js';
import { SPECIAL_WORDS } from './keywords/numbering.js';
import { COUNTRIES } from './keywords/titles.js';
import { findMarker, type Numbering } from './markers.js';
import type { NameFeatures } from './name-features.js';
import { isReleaseTag } from './tags.js';
import { containsToken, getEarliestToken, sliceTokens, type Token, type TokenList } from './tokens.js';
import { findUnmarkedNumber } from './unmarked-numbers.js';

/** Information from the rest of the path that affects how a name is parsed. */
export interface NameContext {
  category?: 'movies' | 'shows';
  season?: number;
  /** In a directory name, numbers without a marker are part of the title. */
  isDirectory?: boolean;
}

/** The numbers in a name, each assigned to the episode numbering, the date or the year. */
export interface NameNumbers extends Pick<Numbering, 'season' | 'episodes' | 'absolute'> {
  /** The first token of the episode numbering or date; the end sentinel if there is neither. */
  first: Token;
  last?: Token;
  date?: string;
  year?: Token;
  episodeYear?: number;
  /** Whether the episode number has a marker, follows a dash, or neither. */
  notation?: 'marked' | 'dashed' | 'unmarked';
}

export function findNumbers(
  name: TokenList,
  start: Token,
  isFansub: boolean,
  context: NameContext,
): NameNumbers {
  const markerMatch = findMarker(name);
  const dateMatch = findDate(name);
  const airDate = dateMatch && isAirDate(dateMatch, markerMatch, start) ? dateMatch : undefined;
  const unusedTokens = sliceTokens(name, start.next, name.end).filter(
    (token) =>
      !(airDate && containsToken(airDate, token)) &&
      token !== markerMatch?.first &&
      token !== markerMatch?.last,
  );
  const yearMatch = findYear(unusedTokens);
  const isInTitle =
    markerMatch &&
    (isInMovieTitle(markerMatch, yearMatch, context) || isInEpisodeTitle(markerMatch, name, airDate));
  const marker = isInTitle ? undefined : markerMatch;
  const unmarked = marker?.episodes
    ? undefined
    : findUnmarkedNumber({
        year: yearMatch,
        isFansub,
        isDirectory: context.isDirectory ?? false,
        category: marker ? 'shows' : getNumberingCategory(start, yearMatch, context),
        season: marker?.season ?? context.season,
        ...extractTokenFeatures(name, start, marker, airDate),
      });
  const numbering = unmarked ?? (marker && addAbsoluteNumbers(marker, start, isFansub));
  if (!numbering && !airDate) return { first: name.end, year: yearMatch };

  const special =
    numbering?.episodes && numbering.season === undefined ? findSpecialKeyword(numbering) : undefined;
  const first = getEarliestToken(name.end, numbering?.first, marker?.first, airDate?.first, special);
  const year = findSeriesYear(unusedTokens, first);
  return {
    first,
    last: numbering?.last ?? airDate?.last,
    season: numbering?.season ?? marker?.season ?? (special && 0),
    episodes: numbering?.episodes,
    absolute: numbering?.absolute,
    date: isRedundantDate(airDate, marker) ? undefined : airDate?.date,
    year,
    episodeYear: year ? undefined : yearMatch?.value,
    notation: numbering?.episodes && (unmarked?.notation ?? 'marked'),
  };
}

/** `Title 13 (1995)` is a movie even among series, unless it is in a season directory. */
function getNumberingCategory(start: Token, year: Token | undefined, { category, season }: NameContext) {
  const endsName = year?.isBracketed && (year.next.isSentinel || year.next.tag || year.next.isBracketed);
  return category === 'shows' && season === undefined && endsName && !start.isPadded ? undefined : category;
}

function extractTokenFeatures(name: TokenList, start: Token, marker?: Numbering, airDate?: DateSpan) {
  const { tokens } = name;
  const firstTag = tokens.find((token) => token.start > start.start && isReleaseTag(token));
  return {
    beforeTags: sliceTokens(name, start, getEarliestToken(name.end, firstTag, airDate?.first)).filter(
      (token) => token !== marker?.last,
    ),
    fromFirstTag: sliceTokens(name, firstTag ?? name.end, name.end),
    bracketOpeners: tokens.filter(
      (token) =>
        token.opensBracket && token !== airDate?.first && (token.start > start.start || token.next.isNumber),
    ),
    hasTags: firstTag !== undefined,
    hasDiscTag: tokens.some(({ tag }) => tag?.kind === 'disc'),
    hasBroadcastTag: tokens.some(({ tag }) => tag?.kind === 'broadcast'),
  } satisfies Partial<NameFeatures>;
}

/** False if the date overlaps the marker or is a title: `11-11-11 2011`, `11.22.63.S01E01`. */
function isAirDate({ first, last }: DateSpan, marker: Numbering | undefined, start: Token): boolean {
  const { next } = last;
  if (marker?.episodes && (marker.last === first || (marker.last.isAttached && containsToken(marker, first))))
    return false;
  if (next.followsDash) return true;
  const isAtStart = first === start && first.digitCount === 2 && last.digitCount === 2;
  return !isYear(next) && !(isAtStart && (next.tag || next === marker?.first));
}

/** In `Title.E01.191214`, the form of Korean releases, the episode number identifies the episode. */
const isRedundantDate = (airDate?: DateSpan, marker?: Numbering): boolean =>
  marker?.episodes !== undefined && airDate?.first.digitCount === 6 && airDate.first.previous === marker.last;

/** `Saga Episode 1 The Start 1999` and `Hunting Season 2 (2008)` are movies. */
function isInMovieTitle(marker: Numbering, year: Token | undefined, context: NameContext): boolean {
  const { category, isDirectory } = context;
  const { first, last, season, episodes } = marker;
  if (category === 'shows' || (season !== undefined && episodes)) return false;
  if (first.previous.isSentinel && !(episodes && category === 'movies' && year)) return false;
  const isSpelledOut = first.text.length > 2 && last.digitCount < 2 && first.next === last;
  if (category === 'movies') return isSpelledOut || !episodes;
  if (!isSpelledOut || !year || year.start < last.start) return false;
  return episodes ? year !== last.next : !isDirectory && year.next.digitCount !== 2;
}

/** In `Title - 05 - The Episode 1 Story`, the episode number is 5. `Title - 2019-03-04 - Episode 70` has none. */
function isInEpisodeTitle({ first, season }: Numbering, { tokens }: TokenList, airDate?: DateSpan): boolean {
  if (season !== undefined || first.text.length < 3 || first.isBracketed) return false;
  if (first.followsDash && first.previous === airDate?.last) return true;
  return tokens.some(
    ({ start, isPadded, followsDash, next }) =>
      start < first.start && isPadded && followsDash && next.followsDash,
  );
}

/** `Title OVA - 02` and `Title - 02 - OVA` are specials, which are numbered separately. */
function findSpecialKeyword({ first, last }: Numbering): Token | undefined {
  if (SPECIAL_WORDS.has(first.previous.word) && !first.previous.previous.isSentinel) return first.previous;
  const { next } = last;
  return SPECIAL_WORDS.has(next.word) && (next.next.isSentinel || next.next.opensBracket) ? next : undefined;
}

/** Accepts only a year that follows the series title: `Class of 1999 S01E01` has none. */
function findSeriesYear(tokens: Token[], numbersStart: Token): Token | undefined {
  const year = findYear(tokens.filter((token) => token.start < numbersStart.start));
  if (!year || year.isBracketed) return year;
  const { previous, next } = year;
  const endsTitle = next === numbersStart || next.isBracketed || next.tag || next.followsDash || isYear(next);
  return previous.word !== 'of' && (endsTitle || COUNTRIES.has(next.word)) ? year : undefined;
}
