import type { DirectoryRule } from '../directory.js';
import { matchCollectionIndex, matchLeadingYears } from './collections.js';
import { VideoContext, type VideoRule } from './context.js';
import { matchDiscTitle, matchHomeVideo, matchUnmarkedExtra } from './extras.js';
import { matchMovieClip, matchSeriesExtra } from './owners.js';
import { matchDatedEpisodes, matchDatedSegments, matchEpisodeParts, matchMovieParts } from './parts.js';
import {
  matchEpisodeSequence,
  matchEpisodeTitles,
  matchRestartedNumbers,
  matchRomanSequence,
  matchThreeDigitSequence,
} from './series.js';

/** Most specific first. */
const VIDEO_RULES: VideoRule[] = [
  matchDiscTitle,
  matchCollectionIndex,
  matchLeadingYears,
  matchMovieParts,
  matchEpisodeSequence,
  matchRomanSequence,
  matchThreeDigitSequence,
  matchEpisodeParts,
  matchEpisodeTitles,
  matchDatedSegments,
  matchDatedEpisodes,
  matchRestartedNumbers,
  matchSeriesExtra,
  matchUnmarkedExtra,
  matchHomeVideo,
];

const EXTRA_RULES: VideoRule[] = [matchSeriesExtra, matchMovieClip];

/** Uses the siblings of a movie or episode to resolve what its own name leaves open. */
export const applyVideoRules: DirectoryRule = (file, directory) => {
  const { kind, extra, sample } = file.parsedName;
  if (file.copy.type !== 'video' || (kind !== 'movie' && kind !== 'episode') || sample) return undefined;
  const video = new VideoContext(file, directory);
  for (const applyRule of extra ? EXTRA_RULES : VIDEO_RULES) {
    const result = applyRule(video);
    if (result) return result;
  }
  return undefined;
};
