import type { Properties } from '../../contracts/properties.js';
import { extractAnnotations } from './annotations.js';
import { isYear } from './dates.js';
import { findEdition } from './editions.js';
import { FANSUB_TAGS } from './keywords/tags.js';
import { COUNTRIES } from './keywords/titles.js';
import { findNumbers, type NameContext, type NameNumbers } from './numbers.js';
import { findPart, getPartNumber, getSegmentNumber, isDiscNumber, isHalfEpisode } from './parts.js';
import { findResolution, isReleaseTag, tokenizeWithTags } from './tags.js';
import { extractTitle } from './title.js';
import { findTitleStart, hasGroupPrefix } from './title-start.js';
import { getEarliestToken, sliceTokens, type Token, type TokenList } from './tokens.js';

/** The result of parsing a single file name or directory name. */
export interface ParsedName extends Omit<Properties, 'kind'>, Pick<NameNumbers, 'notation' | 'episodeYear'> {
  name: TokenList;
  /** The first token after the title. */
  afterTitle: Token;
  crc32?: string;
  /** The text after a leading episode number. It may be the episode title or the series title. */
  trailingTitle?: string;
  /** The name has release tags, a release group, a checksum or a provider ID. */
  isRelease: boolean;
  hasBracketedYear: boolean;
  /** The episode number or date follows ` - `, as in names that library managers generate. */
  isDashSeparated: boolean;
  /** `E10.5`: a recap or special between two episodes. */
  isHalfEpisode: boolean;
  /** `1995 Title`, which is also how users name home videos. */
  startsWithYear: boolean;
  /** The token after the episode number or date. */
  afterNumbering?: Token;
}

const isFansubTag = ({ word }: Token): boolean => word.length > 4 && FANSUB_TAGS.has(word);

export function parseName(text: string, context: NameContext): ParsedName {
  const { text: remainingText, ids, edition, crc32 } = extractAnnotations(text);
  const name = tokenizeWithTags(remainingText);
  const { tokens } = name;
  const start = findTitleStart(name);
  const isFansub = hasGroupPrefix(name, start) || crc32 !== undefined || tokens.some(isFansubTag);
  const numbers = findNumbers(name, start, isFansub, context);
  const isSeries = numbers.last !== undefined;
  const hasTags = tokens.some(isReleaseTag);
  const year = numbers.year ?? (isSeries ? undefined : findLeadingYear(name, start, context));
  const body = sliceTokens(name, start.next, name.end);
  const part = isDiscNumber(start) && !isSeries ? start : findPart(body, numbers, context);
  const stop = getEarliestToken(numbers.first, body.find(isReleaseTag), numbers.year, part);
  const first = year && !isSeries ? skipSortKey(start, year) : start;
  const isSeriesTitle = isSeries || context.category === 'shows';
  const { title, country, afterTitle } = extractTitle(name, first, stop, isSeriesTitle);

  return {
    name,
    afterTitle,
    title,
    country: country ?? (year && matchCountry(year.next)),
    year: year?.value,
    episodeYear: numbers.episodeYear,
    season: numbers.season,
    episodes: numbers.episodes,
    absolute: numbers.absolute,
    date: numbers.date,
    notation: numbers.notation,
    trailingTitle: title || !numbers.last ? undefined : extractTrailingTitle(name, numbers.last.next),
    edition: edition ?? findEdition(name, afterTitle, year),
    part: part ? getPartNumber(part) : getSegmentNumber(numbers),
    resolution: findResolution(name, numbers.last ?? afterTitle),
    ids,
    crc32,
    isRelease: hasTags || isFansub || ids !== undefined,
    hasBracketedYear: year?.isBracketed ?? false,
    isDashSeparated: numbers.first.followsDash,
    isHalfEpisode: isHalfEpisode(numbers),
    startsWithYear: year === start && !year.isBracketed,
    afterNumbering: numbers.last?.next,
  };
}

/** Matches `(1995) Title`, `1995 - Title` and `1995 Long Movie Title`, but not `1995 A Title`. */
function findLeadingYear(name: TokenList, start: Token, { isDirectory }: NameContext) {
  const [first] = name.tokens;
  if (!first || !isYear(first)) return undefined;
  if (first !== start) return first.closesBracket ? first : undefined;
  const { next } = first;
  if (next.tag || next.word === 'a') return undefined;
  if (next.followsDash) return first;
  const hasLongTitle = [next, next.next, next.next.next].every(
    ({ word, tag, isNumber }) => word && !tag && !isNumber,
  );
  return hasLongTitle && !isDirectory ? first : undefined;
}

/** Skips a year or collection index before a movie title: `02 - Title (1995)`. */
function skipSortKey(start: Token, year: Token): Token {
  const isSortIndex =
    start.isPadded && start.word !== '007' && start.next.separator.length > 1 && start.next !== year;
  return start === year || isSortIndex ? start.next : start;
}

const matchCountry = ({ word, text }: Token): string | undefined =>
  COUNTRIES.has(word) && text === text.toUpperCase() ? text : undefined;

function extractTrailingTitle(name: TokenList, start: Token): string | undefined {
  const isTitleEnd = (token: Token) =>
    isReleaseTag(token) || token.isBracketed || (token.followsDash && token !== start);
  const stop = sliceTokens(name, start, name.end).find(isTitleEnd) ?? name.end;
  return extractTitle(name, start, stop, true).title;
}
