import type { FileType } from '../contracts/properties.js';
import { getNameKey } from './keys.js';

/** Version 0.1.0 has only these, and discards a host record whose `files` has any other. */
const ORIGINAL_EXTENSIONS: [FileType, string][] = [
  ['video', '3g2 3gp asf avi divx dvr-ms f4v flv iso m2t m2ts m2v m4v mk3d mkv mov mp4 mpeg mpg mts mxf'],
  ['video', 'ogm ogv qt rm rmvb ts vob webm wmv wtv xvid'],
  ['audio', 'aac ac3 aif aifc aiff alac amr ape dff dsf dts flac m4a m4b mka mp2 mp3 mpc oga ogg opus'],
  ['audio', 'spx tak tta wav wma wv'],
  ['subtitle', 'ass dfxp idx lrc mks sami smi srt ssa sub sup ttml vtt'],
  ['artwork', 'avif bmp gif jpeg jpg png tbn webp'],
  ['nfo', 'nfo'],
];

const ADDED_EXTENSIONS: [FileType, string][] = [
  ['video', 'strm'],
  ['audio', 'dtshd eac3 ec3 thd truehd'],
  ['subtitle', 'elrc'],
  ['cue', 'cue'],
  ['companion', 'edl otf ttc ttf vprj'],
];

const mapExtensions = (table: [FileType, string][]) =>
  new Map(table.flatMap(([type, extensions]) => extensions.split(' ').map((extension) => [extension, type])));
const ORIGINAL_TYPE_BY_EXTENSION = mapExtensions(ORIGINAL_EXTENSIONS);
const TYPE_BY_EXTENSION = mapExtensions([...ORIGINAL_EXTENSIONS, ...ADDED_EXTENSIONS]);

export const SIDECAR_TYPES: readonly FileType[] = ['subtitle', 'artwork', 'nfo', 'cue', 'companion'];

/** Matches the end of a chapter file's name. */
export const CHAPTERS_SUFFIX = /(?:^|(?<=\/)|[ ._-])chapters?\.(?:xml|txt)$/i;
const INFO_JSON_SUFFIX = /(?<=[^/])\.info\.json$/i;
const DISC_DIRECTORY = /(?:^|\/)(?:VIDEO_TS|AUDIO_TS|HVDVD_TS|BDMV)\//i;
const EXTENSION = /(?<=[^/])\.[a-z\d][a-z\d-]{0,7}$/iy;

/** Returns undefined if `path` is not a media file or sidecar. */
export function getFileType(path: string): FileType | undefined {
  if (path.includes('/') && DISC_DIRECTORY.test(path)) return 'disc';
  const type = TYPE_BY_EXTENSION.get(getExtension(path));
  return (
    type ??
    (CHAPTERS_SUFFIX.test(path) ? 'companion' : isInfoJson(path) || isPlexMatch(path) ? 'nfo' : undefined)
  );
}

/** The metadata that yt-dlp writes beside a video. It is evidence, as an NFO file is, but is not listed. */
export const isInfoJson = (path: string) => INFO_JSON_SUFFIX.test(path);

/** Plex's description of a series directory. It is evidence, as `tvshow.nfo` is, but is not listed. */
export const isPlexMatch = (path: string) => path === '.plexmatch' || path.endsWith('/.plexmatch');

/** Such a file is a companion only if it has the stem of a media file beside it, which its path does not tell. */
export const isPlainText = (path: string) => getExtension(path) === 'txt';

/** A `.strm` file holds only a URL, so it is a video for media servers, and not for players or ffmpeg. */
export const isStreamLink = (path: string) => getExtension(path) === 'strm';

/** Returns true if version 0.1.0 recognizes `path` as a media file or sidecar. */
export const hasOriginalFileType = (path: string) =>
  DISC_DIRECTORY.test(path) || ORIGINAL_TYPE_BY_EXTENSION.has(getExtension(path));

export const isSidecar = (type: FileType) => SIDECAR_TYPES.includes(type);

/** Returns the extension in lowercase without the dot, or an empty string if there is none. */
export function getExtension(path: string): string {
  return path.slice(getStem(path).length + 1).toLowerCase();
}

/** Returns `fileName` without its extension. */
export function getStem(fileName: string): string {
  const dotIndex = fileName.lastIndexOf('.');
  EXTENSION.lastIndex = dotIndex;
  return dotIndex > 0 && EXTENSION.test(fileName) ? fileName.slice(0, dotIndex) : fileName;
}

/** Returns the key that is compared with the `stem` of a sidecar's owner candidate. */
export function getStemKey(fileName: string): string {
  if (isPlexMatch(fileName)) return 'tvshow';
  return getNameKey(getStem(fileName.replace(INFO_JSON_SUFFIX, '.json')));
}
