import type { Properties } from '../../contracts/properties.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import { getExtension, type ParseResult, parsePath } from '../../parser/index.js';
import { getDirectorySeason } from '../../parser/sidecars/candidate.js';
import { getDirectoryCategory } from '../../parser/video/directories.js';
import { extractProperties } from '../classify/directory.js';
import { type CorrectionFields, flattenProperties } from '../corrections/fields.js';

/** The names that file managers give to a new directory. */
const PLACEHOLDER_TITLE = /^(?:new|untitled) folder\b/i;
/** A name that lacks one of these says that the file has none. */
const CLEARED_KEYS = ['year', 'country', 'edition', 'part', 'extra'];

/** A rename, with paths from the root of the view. */
export interface MediaRename {
  /** Undefined for an unsorted file. */
  current?: Properties;
  /** The renamed file or directory. */
  oldPath: string[];
  newPath: string[];
  /** The path of the media file below a renamed directory. Empty if the file itself is renamed. */
  innerPath: string[];
}

/** `Unsorted/` and the name of the source say nothing about a file. */
const omitSourcePrefix = (path: string[]) =>
  path[0] === 'Unsorted' ? path.slice(Math.min(2, path.length - 1)) : path;

/** Without a year, only a directory of its own marks a name as the title of a movie. */
function parseIfUsable(path: string[]): ParseResult | undefined {
  const result = parsePath(omitSourcePrefix(path).join('/'));
  if (result.certainty === 'guess' || result.sample || PLACEHOLDER_TITLE.test(result.title ?? ''))
    return undefined;
  const isVague = result.certainty !== 'confident' && result.kind === 'movie';
  return isVague && (path.length < 3 || path[0] === 'Unsorted') ? undefined : result;
}

/** Parses the directory of a file whose own name is outdated, or says nothing. */
function parseDirectory(
  directory: string[],
  innerPath: string[],
  current?: Properties,
): Properties | undefined {
  const extension = getExtension(innerPath.at(-1) ?? '');
  const isInMovies = getDirectoryCategory(directory[0] ?? '') === 'movies';
  if (current?.kind === 'episode' && !isInMovies) {
    const season = getDirectorySeason(directory.at(-1) ?? '');
    const seriesDirectory = season === undefined ? directory : directory.slice(0, -1);
    const series = parseIfUsable([...seriesDirectory, 'Season 01', `Episode 1.${extension}`]);
    return (
      series && {
        ...series,
        season: season ?? current.season,
        episodes: current.episodes,
        date: current.date,
      }
    );
  }
  const isMovie = !current || current.kind === 'movie' || current.kind === 'episode';
  return parseIfUsable([...directory, ...(isMovie ? [`${directory.at(-1)}.${extension}`] : innerPath)]);
}

/** Returns what the old and the new path say about the file. */
function parsePaths({ current, oldPath, newPath, innerPath }: MediaRename): (Properties | undefined)[] {
  const paths = [oldPath, newPath].map((path) => [...path, ...innerPath]) as [string[], string[]];
  const [oldName, newName = ''] = paths.map((path) => path.at(-1));
  if (current && innerPath.length > 0)
    return [oldPath, newPath].map((path) => parseDirectory(path, innerPath, current));
  if (current && oldName === newName)
    return paths.map((path) => parseDirectory(path.slice(0, -1), [newName], current));

  // In an unchanged directory, a complete name overrides the title of that directory.
  const isSameDirectory = paths[0].slice(0, -1).join('/') === paths[1].slice(0, -1).join('/');
  const named = isSameDirectory ? parseIfUsable([newName]) : undefined;
  const parsed = parseIfUsable(paths[1]);
  const hasOtherTitle =
    named?.certainty === 'confident' && named.kind === 'episode' && named.title !== parsed?.title;
  const fallback = isSameDirectory ? undefined : parseDirectory(paths[1].slice(0, -1), [newName]);
  // A name that left the file unsorted does not override the directory that the user chose.
  const prefersDirectory =
    oldName === newName && parsed?.kind === 'movie' && parsed.certainty !== 'confident';
  const result = hasOtherTitle ? named : prefersDirectory ? fallback : (parsed ?? fallback);
  return [parseIfUsable(paths[0]), result];
}

const flattenResult = (result: Properties) =>
  flattenProperties(extractProperties({ ...result, certainty: 'confident' }));

/** Returns the correction that a rename stands for. It is empty if the new path says nothing usable or new. */
export function parseRename(rename: MediaRename): CorrectionFields {
  const [before, after] = parsePaths(rename);
  if (!after) return {};
  const { current } = rename;
  const newFields = flattenResult(after);
  // Only what differs between the paths changes, because a path does not show every property.
  const oldFields = current?.kind === after.kind ? flattenResult(before ?? current) : undefined;
  const fields = MEDIA_KINDS[after.kind].correctionKeys
    .filter((key) => key in newFields || CLEARED_KEYS.includes(key))
    .filter((key) => !oldFields || oldFields[key] !== newFields[key])
    .map((key) => [key, newFields[key] ?? '']);
  return Object.fromEntries(oldFields ? fields : [['kind', after.kind], ...fields]);
}
