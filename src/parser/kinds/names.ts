import type { ParseResult } from '../parse-result.js';
import { findDate } from '../video/dates.js';
import { findResolution, isReleaseTag, tokenizeWithTags } from '../video/tags.js';
import { tokenize } from '../video/tokens.js';
import type { Location } from './location.js';

/** The input of the parser of one kind. */
export interface KindInput {
  stem: string;
  extension: string;
  location: Location;
  /** The path parsed as a movie or an episode, or as a track if it is audio. */
  fallback: ParseResult;
}

/** Seasons from this number on are years. */
export const MIN_YEAR_SEASON = 1900;

/** True for `S01E02`, which no other kind uses, and false for `S2024E12`. */
export const isSeriesEpisode = ({ stem, fallback: { season = MIN_YEAR_SEASON } }: KindInput) =>
  season < MIN_YEAR_SEASON && /s\d{1,2}[ ._]?e\d|\b\d{1,2}x\d\d\b/i.test(stem);

export const normalizeSpaces = (text: string) => text.replace(/[_ ]+/g, ' ').trim();

/** Splits at each dash that has spaces around it, and omits empty fields. */
export const splitFields = (text: string) =>
  ` ${text} `.split(/ [-–—](?= )/).flatMap((field) => field.trim() || []);

/** Removes the separators and empty brackets that remain when a part of a name is cut out. */
export const trimSeparators = (text: string) =>
  splitFields(normalizeSpaces(text.replace(/\(\s*\)|\[\s*\]/g, ' ')))
    .join(' - ')
    .replace(/^[-–—.,:| ]+|(?<![-–—,:|([ ])[-–—,:|([ ]+$/g, '');

/** Returns the first date in `text`, with the text before and after it. */
export function splitAtDate(text: string): { before: string; date: string; after: string } | undefined {
  const span = findDate(tokenize(text));
  return (
    span && { before: text.slice(0, span.first.start), date: span.date, after: text.slice(span.last.end) }
  );
}

/** Splits `text` at its first release tag. */
export function splitAtTags(text: string): { title: string; tags: string; resolution?: string } {
  const name = tokenizeWithTags(text);
  const firstTag = name.tokens.find(isReleaseTag);
  const end = firstTag ? (firstTag.bracketStart ?? firstTag.start) : text.length;
  return {
    title: text.slice(0, end),
    tags: text.slice(end),
    resolution: findResolution(name, firstTag ?? name.end),
  };
}
