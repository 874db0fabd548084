import type { Certainty } from '../../contracts/properties.js';
import type { ParseResult } from '../parse-result.js';
import { isYearRange } from './dates.js';
import {
  type Directory,
  type DirectoryContext,
  includesTitle,
  isRelatedTitle,
  isSameTitle,
} from './directories.js';
import { isEventName, isObfuscated, type VideoFile } from './home-video.js';
import { COLLECTION_WORDS, GENERIC_FILE_WORDS } from './keywords/directories.js';
import type { ParsedName } from './name.js';

export function parseMovie(file: VideoFile, context: DirectoryContext): ParseResult {
  const [nearest] = context.titledParents;
  const directory = nearest && hasBetterTitle(nearest, file, context) ? nearest : undefined;
  const source = directory ?? file;
  const parent = directory ?? (nearest && isSameTitle(nearest.title, file.title) ? nearest : undefined);
  return {
    kind: 'movie',
    title: source.title,
    year: source.year ?? file.year,
    edition: file.edition ?? parent?.edition,
    part: file.part ?? context.part ?? parent?.part,
    resolution: file.resolution ?? parent?.resolution,
    ids: (file.ids ?? parent?.ids) && { ...parent?.ids, ...file.ids },
    certainty: getCertainty(source, file, context),
  };
}

/** `Title Trilogy`, `Studio (1995-2010)` */
export const isCollection = ({ name }: ParsedName): boolean =>
  name.tokens.some((token) => COLLECTION_WORDS.has(token.word) || isYearRange(token));

/** `movie`, `title_t00`, `a8f3k2` */
export const hasGenericName = (file: ParsedName): boolean =>
  file.title === undefined ||
  isObfuscated(file) ||
  file.name.tokens.every(({ word, digitCount }) => GENERIC_FILE_WORDS.has(word) || digitCount === 2);

function hasBetterTitle(directory: Directory, file: VideoFile, context: DirectoryContext): boolean {
  if (file.year !== undefined) return overridesFileWithYear(directory, file);
  if (isSameTitle(directory.title, file.title)) return directory.year !== undefined || directory.isRelease;
  if (isCollection(directory)) return false;
  if (hasGenericName(file) || context.part !== undefined) return true;
  if (directory.year === undefined) return directory.isRelease && !/[A-Z ]/.test(file.name.text);
  if (directory.isRelease || context.category === 'movies' || isRelatedTitle(directory.title, file.title))
    return true;
  // `Italy 2019/Rome.avi` is a home video.
  return !file.isCameraFormat && (directory.hasBracketedYear || !directory.text.includes(' '));
}

function overridesFileWithYear(directory: Directory, file: ParsedName): boolean {
  if (directory.year === undefined || isCollection(directory)) return false;
  // `Title 1984 (2020)/Title 1984.mkv`
  if (isSameTitle(directory.title, `${file.title} ${file.year}`)) return true;
  if (directory.year !== file.year && !includesTitle(directory.title, String(file.year))) return false;
  // Release groups abbreviate and prefix file names: `Title.2016.720p-GRP/grp-title.2016.720p.mkv`.
  const isLowerCase = file.name.text === file.name.text.toLowerCase();
  if (directory.isRelease || (directory.hasBracketedYear && isLowerCase && file.isRelease))
    return isLowerCase;
  return directory.hasBracketedYear && includesTitle(directory.title, file.title);
}

function getCertainty(source: ParsedName, file: VideoFile, context: DirectoryContext): Certainty {
  const { category, isHomeVideo } = context;
  if (source.title === undefined || (source === file && isObfuscated(file))) return 'guess';
  const isRelease = source.isRelease || file.isRelease;
  // A directory among series is a series, so a file that is not named after it is an episode or an extra.
  if (category === 'shows' && !isRelease && !isSameTitle(source.title, file.title)) return 'guess';
  // macOS keeps a user's own recordings in `Movies`.
  const isPersonal =
    source.year === undefined && (file.isCameraOnly || (file.isCameraFormat && isEventName(source)));
  const hasEvidence = isRelease || (category === 'movies' && !isPersonal);
  const [directory] = context.titledParents;
  // Anime movies are kept among series, with release tags and no year.
  const isInSeries =
    category === 'shows' && !(isRelease && isSameTitle((directory ?? source).title, source.title));
  if (source.year === undefined) return hasEvidence && !isInSeries ? 'likely' : 'guess';
  if (hasEvidence) return 'confident';
  // `2014/Lisbon 2014.mp4`
  const isCameraFile = file.isCameraOnly || (file.isCameraFormat && directory?.text === String(source.year));
  if (source.startsWithYear || (isCameraFile && !source.hasBracketedYear)) return 'guess';
  return isHomeVideo || (!file.isReleaseFormat && isEventName(source)) ? 'guess' : 'confident';
}
