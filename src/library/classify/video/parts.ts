import { getStem } from '../../../parser/file-type.js';
import type { ParseResult } from '../../../parser/index.js';
import { getTitleKey } from '../../../parser/keys.js';
import { isRelatedTitle } from '../../../parser/video/directories.js';
import { inferOwner } from '../../../parser/video/extras.js';
import { NUMBER_WORDS, PART_WORDS } from '../../../parser/video/keywords/numbering.js';
import { isCollection } from '../../../parser/video/movie.js';
import { parseName } from '../../../parser/video/name.js';
import { omitUndefined } from '../../../util/omit-undefined.js';
import { memoizeSummary } from '../siblings.js';
import type { VideoContext, VideoRule } from './context.js';
import { findSequence, isComplete, isLetter } from './sequences.js';

const PART_KEYWORD = `(?<![a-z])(?:${[...PART_WORDS].join('|')})[ ._-]*`;
/** The end of the text before a part number. */
export const PART_LABEL = new RegExp(`${PART_KEYWORD}$`, 'i');
/** Captures the label in `Part 2`, `Part II`, `(2)`, `(b)` and `E04.2`. */
const EPISODE_PART = new RegExp(
  `${PART_KEYWORD}(\\d|(?<![a-z])[a-z]{1,5})(?![a-z\\d])|\\(([1-9a-d])\\)|[ex]\\d+\\.(\\d)(?!\\d)`,
  'i',
);

function findPartNumber(name: string): number | undefined {
  const label = EPISODE_PART.exec(name)?.slice(1).find(Boolean)?.toLowerCase();
  return label
    ? Number(label) || NUMBER_WORDS.get(label) || 'abcd'.indexOf(label) + 1 || undefined
    : undefined;
}

const buildEpisodeKey = ({ title = '', season, episodes, date }: ParseResult) =>
  [getTitleKey(title), season, episodes, date].join('|');

const groupByEpisode = memoizeSummary((siblings) =>
  Map.groupBy(siblings, ({ parsedName }) => buildEpisodeKey(parsedName)),
);

const listSameEpisode = ({ siblings, parsedName }: VideoContext) =>
  groupByEpisode(siblings).get(buildEpisodeKey(parsedName)) ?? [];

/** Files of one episode or date that differ in a part number, or in a `.5` before the episode title. */
export const matchEpisodeParts: VideoRule = (video) => {
  const { parsedName, stem } = video;
  const part = (parsedName.episodes ?? parsedName.date) && !parsedName.part && findPartNumber(stem);
  if (!part) return undefined;
  const parts = listSameEpisode(video).map(({ name }) => findPartNumber(name) ?? 0);
  const [halfEpisode] = /(?:s\d+)?e\d+\.5(?=\.\D)/i.exec(stem) ?? [];
  if (halfEpisode && parts.includes(0)) return { ...parsedName, extra: { type: 'other', name: halfEpisode } };
  // A browser saves repeated downloads as `Name`, `Name (1)` and `Name (2)`.
  const numbers = [...new Set(parts)].sort((left, right) => left - right);
  return numbers.length > 1 && isComplete(numbers) ? { ...parsedName, part } : undefined;
};

/** Returns the words between the date and the release tags. */
function getSegmentTitle(stem: string): string {
  let title = '';
  let token = parseName(stem, {}).afterNumbering;
  for (; token && !token.isSentinel && !token.tag && !token.isBracketed; token = token.next)
    if (!token.isNumber) title += token.word;
  return title;
}

const listSegmentTitles = memoizeSummary((siblings) =>
  [...new Set(siblings.map(({ name }) => getSegmentTitle(getStem(name))))].sort(),
);

/** Two broadcasts of one date that have different titles become parts, in the order of those titles. */
export const matchDatedSegments: VideoRule = (video) => {
  const { parsedName } = video;
  if (!parsedName.date || parsedName.episodes || parsedName.part) return undefined;
  const sameDate = listSameEpisode(video);
  const titles = sameDate.length > 1 ? listSegmentTitles(sameDate) : [];
  // Releases of one broadcast omit or shorten its title.
  const hasVersions = titles.some((title, index) => titles[index + 1]?.startsWith(title));
  const part = titles.length > 1 && !hasVersions ? titles.indexOf(getSegmentTitle(video.stem)) + 1 : 0;
  return part > 0 ? { ...parsedName, part } : undefined;
};

const groupByDate = memoizeSummary((siblings) =>
  Map.groupBy(siblings, ({ parsedName }) => buildEpisodeKey({ ...parsedName, episodes: undefined })),
);

/** `Title.2020.02.13.Episode.2`: the path has only the date, so the episodes of one date become parts. */
export const matchDatedEpisodes: VideoRule = (video) => {
  const { parsedName } = video;
  const { date, season, episodes: [episode] = [], part } = parsedName;
  if (!date || episode === undefined || season !== undefined || part) return undefined;
  const sameDate = groupByDate(video.siblings).get(buildEpisodeKey({ ...parsedName, episodes: undefined }));
  const numbers = [...new Set(sameDate?.flatMap((sibling) => sibling.parsedName.episodes?.[0] ?? []))];
  if (numbers.length < 2) return undefined;
  return { ...parsedName, part: numbers.filter((number) => number < episode).length + 1 };
};

const MAX_MOVIE_PARTS = 4;

/** `Movie (1999)/1`, `Movie (1999)/Movie Part 2`, `Movie (1999) 1of2`, `Movie.1999-GRP/grp-movie-b` */
export const matchMovieParts: VideoRule = (video) => {
  const { parsedName, stem } = video;
  if (parsedName.part || parsedName.season !== undefined || parsedName.date) return undefined;
  const hasTotal = /\d ?of ?[2-4](?!\d)/i.test(stem);
  if (!hasTotal && !/(?<!\d)0?[1-4]$|[a-d]$|(?:part|teil)\W?\d/i.test(stem)) return undefined;
  const hasYear = parsedName.year !== undefined && stem.includes(String(parsedName.year));
  // Without a total, `Movie (1999) - 2` is a version.
  if (hasYear && !hasTotal && !/[ ._-][a-d]$/i.test(stem)) return undefined;
  const { parents } = video;
  const [directory] = parents.titledParents;
  if (parents.category === 'shows' || parents.isHomeVideo) return undefined;
  const source = hasYear ? video.parseText(stem.replace(/\d ?of ?\d/i, '')) : directory;
  if (source?.year === undefined || isCollection(source) || !(source.hasBracketedYear || source.isRelease))
    return undefined;
  const match = findSequence(video, ({ number }) => number <= MAX_MOVIE_PARTS);
  if (!match?.hasEqualSuffixes || !isComplete(match.numbers)) return undefined;
  // Outside a directory of movies, three parts are more often a miniseries.
  if (match.numbers.length > (parents.category === 'movies' || isLetter(match.text) ? MAX_MOVIE_PARTS : 2))
    return undefined;
  const { title } = video.parseText(match.prefix.replace(PART_LABEL, ''));
  const isOtherName = /\p{Lu}/u.test(match.prefix) && title && !isRelatedTitle(title, source.title);
  const movie = isOtherName ? undefined : inferOwner(source, parents);
  if (movie?.kind !== 'movie') return undefined;
  const { edition = movie.edition, resolution } = parsedName;
  return omitUndefined({ ...movie, edition, resolution, part: match.number });
};
