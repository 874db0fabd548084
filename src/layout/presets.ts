import type { Preset } from '../contracts/config-choices.js';
import type { MediaKind, ProviderIds } from '../contracts/properties.js';

/** The naming conventions of one media server. */
export interface Conventions {
  templates: Record<MediaKind, string>;
  formatId(provider: keyof ProviderIds, id: string): string;
  /** True for `S01E01-E03`, false for `S01E01E02E03`. */
  usesEpisodeRanges: boolean;
  /** True for `Trailers/`, `Featurettes/` and so on; false to put all in `defaultExtrasDirectory`. */
  groupsExtrasByType: boolean;
  defaultExtrasDirectory: string;
  /** True for `Season 01/Season01.jpg`, false for `season01-poster.jpg` in the series directory. */
  hasArtworkInSeasonDirectory: boolean;
  /** What precedes the number of an additional backdrop. */
  backdropPrefix: string;
  /** The server reads `extrafanart/` and `theme-music/`. */
  readsCompanionDirectories: boolean;
  /** The server reads at most one flag after the language of a subtitle. */
  readsOneSubtitleFlag: boolean;
  /** True to name the first trailer of a movie `<stem>-trailer`. */
  hasTrailerBesideMovie: boolean;
}

const WORK = '{title} ({year})';
const WORK_WITH_ID = `${WORK}< {id}>`;
const EPISODE = `<Season {season}>/${WORK}< - {episode}>`;
const EDITION_TAG = '< {{edition-{edition}}}>';

const DEFAULTS: Conventions = {
  templates: {
    movie: `Movies/${WORK}/${WORK}< - {edition}>`,
    episode: `Shows/${WORK}/${EPISODE}`,
    track: 'Music/{artist}/{album} ({year})/<{disc}-><{track} - >{title}',
    audiobook: `Audiobooks/{author}/${WORK}/{title}< - Disc {disc}>< - {track}>< - {chapter}>`,
    'music-video': `Music Videos/{artist}/{artist} - ${WORK}< - {edition}>`,
    'web-video': 'Web Videos/{channel}/<Season {year}>/<{date} - >{title}< - {edition}> [{id}]',
    sport: 'Sport/{competition}/<Season {year}>/{competition}< - {date}> - {title}< - {edition}>',
  },
  formatId: (provider, id) => `{${provider}-${id}}`,
  usesEpisodeRanges: true,
  groupsExtrasByType: true,
  defaultExtrasDirectory: 'Extras',
  hasArtworkInSeasonDirectory: false,
  backdropPrefix: 'backdrop',
  readsCompanionDirectories: true,
  readsOneSubtitleFlag: false,
  hasTrailerBesideMovie: false,
};

function createTemplatesWithIds(movie: string): Record<MediaKind, string> {
  return { ...DEFAULTS.templates, movie: `Movies/${movie}`, episode: `Shows/${WORK_WITH_ID}/${EPISODE}` };
}

export const CONVENTIONS: Record<Preset, Conventions> = {
  default: DEFAULTS,
  jellyfin: {
    ...DEFAULTS,
    templates: createTemplatesWithIds(`${WORK_WITH_ID}/${WORK_WITH_ID}< - {edition}>`),
    formatId: (provider, id) => `[${provider}id-${id}]`,
  },
  plex: {
    ...DEFAULTS,
    templates: createTemplatesWithIds(`${WORK_WITH_ID}${EDITION_TAG}/${WORK_WITH_ID}${EDITION_TAG}`),
    defaultExtrasDirectory: 'Other',
    hasArtworkInSeasonDirectory: true,
    backdropPrefix: 'fanart-',
    readsCompanionDirectories: false,
    readsOneSubtitleFlag: true,
  },
  kodi: {
    ...DEFAULTS,
    templates: createTemplatesWithIds(`${WORK_WITH_ID}/${WORK_WITH_ID}${EDITION_TAG}`),
    usesEpisodeRanges: false,
    groupsExtrasByType: false,
    backdropPrefix: 'fanart',
    readsCompanionDirectories: false,
    hasTrailerBesideMovie: true,
  },
};
