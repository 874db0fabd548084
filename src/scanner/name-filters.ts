// Decides from a name alone whether to scan a file or directory.
import { isPlexMatch } from '../parser/file-type.js';
import type { BytePath } from '../util/byte-path.js';

/** Thumbnail, trash and snapshot directories of NAS devices and desktops, apart from hidden ones. */
const SYSTEM_NAMES = new Set([
  '@eadir',
  '@recycle',
  '@recently-snapshot',
  '@__thumb',
  '@tmp',
  '#recycle',
  '#snapshot',
  '~snapshot',
  '$recycle.bin',
  'recycler',
  'system volume information',
  'network trash folder',
  'lost+found',
  '__macosx',
]);

/** A leading dot, but not an ellipsis as in "...And Justice for All". */
const HIDDEN_NAME_PATTERN = /^\.(?!\.\.)/;
const TEMPORARY_FILE_PATTERN = /\.(?:part|partial|!qb|!ut|!bt|bc!|crdownload|download|filepart|tmp|temp)$/i;
const TEMPORARY_DIRECTORY_PATTERN = /^(?:_UNPACK_|_FAILED_|__ADMIN__$|_unpack$)/;
/** Download markers: the control files that aria2, axel and lftp keep beside an incomplete download. */
export const MARKER_SUFFIXES = ['.aria2', '.st', '.lftp-pget-status'];

export const isHiddenOrSystemName = (name: BytePath) =>
  (HIDDEN_NAME_PATTERN.test(name) && !isPlexMatch(name)) || SYSTEM_NAMES.has(name.toLowerCase());

export const isIgnoreFileName = (name: BytePath) => /^\.(?:ignore|nomedia|plexignore)$/i.test(name);

export const isTemporaryName = (name: BytePath, isDirectory: boolean) =>
  (isDirectory ? TEMPORARY_DIRECTORY_PATTERN : TEMPORARY_FILE_PATTERN).test(name);

/** If `name` is a download marker, returns the name of the incomplete file or directory. */
export function getMarkerTarget(name: BytePath): BytePath | undefined {
  const suffix = MARKER_SUFFIXES.find((candidate) => name.endsWith(candidate));
  return suffix === undefined ? undefined : (name.slice(0, -suffix.length) as BytePath);
}
