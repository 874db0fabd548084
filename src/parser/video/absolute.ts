import { isYearNumber } from './dates.js';
import { FRAME_HEIGHTS } from './keywords/tags.js';
import type { Numbering } from './markers.js';
import { isPlainNumber, type NumberSequence, parseSequence } from './number-sequences.js';
import type { Token } from './tokens.js';

/** Adds the absolute episode numbers next to a marker: `S05E07 107`, `107-108 - 5x07-08`. */
export function addAbsoluteNumbers(marker: Numbering, titleStart: Token, isFansub: boolean): Numbering {
  if (marker.season === undefined || !marker.episodes) return marker;
  return findAbsoluteBefore(marker, titleStart, isFansub) ?? findAbsoluteAfter(marker) ?? marker;
}

function matchAbsoluteSequence(number: Token, { episodes }: Numbering): NumberSequence | undefined {
  if (!isPlainNumber(number) || number.digitCount < 2 || number.digitCount > 4 || isYearNumber(number))
    return undefined;
  const sequence = parseSequence(number);
  const isAtLeastEpisode = number.value >= (episodes?.[0] ?? 0);
  const isWholeWord = number.startsWord && sequence.last.endsWord;
  const hasSameLength = sequence.numbers.length === episodes?.length;
  return isAtLeastEpisode && isWholeWord && hasSameLength ? sequence : undefined;
}

/** A series title can also end in a number, so this one must be delimited from the title. */
function findAbsoluteBefore(marker: Numbering, titleStart: Token, isFansub: boolean): Numbering | undefined {
  const { first, season = 0 } = marker;
  const isHalfEpisode = first.previous.word === '5' && first.previous.separator === '.';
  const isTwoTokens = isHalfEpisode || marker.episodes?.length !== 1;
  const number = isTwoTokens ? first.previous.previous : first.previous;
  const sequence = number.start > titleStart.start ? matchAbsoluteSequence(number, marker) : undefined;
  if (!sequence) return undefined;
  const isDelimited =
    number.followsDash || number.opensBracket || number.isPadded || sequence.numbers.length > 1;
  if (!isDelimited && !(isFansub && season > 1 && first.word !== 's') && !(isFansub && first.opensBracket)) {
    return undefined;
  }
  return { ...marker, first: number, absolute: isHalfEpisode ? undefined : sequence.numbers };
}

/** An episode title can also start with a number, so this one must be followed by a delimiter. */
function findAbsoluteAfter(marker: Numbering): Numbering | undefined {
  const sequence = matchAbsoluteSequence(marker.last.next, marker);
  if (!sequence || FRAME_HEIGHTS.has(sequence.first.value)) return undefined;
  const { next } = sequence.last;
  const crossesBracket = next.bracketStart !== sequence.last.bracketStart;
  const isDelimited = next.isSentinel || next.tag || crossesBracket || next.separator.includes('-');
  const isPlausible = sequence.first.digitCount > 2 || sequence.first.opensBracket;
  return isDelimited && isPlausible ? { ...marker, absolute: sequence.numbers } : undefined;
}
