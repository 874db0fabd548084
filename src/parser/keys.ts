/** Exceeds any file name. Text is truncated to this, as normalization is quadratic in combining marks. */
export const MAX_TEXT_LENGTH = 1024;

const TRANSLITERATIONS: Record<string, string> = {
  '&': 'and',
  æ: 'ae',
  đ: 'd',
  ð: 'd',
  ł: 'l',
  ø: 'o',
  œ: 'oe',
  þ: 'th',
};

/** Selects the fast path: most names are ASCII, and Unicode normalization is slow. */
const ASCII = /^[ -~]{0,1024}$/;

/** Returns a key that is equal for names that differ only in case or Unicode normalization form. */
export function getNameKey(name: string): string {
  if (ASCII.test(name)) return name.toLowerCase();
  // The round trip through uppercase unifies ẞ, ß and ss, and the two lowercase sigmas.
  return name
    .slice(0, MAX_TEXT_LENGTH)
    .normalize('NFD')
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .normalize('NFC');
}

/** Returns a key that ignores case, punctuation, accents and `&` versus `and`. Empty only if `title` is. */
export function getTitleKey(title: string): string {
  if (/^[a-z\d][a-z\d ]{0,1023}$/i.test(title)) return title.toLowerCase().replaceAll(' ', '');
  const letters = getNameKey(title.slice(0, MAX_TEXT_LENGTH).normalize('NFKD'))
    .normalize('NFD')
    // In other scripts, a combining mark makes a different letter: ハ and バ, и and й.
    .replace(/([\p{Script=Latin}\p{Script=Greek}])\p{M}+/gu, '$1')
    .replace(/[&æđðłøœþ]/g, (letter) => TRANSLITERATIONS[letter] ?? letter)
    .replace(/[^\p{L}\p{N}\p{M}]|[ʼ\p{Variation_Selector}]/gu, '')
    .replaceAll('ς', 'σ');
  return letters.normalize('NFC') || getNameKey(title);
}
