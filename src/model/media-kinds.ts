import type { Correction } from '../contracts/corrections.js';
import type { MediaKind, Properties } from '../contracts/properties.js';

/** The properties whose value is free text. */
export type TextProperty =
  'title' | 'country' | 'artist' | 'album' | 'author' | 'chapter' | 'channel' | 'competition';

/** How the files of one kind form works, and which of their properties a correction can set. */
export interface MediaKindDefinition {
  fileType: 'video' | 'audio';
  /**
   * - `single`: the files of a work are versions of one video.
   * - `series`: they are different videos, each with its own thumbnail, and may be grouped in seasons.
   * - `album`: they are the parts of one recording, and share a cover.
   */
  structure: 'single' | 'series' | 'album';
  /** The property that is the title of the work. */
  workTitle: 'title' | 'album' | 'artist' | 'channel' | 'competition';
  /** Files belong to one work if these are equal. The catalog stores the key, so a change needs a migration. */
  workKey: readonly TextProperty[];
  /** The properties that all files of a work share. Without `year`, each file has its own. */
  workProperties: readonly (keyof Properties)[];
  /** The property that is the title of one file within the work, if the files have titles. */
  itemTitle?: TextProperty;
  /** Properties that distinguish the files of a work, in addition to their title and numbering. */
  itemKey: readonly ('year' | 'videoId')[];
  /** The keys of `midfs set` that apply, in addition to `kind`. */
  correctionKeys: readonly string[];
  /** A correction must leave these set. */
  requiredProperties: readonly TextProperty[];
}

const VERSION_KEYS = ['edition', 'part', 'resolution'];
const MOVIE_KEYS = ['title', 'year', ...VERSION_KEYS, 'extra', 'imdb', 'tmdb', 'tvdb'];

/** `layout/kinds.ts` has the template fields of each kind, and `parser/kinds/index.ts` its parser. */
export const MEDIA_KINDS: Record<MediaKind, MediaKindDefinition> = {
  movie: {
    fileType: 'video',
    structure: 'single',
    workTitle: 'title',
    workKey: ['title', 'country'],
    workProperties: ['title', 'year', 'country', 'ids', 'genre', 'collection'],
    itemKey: [],
    correctionKeys: MOVIE_KEYS,
    requiredProperties: ['title'],
  },
  episode: {
    fileType: 'video',
    structure: 'series',
    workTitle: 'title',
    workKey: ['title', 'country'],
    workProperties: ['title', 'year', 'country', 'ids', 'genre', 'collection'],
    itemKey: [],
    correctionKeys: [...MOVIE_KEYS, 'country', 'season', 'episode', 'date'],
    requiredProperties: ['title'],
  },
  track: {
    fileType: 'audio',
    structure: 'album',
    workTitle: 'album',
    workKey: ['artist', 'album'],
    workProperties: ['artist', 'album', 'year'],
    itemTitle: 'title',
    itemKey: [],
    correctionKeys: ['title', 'year', 'artist', 'album', 'disc', 'side', 'track'],
    requiredProperties: ['title', 'album'],
  },
  audiobook: {
    fileType: 'audio',
    structure: 'album',
    workTitle: 'title',
    workKey: ['author', 'title'],
    workProperties: ['author', 'title', 'year'],
    itemTitle: 'chapter',
    itemKey: [],
    correctionKeys: ['title', 'year', 'author', 'chapter', 'disc', 'track'],
    requiredProperties: ['title'],
  },
  'music-video': {
    fileType: 'video',
    structure: 'series',
    workTitle: 'artist',
    workKey: ['artist'],
    workProperties: ['artist'],
    itemTitle: 'title',
    itemKey: ['year'],
    correctionKeys: ['title', 'year', 'artist', ...VERSION_KEYS],
    requiredProperties: ['title', 'artist'],
  },
  'web-video': {
    fileType: 'video',
    structure: 'series',
    workTitle: 'channel',
    workKey: ['channel'],
    workProperties: ['channel'],
    itemTitle: 'title',
    itemKey: ['videoId'],
    correctionKeys: ['title', 'channel', 'date', ...VERSION_KEYS],
    requiredProperties: ['title', 'channel'],
  },
  sport: {
    fileType: 'video',
    structure: 'series',
    workTitle: 'competition',
    workKey: ['competition'],
    workProperties: ['competition'],
    itemTitle: 'title',
    itemKey: ['year'],
    correctionKeys: ['title', 'year', 'competition', 'date', ...VERSION_KEYS],
    requiredProperties: ['title', 'competition'],
  },
};

/** Returns the title of the movie, series, album, book, artist, channel or competition. */
export const getWorkTitle = (properties: Properties) => properties[MEDIA_KINDS[properties.kind].workTitle];

/** Returns the title of a file within its work. Movies and episodes have none. */
export function getItemTitle(properties: Properties): string | undefined {
  const { itemTitle } = MEDIA_KINDS[properties.kind];
  return itemTitle && properties[itemTitle];
}

/** True for the kinds that version 0.1.0 has. */
export const isOriginalKind = ({ kind }: Properties) =>
  kind === 'movie' || kind === 'episode' || kind === 'track';

/** True if the correction mentions a kind that version 0.1.0 lacks. */
export const hasAddedKind = ({ replaces, spares, properties }: Correction) =>
  ![replaces, ...spares, properties ?? replaces].every(isOriginalKind);

/** Changes the kind, and renames the properties that have an equivalent in it. */
export function convertKind(properties: Properties, kind: MediaKind): Properties {
  const { artist, album, title, author, chapter, ...others } = properties;
  if (properties.kind === 'track' && kind === 'audiobook')
    return { ...others, kind, author: artist, title: album ?? title, chapter: album && title };
  if (properties.kind === 'audiobook' && kind === 'track')
    return { ...others, kind, artist: author, album: title, title: chapter ?? title };
  return { ...properties, kind };
}
