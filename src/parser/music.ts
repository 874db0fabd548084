import type { SourceHint } from '../contracts/config-choices.js';
import type { Certainty, Properties } from '../contracts/properties.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { normalizeArtist, VARIOUS_ARTISTS } from './audio/artists.js';
import { extractDisc } from './audio/discs.js';
import { getStem } from './file-type.js';
import { getTitleKey, MAX_TEXT_LENGTH } from './keys.js';
import { normalizeSpaces, splitFields } from './kinds/names.js';
import type { ParseResult } from './parse-result.js';
import { normalizeText, parseIndex, parseYear } from './values.js';
import { capitalizeTitle } from './video/title-format.js';

type Album = Pick<Properties, 'artist' | 'album' | 'year' | 'disc' | 'side'>;
type Track = Pick<Properties, 'artist' | 'album' | 'disc' | 'side' | 'track' | 'title'>;

/** The title keys of generic directory names, which are neither an artist nor an album. */
const CATEGORY_DIRECTORIES = new Set(
  `albums audio complete completed desktop documents download downloads flac home incoming itunes itunesmedia
   itunesmusic library lossless media misc mp3 mp3s music musica musik musique mymusic new newfolder rips
   singles songs temp tmp torrents unsorted`.split(/\s+/),
);
/** The title keys of directories that divide an artist's albums by type. */
const RELEASE_TYPE_DIRECTORY =
  /^\d{0,2}(?:(?:studio|live)?albums?|eps?|singles?(?:and)?(?:eps?)?|live|compilations?|bootlegs?|remixes|discography)$/;
const FORMAT_DIRECTORY = /^(?:flac|mp3|aac|alac|wav|ogg)(?:[ -]?(?:320|v0|\d\d[ -]?bit))?$/i;
const SIDE_DIRECTORY = /^side[ _-]?([a-h])$/i;
const DISCOGRAPHY =
  /(?: -)? [([]?(?:(?:complete|full|studio) )?(?:discography|discografia|diskografie|дискография).*/i;
const RECORDINGS =
  /\b(?:voice ?(?:memos?|notes?|recorder)|(?:call|sound) recordings)\b|^(?:recordings?|podcasts?|ringtones)$/i;

const YEAR = '(?:19|20)\\d\\d';
const FORMAT_TAG =
  / ?[([{][^()[\]{}]*\b(?:flac|mp3|aac|alac|ogg|opus|web|cd|vinyl|lossless|v0|320|\d+ ?(?:kbps|bit|khz|rpm|cd|lp)|(?:16|24)b?[-/ ](?:44|48|88|96|176|192))\b[^()[\]{}]*[)\]}]| ?\{[^{}]*\}| (?:- )?(?:flac|mp3)(?: ?320(?: ?kbps)?)?(?: \[.*)?$/gi;
const BRACKETED_YEAR = new RegExp(` ?[([](${YEAR})(?:[-.]\\d\\d){0,2}[)\\]]`);
const LEADING_YEAR = new RegExp(`^(${YEAR})(?:(?:[-.]\\d\\d){2}(?: -)?|\\.) `);
const WHOLE_YEAR = new RegExp(`^${YEAR}$`);
const SCENE_RELEASE = new RegExp(`^([^ -]+)-+([^ -]+)-(?:[^ ]*-)?(${YEAR})(?:-[^ -]+){1,3}$`);
const NUMBERED_TITLE = /^(?:(\d{1,2})[-.](?=\d\d\b))?(\d{1,3})(?:$|[.)]? - |[.)-] ?| )(.*)$/;
const SIDE_TITLE = /^([A-H])(0?[1-9])(?:[.)]? - |[.)-] ?| )(.+)$/i;
const SCENE_TRACK = /^([1-9])?(\d\d)-([a-z][^ A-Z-]*-[^ A-Z]+)$/;
const TRACK_WORD = /^(?:audio ?)?track ?(\d{1,3})$/i;
const STARTS_WITH_DATE = /^\d{1,2}[-. ]\d{1,2}[-. ](?:\d{4}\b|\d\d$)/;

/** Parses artist, album and track from `path`, as a fallback for missing tags. Pure, and never throws. */
export function parseAudioPath(path: string, hint?: SourceHint): ParseResult {
  const directories = path.split('/');
  const name = normalizeText(getStem(directories.pop() ?? '')) ?? '';
  const nearest = directories
    .slice(-5)
    .map((directory) => normalizeText(directory.slice(0, MAX_TEXT_LENGTH / 4)) ?? '');
  if (nearest.slice(-3).some((directory) => RECORDINGS.test(directory)))
    return { kind: 'track', title: name, certainty: 'guess' };

  const album = parseDirectories(nearest);
  const track = parseTrackName(name, album);
  const properties = {
    ...track,
    ...omitUndefined(album),
    // An album in the file name overrides the directory, which may be unrelated to the track.
    ...(track.album &&
      getTitleKey(track.album) !== getTitleKey(album.album ?? '') && { ...track, year: undefined }),
  };
  return omitUndefined({ kind: 'track', ...properties, certainty: getCertainty(properties, hint) });
}

function getCertainty({ artist, album, year, track }: Album & Track, hint?: SourceHint): Certainty {
  if (!album) return 'guess';
  if (track !== undefined) return 'confident';
  return hint === 'music' || (artist && year) ? 'likely' : 'guess';
}

function parseDirectories(directories: string[]): Album {
  const innermostFirst = directories.toReversed();
  // A format directory is inside an album only if that has a year or an artist: `Music/FLAC` is a category.
  const [, parent = ''] = innermostFirst;
  if (FORMAT_DIRECTORY.test(innermostFirst[0] ?? '') && /\(\d{4}\)| - /.test(parent)) innermostFirst.shift();
  const side = SIDE_DIRECTORY.exec(innermostFirst[0] ?? '')?.[1]?.toUpperCase();
  const [nearest = '', ...ancestors] = innermostFirst.slice(side ? 1 : 0);
  const { rest, disc } = parseDiscDirectory(nearest, ancestors);
  const [albumDirectory, ...artistDirectories] = rest ? [rest, ...ancestors] : ancestors;
  if (!isArtistOrAlbum(albumDirectory)) return { disc };
  const album = parseAlbumDirectory(albumDirectory, findArtist(artistDirectories));
  return { ...album, artist: normalizeArtist(album.artist), disc, side };
}

/** `rest` is the album's name if `name` has it, and empty if the parent directory is the album. */
function parseDiscDirectory(
  name: string,
  [parent = '', grandparent]: string[],
): { rest: string; disc?: number } {
  const { rest, disc } = extractDisc(name);
  const isBonus = /^bonus(?: (?:cd|dis[ck]|tracks))?$/i.test(name);
  const isNumber = /^0?[1-9]$/.test(name);
  if (disc === undefined && !isBonus && !isNumber) return { rest };
  const { album = '', artist, year } = parseAlbumDirectory(parent, undefined);
  const isInAlbum = (artist ?? year) !== undefined;
  // `1` and `LP1` are also album titles.
  if (isNumber) return isInAlbum && year ? { rest: '', disc: Number(name) } : { rest };
  if (!isInAlbum && !isArtistOrAlbum(grandparent) && /^lp/i.test(name)) return { rest: name };
  const repeatsAlbum = album && getTitleKey(rest).endsWith(getTitleKey(album));
  return { rest: isBonus || (repeatsAlbum && (isInAlbum || isArtistOrAlbum(grandparent))) ? '' : rest, disc };
}

/** `ancestors` are those of the album's directory, innermost first. */
function findArtist([parent = '', grandparent]: string[]): string | undefined {
  const key = getTitleKey(parent);
  const isReleaseType = RELEASE_TYPE_DIRECTORY.test(key) && isArtistOrAlbum(grandparent);
  if (!isReleaseType && /^(?:soundtracks?|osts?)$/.test(key)) return VARIOUS_ARTISTS;
  const directory = isReleaseType ? grandparent : parent;
  return isArtistOrAlbum(directory) ? normalizeSpaces(directory).replace(DISCOGRAPHY, '') : undefined;
}

function isArtistOrAlbum(directory: string | undefined): directory is string {
  return !!directory && !CATEGORY_DIRECTORIES.has(getTitleKey(directory));
}

function parseAlbumDirectory(directory: string, parent: string | undefined): Album {
  const [, sceneArtist, sceneAlbum, sceneYear] = SCENE_RELEASE.exec(directory) ?? [];
  if (sceneArtist && sceneAlbum) {
    const year = parseYear(sceneYear);
    return { artist: normalizeSpaces(sceneArtist), album: normalizeSpaces(sceneAlbum), year };
  }
  const text = normalizeSpaces(directory).replace(FORMAT_TAG, '').replace(LEADING_YEAR, '($1) ');
  const bracketedYear = BRACKETED_YEAR.exec(text)?.[1];
  const fields = splitFields(text.replace(BRACKETED_YEAR, ''));
  // The last of two fields is the album even if it is a year: `Artist - 1989`.
  const yearIndex = fields.findIndex(
    (field, index) => !bracketedYear && WHOLE_YEAR.test(field) && (index < fields.length - 1 || index > 1),
  );
  const [first, ...others] = fields.filter((_, index) => index !== yearIndex);
  const year = parseYear(bracketedYear ?? fields[yearIndex]);
  if (others.length === 0) return { artist: parent, album: first ?? text, year };
  return { artist: first, album: others.join(' - '), year };
}

function parseTrackName(name: string, album: Album): Track {
  const text = normalizeSpaces(name);
  // Scene releases put the disc before the track, and have no capitals: `203-artist-title`.
  const [, sceneDisc, sceneTrack, sceneTitle] = (album.artist && SCENE_TRACK.exec(name)) || [];
  if (sceneTitle) {
    const title = capitalizeTitle(stripArtistPrefix(normalizeSpaces(sceneTitle), album.artist));
    return { disc: parseIndex(sceneDisc), track: Number(sceneTrack), title };
  }
  const untitledMatch = TRACK_WORD.exec(text);
  if (untitledMatch) return { track: parseIndex(untitledMatch[1]), title: text };
  if (STARTS_WITH_DATE.test(text)) return { title: text };

  const [, side, sideTrack, sideTitle] =
    (album.album && SIDE_TITLE.exec(stripArtistPrefix(text, album.artist))) || [];
  if (side && sideTitle)
    return {
      side: side.toUpperCase(),
      track: Number(sideTrack),
      title: stripArtistPrefix(sideTitle, album.artist),
    };

  // Bandcamp has no dash after the number: `Artist - Album - 01 Title`.
  const fields = splitFields(
    text.replace(/^(\D.*? - .+? - \d\d) (?!- )/, (prefix, start) =>
      isAlbumPrefix(prefix, album) ? `${start} - ` : prefix,
    ),
  );
  const isNumber = (field = '') => /^(?:\d{1,2}-)?\d{1,3}$/.test(field);
  // The album may be a number too: `Artist - 21 - 01 - Title`.
  const hasNumericAlbum = fields.length > 3 && fields[1] === album.album && isNumber(fields[2]);
  const numberIndex = hasNumericAlbum ? 2 : fields.findIndex(isNumber);
  const startIndex = numberIndex > 0 && numberIndex < Math.min(3, fields.length - 1) ? numberIndex : 0;
  const [artist, albumName] = fields.slice(0, startIndex);
  const [, disc, number, title] = NUMBERED_TITLE.exec(fields.slice(startIndex).join(' - ')) ?? [];
  if (!number || !(album.album ?? albumName)) return { title: stripArtistPrefix(text, album.artist) };
  return {
    ...omitUndefined({ artist, album: albumName }),
    ...parseTrackNumber(number, parseIndex(disc), album.disc),
    title: stripArtistPrefix(title ?? '', album.artist) || undefined,
  };
}

/** `203` is disc 2, track 3 only in the directory of disc 2: box sets and audiobooks exceed 100 tracks. */
function parseTrackNumber(number: string, disc: number | undefined, parentDisc: number | undefined): Track {
  const track = Number(number);
  return { disc, track: track > 100 && Math.floor(track / 100) === parentDisc ? track % 100 : track };
}

function stripArtistPrefix(title: string, artist: string | undefined): string {
  const [, prefix, rest] = /^(.+?) [-–—] (.+)$/.exec(title) ?? /^([^-]+)-(.+)$/.exec(title) ?? [];
  return artist && prefix && rest && getTitleKey(prefix) === getTitleKey(artist) ? rest : title;
}

const isAlbumPrefix = (prefix: string, { album }: Album) =>
  album !== undefined && getTitleKey(prefix).includes(getTitleKey(album));
