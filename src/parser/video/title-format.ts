import { STOP_WORDS } from './keywords/titles.js';
import { OPENING_BRACKETS } from './tokens.js';

const TRAILING_PUNCTUATION = ` -–—_,:;|~#*<+=${OPENING_BRACKETS}`;
const INITIALS = /(?<![\p{L}\p{N}'’])\p{L}(?:\.\p{L}(?![\p{L}\p{N}'’]))+\.?/u;
const INITIALS_OR_DOTS = new RegExp(`${INITIALS.source}|\\.+`, 'gu');
const TRAILING_ARTICLE = /^(.+), (the|a|an)$/i;

/** Formats `text`, a substring of `fullName`, as a display title with spaces and capitals. */
export function formatTitle(text: string, fullName: string): string {
  const spaced = /[ ._]/.test(fullName) ? restoreSpaces(text) : replaceSlugSeparators(text, fullName);
  let end = spaced.length;
  while (end > 0 && TRAILING_PUNCTUATION.includes(spaced.charAt(end - 1))) end--;
  const title = spaced
    .slice(0, end)
    .replace(/[\s*<>]{2,}|[*<>]|[^\S ]/g, ' ')
    .trim();
  return capitalizeTitle(title.includes(',') ? title.replace(TRAILING_ARTICLE, '$2 $1') : title);
}

/** Replaces dots with spaces, except in initials, and in punctuation if `text` already has spaces. */
function restoreSpaces(text: string): string {
  if (!text.includes('.')) return text.replaceAll('_', ' ');
  if (/^(?:[a-zA-Z]{2,}\.)*[a-zA-Z\d]+$/.test(text)) return text.replaceAll('.', ' ');
  const hasSpaces = /[ _]/.test(text.trim());
  return text
    .replace(INITIALS_OR_DOTS, (match, offset: number) => {
      const nextCharacter = text.charAt(offset + match.length);
      if (!match.startsWith('.'))
        return match.endsWith('.') && /[\p{L}\p{N}]/u.test(nextCharacter) ? `${match} ` : match;
      if (match.length > 2) return '... ';
      const isDecimal = /\d/.test(nextCharacter) && /\d/.test(text.charAt(offset - 1));
      const endsWord = /[ _]/.test(nextCharacter) && /\p{L}/u.test(text.charAt(offset - 1));
      return hasSpaces && (isDecimal || endsWord) ? match : ' ';
    })
    .replaceAll('_', ' ');
}

/** `the-long-road`, `The+Long+Road`. A single hyphen is kept. */
function replaceSlugSeparators(text: string, fullName: string): string {
  return text.replace(fullName.split('-').length > 2 ? /[-+]/g : /\+/g, ' ');
}

/** Converts an all-lowercase title to title case, and returns any other unchanged. */
export function capitalizeTitle(title: string): string {
  if (title !== title.toLowerCase()) return title;
  return title
    .replace(/[\p{L}\p{M}\p{N}'’]+/gu, (word, offset: number) => {
      const isInnerWord =
        offset > 0 && offset + word.length < title.length && title.charAt(offset + word.length) !== '.';
      if (isInnerWord && STOP_WORDS.has(word)) return word;
      if (/^(?:i{2,3}|iv|vi{1,3}|ix)$/.test(word)) return word.toUpperCase();
      return word.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
    })
    .normalize('NFC');
}
