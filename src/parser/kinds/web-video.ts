import { getTitleKey } from '../keys.js';
import type { ParseResult } from '../parse-result.js';
import {
  isSeriesEpisode,
  type KindInput,
  normalizeSpaces,
  splitAtDate,
  splitFields,
  trimSeparators,
} from './names.js';

/** yt-dlp's default: `Title [id]`. Other sites than YouTube mostly have numeric ids. */
const BRACKETED_ID = / ?\[(?:youtube[- ])?([\w-]{11}|v?\d{7,19}|BV\w{10})\](?:\.f\d+)?/g;
/** youtube-dl's `Title-id`, and TubeArchivist's `id` and `date_id_Title`. */
const BARE_ID = /(?<=^\d{8}_)([\w-]{11})_|(?:^|-| - )([\w-]{11})$|\(([\w-]{11})\)$/g;
const RELEASE_WORD = /\d{3,4}(?:[pi]|x\d{3})|[xh]26[45]|rip|web|dvd|hdtv|bluray|xvid|hevc|subs/i;
const CHANNEL_ID = / ?[[(]?\bUC[\w-]{22}[\])]?/;
/** ytdl-sub and Pinchflat: the season is the year, and the episode is the month, the day and an index. */
const DATE_AS_EPISODE = /\bs((?:19|20)\d\d)\.?e(\d\d)(\d\d)(?:\d\d)?\b/i;
const SEASON_DIRECTORY = /^(?:season \d+|\d{4})$/i;

/** A random id changes between capitals, small letters and digits more often than a word does. */
function isRandomId(text: string): boolean {
  const runCount = text.match(/[A-Z][a-z]{2,}|[A-Z]+|[a-z]+|\d+/g)?.length ?? 0;
  const hasBothCases = /[a-z]/.test(text) && /[A-Z]/.test(text);
  return runCount >= (hasBothCases ? 4 : 6) && !RELEASE_WORD.test(text);
}

/** Outside a directory of web videos, an id must be random or a long number, and not a release group. */
export function extractVideoId(stem: string, isExpected: boolean): { text: string; videoId?: string } {
  const mayHaveBareId =
    isExpected || (stem.at(-12) === '-' && !RELEASE_WORD.test(stem) && stem.includes(' '));
  if (!mayHaveBareId && !stem.includes('[')) return { text: stem };
  for (const match of stem.matchAll(BRACKETED_ID)) {
    const [text, videoId = ''] = match;
    if (isRandomId(videoId) || /^v?\d{9,}$/.test(videoId) || (isExpected && !RELEASE_WORD.test(videoId)))
      return { text: stem.replace(text, ''), videoId };
  }
  for (const [text, ...groups] of mayHaveBareId ? stem.matchAll(BARE_ID) : []) {
    const videoId = groups.find(Boolean) ?? '';
    if (isRandomId(videoId)) return { text: stem.replace(text, ''), videoId };
  }
  return { text: stem };
}

export function parseWebVideo(input: KindInput): ParseResult | undefined {
  const { category, directories } = input.location;
  const isExpected = category === 'web-videos';
  const { text, videoId } = extractVideoId(input.stem, isExpected);
  if (!isExpected && (!videoId || category === 'movies' || isSeriesEpisode(input))) return undefined;

  const names = directories.filter((name) => !SEASON_DIRECTORY.test(name));
  // A series may be named like a video site.
  if (names.length === 0 && isSeriesEpisode(input)) return undefined;
  // Below the category, playlists are inside the channel. Elsewhere only the parent can be the channel.
  const directory = (isExpected ? names : names.toReversed()).find(
    (name) => !videoId || !name.replace(CHANNEL_ID, '').includes(videoId),
  );
  const directoryChannel = directory && normalizeSpaces(directory.replace(CHANNEL_ID, '').replace(/^@/, ''));
  const { title, date, channel: nameChannel } = parseName(normalizeSpaces(text), directoryChannel);
  const channel =
    (isExpected ? directoryChannel || nameChannel : nameChannel || directoryChannel) || undefined;
  const isKnown = title && (channel || (isExpected && videoId));
  const certainty = isKnown ? (channel && videoId ? 'confident' : 'likely') : 'guess';
  return { kind: 'web-video', title: title || input.stem, channel, date, videoId, certainty };
}

/** Parses `[Channel - ][Date - ]Title` and `Title (Date)`. Any other date is part of the title. */
function parseName(name: string, channel = ''): { title: string; date?: string; channel?: string } {
  const text = name.replace(DATE_AS_EPISODE, '$1-$2-$3');
  const { before = '', date, after = '' } = splitAtDate(text) ?? {};
  const [prefix, ...otherPrefixes] = splitFields(before);
  const rest = trimSeparators(after.replace(/^[\])]/, ''));
  if (date && rest && !trimSeparators(before)) return { title: removeChannel(rest, channel), date };
  if (date && rest && / - $/.test(before) && otherPrefixes.length === 0)
    return { title: rest, date, channel: prefix };
  if (date && !rest && /(?:[([]| - )$/.test(before))
    return { title: removeChannel(trimSeparators(before), channel), date };
  return { title: removeChannel(text, channel) };
}

function removeChannel(title: string, channel: string): string {
  const [first = '', ...others] = splitFields(title);
  return others.length > 0 && getTitleKey(first) === getTitleKey(channel) ? others.join(' - ') : title;
}
