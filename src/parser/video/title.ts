import { isYear } from './dates.js';
import { LANGUAGES_BEFORE_YEAR } from './keywords/tags.js';
import { COUNTRIES, GENRES, STOP_WORDS, WORDS_BEFORE_PRONOUN } from './keywords/titles.js';
import { isReleaseTag } from './tags.js';
import { formatTitle } from './title-format.js';
import { sliceTokens, type Token, type TokenList } from './tokens.js';
import { selectLatinTitle } from './unicode-scripts.js';

export interface ExtractedTitle {
  title?: string;
  country?: string;
  afterTitle: Token;
}

/** A title whose trailing tokens may still be removed. */
interface TitleCandidate {
  name: TokenList;
  tokens: Token[];
  last: Token;
  isSeries: boolean;
}

const isUpperCase = (text: string): boolean => text === text.toUpperCase();
const isLowerCase = (text: string): boolean => text === text.toLowerCase();

/** Extracts the title between `start` and `stop`, removing trailing tags and bracketed text. */
export function extractTitle(name: TokenList, start: Token, stop: Token, isSeries: boolean): ExtractedTitle {
  let tokens = dropAlternativeTitles(selectLatinTitle(limitToFirstBracket(sliceTokens(name, start, stop))));
  // `Title (US) - Episode Title S01E02`
  const countryIndex = tokens.findIndex(
    (token) => token.closesBracket && token.next.followsDash && COUNTRIES.has(token.word),
  );
  if (isSeries && countryIndex > 0) tokens = tokens.slice(0, countryIndex + 1);
  let country: string | undefined;
  for (let last = tokens.at(-1); last; last = tokens.at(-1)) {
    const candidate: TitleCandidate = { name, tokens, last, isSeries };
    const isCountry = !country && hasCountrySuffix(candidate);
    const dropCount = isCountry
      ? 1
      : countBracketed(candidate) ||
        countVersionTokens(candidate) ||
        countLabelTokens(candidate) ||
        countTagTokens(candidate);
    if (dropCount === 0 || dropCount >= tokens.length) break;
    if (isCountry) country = last.word.toUpperCase();
    tokens = tokens.slice(0, -dropCount);
  }
  const [first] = tokens;
  const last = tokens.at(-1);
  if (!first || !last) return { afterTitle: stop };
  const text = getOpeningMark(first) + name.text.slice(first.start, last.end) + getClosingMarks(first, last);
  return { title: formatTitle(text, name.text) || undefined, country, afterTitle: last.next };
}

function limitToFirstBracket(tokens: Token[]): Token[] {
  const [first] = tokens;
  const isEnclosed = first?.opensBracket && !first.separator.endsWith('(');
  return isEnclosed ? tokens.filter(({ bracketStart }) => bracketStart === first.bracketStart) : tokens;
}

/** Keeps `One` from `One AKA Other`, `One | Other` and `One _ Other` (a sanitized slash). */
function dropAlternativeTitles(tokens: Token[]): Token[] {
  const alternativeIndex = tokens.findIndex(
    (token, index) =>
      index > 0 && (token.separator === ' _ ' || token.separator.includes('|') || isAka(token)),
  );
  return alternativeIndex < 0 ? tokens : tokens.slice(0, alternativeIndex);
}

/** Case-sensitive, because `Aka` is a word in Japanese titles. */
const isAka = ({ text, word, next }: Token): boolean =>
  text === 'AKA' || text === 'aka' || (word === 'a' && next.word === 'k' && next.next.word === 'a');

const getOpeningMark = ({ separator, closesBracket }: Token): string =>
  (closesBracket && separator === '(' ? separator : /[¡¿#$@]$|^['"]$/.exec(separator)?.[0]) ?? '';

/** Returns the punctuation after `last` that is part of the title: `Go!`, `(Black)`, `S.W.A.T.` */
function getClosingMarks(first: Token, last: Token): string {
  const { separator } = last.next;
  const isInitial = last.text.length === 1 && last.previous.text.length === 1 && !last.isNumber;
  if (isInitial && last.separator === '.' && separator.startsWith('.')) return '.';
  const marks = /^[!?！？'’"%)\]）°+]*(?:\.{3})?/.exec(separator)?.[0] ?? '';
  const isOpened =
    last.isBracketed && (last.bracketStart !== first.bracketStart || getOpeningMark(first) === '(');
  return isOpened ? marks : marks.replace(/[)\]）]/g, '');
}

function hasCountrySuffix({ name, tokens, last, isSeries }: TitleCandidate): boolean {
  if (!isSeries || tokens.length < 2 || !COUNTRIES.has(last.word) || !last.startsWord) return false;
  if (last.opensBracket) return true;
  const previousWord = last.previous.word;
  if (STOP_WORDS.has(previousWord) || WORDS_BEFORE_PRONOUN.has(previousWord)) return false;
  return last.word === 'uk' || isUpperCase(last.text) || isLowerCase(name.text.slice(0, last.end));
}

/** Trailing brackets hold an alternative title or metadata, but parentheses can identify a sequel series. */
function countBracketed({ tokens, last, isSeries }: TitleCandidate): number {
  if (!last.isBracketed || last.bracketStart === tokens[0]?.bracketStart) return 0;
  const group = tokens.filter(({ bracketStart }) => bracketStart === last.bracketStart);
  const isMetadata = group.some(({ tag, isNumber, word }) => tag || isNumber || word === 'tv');
  // `Title or (Subtitle)`, `Title (or Subtitle)`
  const isSubtitle = group[0]?.previous.word === 'or' || group[0]?.word === 'or';
  return (isSeries || isSubtitle) && last.closesBracket && group[0]?.separator.includes('(') && !isMetadata
    ? 0
    : group.length;
}

/** Counts the tokens of a trailing release version: `v2`. */
const countVersionTokens = ({ last: { digitCount, isAttached, previous } }: TitleCandidate): number =>
  digitCount === 1 && isAttached && previous.text === 'v' && previous.startsWord ? 2 : 0;

/** Counts a trailing genre, or the initials of the title: `Title - Drama`, `Low Tide - LT`. */
function countLabelTokens({ tokens, last }: TitleCandidate): number {
  if (!last.followsDash) return 0;
  const initials = tokens.slice(0, -1).map(({ text }) => text.charAt(0));
  return (GENRES.has(last.word) && !last.next.isBracketed) ||
    (initials.length > 1 && last.text === initials.join(''))
    ? 1
    : 0;
}

/** A trailing tag that is also an ordinary word counts only if its case or position marks it as a tag. */
function countTagTokens({ name, tokens, last, isSeries }: TitleCandidate): number {
  const { tag } = last;
  const tagTokens = tag ? tokens.filter((token) => token.tag === tag) : [];
  const [first] = tagTokens;
  if (!tag || !first || (STOP_WORDS.has(first.previous.word) && first.previous.word.length > 1)) return 0;
  const text = name.text.slice(first.start, last.end);
  const hasTagCasing =
    /^.\S*?\p{Lu}/u.test(text.replace(/[._-]/g, ' ')) &&
    !isUpperCase(name.text.slice(tokens[0]?.start, first.start));
  const isUnambiguous = text.length > 3 || tag.kind === 'language';
  if (isSeries) return (hasTagCasing && isUnambiguous) || last.word === 'complete' ? tagTokens.length : 0;
  if (hasTagCasing || tag.kind === 'edition') return tagTokens.length;
  const followsTag = first.previous.tag !== undefined;
  if (tag.kind === 'language' && isYear(last.next))
    return followsTag || isLanguageBeforeYear(last) ? tagTokens.length : 0;
  const isLikelyTag = tag.kind === 'language' || isLowerCase(text) || followsTag;
  return isLikelyTag && isBeforeTags(last) ? tagTokens.length : 0;
}

/** Releases without a resolution put some languages before the year: `Title.German.2006.DVDRip`. */
function isLanguageBeforeYear({ word, next: year }: Token): boolean {
  if (!LANGUAGES_BEFORE_YEAR.has(word) || year.isBracketed) return false;
  return !!year.next.tag && !year.next.tag.resolution && year.next.word !== word;
}

function isBeforeTags(token: Token): boolean {
  let next = token.next;
  while (next.tag && !isReleaseTag(next)) next = next.next;
  return isReleaseTag(next) || (next.previous !== token && !isYear(next));
}
