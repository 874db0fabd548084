import { getExtension, getFileType, getStem } from '../file-type.js';

/** Longer than any real file name. Truncating to it bounds the parse time for synthetic input. */
const MAX_NAME_LENGTH = 400;
const MAX_DIRECTORY_COUNT = 12;

export interface PathComponents {
  /** The innermost parent directories, in path order. */
  directories: string[];
  fileName: string;
  /** Only a known extension is removed, because a release name without one ends in a tag or year. */
  stem: string;
  /** Lowercase, without the dot. */
  extension: string;
}

export function splitPath(path: string): PathComponents {
  const names = path.split('/').filter(Boolean);
  const directories = names.slice(-MAX_DIRECTORY_COUNT - 1).map(normalizeName);
  const fileName = directories.pop() ?? '';
  return {
    directories,
    fileName,
    stem: getFileType(fileName) ? getStem(fileName) : fileName,
    extension: getExtension(fileName),
  };
}

function normalizeName(name: string): string {
  if (name.length <= MAX_NAME_LENGTH && /^[ -~]*$/.test(name)) return name;
  return name
    .slice(0, MAX_NAME_LENGTH)
    .replace(/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\uFEFF]/gu, ' ')
    .normalize('NFC');
}
