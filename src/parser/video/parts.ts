import { DISC_WORDS, NUMBER_WORDS, OF_WORDS, PART_WORDS } from './keywords/numbering.js';
import { isAtBoundary } from './number-sequences.js';
import type { NameContext, NameNumbers } from './numbers.js';
import type { Token } from './tokens.js';

function isFollowedByIndex({ next, startsWord }: Token): boolean {
  const isIndex = next.value >= 1 && next.digitCount <= 2 && next.separator.length <= 1;
  return startsWord && isIndex && (next.endsWord || OF_WORDS.has(next.next.word));
}

/** `CD2`, `Disc 2`. `DVD5` and `DVD9` are disc formats, and `DVD 5.1` is a channel layout. */
export function isDiscNumber(token: Token): boolean {
  if (!DISC_WORDS.has(token.word) || !isFollowedByIndex(token)) return false;
  return token.word !== 'dvd' || (token.next.isAttached && token.next.value < 5);
}

/** `Part 2`, which can be either the end of a title or the index of a split file. */
export const isPartNumber = (token: Token): boolean => PART_WORDS.has(token.word) && isFollowedByIndex(token);

/** `part2`, the suffix that media servers expect on a split file. */
const isSplitFileSuffix = (token: Token): boolean => isPartNumber(token) && token.next.isAttached;

/** Finds the keyword that precedes the index of a split file. */
export function findPart(body: Token[], { last, year, date, episodes }: NameNumbers, context: NameContext) {
  return body.find((token) => {
    if (isDiscNumber(token)) return true;
    if (!last && year) return token.start > year.start && isPartNumber(token);
    if (!last) return context.category === 'movies' && isSplitFileSuffix(token);
    if (date && !episodes && token.previous === last && PART_WORDS.has(token.word))
      return isPartNumber(token) || NUMBER_WORDS.has(token.next.word);
    // In any other position, the keyword is part of the episode title.
    const endsName = token.start > last.start && token.followsDash && token.next.next.isSentinel;
    return isSplitFileSuffix(token) && (token.previous === last || endsName);
  });
}

export const getPartNumber = ({ next }: Token): number => NUMBER_WORDS.get(next.word) ?? next.value;

/** `E01b` is the second part of episode 1. */
export function getSegmentNumber({ last, episodes }: NameNumbers): number | undefined {
  const isSegment = episodes?.length === 1 && last?.isAttached && /^[a-d]$/.test(last.word);
  return isSegment ? 'abcd'.indexOf(last.word) + 1 : undefined;
}

/** Matches `E10.5`, but not `E10.5.Days.Later` or `E10.5.1.AC3`. */
export function isHalfEpisode({ last, episodes }: NameNumbers): boolean {
  const fraction = last?.next;
  if (!episodes || !last?.isNumber || fraction?.text !== '5' || fraction.separator !== '.') return false;
  return isAtBoundary(fraction) || /^[ _]|^v$/.test(fraction.next.separator || fraction.next.word);
}
