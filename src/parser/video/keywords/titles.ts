import { createWordSet } from '../tokens.js';

/** Lowercase in title case. A title rarely ends in one, so the word after one is not a tag. */
export const STOP_WORDS = createWordSet(
  'a an and as at but by for from in of on or the to vs with de du des et',
);

export const COUNTRIES = createWordSet('us uk au nz ca');

/** After these words, `us` is the pronoun and not the country. */
export const WORDS_BEFORE_PRONOUN = createWordSet(
  'is are among between like about see made make makes save help r',
);

/** For detecting website names in release names. None is a common last word of a title. */
export const TOP_LEVEL_DOMAINS = createWordSet(
  'com org net info tv ru cc io ws nu biz xyz uk nz za au mx ca',
);

/** Uploaders append these to a title: `Title - Drama 2011`. */
export const GENRES = createWordSet(
  'action comedy crime documentary drama horror mystery romance thriller western',
);
