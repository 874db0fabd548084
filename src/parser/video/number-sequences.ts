import { isYearNumber } from './dates.js';
import { AND_WORDS, EPISODE_PREFIXES, FINALE_WORDS, PART_WORDS, RANGE_WORDS } from './keywords/numbering.js';
import type { Token, TokenSpan } from './tokens.js';

/** One or more episode numbers, in ascending order. */
export interface NumberSequence extends TokenSpan {
  numbers: number[];
}

interface SequenceStep {
  number: Token;
  isRange: boolean;
}

/** No file contains more episodes, so a larger range ends in a number from the episode title. */
const MAX_RANGE = 30;
const MAX_UNMARKED_RANGE = 12;

export const isPlainNumber = (token: Token): boolean =>
  token.digitCount >= 1 && token.digitCount <= 5 && !token.tag;

/** Returns the last token of a number, including any suffix: `07v2`, `23a`, `12END`. */
export function getNumberEnd(number: Token): Token {
  const { next } = number;
  if (!next.isAttached) return number;
  if (FINALE_WORDS.has(next.word) || next.word === 'raw') return next;
  if (next.word === 'v' && next.next.isAttached && next.next.digitCount === 1) return next.next;
  return /^[a-d]$/.test(next.word) && next.endsWord && (number.digitCount > 1 || number.previous.word === 'e')
    ? next
    : number;
}

/** Parses the number at `first` and any that continue it: `02-04`, `02E03`, `02 & S01E03`. */
export function parseSequence(first: Token, season?: number): NumberSequence {
  const numbers = new Set([first.value]);
  let current = first;
  for (let step = findNextStep(first, current, season); step; step = findNextStep(first, current, season)) {
    if (step.isRange) for (let value = current.value; value < step.number.value; value++) numbers.add(value);
    current = step.number;
    numbers.add(current.value);
  }
  return { first, last: getNumberEnd(current), numbers: [...numbers].sort((a, b) => a - b) };
}

function findNextStep(first: Token, current: Token, season?: number): SequenceStep | undefined {
  const joiner = getNumberEnd(current).next;
  const isConjunction = AND_WORDS.has(joiner.word) || RANGE_WORDS.has(joiner.word);
  const start = isConjunction ? joiner.next : joiner;
  const number = skipMarker(skipSeason(start, season), first.previous);
  if (!isPlainNumber(number)) return undefined;
  const distance = number.value - current.value;
  const isRange = joiner.separator === '-' || joiner.separator.trim() === '~' || RANGE_WORDS.has(joiner.word);
  const step = { number, isRange };
  if (number !== start) {
    // In `S05E03 - Ep129`, the second number is an absolute episode number.
    const isListed =
      isRange || isConjunction || distance === 1 || (number.isAttached && distance <= MAX_UNMARKED_RANGE);
    const isChained = joiner.isAttached || (distance > 0 && isListed);
    return isChained && !(isRange && distance > MAX_RANGE) ? step : undefined;
  }
  if (!getNumberEnd(number).endsWord || isYearNumber(number) !== isYearNumber(current)) return undefined;
  if (isRange) return distance > 0 && distance <= MAX_UNMARKED_RANGE ? step : undefined;
  return distance === 1 && (isConjunction || /[&+]/.test(joiner.separator) || isListContinuation(number))
    ? step
    : undefined;
}

/** Matches `09.10`, unless the second number starts the episode title: `09.10.Things`. */
function isListContinuation(number: Token): boolean {
  const { separator, isPadded, digitCount, next } = number;
  const isJoined = /^(?:[._]|, ?)$/.test(separator) || (isPadded && separator.length > 0);
  return isJoined && digitCount > 1 && (isPadded || next.isNumber || isAtBoundary(number));
}

/** Returns true if the next token cannot be part of a title. */
export function isAtBoundary({ next }: Token): boolean {
  const isDelimited = next.isSentinel || next.followsDash || next.opensBracket;
  return isDelimited || next.tag !== undefined || FINALE_WORDS.has(next.word);
}

/** The season may be repeated before each episode. */
function skipSeason(token: Token, season?: number): Token {
  if (token.word === 's' && token.next.value === season && !token.next.next.isNumber) return token.next.next;
  return token.value === season && token.next.word === 'x' ? token.next : token;
}

/** Each episode number may be preceded by a marker letter, or by the same keyword as the first. */
function skipMarker(token: Token, firstMarker: Token): Token {
  const isLetter = /^(?:ep?|xe?)$/.test(token.word) && token.next.isAttached && !token.tag;
  const isRepeated = token.word === firstMarker.word && !token.isNumber && !token.followsDash;
  const isKeyword = EPISODE_PREFIXES.has(token.word) || PART_WORDS.has(token.word);
  return isLetter || (isRepeated && isKeyword) ? token.next : token;
}

/** Splits `408` into season 4 and episode 8. */
export function splitSeason({ numbers }: NumberSequence): { season: number; episodes: number[] } {
  return { season: Math.floor((numbers[0] ?? 0) / 100), episodes: numbers.map((number) => number % 100) };
}
