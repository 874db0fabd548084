import type { SourceHint } from '../../contracts/config-choices.js';
import { getDirectoryCategory } from '../video/directories.js';
import { createWordMap, createWordSet, normalizePhrase } from '../video/tokens.js';
import { isCourseDirectory, isProgramDirectory } from './not-media.js';

/** What a directory is for. `other` is software, games and courses. */
export type Category = SourceHint | 'other' | 'home';

const CATEGORIES = createWordMap({
  music: 'music my-music musica musik musique muziek музыка',
  audiobooks: `audiobooks audiobook my-audiobooks books hörbücher hoerbuecher hörbuch hörspiele livres-audio
    audiolibros audiolibri audiolivros luisterboeken ljudböcker lydbøker audiobooki аудиокниги audible
    openaudible libation audiobookshelf librivox`,
  'music-videos': `music-videos music-video music-vids music-clips mvids musikvideos videoclips clips-musicaux
    videos-musicales клипы`,
  'web-videos': `web-videos youtube youtube-videos youtube-downloads youtube-archive youtube-channels yt yt-dlp
    youtube-dl ytdl ytdl-sub tubearchivist tubesync pinchflat metube vimeo twitch nebula tiktok bilibili`,
  sport: 'sport sports sport-events sporting-events sportarr deportes esportes спорт',
  other: `games my-games pc-games roms emulation emulators software apps applications programs installers drivers
    linux-isos courses online-courses tutorials lectures`,
});

/** Directories that group works without naming an author, artist, channel or competition. */
const GROUPING_DIRECTORIES =
  createWordSet(`downloads download complete completed videos video media misc various
  other new unsorted library archive channels subscriptions playlists watch-later favorites favourites uploads
  shorts streams na desktop documents temp tmp torrents incoming`);

/** The meaning of the directories above a file. */
export interface Location {
  /** From the innermost directory with a category name, or else from the source's hint. */
  category: Category | undefined;
  /** The directories below the one that gave the category, outermost first, without grouping directories. */
  directories: string[];
  /** The file is part of an installed program. */
  isInProgram: boolean;
  isInCourse: boolean;
}

const DOWNLOAD_DIRECTORY = /^(?:downloads?|torrents|completed?)$/i;
const MAX_DIRECTORY_COUNT = 24;
const MAX_NAME_LENGTH = 255;

let cache: { key: string; location: Location } | undefined;

/** `rootName` can give a category but no title. Caches the last result, which callers must not mutate. */
export function getLocation(directoryPath: string, hint?: SourceHint, rootName = ''): Location {
  const key = `${hint}/${rootName}/${directoryPath}`;
  if (cache?.key !== key) cache = { key, location: parseLocation(directoryPath, hint, rootName) };
  return cache.location;
}

function parseLocation(directoryPath: string, hint: SourceHint | undefined, rootName: string): Location {
  const directories = directoryPath.split('/').filter(Boolean).slice(-MAX_DIRECTORY_COUNT);
  const names = [rootName, ...directories].map((name) => name.slice(0, MAX_NAME_LENGTH).normalize('NFC'));
  let category: Category | undefined = hint;
  let startIndex = 1;
  for (const [index, name] of names.entries()) {
    const named = index === 0 && hint ? undefined : getCategory(name);
    // A download client may keep its files below `apps/`.
    if (category === 'other' && DOWNLOAD_DIRECTORY.test(name)) category = hint;
    if (!named || isSubdivision(named, category, name)) continue;
    category = named;
    startIndex = index + 1;
  }
  return {
    category,
    directories: names.slice(startIndex).filter((name) => !GROUPING_DIRECTORIES.has(normalizePhrase(name))),
    isInProgram: isProgramDirectory(names.join('/')),
    isInCourse: names.some(isCourseDirectory),
  };
}

function getCategory(name: string): Category | undefined {
  const videoCategory = getDirectoryCategory(name);
  return CATEGORIES.get(normalizePhrase(name)) ?? (videoCategory === 'mixed' ? undefined : videoCategory);
}

/** True for a genre, playlist or title that is named like a category: `Movies/Sport`, `YouTube/Tutorials`. */
function isSubdivision(named: Category, outer: Category | undefined, name: string): boolean {
  if (outer === 'home') return named === 'sport' || named === 'music';
  if (outer === 'other') return named === 'music' || named === 'sport';
  if (outer === 'movies') return named === 'sport' || named === 'music' || named === 'other';
  if (outer === 'web-videos') return named !== 'music-videos' && named !== 'audiobooks';
  if (outer === 'audiobooks') return named !== 'audiobooks';
  if (outer === 'music' && normalizePhrase(name) === 'books') return true;
  return outer !== undefined && named === 'other';
}
