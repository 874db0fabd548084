import { isYear } from './dates.js';
import { EPISODE_SUFFIXES, FINALE_WORDS } from './keywords/numbering.js';
import { TOP_LEVEL_DOMAINS } from './keywords/titles.js';
import { isReleaseTag } from './tags.js';
import type { Token, TokenList } from './tokens.js';
import { isLatin } from './unicode-scripts.js';

/** The subtitle tags that follow the brackets of a Chinese release. */
const CHINESE_ENCODINGS = new Set(['GB', 'CHS', 'CHT']);

/** Finds the first token of the title, skipping a release group, tags and a recording date. */
export function findTitleStart(name: TokenList): Token {
  const [first = name.end] = name.tokens;
  let start = skipPrefixWord(first);
  while (!start.isSentinel && isTitlePrefix(start))
    start = (start.isBracketed ? findLastInBracket(start) : start).next;
  return isTitleSkipped(start, first) ? (findBracketedTitle(name) ?? first) : start;
}

/** `grp-the.title.1999`, `HD 720p Title`, `37 [Group]_Title` */
function skipPrefixWord(first: Token): Token {
  const { next } = first;
  const isGroupName = next.separator === '-' && next.text === 'the' && next.next.separator === '.';
  if (isGroupName && first.text === first.word) return next;
  if (first.tag?.kind === 'common' && first.text === first.text.toUpperCase() && isReleaseTag(next))
    return next;
  const precedesGroup =
    !first.isBracketed && next.separator.endsWith('[') && next.closesBracket && !next.isNumber;
  return precedesGroup && next.next.separator === ']_' && !next.next.isNumber ? next : first;
}

/** `[Group] Title`, but not `[site.org] Title` or `[1080p] Title`. */
export function hasGroupPrefix({ text, tokens: [first] }: TokenList, start: Token): boolean {
  if (!first?.isBracketed || first === start || first.tag || !/^[[【]/.test(text)) return false;
  const last = findLastInBracket(first);
  return first.word !== 'www' && !(last.separator === '.' && TOP_LEVEL_DOMAINS.has(last.text));
}

function findLastInBracket(token: Token): Token {
  let last = token;
  while (!last.closesBracket) last = last.next;
  return last;
}

function isTitlePrefix(token: Token): boolean {
  // `Dubbed` can start a title.
  if (token.word === 'dubbed' && token.next.separator === ' ' && !token.isBracketed) return false;
  if (!token.isBracketed) return isReleaseTag(token) || isDatePrefix(token) || isPremiereLabel(token);
  // The leading numbers in `(500) Days` and `[5.01] Name` must not be skipped.
  const isLeadingNumber = token.previous.isSentinel && token.isNumber && !token.closesBracket;
  const isNumbering = isLeadingNumber && token.next.digitCount === 2 && token.next.closesBracket;
  return !isNumbering && !(token.digitCount === 3 && token.closesBracket && token.separator === '(');
}

const isDatePrefix = ({ digitCount, previous, next, endsWord }: Token): boolean =>
  digitCount === 6 && endsWord && previous.isSentinel && !next.isSentinel;

/** Chinese releases are labelled with the month of the series premiere: `★04月新番★`. */
const isPremiereLabel = ({ word, next }: Token): boolean =>
  /^.?月新?番/.test(word) || /^月新?番/.test(next.word);

/** Returns true if the title is in the skipped brackets: `[Title] (2007)`, `[Group][Title] - 01`. */
function isTitleSkipped(start: Token, first: Token): boolean {
  const { previous, next } = start;
  if (start.isSentinel || (previous.isBracketed && CHINESE_ENCODINGS.has(start.text))) return true;
  if (!start.isNumber || !previous.isBracketed) return false;
  if (isYear(start)) return next.tag !== undefined || next.isSentinel;
  const isPastFirstBracket = previous.bracketStart !== first.bracketStart;
  return isPastFirstBracket && !previous.tag && (next.opensBracket || next.isSentinel);
}

/** In a fully bracketed name, the title follows the release group. Prefers a title in Latin script. */
function findBracketedTitle({ tokens }: TokenList): Token | undefined {
  const bracketOpeners = tokens.filter((token) => token.opensBracket && !isPremiereLabel(token));
  const isNumberedTitle = (index: number) => index === 1 && bracketOpeners[2]?.isPadded;
  const stopIndex = bracketOpeners.findIndex(
    (token, index) => index > 0 && isPastTitle(token) && !isNumberedTitle(index),
  );
  const candidates = bracketOpeners
    .slice(0, stopIndex < 0 ? undefined : stopIndex)
    .filter(
      (token, index) => !(token.tag && token.closesBracket) && !(index > 0 && token.separator.endsWith('(')),
    );
  const afterGroup = candidates.length > 1 ? candidates.slice(1) : candidates;
  return (
    afterGroup.find(isLatin) ??
    afterGroup.find((token) => isLatin(findLastInBracket(token))) ??
    afterGroup.at(-1)
  );
}

function isPastTitle(token: Token): boolean {
  const { word, next, isNumber, closesBracket } = token;
  if (word === '第' || isReleaseTag(token)) return true;
  if (!isNumber) return /^(?:s|ep?)$/.test(word) && next.isNumber;
  const hasSuffix = next.word === 'v' || FINALE_WORDS.has(next.word) || EPISODE_SUFFIXES.has(next.word);
  return closesBracket || next.isNumber || hasSuffix;
}
