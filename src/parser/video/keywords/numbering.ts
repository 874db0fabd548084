import { createWordSet } from '../tokens.js';

/** `Season 2` */
export const SEASON_PREFIXES =
  createWordSet(`season seasons saison staffel temporada temp tem stagione seizoen sezon
  sezona sezonul σεζόν الموسم עונה فصل sasong sæson sesong kausi evad сезон 시즌 シーズン`);

/** `2 сезон`, `2nd Season` */
export const SEASON_SUFFIXES = createWordSet(
  'season saison staffel temporada stagione sezon sez kausi evad сезон 季 期 기',
);

/** Also ordinary words, so they mark a season only as a whole directory name or before an episode. */
export const AMBIGUOUS_SEASON_WORDS = createWordSet('s se sn st sez t series serie seria book livre');

/** `Episode 3` */
export const EPISODE_PREFIXES =
  createWordSet(`episode episodes episodio episod epizod epizoda ep eps epi folge
  aflevering afl capitulo capitulos cap odcinek odc avsnitt afsnit jakso bolum puntata episodul episodi επεισόδιο الحلقة
  פרק قسمت ตอนที่ сер серия серія эпизод выпуск`);

/** Equivalents of the `E` in `S01E02` in other languages: `T01C02`, `S01F02`. */
export const EPISODE_LETTERS = createWordSet('a c xc f');

/** `3. Bölüm`, `第3話` */
export const EPISODE_SUFFIXES = createWordSet(
  'bolum blm ser seria serii serija seriya serya resz серия серии сер серія выпуск эпизод 話 话 集 回 화 회',
);

/** Spanish chapter numbers include the season: `Cap.408` is season 4, episode 8. */
export const CHAPTER_WORDS = createWordSet('cap');

/** Before a number in a series, these name an episode. Elsewhere they are part of a title. */
export const INSTALLMENT_WORDS = createWordSet('chapter chapitre kapitel session');

/** The `x` in `1x02`: the Latin letter and its Cyrillic homoglyph. */
export const CROSS_LETTERS = createWordSet('x х');

export const ORDINAL_SUFFIXES = createWordSet('st nd rd th a o ª º e er ere eme й я ая ой ya');

/** `3 of 8` */
export const OF_WORDS = createWordSet('of von из iz');
export const AND_WORDS = createWordSet('and en et und');
export const RANGE_WORDS = createWordSet('to');

export const PART_WORDS = createWordSet('part pt partie parte teil deel часть');
export const DISC_WORDS = createWordSet('cd disc disk dvd');

/** Episode types that belong in season 0. */
export const SPECIAL_WORDS = createWordSet(
  'ova oav oad sp ex special specials minisode minisodes webisode webisodes',
);

/** Words that can follow the number of the last episode of a series. */
export const FINALE_WORDS = createWordSet('end final fin 完');

/** A number after one of these is part of the title: `Movie 12`, `Vol 03`. */
export const NON_EPISODE_PREFIXES = createWordSet(
  'movie film vol volume no part pt chapter of the op ed ncop nced',
);

const createNumberMap = (...languages: string[]): ReadonlyMap<string, number> =>
  new Map(
    languages.flatMap((words) => [...createWordSet(words)].map((word, index) => [word, index + 1] as const)),
  );

/** 一 to 九十九, in order. */
function generateHanNumerals(): string {
  const units = ['', ...'一二三四五六七八九'];
  const tens = ['', '十', ...units.slice(2).map((unit) => `${unit}十`)];
  return tens.flatMap((ten) => units.map((unit) => ten + unit)).join(' ');
}

export const NUMBER_WORDS = createNumberMap(
  'one two three four five six seven eight nine ten eleven twelve',
  'i ii iii iv v vi vii viii ix x xi xii',
  'un deux trois quatre cinq six sept huit neuf dix',
  generateHanNumerals(),
);

export const ORDINAL_WORDS = createNumberMap(
  'first second third fourth fifth sixth seventh eighth ninth tenth',
);

export const MONTHS = createNumberMap(
  'january february march april may june july august september october november december',
  'jan feb mar apr may jun jul aug sep oct nov dec',
  'jan feb mar apr may jun jul aug sept oct nov dec',
  'janvier février mars avril mai juin juillet août septembre octobre novembre décembre',
  'januar februar märz april mai juni juli august september oktober november dezember',
  'gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre',
  'janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro',
  'января февраля марта апреля мая июня июля августа сентября октября ноября декабря',
  'enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre',
);
