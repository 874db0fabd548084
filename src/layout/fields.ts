import type { Properties } from '../contracts/properties.js';
import { getSeasonNumber } from '../model/item.js';
import { getTitleKey } from '../parser/keys.js';
import { KIND_LAYOUTS, TEMPLATE_FIELDS, type TemplateField } from './kinds.js';
import type { Conventions } from './presets.js';
import { sanitizeText, truncateToBytes } from './safe-name.js';

export type FieldValues = Partial<Record<TemplateField, string>>;

/** Every preset formats a longer list as a range, to leave room in the file name for the title. */
const MAX_LISTED_EPISODES = 12;

/** Truncates each free-text field to `maxTextBytes`, to leave room for the year and numbers after it. */
export function getFieldValues(
  properties: Properties,
  conventions: Conventions,
  maxTextBytes: number,
): FieldValues {
  const { kind, ids = {} } = properties;
  const formatText = (value: string | undefined) =>
    value ? truncateToBytes(sanitizeText(value).trim(), maxTextBytes).trim() : '';
  const { initialField, providers } = KIND_LAYOUTS[kind];
  const names = {
    title: formatText(properties.title) || 'Untitled',
    artist: formatText(properties.artist) || 'Unknown Artist',
    author: formatText(properties.author) || 'Unknown Author',
    channel: formatText(properties.channel) || 'Unknown Channel',
    competition: formatText(properties.competition) || 'Unknown Competition',
  };
  const country = formatText(properties.country);
  const provider = providers.find((name) => formatText(ids[name]));
  const hasDateField = (TEMPLATE_FIELDS[kind] as readonly TemplateField[]).includes('date');
  const date = hasDateField ? formatText(properties.date) : '';
  return {
    ...names,
    title: country ? `${names.title} (${country})` : names.title,
    year: properties.year?.toString() ?? date.slice(0, 4),
    date,
    initial: getInitial(names[initialField]),
    id: provider ? conventions.formatId(provider, formatText(ids[provider])) : formatText(properties.videoId),
    imdb: formatText(ids.imdb),
    tmdb: formatText(ids.tmdb),
    tvdb: formatText(ids.tvdb),
    edition: formatText(properties.edition),
    resolution: formatText(properties.resolution),
    season: padNumber(getSeasonNumber(properties)),
    episode: formatEpisode(properties, conventions),
    'episode-title': formatText(properties.episodeTitle),
    genre: formatText(properties.genre),
    collection: formatText(properties.collection),
    album: formatText(properties.album) || 'Unknown Album',
    disc: properties.track === undefined ? undefined : properties.disc?.toString(),
    track: formatTrack(properties),
    chapter: formatText(properties.chapter),
  };
}

export function padNumber(number: number | undefined): string | undefined {
  return number?.toString().padStart(2, '0');
}

function formatTrack({ side, track }: Properties): string | undefined {
  return side ? `${sanitizeText(side)}${track ?? ''}` : padNumber(track);
}

function formatEpisode(properties: Properties, { usesEpisodeRanges }: Conventions): string | undefined {
  const { season, date, absolute = [], episodes = absolute } = properties;
  if (date && (season === undefined || episodes.length === 0)) return sanitizeText(date);
  const prefix = `S${padNumber(season ?? 1)}`;
  const [first] = episodes;
  if (first === undefined) return season === undefined ? undefined : prefix;
  const labels = episodes.map((episode) => `E${padNumber(episode)}`);
  const isConsecutive = episodes.length > 1 && episodes.every((episode, index) => episode === first + index);
  const isRange = (usesEpisodeRanges && isConsecutive) || episodes.length > MAX_LISTED_EPISODES;
  return prefix + (isRange ? `${labels[0]}-${labels.at(-1)}` : labels.join(''));
}

function getInitial(name: string): string {
  return /^\p{L}/u.exec(getTitleKey(name))?.[0].toUpperCase() ?? '#';
}
