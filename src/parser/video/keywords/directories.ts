import type { ExtraType } from '../../../contracts/properties.js';
import { createWordMap, createWordSet } from '../tokens.js';

/** Generic directory names, which are never a title, by the category of their contents. */
export const CATEGORY_DIRECTORIES = createWordMap({
  movies: `movies movie films film filme filmes filmy filmer peliculas cinema kino фильмы 电影 映画 영화
    4k-movies movies-4k hd-movies kids-movies anime-movies`,
  shows: `shows tv tv-shows tv-show tv-series series serie serien series-tv serie-tv seriale seriados television
    anime animes tv-serien fernsehserien dizi diziler sorozatok miniseries mini-series kids-tv tv-4k сериалы 电视剧 ドラマ 드라마`,
  home: `home-videos home-video home-movies dcim camera camera-roll camera-uploads photos pictures family holidays
    vacations gopro screen-recordings screencasts whatsapp-video avchd camcorder family-videos
    personal-videos phone iphone drone fotos familienvideos heimvideos urlaubsvideos privatvideos videos-de-famille
    films-de-famille videos-perso videos-caseros videos-familiares video-di-famiglia домашнее-видео`,
  mixed: `downloads download videos video media complete completed finished incomplete torrents torrent usenet
    new misc unsorted temp tmp mnt home data share shares public library incoming other stuff documentaries
    old archive backup rips recordings recorded-tv dvr unwatched watched to-sort`,
});

/** Home video categories that are a genre when they are below a directory of movies or series. */
export const GENRE_DIRECTORIES = createWordSet('family holidays');

const QUALIFIERS =
  'my|old|new|all|more|kids|childrens?|foreign|animated|classic|archived?|library|4k|uhd|hd|sd|3d|1080p|2160p';

/** Captures the category in a normalized name such as `Old Movies`, `TV Shows 2` or `films-4k`. */
export const QUALIFIED_CATEGORY = new RegExp(
  `^(?:${QUALIFIERS})?(movies|films|filme|peliculas|tv|shows|tvshows|tvseries|serien|anime|homevideos)(?:${QUALIFIERS}|\\d{1,2})?$`,
);

/** A source with one of these words in its name is named after its device, not its contents. */
export const STORAGE_WORDS =
  createWordSet(`disk disc drive hdd ssd usb nas raid volume vol pool tank storage backup
  external untitled seagate wd toshiba lacie elements passport expansion book media`);

/** Directories that contain season 0. */
export const SPECIALS_DIRECTORIES = createWordSet(
  'specials special speciaux especiales speciali ova ovas sp sps',
);

/** A directory with one of these words in its name contains several movies. */
export const COLLECTION_WORDS = createWordSet(
  'collection trilogy trilogie duology quadrilogy anthology boxset pack filmography integrale movies films coleccion sammlung',
);

/** A file name made of these words has no title of its own. */
export const GENERIC_FILE_WORDS = createWordSet('movie film video main feature title t');

export const SAMPLE_WORDS = createWordSet('sample samples');

export const EXTRA_DIRECTORIES = createWordMap<ExtraType>({
  'behind-the-scenes': 'behind-the-scenes making-of hinter-den-kulissen coulisses dietro-le-quinte',
  'deleted-scene':
    'deleted-scenes deleted scènes-coupées entfallene-szenen escenas-eliminadas scene-eliminate',
  featurette: 'featurettes featurette',
  interview: 'interviews interview entrevistas interviste',
  scene: 'scenes',
  short: 'shorts',
  trailer: 'trailers trailer teasers bandes-annonces bande-annonce tv-spots трейлеры',
  other: `extras extra other others clips bonus bonus-features bonus-disc bonus-dvd bonus-material bonus-content
    special-features dvd-extras supplements suppléments bloopers outtakes contenuti-speciali бонусы
    nc ncop nced ncop-nced nced-ncop op-ed creditless menu menus pv cm omake 特典 映像特典 特典映像`,
});

/** The suffixes that media servers define: `Name-trailer.mkv`. */
export const EXTRA_SUFFIXES = createWordMap<ExtraType>({
  'behind-the-scenes': 'behindthescenes',
  'deleted-scene': 'deleted deletedscene',
  featurette: 'featurette',
  interview: 'interview',
  scene: 'scene',
  short: 'short',
  trailer: 'trailer',
  other: 'other extra clip',
});

/** Phrases that mark an extra after a movie's year, or in a file name in the movie's directory. */
export const EXTRA_PHRASES = createWordMap({
  'behind-the-scenes': 'behind-the-scenes making-of the-making-of',
  'deleted-scene': 'deleted-scene deleted-scenes alternate-ending alternative-ending extended-scenes',
  featurette: 'featurette featurettes',
  interview: 'interview interviews',
  trailer: 'trailer trailers teaser official-trailer theatrical-trailer teaser-trailer tv-spot bande-annonce',
  other: 'bloopers blooper-reel outtakes gag-reel bonus-features bonus-disc special-features',
});

/** These mark a release of extras if they directly follow the year or season. Elsewhere, it only includes some. */
export const EXTRA_RELEASE_WORDS = createWordSet('extras bonus');

/** Labels of the clips in an anime release that are never part of a title. */
export const UNIQUE_CLIP_LABELS = createWordSet('ncop nced creditless textless');

/** Labels of such clips, and of unnumbered specials, that can also be part of a title. */
export const AMBIGUOUS_CLIP_LABELS =
  createWordSet(`op ed opening ending clean nc pv cm iv menu preview previews promo spot
  trailer teaser omake recap`);
