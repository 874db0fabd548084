import type { ProviderIds } from '../contracts/properties.js';
import { MAX_TEXT_LENGTH } from './keys.js';

/** Normalizes text from a tag or an NFO file to a single line. Returns undefined if it is blank. */
export function normalizeText(text: string | undefined): string | undefined {
  const line = text?.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  // The cut may follow a space or split a surrogate pair, and UTF-16 input may contain half of one.
  return line?.slice(0, MAX_TEXT_LENGTH).trimEnd().toWellFormed().normalize('NFC') || undefined;
}

/** Parses the year at the start of a number or date. Taggers write 0 or 0001 for an unknown year. */
export function parseYear(value: string | number | undefined): number | undefined {
  const year = /^\s*((?:1[89]|20)\d\d)/.exec(String(value))?.[1];
  return year ? Number(year) : undefined;
}

/** Parses a season, episode, disc or track number. Taggers write -1 or nothing if it is unknown. */
export function parseIndex(value: string | number | null | undefined): number | undefined {
  return /^\d{1,5}$/.test(String(value)) ? Number(value) : undefined;
}

export const isProviderId = (provider: keyof ProviderIds, id = ''): boolean =>
  (provider === 'imdb' ? /^tt\d{7,10}$/ : /^[1-9]\d{0,9}$/).test(id);
