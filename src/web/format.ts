import type { FileSummary } from '../contracts/http-responses.js';
import type { MediaKind, Properties } from '../contracts/properties.js';
import { getItemTitle } from '../model/media-kinds.js';
import { getStem } from '../parser/file-type.js';

export const KIND_LABELS: Record<MediaKind, string> = {
  movie: 'Films',
  episode: 'Shows',
  track: 'Music',
  audiobook: 'Audiobooks',
  'music-video': 'Music videos',
  'web-video': 'Web videos',
  sport: 'Sport',
};

export const formatCount = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const formatSentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

export const joinParts = (...parts: (string | number | null | undefined | false)[]) =>
  parts.filter(Boolean).join(' · ');

export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function getLanguageName(tag: string | null): string {
  try {
    return (tag && new Intl.DisplayNames(['en'], { type: 'language' }).of(tag)) || 'Subtitles';
  } catch {
    return tag ?? '';
  }
}

export const formatEpisodeRange = (episodes: number[]) =>
  [...new Set([episodes[0], episodes.at(-1)])].join('-');

/** Returns a label that distinguishes a file from the others in its movie, series or album. */
export function getFileLabel({ name, properties }: FileSummary): string {
  if (!properties || properties.discPath) return name;
  const { title, extra, episodes, date, edition, part } = properties;
  const numbering = episodes ? `Episode ${formatEpisodeRange(episodes)}` : date;
  const label = joinParts(numbering, getItemTitle(properties)) || title;
  return joinParts(extra?.name ?? label ?? getStem(name), edition, part !== undefined && `Part ${part}`);
}

const DEFAULT_HEADINGS: Record<MediaKind, string> = {
  movie: 'Versions',
  episode: 'Episodes',
  track: 'Tracks',
  audiobook: 'Chapters',
  'music-video': 'Videos',
  'web-video': 'Videos',
  sport: 'Events',
};

/** Returns the heading that a file is listed under on the page of its work. */
export function getGroupHeading({ kind, extra, season, disc }: Properties): string {
  if (extra) return 'Extras';
  if (disc) return `Disc ${disc}`;
  if (season === undefined) return DEFAULT_HEADINGS[kind];
  return season === 0 ? 'Specials' : `Season ${season}`;
}
