import type { SourceHint } from '../../contracts/config-choices.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import type { ParseResult } from '../parse-result.js';
import { parseCanonicalPath } from './canonical-path.js';
import { addEpisodeExtra, parseClip } from './clips.js';
import { getDirectoryContext } from './directories.js';
import { parseDiscPath } from './discs.js';
import { parseEpisode } from './episode.js';
import { parseExtra } from './extras.js';
import { addFormatFlags, isDeviceName } from './home-video.js';
import { parseMovie } from './movie.js';
import { parseName } from './name.js';
import { type PathComponents, splitPath } from './path.js';
import { parseRecording } from './recordings.js';
import { isSample, isSampleDirectory } from './samples.js';

/** Parses the path of a video file. Pure, and never throws. */
export function parseVideoPath(path: string, hint?: SourceHint): ParseResult {
  const components = splitPath(path);
  const result =
    parseDiscPath(components, hint) ??
    parseCanonicalPath(components, hint) ??
    parseRecording(components, hint) ??
    parseUnstructuredPath(components, hint);
  const title = (result.title ?? components.stem.trim()).normalize('NFC') || undefined;
  return omitUndefined({ ...result, title });
}

function parseUnstructuredPath(path: PathComponents, hint?: SourceHint): ParseResult {
  const { directories, stem, extension } = path;
  const isInSampleDirectory = isSampleDirectory(directories.at(-1));
  const context = getDirectoryContext(isInSampleDirectory ? directories.slice(0, -1) : directories, hint);
  const file = addFormatFlags(parseName(stem, context), extension);
  const extra =
    parseClip(file, directories, context, hint) ?? parseExtra(stem, file, directories, context, hint);
  const result = extra ?? addEpisodeExtra(parseEpisode(file, context), file) ?? parseMovie(file, context);
  const isHomeVideo = !extra && isDeviceName(file) && !context.titledParents[0]?.isRelease;
  if (isHomeVideo) result.certainty = 'guess';
  if (isInSampleDirectory || isSample(file)) result.sample = true;
  result.crc32 = file.crc32;
  return result;
}
