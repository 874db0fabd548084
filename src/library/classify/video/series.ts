import { getStem } from '../../../parser/file-type.js';
import type { ParseResult } from '../../../parser/index.js';
import { getTitleKey } from '../../../parser/keys.js';
import { getDirectoryContext, isRelatedTitle, isSameTitle } from '../../../parser/video/directories.js';
import { isDeviceName, isEventName } from '../../../parser/video/home-video.js';
import { COUNTER_WORDS } from '../../../parser/video/keywords/home-video.js';
import { NUMBER_WORDS } from '../../../parser/video/keywords/numbering.js';
import { isCollection } from '../../../parser/video/movie.js';
import type { ParsedName } from '../../../parser/video/name.js';
import { isRootTitle } from '../../../parser/video/source-name.js';
import { omitUndefined } from '../../../util/omit-undefined.js';
import { memoizeSummary } from '../siblings.js';
import type { VideoContext, VideoRule } from './context.js';
import { PART_LABEL } from './parts.js';
import { findSequence, isComplete, isDense, isLetter, type SequenceMatch, YEAR } from './sequences.js';

const MIN_EPISODE_COUNT = 3;
/** Few movies have this many sequels, so unpadded numbers after a title are then episodes. */
const MIN_UNPADDED_COUNT = 12;
/** Cameras and editors also write MP4 files, so these need more evidence. */
const MIN_MP4_COUNT = 5;
const MAX_EPISODES_PER_SEASON = 40;

/** `Series/01`, `Series/2 Name`, `Series 03`, `Series (1977) Part 4` */
export const matchEpisodeSequence: VideoRule = (video) => {
  const { kind, certainty, part, season, date } = video.parsedName;
  const isNamedMovie = kind === 'movie' && part === undefined && YEAR.test(video.stem);
  if (isNamedMovie || date || (kind === 'episode' && certainty !== 'guess') || season === 0) return undefined;
  const match = findSequence(video, ({ text }) => !isLetter(text) && text.length < 5 && !YEAR.test(text));
  if (!match || match.numbers.length < MIN_EPISODE_COUNT) return undefined;
  const hasSeasons = startsSeasons(match.numbers);
  if (!hasSeasons && !isDense(match.numbers) && !isIncompleteSeason(match)) return undefined;
  const series = findSeries(video, match);
  if (!series || mayBeHomeVideo(video, match, series)) return undefined;
  const { title, year, country, ids } = series;
  const numbering = hasSeasons
    ? splitNumber(match.number)
    : { season: season ?? series.season, episodes: [match.number] };
  const { resolution } = video.parsedName;
  return omitUndefined({
    kind: 'episode',
    title,
    year,
    country,
    ids,
    resolution,
    ...numbering,
    certainty: 'likely',
  });
};

/** Matches bare numbers that start with 1, 2 and 3, with later episodes missing. */
const isIncompleteSeason = ({ prefix, numbers }: SequenceMatch): boolean =>
  prefix === '' &&
  isComplete(numbers.slice(0, MIN_EPISODE_COUNT)) &&
  numbers.every((number) => number <= MAX_EPISODES_PER_SEASON);

/** Returns the name that has the title of the series, or undefined if the numbers may count something else. */
function findSeries(video: VideoContext, match: SequenceMatch): ParsedName | undefined {
  const { category } = video.parents;
  const directory = findSeriesDirectory(video);
  const isPart = PART_LABEL.test(match.prefix);
  const named = video.parseText(match.prefix.replace(PART_LABEL, ''));
  if (match.prefix === '')
    return category === 'movies' || (directory && isCollection(directory)) ? undefined : directory;
  if (COUNTER_WORDS.has(named.name.end.previous.word)) return undefined;
  // `Title.S02.DVDRip-GRP/ttl201-grp`
  const isAbbreviated =
    directory?.isRelease &&
    directory.season === splitNumber(match.number).season &&
    !/\p{Lu}/u.test(video.stem);
  const isDirectoryTitle = !named.title || isAbbreviated || isSameTitle(named.title, directory?.title);
  const series = isDirectoryTitle && directory && named.year === undefined ? directory : named;
  if (!series.title) return undefined;
  // Sequels are numbered without padding, and do not share a year.
  if (category === 'movies')
    return match.hasPadding && !isPart && match.hasEqualSuffixes ? series : undefined;
  if (isPart) return series.year !== undefined || !named.title || category === 'shows' ? series : undefined;
  const isFansub = match.prefix.startsWith('[');
  const hasManyEpisodes = match.numbers.length >= MIN_UNPADDED_COUNT || startsSeasons(match.numbers);
  return match.hasPadding || isFansub || hasManyEpisodes ? series : undefined;
}

function findSeriesDirectory({ parents, directory: { directoryNames } }: VideoContext) {
  const isTitledRoot = directoryNames.length === 1 && isRootTitle(directoryNames[0] ?? '');
  // Each disc of a series numbers its files from 1.
  if (parents.part !== undefined) return undefined;
  return (isTitledRoot ? getDirectoryContext(directoryNames, undefined) : parents).titledParents[0];
}

const hasSimilarSizes = memoizeSummary((siblings) => {
  const sizes = siblings.map(({ size }) => size).sort((left, right) => left - right);
  const margin = Math.floor(sizes.length / 5);
  return (sizes.at(-1 - margin) ?? 0) < 1.5 * (sizes[margin] ?? 0);
});

function mayBeHomeVideo(video: VideoContext, match: SequenceMatch, series: ParsedName): boolean {
  const file = video.parseText(video.stem);
  if (video.parents.isHomeVideo || isDeviceName(file) || isEventName(series)) return true;
  if (file.isRelease || series.isRelease) return false;
  // `Lisbon 2014/01`
  if (file.isCameraOnly || (series.year !== undefined && !series.hasBracketedYear)) return true;
  if (!file.isCameraFormat) return false;
  return match.numbers.length < MIN_MP4_COUNT || !match.hasEqualSuffixes || !hasSimilarSizes(video.siblings);
}

const splitNumber = (number: number) => ({ season: Math.floor(number / 100), episodes: [number % 100] });

/** Matches 101, 102, 201 and so on. */
const startsSeasons = (numbers: number[]): boolean =>
  (numbers[0] ?? 0) % 100 === 1 &&
  numbers.every((number) => number > 100 && number % 100 > 0 && number % 100 <= MAX_EPISODES_PER_SEASON);

/** Decides whether `205` is episode 205 or episode 5 of season 2. */
export const matchThreeDigitSequence: VideoRule = (video) => {
  const { parsedName, stem } = video;
  const { season, episodes, certainty, crc32 } = parsedName;
  if (episodes?.length !== 1 || certainty === 'guess' || crc32 || stem.startsWith('[')) return undefined;
  const number = (season ?? 0) * 100 + (episodes[0] ?? 0);
  if (
    number < 100 ||
    !stem.includes(String(number)) ||
    /\d[ex]\d/i.test(stem) ||
    video.parents.season !== undefined
  )
    return undefined;
  const { numbers } = findSequence(video, (name) => name.number === number) ?? {};
  if (!numbers) return undefined;
  if (season === undefined)
    return startsSeasons(numbers) && !isDense(numbers)
      ? { ...parsedName, ...splitNumber(number) }
      : undefined;
  const crossesHundred = isDense(numbers) && numbers.some((other) => other % 100 === 99);
  return crossesHundred ? omitUndefined({ ...parsedName, season: undefined, episodes: [number] }) : undefined;
};

const ROMAN_SUFFIX = /^(.+)[ ._]([IVX]+)$/;

/** `TV/Series/Series IV`. The first movie of a franchise has no numeral, so `Series I` must exist. */
export const matchRomanSequence: VideoRule = (video) => {
  const [, prefix, numeral = ''] = ROMAN_SUFFIX.exec(video.stem) ?? [];
  const episode = NUMBER_WORDS.get(numeral.toLowerCase());
  const { episodes, date } = video.parsedName;
  if (!prefix || !episode || episodes || date || video.parents.category !== 'shows') return undefined;
  const numerals = groupRomanNumerals(video.siblings).get(prefix) ?? [];
  if (numerals.length < MIN_EPISODE_COUNT || !numerals.some((match) => match[2] === 'I')) return undefined;
  const result = video.parseRenamed(`${prefix} E${String(episode).padStart(2, '0')}`);
  return { ...result, certainty: 'likely' };
};

const groupRomanNumerals = memoizeSummary((siblings) =>
  Map.groupBy(
    siblings.map(({ name }) => ROMAN_SUFFIX.exec(getStem(name.normalize('NFC')))).filter((match) => !!match),
    ([, prefix]) => prefix,
  ),
);

const hasDistinctTitles = memoizeSummary((siblings) => {
  const titles = new Set(siblings.map(({ parsedName }) => getTitleKey(parsedName.title ?? '')));
  return siblings.length >= MIN_EPISODE_COUNT && titles.size >= 0.8 * siblings.length;
});

/** `Series/Season 1/Episode Title S01E02`: each file would otherwise be a series of its own. */
export const matchEpisodeTitles: VideoRule = (video): ParseResult | undefined => {
  const { parsedName } = video;
  if (parsedName.season === undefined || !parsedName.episodes) return undefined;
  const { season, titledParents } = video.parents;
  const [series] = titledParents;
  if (season !== parsedName.season || !series?.hasSeasons || isRelatedTitle(series.title, parsedName.title))
    return undefined;
  if (!hasDistinctTitles(video.siblings)) return undefined;
  const { title, year, country, ids } = series;
  return omitUndefined({ ...parsedName, title, year, country, ids });
};

/** `Disc 2/01` is not episode 1, and the number of episodes on the earlier discs is unknown. */
export const matchRestartedNumbers: VideoRule = (video) => {
  const { parsedName, stem } = video;
  if (!parsedName.episodes || /\d[ex]\d/i.test(stem) || (video.parents.part ?? 1) === 1) return undefined;
  const match = findSequence(video, ({ number }) => number === parsedName.episodes?.[0]);
  return match?.numbers[0] === 1 ? { ...parsedName, certainty: 'guess' } : undefined;
};
