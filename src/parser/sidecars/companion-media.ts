// Audio and video files that belong to a movie or series: external audio, theme music and theme videos.
import { getExtension, getStem } from '../file-type.js';
import type { OwnerCandidate } from './candidate.js';
import { listStreamOwners } from './streams.js';

const THEME_MUSIC_PATH = /(?:^|\/)(?:theme(?:[ -]?(?:\d{1,2}|song|music))?\.\w+|theme[ _-]?music\/[^/]+)$/i;
const THEME_VIDEO_PATH = /(?:^|\/)backdrops\/[^/]+$/i;
const SOUNDTRACK_EXTENSIONS = new Set(['ac3', 'dts', 'dtshd', 'eac3', 'ec3', 'mka', 'thd', 'truehd']);

export const isThemeMusic = (path: string) => THEME_MUSIC_PATH.test(path);
export const isThemeVideo = (path: string) => THEME_VIDEO_PATH.test(path);

/** Returns true for a format that is made for video, and rarely holds music. */
export const hasSoundtrackFormat = (path: string) => SOUNDTRACK_EXTENSIONS.has(getExtension(path));

export const startsWithTrackNumber = (fileName: string) =>
  /^(?:\d{1,3}|[A-H]\d{1,2})[ ._-]+\S.*\./.test(fileName);

/** `directories` is ordered innermost first. */
export function listAudioOwners(fileName: string, directories: string[]): Iterable<OwnerCandidate> {
  const name = getStem(fileName);
  if (isThemeMusic(fileName)) return [{ levelsUp: 0, role: { type: 'theme', scope: 'work' } }];
  if (isThemeMusic(`${directories[0]}/${fileName}`))
    return [{ levelsUp: 1, role: { type: 'theme', scope: 'work', name } }];
  const mayBeMusic = !hasSoundtrackFormat(fileName) || startsWithTrackNumber(fileName);
  return listStreamOwners({ type: 'audio', name, directories, mayBeMusic });
}

export function listVideoOwners(fileName: string, [directory]: string[]): OwnerCandidate[] {
  if (!isThemeVideo(`${directory}/${fileName}`)) return [];
  return [{ levelsUp: 1, role: { type: 'theme-video', scope: 'work', name: getStem(fileName) } }];
}
