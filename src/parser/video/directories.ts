import type { SourceHint } from '../../contracts/config-choices.js';
import { getTitleKey } from '../keys.js';
import { extractAnnotations } from './annotations.js';
import { parseCanonicalTitle } from './canonical-title.js';
import { isObfuscated } from './home-video.js';
import {
  CATEGORY_DIRECTORIES,
  GENRE_DIRECTORIES,
  QUALIFIED_CATEGORY,
  SPECIALS_DIRECTORIES,
} from './keywords/directories.js';
import { AMBIGUOUS_SEASON_WORDS } from './keywords/numbering.js';
import { type ParsedName, parseName } from './name.js';
import type { NameContext } from './numbers.js';
import { isDiscNumber, isPartNumber } from './parts.js';
import { isReleaseTag, tokenizeWithTags } from './tags.js';
import { normalizePhrase, tokenize } from './tokens.js';
import { hasMixedScripts } from './unicode-scripts.js';

/** The information in a file's parent directories and its source's hint. */
export interface DirectoryContext extends NameContext {
  /** The file is under a directory such as `DCIM` or `Home Videos`. */
  isHomeVideo: boolean;
  part?: number;
  /** The parent directory, if its name has an episode marker and no title: `S01E05`. */
  episodeDirectory?: ParsedName;
  /** The directories that have a title, innermost first, up to the nearest category directory. */
  titledParents: Directory[];
}

interface ParsedDirectory extends ParsedName {
  /** Its name ends in a range of episodes: `Title 101-112`. */
  isBatch?: boolean;
}

export interface Directory extends ParsedDirectory {
  text: string;
  /** The file is in a season subdirectory of this directory. */
  hasSeasons: boolean;
}

/** One directory each for the release, the season and the series. */
const MAX_TITLED_PARENTS = 3;

/** Returns the category of a generic directory such as `Movies`, or undefined for any other. */
export function getDirectoryCategory(directory = '') {
  const phrase = normalizePhrase(directory);
  return CATEGORY_DIRECTORIES.get(QUALIFIED_CATEGORY.exec(phrase)?.[1] ?? phrase);
}

/** Returns the category of the innermost directory that has a specific one, or else `hint`. */
export function findCategory(directories: string[], hint: SourceHint | undefined) {
  let category: SourceHint | 'home' | undefined = hint;
  for (const directory of directories) {
    const value = getDirectoryCategory(directory);
    if (!value || value === 'mixed') continue;
    const isGenre: boolean =
      value === 'home' && !!category && GENRE_DIRECTORIES.has(normalizePhrase(directory));
    if (!isGenre) category = value;
  }
  return category;
}

let cache: { key: string; context: DirectoryContext } | undefined;

/** Caches the last result, since files arrive grouped by directory. Callers must not mutate it. */
export function getDirectoryContext(directories: string[], hint: SourceHint | undefined): DirectoryContext {
  const key = `${hint}/${directories.length}/${directories.join('/')}`;
  if (cache?.key !== key) cache = { key, context: parseDirectories(directories, hint) };
  return cache.context;
}

function parseDirectories(directories: string[], hint: SourceHint | undefined): DirectoryContext {
  const innermostFirst = directories.toReversed();
  const categories = innermostFirst.map((directory) => getDirectoryCategory(directory));
  const nearestCategory = findCategory(directories, hint);
  const category = nearestCategory === 'movies' || nearestCategory === 'shows' ? nearestCategory : undefined;
  const context: DirectoryContext = { category, isHomeVideo: nearestCategory === 'home', titledParents: [] };
  let hasSeasons = false;
  for (const [depth, text] of innermostFirst.entries()) {
    if (categories[depth] || context.titledParents.length === MAX_TITLED_PARENTS) break;
    const part = parsePartDirectory(text);
    context.part ??= part;
    if (part !== undefined || isQualityDirectory(text)) continue;
    const isInSeries = category === 'shows' && depth === 0 && directories.length > 1 && !categories[1];
    const exactSeason = parseSeasonDirectory(text, isInSeries);
    const parsed: ParsedDirectory | undefined =
      exactSeason === undefined ? parseDirectory(text, context, hasSeasons) : undefined;
    const season: number | undefined = exactSeason ?? parsed?.season;
    if (season !== undefined && !parsed?.episodes && context.titledParents.length === 0) {
      context.season ??= SEASON_RANGE.test(text) ? undefined : season;
      context.category = 'shows';
    }
    if (parsed?.isBatch) context.category ??= 'shows';
    if (depth === 0 && parsed?.notation === 'marked' && parsed.title === undefined)
      context.episodeDirectory = parsed;
    if (parsed?.title !== undefined) context.titledParents.push(Object.assign(parsed, { text, hasSeasons }));
    hasSeasons = season !== undefined;
  }
  return context;
}

function parseDirectory(
  text: string,
  context: NameContext,
  hasSeasons: boolean,
): ParsedDirectory | undefined {
  const { category } = context;
  const name = text.replace(COMPLETE_SUFFIX, hasSeasons ? '' : '$&').replace(INDEX_PREFIX, '');
  const parsed = parseName(category === 'movies' ? name : name.replace(SERIES_SUFFIX, 'Season '), {
    category,
    isDirectory: true,
  });
  const batch = parsed.isRelease ? EPISODE_RANGE.exec(parsed.title ?? '') : null;
  if (batch) return { ...parsed, title: batch[1], isBatch: true };
  if (isObfuscated(parsed) && !hasSeasons && !parsed.episodes) return undefined;
  if (parsed.season !== undefined || parsed.episodes || parsed.date) return parsed;
  // A release name repeats its title in two scripts, but in a user's directory both are the title.
  const isBilingual = hasMixedScripts(parsed.name.tokens) && parsed.year === undefined && !parsed.isRelease;
  if (!parsed.hasBracketedYear && !isBilingual) return parsed;
  const canonical = parseCanonicalTitle(extractAnnotations(name).text, category === 'shows');
  return canonical && (isBilingual || canonical.year !== undefined) ? { ...parsed, ...canonical } : parsed;
}

/** `01 - Title (1995)`. `007` is more often part of the title. */
export const INDEX_PREFIX = /^(?!007)\d{2,3}(?: - |\. )(?=.+ \(\d{4}\))|^\d - (?=.+ \(\d{4}\))/;
const COMPLETE_SUFFIX =
  /[ ._-]+(?:the[ ._])?(?:complete(?:[ ._](?:collection|box[ ._]?set|seasons?))?|int[eé]grale|komplett)$/i;
/** `Title Series 2`, the British word for a season. */
const SERIES_SUFFIX = /(?<=\S[ ._-]+)series[ ._](?=\d\d?(?:$| [-([]))/i;
const EPISODE_RANGE = /^(.+?)[ -]+\d{2,4} ?[-~] ?\d{2,4}$/;

/** `720p`, `BluRay x264` */
const isQualityDirectory = (text: string): boolean =>
  text.length < 20 && tokenizeWithTags(text).tokens.every(isReleaseTag);

/** `CD1`, `Disc 2`, `Part 1` */
function parsePartDirectory(text: string): number | undefined {
  const [keyword, number, extra] = text.length < 12 ? tokenize(text).tokens : [];
  return keyword && !extra && (isDiscNumber(keyword) || isPartNumber(keyword)) ? number?.value : undefined;
}

/** Matches names that are a season only as a whole: `Specials`, `Series 2`, and `2` in a series. */
function parseSeasonDirectory(text: string, isInSeries: boolean): number | undefined {
  // `Book 2 - Earth`, `Series 2 (1986)`
  const phrase = normalizePhrase(isInSeries ? text.replace(/(?<=^\p{L}+ \d+)(?: -| \(|:).*/u, '') : text);
  if (SPECIALS_DIRECTORIES.has(phrase)) return 0;
  const [, word, number] = /^([a-z]{0,6})(\d{1,2})$/.exec(phrase) ?? [];
  if (word === undefined) return undefined;
  if (word === 'vol' || word === 'volume') return isInSeries ? Number(number) : undefined;
  return word === 'season' || (word === '' ? isInSeries : AMBIGUOUS_SEASON_WORDS.has(word) && word !== 't')
    ? Number(number)
    : undefined;
}

/** `S01-S04`, `Season 1-4` */
const SEASON_RANGE = /(?:\bs|seasons? ?)\d{1,2} ?- ?s?\d{1,2}\b/i;

export const isSameTitle = (left = '', right = ''): boolean =>
  left === right || getTitleKey(left) === getTitleKey(right);

/** Compares title keys, so `title` may add a prefix, an article or a subtitle to `substring`. */
export function includesTitle(title = '', substring = ''): boolean {
  const key = getTitleKey(substring);
  return key !== '' && getTitleKey(title).includes(key);
}

/** Returns true if the directory has its title in two scripts and the file has one of them. */
export const isFullTitle = (directory: ParsedName, file: ParsedName): boolean =>
  hasMixedScripts(directory.name.tokens) && includesTitle(directory.title, file.title);

export const isRelatedTitle = (left?: string, right?: string): boolean =>
  includesTitle(left, right) || includesTitle(right, left);
