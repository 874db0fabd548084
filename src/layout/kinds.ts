import type { MediaKind, ProviderIds } from '../contracts/properties.js';

const WORK_FIELDS = [
  'title',
  'year',
  'initial',
  'id',
  'imdb',
  'tmdb',
  'tvdb',
  'edition',
  'resolution',
  'genre',
  'collection',
] as const;
const VIDEO_FIELDS = ['title', 'year', 'initial', 'edition', 'resolution'] as const;

/** The fields that a template can use, by media kind. */
export const TEMPLATE_FIELDS = {
  movie: WORK_FIELDS,
  episode: [...WORK_FIELDS, 'season', 'episode', 'episode-title'],
  track: ['artist', 'album', 'year', 'initial', 'disc', 'track', 'title'],
  audiobook: ['author', 'title', 'year', 'initial', 'disc', 'track', 'chapter'],
  'music-video': ['artist', ...VIDEO_FIELDS],
  'web-video': ['channel', ...VIDEO_FIELDS, 'date', 'id'],
  sport: ['competition', ...VIDEO_FIELDS, 'date'],
} as const satisfies Record<MediaKind, readonly string[]>;

export type TemplateField = (typeof TEMPLATE_FIELDS)[MediaKind][number];

interface KindLayout {
  /** The field whose first letter is `{initial}`. */
  initialField: 'title' | 'artist' | 'author' | 'channel' | 'competition';
  /** The providers of `{id}`. The one that media servers use for this kind comes first. */
  providers: (keyof ProviderIds)[];
  /** The stem of the NFO file that describes the work. */
  workNfoStem: string;
  /** An image that is named after one file is the poster or cover of the whole work. */
  sharesFileArtwork?: true;
}

export const KIND_LAYOUTS: Record<MediaKind, KindLayout> = {
  movie: {
    initialField: 'title',
    providers: ['tmdb', 'imdb', 'tvdb'],
    workNfoStem: 'movie',
    sharesFileArtwork: true,
  },
  episode: { initialField: 'title', providers: ['tvdb', 'tmdb', 'imdb'], workNfoStem: 'tvshow' },
  track: { initialField: 'artist', providers: [], workNfoStem: 'album' },
  audiobook: { initialField: 'author', providers: [], workNfoStem: 'album', sharesFileArtwork: true },
  'music-video': { initialField: 'artist', providers: [], workNfoStem: 'artist' },
  'web-video': { initialField: 'channel', providers: [], workNfoStem: 'tvshow' },
  sport: { initialField: 'competition', providers: [], workNfoStem: 'tvshow' },
};
