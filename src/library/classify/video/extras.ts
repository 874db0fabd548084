import { getExtension, getStem } from '../../../parser/file-type.js';
import type { ParseResult } from '../../../parser/index.js';
import { getTitleKey } from '../../../parser/keys.js';
import { isSameTitle } from '../../../parser/video/directories.js';
import { formatExtraName } from '../../../parser/video/extras.js';
import { addFormatFlags, isDeviceName } from '../../../parser/video/home-video.js';
import { CAMERA_EXTENSIONS } from '../../../parser/video/keywords/home-video.js';
import { hasGenericName } from '../../../parser/video/movie.js';
import { parseName } from '../../../parser/video/name.js';
import { omitUndefined } from '../../../util/omit-undefined.js';
import { memoizeSummary, type Sibling } from '../siblings.js';
import type { VideoRule } from './context.js';

/** A title as a ripper or a disc names it: `Name_t03`, `title03`, `00800`, `VTS_02_1`. */
const DISC_TITLE = /[_-]t\d\d$|^title[ _]?\d\d?$|^\d{5}$|^VTS_\d\d_\d$|^VIDEO_TS$/i;
const TITLE_SET_PART = /^(VTS_\d\d)_([1-9])(?:\.|$)/i;
/** Another cut of a movie has at least this fraction of its size on the same disc. */
const MIN_CUT_RATIO = 0.7;
/** An edition is larger than this fraction of the movie, even at a lower resolution. */
const MIN_EDITION_RATIO = 0.1;

const MIN_FEATURE_BYTES = 500 * 2 ** 20;

const buildMovieKey = ({ title = '', year }: ParseResult) => `${getTitleKey(title)}|${year}`;

/** By title and year, the largest file that is named after the movie, or else the largest of all. */
const findMainMovies = memoizeSummary((siblings) => {
  const movies = siblings.filter(({ parsedName }) => parsedName.kind === 'movie' && !parsedName.extra);
  const bySize = movies.toSorted(
    (left, right) =>
      Number(isNamedAfterMovie(left)) - Number(isNamedAfterMovie(right)) || left.size - right.size,
  );
  return new Map(bySize.map((sibling) => [buildMovieKey(sibling.parsedName), sibling]));
});

/** A DVD splits each title set into files of 1 GiB. */
const getTitleSetName = (name: string) => TITLE_SET_PART.exec(name)?.[1] ?? getStem(name);

const measureTitleSets = memoizeSummary((siblings) => {
  const sizes = new Map<string, number>();
  for (const { name, size } of siblings)
    sizes.set(getTitleSetName(name), (sizes.get(getTitleSetName(name)) ?? 0) + size);
  const maxSize = Math.max(...sizes.values());
  const longTitles = sizes.values().filter((size) => size >= MIN_CUT_RATIO * maxSize);
  return { sizes, maxSize, longTitleCount: longTitles.toArray().length };
});

const toExtra = (movie: ParseResult, name: string): ParseResult =>
  omitUndefined({ ...movie, part: undefined, edition: undefined, extra: { type: 'other', name } });

/** The largest title of a ripped disc is the movie, and the much smaller ones are its extras. */
export const matchDiscTitle: VideoRule = (video) => {
  const { stem, extension } = video;
  if (!DISC_TITLE.test(stem) || extension === 'mts') return undefined;
  const { category, titledParents } = video.parents;
  const [directory] = titledParents;
  // The position of a title on a disc is not an episode number.
  if (category === 'shows' && !/s\d+e\d+/i.test(stem)) return { ...video.parsedName, certainty: 'guess' };
  const movie =
    directory?.year === undefined && category !== 'movies' ? video.parsedName : video.parseRenamed('movie');
  const hasOwnYear = video.parsedName.year !== undefined && video.parsedName.year !== movie.year;
  if (movie.kind !== 'movie' || movie.certainty === 'guess' || hasOwnYear || !directory) return undefined;
  const { sizes, maxSize, longTitleCount } = measureTitleSets(video.siblings);
  // A disc of a series has several titles of one length.
  if (longTitleCount > 2 && category !== 'movies') return { ...movie, certainty: 'guess' };
  const size = sizes.get(getTitleSetName(`${stem}.${extension}`)) ?? video.size;
  if (size < MIN_CUT_RATIO * maxSize) return toExtra(movie, stem);
  const part = TITLE_SET_PART.exec(stem)?.[2];
  return part && size > video.size ? { ...movie, part: Number(part) } : movie;
};

/** `Movie (1982)/Building the Set` took its title from the directory, but another file is the movie. */
export const matchUnmarkedExtra: VideoRule = (video) => {
  const { parsedName, stem, size } = video;
  const { kind, title, year, edition, resolution, part, certainty } = parsedName;
  if (kind !== 'movie' || certainty === 'guess' || year === undefined || part) return undefined;
  const hasYear = stem.includes(String(year));
  if ((hasYear && (!edition || resolution)) || stem === title || stem === stem.toLowerCase())
    return undefined;
  const main = findMainMovies(video.siblings).get(buildMovieKey(parsedName));
  if (!main || getStem(main.name) === stem) return undefined;
  const file = video.parseText(stem);
  if (file.isRelease || file.edition) return undefined;
  if (hasYear)
    return edition && size < MIN_EDITION_RATIO * main.size ? toExtra(parsedName, edition) : undefined;
  if (hasGenericName(file) || isSameTitle(file.title, title)) return undefined;
  const isFeatureLength = size > Math.max(MIN_FEATURE_BYTES, main.size / 2);
  // `Movie (1979)/Sequel`
  if (isFeatureLength && isNamedAfterMovie(main)) return { kind, title: file.title, certainty: 'guess' };
  const isMovieKnown = size < main.size / 2 || isNamedAfterMovie(main);
  return isMovieKnown ? toExtra(parsedName, formatExtraName(stem)) : undefined;
};

const isNamedAfterMovie = ({ name, parsedName }: Sibling): boolean =>
  name.includes(String(parsedName.year)) || isSameTitle(getStem(name), parsedName.title);

const isCameraDirectory = memoizeSummary((siblings) => {
  const cameraFiles = siblings.filter(
    ({ name, parsedName }) =>
      parsedName.certainty === 'guess' &&
      isDeviceName(addFormatFlags(parseName(getStem(name), {}), getExtension(name))),
  );
  return cameraFiles.length * 2 > siblings.length;
});

/** `Lisbon 2014.mp4` among files from a camera is a home video. */
export const matchHomeVideo: VideoRule = (video) => {
  const { parsedName, stem, extension } = video;
  if (parsedName.kind !== 'movie' || parsedName.certainty === 'guess' || !CAMERA_EXTENSIONS.has(extension))
    return undefined;
  if (/\(\d{4}\)/.test(stem) || parsedName.resolution || !isCameraDirectory(video.siblings)) return undefined;
  return video.parseText(stem).isRelease ? undefined : { ...parsedName, certainty: 'guess' };
};
