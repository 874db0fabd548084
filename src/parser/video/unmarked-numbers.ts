import { findInlineNumber } from './inline-number.js';
import {
  EPISODE_PREFIXES,
  FINALE_WORDS,
  INSTALLMENT_WORDS,
  NUMBER_WORDS,
  PART_WORDS,
  SPECIAL_WORDS,
} from './keywords/numbering.js';
import { FRAME_HEIGHTS } from './keywords/tags.js';
import type { Numbering } from './markers.js';
import { isStandalone, matchSequence, type NameFeatures, toNumbering } from './name-features.js';
import {
  getNumberEnd,
  isAtBoundary,
  isPlainNumber,
  type NumberSequence,
  parseSequence,
} from './number-sequences.js';
import { findMatch, type Token } from './tokens.js';

interface UnmarkedNumbering extends Numbering {
  notation: 'dashed' | 'unmarked';
}

/** Most reliable first. */
const RULES: ((features: NameFeatures) => Numbering | undefined)[] = [
  findLeadingNumberInSeason,
  findNumberAfterDash,
  findBracketedNumber,
  findNumberAfterHash,
  findSpecialNumber,
  findLeadingNumber,
  findNumberInAbbreviation,
  findNumberPair,
  findMiniseriesPart,
  findInlineNumber,
  findTitleSuffixNumber,
  findNumberAfterTags,
];

/** Finds an episode number that has no marker, unless it is more likely part of a movie title. */
export function findUnmarkedNumber(features: NameFeatures): UnmarkedNumbering | undefined {
  const isEpisodeUnlikely = features.category === 'movies' || features.isDirectory;
  for (const rule of isEpisodeUnlikely ? (features.isFansub ? [findNumberAfterDash] : []) : RULES) {
    const match = rule(features);
    if (match) return { ...match, notation: rule === findNumberAfterDash ? 'dashed' : 'unmarked' };
  }
  return undefined;
}

/** `4.08`, `4-08`, `04_08`, but not the range `11-12`. */
function matchNumberPair(season: Token): Numbering | undefined {
  const episode = season.next;
  if (!isPlainNumber(season) || season.digitCount > 2 || !season.startsWord) return undefined;
  const isLongSeason = episode.digitCount === 3 && season.opensBracket && episode.closesBracket;
  if ((episode.digitCount !== 2 && !isLongSeason) || episode.tag || !getNumberEnd(episode).endsWord)
    return undefined;
  if (!/^[-._]$/.test(episode.separator)) return undefined;
  const distance = episode.value - season.value;
  if (episode.separator === '-' && season.digitCount === 2 && distance > 0 && distance < 4) return undefined;
  return { first: season, last: episode, season: season.value, episodes: [episode.value] };
}

/** `Season 2/03 Name` */
function findLeadingNumberInSeason(features: NameFeatures): Numbering | undefined {
  const [first] = features.beforeTags;
  if (!first || features.season === undefined || features.isFansub) return undefined;
  const sequence = matchSequence(first);
  if (!sequence) return undefined;
  const pair = matchNumberPair(sequence.first);
  return pair && pair.season === features.season ? pair : toNumbering(sequence, features);
}

/** `Show - 03`, `Show - 6.01 - Name` */
function findNumberAfterDash(features: NameFeatures): Numbering | undefined {
  const { beforeTags, year, isFansub, hasTags, category } = features;
  const sequences = beforeTags
    .slice(1)
    .flatMap((token) => (token.followsDash && !token.isBracketed && matchSequence(token)) || []);
  // In `Title - 2 - 05`, the first number is part of the title.
  const isSequel = ({ first }: NumberSequence) =>
    first.digitCount === 1 && first.next.followsDash && first.next.isPadded;
  const isDelimited = (sequence: NumberSequence) =>
    isStandalone(sequence) ||
    (SPECIAL_WORDS.has(sequence.last.next.word) && isAtBoundary(sequence.last.next));
  const sequence =
    sequences.find((sequence) => isDelimited(sequence) && !isSequel(sequence)) ??
    sequences.find(({ first }) => first.isPadded || !(year || first.previous.isPadded));
  if (!sequence) return undefined;
  if (isFansub) return toNumbering(sequence, features);
  const { first } = sequence;
  const pair = matchNumberPair(first);
  if (pair || first.isPadded || category === 'shows') return pair ?? toNumbering(sequence, features);
  // `Title (1995) - 2` is a second version of a movie, and `Title - 2 (1995)` is a sequel.
  const isMovie =
    year && (first.digitCount === 1 || FRAME_HEIGHTS.has(first.value) || (year === first.next && !hasTags));
  return isDelimited(sequence) && !isMovie ? toNumbering(sequence, features) : undefined;
}

/** `[Group][Show][03]`, `Show [1.03]` */
function findBracketedNumber(features: NameFeatures): Numbering | undefined {
  return findMatch(features.bracketOpeners, (token) => {
    const pair = matchNumberPair(token);
    if (pair?.last.closesBracket) return pair;
    const sequence = matchSequence(token);
    const isTooShort = token.digitCount < 2 && !(features.isFansub && token.separator.endsWith('('));
    if (!sequence || isTooShort || FRAME_HEIGHTS.has(token.value) || token.previous.isSentinel)
      return undefined;
    const last = FINALE_WORDS.has(sequence.last.next.word) ? sequence.last.next : sequence.last;
    const isPlausible =
      features.isFansub ||
      (token.isPadded && token.separator.includes('{')) ||
      (token.separator.includes('[') && !features.year) ||
      features.category === 'shows';
    return last.closesBracket && isPlausible ? toNumbering(sequence, features) : undefined;
  });
}

/** `Show #03` */
function findNumberAfterHash(features: NameFeatures): Numbering | undefined {
  const [first, ...rest] = features.beforeTags;
  if (features.year || first?.isNumber) return undefined;
  const sequence = findMatch(rest, (token) =>
    token.separator.endsWith('#') ? matchSequence(token) : undefined,
  );
  return sequence && toNumbering(sequence, features);
}

/** `Show OVA 2`, `Show SP01` */
function findSpecialNumber(features: NameFeatures): Numbering | undefined {
  const isSeries = features.isFansub || features.category === 'shows';
  const number = features.beforeTags.find(
    ({ previous, digitCount }) => SPECIAL_WORDS.has(previous.word) && digitCount > 0 && digitCount < 3,
  );
  if (!number || !(isSeries || (number.previous.followsDash && !features.year))) return undefined;
  if (number.tag || !isAtBoundary(getNumberEnd(number))) return undefined;
  return toNumbering(parseSequence(number), features);
}

/** `03 - Name`, `003. Name`, `2-06. Name`, `2-06 Name` */
function findLeadingNumber(features: NameFeatures): Numbering | undefined {
  const [first] = features.beforeTags;
  if (!first || (features.year && features.category !== 'shows')) return undefined;
  const pair = matchNumberPair(first);
  const afterPair = pair?.last.next;
  const isStoreName = first.next.separator === '-' && afterPair?.separator === ' ';
  if (afterPair && (afterPair.separator.length > 1 || afterPair.isSentinel || isStoreName)) return pair;
  const sequence = matchSequence(first);
  if (!sequence) return undefined;
  const isDelimited = sequence.last.next.followsDash || sequence.last.next.separator === '. ';
  const isWholeName =
    sequence.last.next.isSentinel && (first.digitCount < 3 || features.category === 'shows');
  const isPaddedIndex = first.isPadded && first.digitCount < 4;
  return isDelimited || isWholeName || isPaddedIndex ? toNumbering(sequence, features) : undefined;
}

/** `Show.S02-GRP/grp-shw201-720`. The number must start with the directory's season. */
function findNumberInAbbreviation({ beforeTags, season, isFansub }: NameFeatures): Numbering | undefined {
  if (!season || isFansub || beforeTags[1]?.separator !== '-') return undefined;
  const number = beforeTags.find(
    ({ value, digitCount, endsWord, next }) =>
      digitCount > 2 && Math.floor(value / 100) === season && endsWord && next.value !== value + 1,
  );
  return number && { first: number, last: number, season, episodes: [number.value % 100] };
}

/** `show_03_19`, `Show.02.09`, `Show 2.09 Name` */
function findNumberPair({ beforeTags, year, isFansub, hasDiscTag }: NameFeatures): Numbering | undefined {
  if (isFansub) return undefined;
  return findMatch(beforeTags.slice(1), (token) => {
    const isPlausible = token.digitCount === 2 || (token.next.isPadded && !hasDiscTag && token.value > 0);
    return isPlausible && !(year && year.start > token.start) ? matchNumberPair(token) : undefined;
  });
}

/** `[Group] Show [720p] - 05` */
function findNumberAfterTags(features: NameFeatures): Numbering | undefined {
  const sequence = findMatch(features.fromFirstTag, (token) => {
    const { followsDash, previous } = token;
    const isDelimited = features.isFansub
      ? followsDash || previous.closesBracket
      : followsDash && previous.closesBracket && !features.year;
    return isDelimited && token.isPadded && !token.isBracketed ? matchSequence(token) : undefined;
  });
  return sequence && isStandalone(sequence) ? toNumbering(sequence, features) : undefined;
}

/** `[Group] Show05` */
function findTitleSuffixNumber(features: NameFeatures): Numbering | undefined {
  const number = features.beforeTags.find(
    (token) => token.isAttached && token.isPadded && token.previous.text.length > 3 && isAtBoundary(token),
  );
  if (!number || !features.isFansub || number.isBracketed) return undefined;
  return toNumbering(parseSequence(number), features);
}

/** `Title Part 3`. Before a year, or with a disc tag, this is part of a movie title instead. */
function findMiniseriesPart(features: NameFeatures): Numbering | undefined {
  const isSeries = features.category === 'shows';
  const { beforeTags, year, hasBroadcastTag } = features;
  if (!isSeries && ((year && !hasBroadcastTag) || features.hasDiscTag || features.isFansub)) return undefined;
  const candidates = isSeries
    ? beforeTags
    : beforeTags.slice(1).filter((token) => !year || token.previous === year);
  return findMatch(candidates, (token) => {
    const { next } = token;
    const isKeyword =
      PART_WORDS.has(token.word) ||
      (isSeries && (EPISODE_PREFIXES.has(token.word) || INSTALLMENT_WORDS.has(token.word)));
    if (!token.startsWord || !isKeyword) return undefined;
    if (isPlainNumber(next) && next.digitCount < 3)
      return { ...toNumbering(parseSequence(next), features), first: token };
    const wordValue = NUMBER_WORDS.get(next.word);
    if (!wordValue || !(isSeries || (next.next.tag && (hasBroadcastTag || next.word !== 'i'))))
      return undefined;
    return { first: token, last: next, episodes: [wordValue] };
  });
}
