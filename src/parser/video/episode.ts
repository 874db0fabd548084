import type { Certainty } from '../../contracts/properties.js';
import { getTitleKey } from '../keys.js';
import type { ParseResult } from '../parse-result.js';
import {
  type Directory,
  type DirectoryContext,
  includesTitle,
  isFullTitle,
  isRelatedTitle,
  isSameTitle,
} from './directories.js';
import { isEventName, isObfuscated, type VideoFile } from './home-video.js';
import { NUMBER_WORDS } from './keywords/numbering.js';
import type { ParsedName } from './name.js';

const hasNumbering = ({ episodes, date }: ParsedName): boolean =>
  episodes !== undefined || date !== undefined;

/** Returns undefined unless the file or its directories have an episode number, date or season. */
export function parseEpisode(file: VideoFile, context: DirectoryContext): ParseResult | undefined {
  if (isInMovieRelease(file, context)) return undefined;
  const release = findReleaseDirectory(file, context);
  const source = release ?? (hasNumbering(file) ? file : (context.episodeDirectory ?? file));
  // A file with a year is still a movie if it is a release or among the specials.
  const isMovie = file.year !== undefined && (context.season === 0 || file.isRelease);
  const isInSeason = source.season !== undefined || (context.season !== undefined && !isMovie);
  if (!hasNumbering(source) && !isInSeason) return undefined;
  const titleSource = release ?? selectTitleSource(file, context);
  const seriesDirectories = context.titledParents.filter(
    (directory) => directory.hasSeasons || isSameTitle(directory.title, titleSource.title),
  );
  const names = [titleSource, ...seriesDirectories, file];
  const isIncomplete = titleSource.title === undefined || !hasNumbering(source);
  const hasOnlyDate = source.date !== undefined && source.episodes === undefined;
  return {
    kind: 'episode',
    title: titleSource.title ?? file.trailingTitle,
    year: selectYear(names, seriesDirectories),
    country: names.find(({ country }) => country)?.country,
    season: source.season ?? (hasOnlyDate ? undefined : context.season),
    episodes: source.episodes,
    absolute: source.absolute,
    date: source.date,
    episodeYear: source.episodeYear,
    part: file.part,
    resolution: file.resolution ?? context.titledParents[0]?.resolution,
    ids: [...seriesDirectories, file].find(({ ids }) => ids)?.ids,
    certainty: isIncomplete ? 'guess' : getCertainty(source, file, context),
  };
}

/** A pilot may air a year before its series, so `Title (2004)/Season 1` overrides 2003 in a file name. */
function selectYear(names: ParsedName[], seriesDirectories: Directory[]): number | undefined {
  const { year, title } = names.find(({ year }) => year) ?? {};
  if (year === undefined) return undefined;
  const directory = seriesDirectories.find(
    (parent) => parent.hasSeasons && parent.hasBracketedYear && isSameTitle(parent.title, title),
  );
  return directory?.year && Math.abs(directory.year - year) === 1 ? directory.year : year;
}

/** In `Room.237.2012.720p-GRP/grp-room.237-720p`, the number is part of the title. */
function isInMovieRelease(
  { notation, name }: ParsedName,
  { titledParents: [directory], category }: DirectoryContext,
) {
  if (notation !== 'unmarked' || category === 'shows' || directory?.year === undefined) return false;
  const titleWords = directory.title?.split(' ') ?? [];
  return name.tokens.every(
    ({ isNumber, tag, text, value }) =>
      !isNumber || tag || titleWords.includes(text) || value === directory.year,
  );
}

/** Finds the directory of a single-episode release, if it is more informative than the file name. */
function findReleaseDirectory(file: ParsedName, { titledParents }: DirectoryContext) {
  const directory = titledParents
    .slice(0, 2)
    .find(({ episodes, date, isRelease }) => episodes || (date && isRelease));
  if (!directory || (isObfuscated(file) && file.season === undefined)) return directory;
  const isBatch = (directory.episodes?.length ?? 0) > 1 && file.episodes !== undefined;
  const isFileSufficient =
    file.notation === 'marked' || file.notation === 'dashed' || file.date || file.hasBracketedYear;
  return isBatch || isFileSufficient ? undefined : directory;
}

/** Selects the name that supplies the series title: the file, unless a directory is more reliable. */
function selectTitleSource(file: ParsedName, { titledParents }: DirectoryContext): ParsedName {
  // `Show/2019/2019-05-12`
  const isYearDirectory = titledParents.length > 1 && titledParents[0]?.text === file.date?.slice(0, 4);
  const nearest = titledParents[isYearDirectory ? 1 : 0];
  if (!nearest) return file;
  if (file.title === undefined || !hasNumbering(file)) return nearest;
  if (titledParents.some((directory) => isSameTitle(directory.title, file.title))) return file;
  if (isAbbreviatedName(nearest, file) || isFullTitle(nearest, file)) return nearest;
  if (!nearest.hasSeasons) return file;
  // Without a marker, the text before the number may be the episode title.
  if (file.notation !== 'marked' || isAbbreviation(file, nearest)) return nearest;
  return nearest.hasBracketedYear && !isRelatedTitle(nearest.title, file.title) ? nearest : file;
}

/** Release groups give files abbreviated, prefixed, lowercase names: `grp-shw.s01e02`. */
function isAbbreviatedName(directory: Directory, { name, season = directory.season }: ParsedName): boolean {
  const isSameSeason = season !== undefined && season === directory.season;
  return directory.isRelease && isSameSeason && name.text === name.text.toLowerCase();
}

/** Matches the initials of the directory's title, and a lowercase name such as `grp-lowtide`. */
function isAbbreviation({ title = '', name }: ParsedName, directory: Directory): boolean {
  const initials = getTitleKey(directory.title?.match(/(?<![\p{L}'’])[\p{L}\d]/gu)?.join('') ?? '');
  if (title.length > 1 && initials.includes(getTitleKey(title))) return true;
  if (isPartialAbbreviation(title, directory.title)) return true;
  const [, afterGroup] = /^[a-z\d]+-([a-z\d._-]+?)[-._]?s\d/.exec(name.text) ?? [];
  return (
    afterGroup !== undefined && (initials.includes(afterGroup) || includesTitle(directory.title, afterGroup))
  );
}

/** Matches `DS9` and `Star Trek DS9`: the last words of `fullTitle`, each whole, as an initial or as digits. */
function isPartialAbbreviation(title: string, fullTitle = ''): boolean {
  if (title.length < 2 || includesTitle(fullTitle, title)) return false;
  const splitWords = (text: string) => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  let remainder = splitWords(title).join('');
  for (const word of splitWords(fullTitle).toReversed()) {
    const forms = [word, String(NUMBER_WORDS.get(word) ?? word), word.charAt(0)];
    const suffix = forms.find((form) => remainder.endsWith(form));
    if (!suffix) return false;
    remainder = remainder.slice(0, -suffix.length);
    if (remainder === '') return true;
  }
  return false;
}

function getCertainty(source: ParsedName, file: VideoFile, context: DirectoryContext): Certainty {
  const { notation, season, date, title } = source;
  if ((notation === 'marked' && season !== undefined) || source.isRelease) return 'confident';
  if (context.category === 'shows') return 'confident';
  if (context.isHomeVideo || isEventName(source)) return 'guess';
  if (title === undefined && /^(?:19|20)\d\d$/.test(context.titledParents[0]?.text ?? '')) return 'guess';
  if (notation === 'marked') return 'confident';
  if (context.titledParents[0]?.isRelease) return 'likely';
  if (title === undefined) return 'guess';
  if (season === 0 && !file.isCameraFormat) return 'likely';
  // A user typed the date in `Skiing 2019-02-03.avi`, so it is not an air date.
  const isGeneratedName =
    source.isDashSeparated || file.isReleaseFormat || (!file.isCameraFormat && !file.name.text.includes(' '));
  if (date !== undefined) return isGeneratedName ? 'confident' : 'guess';
  return notation === 'dashed' && !file.isCameraFormat ? 'confident' : 'guess';
}
