import type { SourceHint } from '../../contracts/config-choices.js';
import type { FileType, MediaKind } from '../../contracts/properties.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { parseAudiobook } from '../audio/audiobook.js';
import { getExtension, getStem } from '../file-type.js';
import type { ParseResult } from '../parse-result.js';
import { normalizeText } from '../values.js';
import { getLocation } from './location.js';
import { parseMusicVideo } from './music-video.js';
import { isSeriesEpisode, type KindInput } from './names.js';
import { isLessonName, isSoftwareImage } from './not-media.js';
import { parseSportEvent } from './sport.js';
import { parseWebVideo } from './web-video.js';

/** Returns undefined if the file is not of its kind. */
type KindParser = (input: KindInput) => ParseResult | undefined;

/** Tried in this order. Movies, episodes and tracks have none, because they are the fallback. */
const KIND_PARSERS: Record<MediaKind, KindParser | undefined> = {
  audiobook: parseAudiobook,
  'music-video': parseMusicVideo,
  sport: parseSportEvent,
  'web-video': parseWebVideo,
  movie: undefined,
  episode: undefined,
  track: undefined,
};

const listParsers = (fileType: FileType) =>
  (Object.keys(KIND_PARSERS) as MediaKind[]).flatMap(
    (kind) => (MEDIA_KINDS[kind].fileType === fileType && KIND_PARSERS[kind]) || [],
  );
const PARSERS_BY_FILE_TYPE = { audio: listParsers('audio'), video: listParsers('video') };

const MAX_STEM_LENGTH = 255;
/** No program names an asset like this: `Title (1995)`, `Title.1995.1080p`. */
const MOVIE_FILE_NAME = /\((?:19|20)\d\d\)|\.(?:19|20)\d\d\..*\b(?:\d{3,4}p|[xh]\.?26[45]|xvid)\b/i;

/**
 * Returns `fallback`, which is `path` parsed as a movie, an episode or a track, unless the file is of another
 * kind or is not media. `rootName` is the name of the directory that `path` is relative to.
 */
export function refineKind(
  fallback: ParseResult,
  path: string,
  hint?: SourceHint,
  rootName?: string,
): ParseResult {
  if (fallback.sample) return fallback;
  const nameStart = path.lastIndexOf('/') + 1;
  const name = path.slice(nameStart);
  const stem = getStem(name).slice(0, MAX_STEM_LENGTH);
  const input: KindInput = {
    stem: /[^ -~]/.test(stem) ? (normalizeText(stem) ?? '') : stem,
    extension: getExtension(name),
    location: getLocation(path.slice(0, nameStart), hint, rootName),
    fallback,
  };
  if (isNotMedia(input))
    return {
      kind: fallback.kind === 'track' ? 'track' : 'movie',
      title: input.stem,
      certainty: 'guess',
      isNotMedia: true,
    };
  if (fallback.discPath) return fallback;
  for (const parseKind of PARSERS_BY_FILE_TYPE[MEDIA_KINDS[fallback.kind].fileType]) {
    const result = parseKind(input);
    if (result) return omitUndefined(result);
  }
  return fallback;
}

function isNotMedia(input: KindInput): boolean {
  const { stem, extension, location, fallback } = input;
  const { category, isInProgram, isInCourse } = location;
  const isInSoftware = isInProgram || category === 'other';
  // Soundtracks are sold with games, and installed beside them.
  if (MEDIA_KINDS[fallback.kind].fileType === 'audio')
    return (
      (isInSoftware || (isInCourse && !category)) &&
      !location.directories.some((name) => /soundtrack|\bost\b/i.test(name))
    );
  if (fallback.ids || fallback.discPath || isSeriesEpisode(input)) return false;
  if (extension === 'iso' && (isInSoftware || isSoftwareImage(stem, location))) return true;
  if (isInSoftware) return !MOVIE_FILE_NAME.test(stem);
  // A movie or a series may have such words in its title, so a library of them is exempt.
  return category === undefined && (isInCourse || isLessonName(stem));
}
