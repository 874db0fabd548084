import { getFileType } from './file-type.js';

/** What rsync, Plex, browsers and file managers append to the name of a file while they write it. */
const TEMPORARY_SUFFIX = /\.(?:part|partial|filepart|crdownload|download|tmp|!qb|\d+)$/i;
const RSYNC_NAME = /^\.(.+)\.\w{6}$/;

/** Returns true if `name` is that of a video or audio file, or a temporary name for one. */
export function isMediaName(name: string): boolean {
  // macOS stores the attributes of a file in `._NAME`.
  if (name.startsWith('._')) return false;
  const type =
    getFileType(name) ?? getFileType(RSYNC_NAME.exec(name)?.[1] ?? name.replace(TEMPORARY_SUFFIX, ''));
  return type === 'video' || type === 'audio';
}
