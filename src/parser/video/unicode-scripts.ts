import type { Token } from './tokens.js';

export const isLatin = ({ word }: Token): boolean => /^\p{sc=Latin}/u.test(word);

/** Releases in these scripts often add a Latin title. Hangul is excluded: one Korean title can mix both. */
const isTranslatedScript = ({ word }: Token): boolean =>
  word >= '\u0400' && /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Cyrillic}]/u.test(word);

export const isLatinTitleWord = (token: Token): boolean =>
  isLatin(token) && token.text.length > 2 && !token.tag;

/** `Гавань Harbour` */
export const hasMixedScripts = (tokens: Token[]): boolean =>
  tokens.some(isTranslatedScript) && tokens.some(isLatin);

/** A sequel number is attached to the first title, or ends both titles: `港 2 Harbour 2`. */
const isNonLatinTitleEnd = (token: Token, rest: Token[]): boolean =>
  !isLatin(token) && (token.isAttached || (token.isNumber && token.value === rest.at(-1)?.value));

/** If `tokens` has the title in two scripts, returns only the Latin one. */
export function selectLatinTitle(tokens: Token[]): Token[] {
  const nonLatinIndex = tokens.findIndex(isTranslatedScript);
  if (nonLatinIndex < 0) return tokens;
  const rest = tokens.slice(tokens.findLastIndex(isTranslatedScript) + 1);
  // `港Harbour _ Low Tide`: the second title starts at the sanitized slash.
  const secondTitleIndex = rest.findIndex(({ separator }) => separator === ' _ ');
  if (secondTitleIndex > 0 && rest[0]?.isAttached) return rest.slice(secondTitleIndex);
  // Latin words after a Japanese particle continue the same title: `港のGirls`.
  if (rest[0]?.isAttached && /\p{sc=Hiragana}$/u.test(rest[0].previous.text)) return tokens;
  if (rest.some(isLatinTitleWord))
    return rest.slice(rest.findIndex((token) => !isNonLatinTitleEnd(token, rest)));
  const prefix = tokens.slice(0, nonLatinIndex);
  return prefix[0]?.isBracketed && prefix.some(isLatinTitleWord) ? prefix : tokens;
}
