import { EDITION_SUFFIXES } from './keywords/tags.js';
import { isReleaseTag } from './tags.js';
import { formatTitle } from './title-format.js';
import { sliceTokens, type Token, type TokenList } from './tokens.js';

const MAX_EDITION_WORDS = 4;

/** Finds a known edition from `afterTitle` on, or else a phrase that ends in an edition suffix. */
export function findEdition(name: TokenList, afterTitle: Token, year: Token | undefined): string | undefined {
  const knownEdition = sliceTokens(name, afterTitle, name.end).find(({ tag }) => tag?.edition);
  return knownEdition?.tag?.edition ?? (year && findCustomEdition(name, year));
}

/** `Moon Cut`. Searches only after `year`, because earlier words may be part of the title. */
function findCustomEdition(name: TokenList, year: Token): string | undefined {
  const last = sliceTokens(name, year, name.end).find(({ word }) => EDITION_SUFFIXES.has(word));
  if (!last) return undefined;
  let first = last;
  while (isPhraseContinuation(first, year)) first = first.previous;
  const words = sliceTokens(name, first, last).filter(({ startsWord }) => startsWord);
  if (words.length === 0 || words.length > MAX_EDITION_WORDS || words.every(({ tag }) => tag))
    return undefined;
  return formatTitle(name.text.slice(first.start, last.end), name.text);
}

const isPhraseContinuation = ({ previous, followsDash, bracketStart }: Token, year: Token): boolean =>
  previous !== year && !followsDash && previous.bracketStart === bracketStart && !isReleaseTag(previous);
