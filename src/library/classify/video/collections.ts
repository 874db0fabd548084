import { isEventName, type VideoFile } from '../../../parser/video/home-video.js';
import { memoizeSummary } from '../siblings.js';
import type { VideoContext, VideoRule } from './context.js';
import { findSequence, isDense, type SequenceMatch, YEAR } from './sequences.js';

const DELIMITER = /^(?:[.)] | ?[-–] )/;
const SEPARATOR = /^[ ._)–-]+(?=.)/;
/** `01. Title`, `01.Title`, `Collection 01 - Title` */
const INDEX = /^\d{1,4}[ ._)–-]|^\D+ \d\d (?:[-–] )?\p{L}.*\d{4}/u;

/** Removes the position in a collection from a movie's title. `12 Angry Gulls` has no such siblings. */
export const matchCollectionIndex: VideoRule = (video) => {
  const { parsedName, stem } = video;
  if (parsedName.season !== undefined || parsedName.date || !INDEX.test(stem)) return undefined;
  const { category } = video.parents;
  if (category === 'shows') return undefined;
  const match = findSequence(
    video,
    ({ prefix, text, suffix }) => !/\d/.test(prefix) && !YEAR.test(text) && SEPARATOR.test(suffix),
  );
  if (!match || !isIndex(match, video.siblings.length)) return undefined;
  const hasYear = YEAR.test(match.suffix);
  if (!hasYear && (category !== 'movies' || match.prefix !== '')) return undefined;
  // The episodes of a series share their year, or have none.
  const [first, second, third] = match.members.map(({ suffix }) => YEAR.exec(suffix)?.[0]);
  if (
    parsedName.kind === 'episode' &&
    (!first || !second || (first === second && first === (third ?? first)))
  )
    return undefined;
  const result = video.parseRenamed(match.suffix.replace(SEPARATOR, ''));
  return result.kind === 'movie' && result.certainty !== 'guess' ? result : undefined;
};

function isIndex(match: SequenceMatch, siblingCount: number): boolean {
  const { prefix, text, suffix, members, numbers, hasPadding } = match;
  if (prefix !== '') return hasPadding;
  if (DELIMITER.test(suffix))
    return members.some((other) => other.text !== text && DELIMITER.test(other.suffix));
  if (members.length < 0.8 * siblingCount) return false;
  return hasPadding || (numbers.length > 2 && numbers[0] === 1 && isDense(numbers));
}

const PREFIXED_YEAR = /^(\D+) - ((?:19|20)\d\d) - (.+)/;

/** Returns the prefixes that occur with several years, or none if most names are `Title - Year - Label`. */
const findSharedPrefixes = memoizeSummary((siblings) => {
  const matches = siblings.map(({ name }) => PREFIXED_YEAR.exec(name)).filter((match) => match !== null);
  const sharedMatches = [...Map.groupBy(matches, ([, prefix]) => prefix).values()]
    .filter((group) => [2, 3].every((field) => new Set(group.map((match) => match[field])).size > 1))
    .flat();
  return new Set(sharedMatches.length * 2 > matches.length ? sharedMatches.map(([, prefix]) => prefix) : []);
});

/** `Director - 1954 - Title` beside `Director - 1959 - Title`. */
const matchPrefixedYears: VideoRule = (video) => {
  const [, prefix, year, rest] = PREFIXED_YEAR.exec(video.stem) ?? [];
  if (!rest || video.parsedName.kind !== 'movie' || video.parsedName.edition) return undefined;
  const file = video.parseText(rest);
  if (!file.title || file.name.tokens[0]?.tag || file.year || isEventName(file)) return undefined;
  return findSharedPrefixes(video.siblings).has(prefix) ? parseWithYear(video, file, year) : undefined;
};

function parseWithYear(video: VideoContext, { name: { text }, afterTitle }: VideoFile, year?: string) {
  const titleEnd = afterTitle.bracketStart ?? afterTitle.start;
  return video.parseRenamed(`${text.slice(0, titleEnd)} (${year}) ${text.slice(titleEnd)}`);
}

/** `1957 - Title` and `1964 Title` side by side. One such name alone may be a title or a home video. */
export const matchLeadingYears: VideoRule = (video) => {
  const { parsedName, stem } = video;
  const [, year, rest = ''] = /^((?:19|20)\d\d)[ ._-]+(\D.*)/.exec(stem) ?? [];
  if (!year) return matchPrefixedYears(video);
  if (parsedName.kind !== 'movie' || parsedName.certainty === 'confident' || YEAR.test(rest))
    return undefined;
  const file = video.parseText(rest);
  const isMovieFormat = file.isReleaseFormat || file.isRelease || video.parents.category === 'movies';
  if (!file.title || !isMovieFormat || isEventName(file)) return undefined;
  const match = findSequence(video, ({ prefix }) => prefix === '');
  if (!match || match.members.length < 0.8 * video.siblings.length) return undefined;
  return parseWithYear(video, file, year);
};
