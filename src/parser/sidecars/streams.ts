// Finds the owners of subtitles and external audio, which are named and nested in the same ways.
import type { SidecarRole, SubtitleLabels } from '../../model/sidecar-role.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { getNameKey } from '../keys.js';
import { canBelongTo, createSubjectCandidate, getDirectorySeason, type OwnerCandidate } from './candidate.js';
import {
  isLabel,
  type LabeledName,
  parseLabels,
  splitAtFreeText,
  splitLabels,
  splitWords,
} from './labels.js';

export interface StreamFile {
  type: 'subtitle' | 'audio';
  /** Without its extension. */
  name: string;
  /** Innermost first. */
  directories: string[];
  /** Its format is also used for music, so only a matching name or an audio directory attaches it. */
  mayBeMusic?: boolean;
}

const STREAM_DIRECTORY_WORDS = new Set(
  `sub subs subtitle subtitles vobsub vobsubs sous titres untertitel subtitulos subtítulos legendas sottotitoli
   napisy titulky ondertitels captions srt ass lyrics субтитры сабы субтитри 字幕 자막
   audio audios sound sounds track tracks dub dubs voice voices озвучка озвучки звук аудио дорожки 音轨
   external`.split(/\s+/),
);
const SUBTITLE_DIRECTORY = /^(?:subs?|subtitles?|vobsubs?|sous-titres|untertitel|subt[ií]tulos|legendas)$/i;
const MAX_LEVELS_UP = 3;
/** Words that the files of any work may have in their names. */
const GENERIC_WORDS = /\b(?:s\d+e\d+|\d+x\d+|(?:episode|ep?|part|cd|dis[ck]|track|title)[ ._]?\d+)\b/gi;

const isDirectoryWord = (word: string) => STREAM_DIRECTORY_WORDS.has(getNameKey(word));

/** Matches `Subs`, `English` and `RUS Sound [Studio]`, but not `Sound of Metal`. */
function isStreamDirectory(directory: string): boolean {
  const words = splitWords(directory.replace(/\[[^[\]]*\]|\([^()]*\)/g, ' '));
  const isKnown = (word: string) => isDirectoryWord(word) || (isLabel(word) && !/^\d/.test(word));
  return words.length > 0 && words.every(isKnown);
}

const hasDirectoryWord = (directory: string) => splitWords(directory).some(isDirectoryWord);

/** Returns true if `name` has a title and a number, so that an equal stem nearby is no coincidence. */
function isDistinctiveName(name: string): boolean {
  return /\d/.test(name) && /\p{L}{2}/u.test(name.replace(GENERIC_WORDS, ''));
}

/** Returns the levels at which the video may be, nearest first. */
function listLevels({ name, directories, mayBeMusic }: StreamFile): number[] {
  const levels = directories.slice(0, MAX_LEVELS_UP).flatMap((directory, index) => {
    const isForStreams = isStreamDirectory(directory) || hasDirectoryWord(directory);
    // Such a directory is usually named after a release group.
    const isUnknown = () =>
      index === 0 && !mayBeMusic && isDistinctiveName(name) && getDirectorySeason(directory) === undefined;
    return isForStreams || isUnknown() ? [index + 1] : [];
  });
  return [0, ...levels];
}

/** Combines the labels of the name with those of the directories between the file and its video. */
function createRole(file: StreamFile, levelsUp: number, name?: Omit<LabeledName, 'stem'>): SidecarRole {
  const words = file.directories
    .slice(0, levelsUp)
    .filter((directory) => !/\d/.test(directory.replace('419', '')) || hasDirectoryWord(directory))
    .flatMap((directory) => (isLabel(directory) ? directory : splitWords(directory)))
    .filter((word) => !isDirectoryWord(word));
  const inherited = parseLabels(words.filter(isLabel));
  const {
    language = inherited.language,
    flags = inherited.flags,
    track,
  }: SubtitleLabels = name?.labels ?? {};
  if (file.type === 'subtitle')
    return omitUndefined({ type: 'subtitle', scope: 'file', language, flags, track });
  const title = name?.title || words.filter((word) => !isLabel(word)).join(' ') || undefined;
  return omitUndefined({ type: 'audio', scope: 'file', language, flags, title });
}

/** A directory such as `English` or `Dub` may contain videos too, but `Subs` does not. */
function listNearbyLevels(directories: string[], outerLevel: number | undefined): number[] {
  if (outerLevel === undefined) return [0];
  return SUBTITLE_DIRECTORY.test(directories[outerLevel - 1] ?? '') ? [outerLevel] : [0, outerLevel];
}

export function* listStreamOwners(file: StreamFile): Generator<OwnerCandidate> {
  const { name, directories, mayBeMusic } = file;
  const splits = splitLabels(name);
  function* listStemCandidates(levelsUp: number, names: LabeledName[]): Generator<OwnerCandidate> {
    for (const split of names)
      if (split.stem)
        yield { levelsUp, stem: getNameKey(split.stem), role: createRole(file, levelsUp, split) };
  }
  yield* listStemCandidates(0, splits);
  const levels = listLevels(file);
  for (const levelsUp of levels.slice(1)) yield* listStemCandidates(levelsUp, splits);

  // In `Subs/<video>/English.srt`, the directory names the video.
  const shortest = splits.at(-1);
  const [directory = ''] = directories;
  const isInNamedDirectory = levels.includes(2) && !isStreamDirectory(directory);
  const createDirectoryRole = () => createRole({ ...file, directories: directories.slice(1) }, 1, shortest);
  if (isInNamedDirectory) yield { levelsUp: 2, stem: getNameKey(directory), role: createDirectoryRole() };
  if (shortest?.stem === '' && isDistinctiveName(directory))
    yield { levelsUp: 1, stem: getNameKey(directory), role: createRole(file, 0, shortest) };
  const freeTextSplits = splitAtFreeText(name);
  for (const levelsUp of levels) yield* listStemCandidates(levelsUp, freeTextSplits);

  const hasOnlyLabels = shortest?.stem === '';
  const outerLevel = levels.findLast((level) => isStreamDirectory(directories[level - 1] ?? ''));
  if (mayBeMusic && !hasOnlyLabels && outerLevel === undefined) return;
  const nearbyLevels = listNearbyLevels(directories, outerLevel);
  // The 2 in `2_English` is a stream index, not an episode number.
  const subject = /^\d+_/.test(name) && hasOnlyLabels ? undefined : splits.findLast(hasSubject);
  for (const levelsUp of nearbyLevels) {
    if (subject) yield createSubjectCandidate(levelsUp, subject.stem, createRole(file, levelsUp, subject));
    if (isInNamedDirectory && levelsUp > 0)
      yield createSubjectCandidate(levelsUp, directory, createDirectoryRole());
  }

  if (mayBeMusic && !hasOnlyLabels) return;
  for (const levelsUp of nearbyLevels) {
    const names = [name, ...directories.slice(0, levelsUp)];
    if (!names.every((text) => canBelongTo(directories[levelsUp], text))) continue;
    const title = /\d/.test(shortest?.stem ?? '') ? undefined : shortest?.stem;
    yield { levelsUp, role: createRole(file, levelsUp, { labels: shortest?.labels ?? {}, title }) };
  }
}

const hasSubject = ({ stem, labels }: LabeledName) => stem !== '' && labels.track === undefined;
