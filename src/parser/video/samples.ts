import { SAMPLE_WORDS } from './keywords/directories.js';
import type { ParsedName } from './name.js';
import { isReleaseTag } from './tags.js';
import { normalizePhrase, sliceTokens, type Token } from './tokens.js';

export const isSampleDirectory = (directory = ''): boolean => SAMPLE_WORDS.has(normalizePhrase(directory));

/** Detects a preview clip. "Sample" can occur in a title, so it must be delimited or follow the title. */
export function isSample(file: ParsedName): boolean {
  return file.name.tokens.some(
    (token) => token.word === 'sample' && (isDelimited(token) || isAfterTitles(token, file)),
  );
}

function isDelimited({ previous, next, separator, opensBracket, closesBracket }: Token): boolean {
  if (previous.isSentinel)
    return next.isSentinel || next.separator === '-' || (next.digitCount === 1 && next.next.isSentinel);
  return (separator === '-' && next.isSentinel) || (opensBracket && closesBracket);
}

/** Returns true if `token` follows the movie title, or the position of the episode title. */
function isAfterTitles(token: Token, { name, afterTitle, year, episodes, date }: ParsedName): boolean {
  if (token.start < afterTitle.start) return false;
  if (sliceTokens(name, afterTitle, token).some(isReleaseTag)) return true;
  if (!episodes && !date) return year !== undefined;
  const { previous, separator, next } = token;
  return previous.isNumber && separator === '.' && (next.isSentinel || isReleaseTag(next));
}
