import { CAMERA_EXTENSIONS, DEVICE_PREFIXES, PERSONAL_EVENTS } from './keywords/home-video.js';
import type { ParsedName } from './name.js';
import { isReleaseTag } from './tags.js';
import type { Token } from './tokens.js';

/** A parsed file name, with flags derived from its extension. */
export interface VideoFile extends ParsedName {
  isCameraFormat: boolean;
  /** Cameras write this format, and releases do not use it. */
  isCameraOnly: boolean;
  /** Matroska, which releases use and consumer devices do not. */
  isReleaseFormat: boolean;
}

/** Mutates and returns `parsed`. */
export function addFormatFlags(parsed: ParsedName, extension: string): VideoFile {
  const isCameraFormat = CAMERA_EXTENSIONS.has(extension);
  const tags = parsed.name.tokens.filter(isReleaseTag);
  // Video editors also export names like `Name 1080p.mp4`, so a resolution alone is not a release tag.
  const isExport =
    isCameraFormat &&
    tags.length > 0 &&
    tags.every(({ tag, isBracketed }) => tag?.resolution && !isBracketed);
  const isRelease = parsed.isRelease && !(isExport && !parsed.name.text.startsWith('['));
  // Object.assign, because V8 is several times slower at adding properties after a spread.
  return Object.assign(parsed, {
    isRelease,
    isCameraFormat,
    isCameraOnly: isCameraFormat && extension !== 'mp4',
    isReleaseFormat: extension === 'mkv',
  });
}

/** `C0001`, `P1010023`, `M2U00012`, `2019_0704_153012` */
const CAMERA_COUNTER = /^(?:C\d{4}$|[PS]\d{7}$|M2U\d{5}|\d{4}_\d{4}_\d{6})/i;

/** Matches device-generated names: `IMG_1234`, `Screen Recording 2020-01-02 at 10.11.12`. */
export function isDeviceName(parsed: ParsedName): boolean {
  const { date, year, notation, isRelease, hasBracketedYear } = parsed;
  const { tokens } = parsed.name;
  if (hasBracketedYear || notation === 'marked' || (isRelease && (year ?? date) !== undefined)) return false;
  if ((date !== undefined && tokens.some(isTimeOfDay)) || CAMERA_COUNTER.test(parsed.name.text)) return true;
  const numberIndex = tokens.findIndex((token) => token.isNumber);
  const prefix = tokens.slice(0, Math.max(numberIndex, 0)).map(({ word }) => word);
  return DEVICE_PREFIXES.has(prefix.join(''));
}

function isTimeOfDay({ previous, digitCount, next }: Token): boolean {
  const followsDate =
    previous.digitCount === 8 || (previous.digitCount === 2 && previous.previous.digitCount === 2);
  const isTime =
    digitCount === 6 ||
    digitCount === 9 ||
    (digitCount > 0 && digitCount < 3 && next.digitCount === 2 && next.next.digitCount === 2);
  return isTime && (followsDate || previous.word === 'at');
}

/** Matches `Summer 2019` and `Emma's birthday`, unless the name follows release or library conventions. */
export function isEventName({ name, afterTitle, isRelease, hasBracketedYear }: ParsedName): boolean {
  const [first = name.end] = name.tokens;
  const isSceneStyle = first.next.separator === '.';
  if (isRelease || isSceneStyle || first.word === 'the') return false;
  // `Our Wedding (2009)`
  if (hasBracketedYear)
    return first.word === 'our' && first.next.next === afterTitle && PERSONAL_EVENTS.has(first.next.word);
  return PERSONAL_EVENTS.has(first.word) || PERSONAL_EVENTS.has(afterTitle.previous.word);
}

/** Matches a random alphanumeric string: `a8f3k2`, `qTZvk40r8B2mLp9`. */
export function isObfuscated({ name: { text, tokens } }: ParsedName): boolean {
  if (!/^[a-zA-Z\d]{6,}$/.test(text)) return false;
  const isAlphanumericMix = tokens.length > 4 && (text.length > 6 || text === text.toLowerCase());
  return isAlphanumericMix || text.length >= 24 || (text.match(/[a-z][A-Z]/g) ?? []).length * 4 > text.length;
}
