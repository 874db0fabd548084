import { DISC_WORDS, NON_EPISODE_PREFIXES } from './keywords/numbering.js';
import { FRAME_HEIGHTS } from './keywords/tags.js';
import type { Numbering } from './markers.js';
import { isStandalone, matchSequence, type NameFeatures, toNumbering } from './name-features.js';
import { type NumberSequence, splitSeason } from './number-sequences.js';
import type { Token } from './tokens.js';

/** `Show 03`, `Show 214 Name`, `show.214.hdtv` */
export function findInlineNumber(features: NameFeatures): Numbering | undefined {
  const sequences = features.beforeTags.slice(1).flatMap((token) => {
    const sequence = matchConcatenatedEpisodes(token, features) ?? matchSequence(token);
    return sequence && isPlausibleEpisode(sequence, features) ? sequence : [];
  });
  const sequence =
    sequences.find(({ first }) => first.isPadded) ?? sequences.find(isStandalone) ?? sequences.at(-1);
  if (!sequence) return undefined;
  const { first, last } = sequence;
  const isSceneStyle = !features.isFansub && (features.hasBroadcastTag || /^[-._]$/.test(first.separator));
  const hasSeason = first.digitCount > 3 ? isSceneStyle || first.isPadded : isSceneStyle && first.value > 99;
  const isAbsolute = !hasSeason || splitSeason(sequence).season === 0;
  return isAbsolute ? toNumbering(sequence, features) : { first, last, ...splitSeason(sequence) };
}

/** `10708` is episodes 7 and 8 of season 1. */
function matchConcatenatedEpisodes(token: Token, { isFansub }: NameFeatures): NumberSequence | undefined {
  if (isFansub || token.digitCount < 5 || token.digitCount > 6 || !token.startsWord) return undefined;
  const first = Math.floor(token.value / 100);
  return token.value % 100 === (first % 100) + 1
    ? { first: token, last: token, numbers: [first, first + 1] }
    : undefined;
}

/** Such numbers are common in titles: `3000`, `2049`. */
const isRoundOrFuture = ({ value }: Token): boolean => value % 1000 === 0 || (value > 2030 && value < 2100);

function isPlausibleEpisode(sequence: NumberSequence, features: NameFeatures): boolean {
  const { year, isFansub, hasDiscTag, category } = features;
  const { first, last } = sequence;
  const { previous } = first;
  if (first.isBracketed || NON_EPISODE_PREFIXES.has(previous.word) || DISC_WORDS.has(previous.word))
    return false;
  if (last.next.word === 'ppv') return false;
  if (last.next.separator === '-' && !last.next.tag && !last.next.isSentinel && !first.isPadded) return false;
  const isDecimal = first.separator === '.' && previous.digitCount === 1 && previous.separator !== '.';
  if (isDecimal) return false;
  if (category === 'shows') return first.digitCount > 1 || isStandalone(sequence);
  if (year && year.start > first.start)
    return first.isPadded && first.digitCount === 2 && isStandalone(sequence);
  if (first.digitCount === 1) return sequence.numbers.length > 2;
  if (year)
    return previous === year && !FRAME_HEIGHTS.has(first.value) && (first.isPadded || first.digitCount === 3);
  if (first.isPadded) return first.word !== '007' || isFansub;
  if (isFansub) return isStandalone(sequence) || (first.digitCount < 4 && first.value % 100 !== 0);
  if (hasDiscTag || isRoundOrFuture(first) || FRAME_HEIGHTS.has(first.value)) return false;
  return isStandalone(sequence) || (first.digitCount === 3 && /^[._]$/.test(first.separator));
}
