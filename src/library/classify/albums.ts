import { getWorkTitle } from '../../model/media-kinds.js';
import { listCreditedArtists, VARIOUS_ARTISTS } from '../../parser/audio/artists.js';
import type { AudioTags } from '../../parser/audio-tags.js';
import type { ParseResult } from '../../parser/index.js';
import { getTitleKey } from '../../parser/keys.js';
import { splitFields } from '../../parser/kinds/names.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { applyTags, toAudiobook } from './audio-tags.js';
import { memoizeSummary, type Sibling } from './siblings.js';

// Makes the audio files of a directory agree on their album or book, when each one's own evidence does not.

interface Track {
  parsedName: ParseResult;
  tags: AudioTags;
  /** The parsed name with the tags applied. */
  result: ParseResult;
}

/** What the tracks with one album title in one directory agree on. */
interface Album {
  title: string | undefined;
  isAudiobook: boolean;
  artist: string | undefined;
  year: number | undefined;
  hasSeveralDiscs: boolean;
  /** The numbers are a disc and a track: `101`, `102`, `201`. */
  hasDiscInTrackNumbers: boolean;
  /** Every title starts with `artist`, which came from there. */
  hasArtistInTitles: boolean;
  tracks: Track[];
}

/** Many artists have an album with one of these titles. */
const COMMON_TITLE =
  /^(?:the)?(?:greatesthits|(?:very)?bestof|hits|live|singles?|unplugged|gold|collection|anthology|demos?)$/;

const getAlbumKey = (result: ParseResult) => getTitleKey(getWorkTitle(result) ?? '');
const getArtist = ({ artist, author }: ParseResult) => artist ?? author;
const getPosition = ({ disc = 1, side, track }: ParseResult) => `${disc}/${side}/${track}`;

const summarizeAlbums = memoizeSummary((siblings: Sibling[]) => {
  const tracks = siblings
    .filter(({ type }) => type === 'audio')
    .map(
      ({ parsedName, tags }): Track => ({
        parsedName,
        tags: tags ?? {},
        result: tags ? applyTags(parsedName, tags) : parsedName,
      }),
    );
  const groups = Map.groupBy(tracks, ({ result }) => getAlbumKey(result));
  const taggedGroups = [...groups.values()].filter((group) => group.some(({ tags }) => tags.album));
  const albums = new Map<string, Album | undefined>();
  for (const [key, group] of groups)
    albums.set(
      key,
      key && hasDistinctPositions(group) ? summarizeAlbum(key, group, taggedGroups.length <= 1) : undefined,
    );
  const [firstTagged] = taggedGroups.length === 1 ? (taggedGroups[0] ?? []) : [];
  const soleTaggedAlbum = firstTagged && albums.get(getAlbumKey(firstTagged.result));
  return {
    albums,
    soleTaggedAlbum,
    positions: new Set(soleTaggedAlbum?.tracks.map(({ result }) => getPosition(result))),
  };
});

/** Returns `result`, which is that of an audio file, with the values that its siblings agree on. */
export function applyAlbumSiblings(
  result: ParseResult,
  tags: AudioTags | undefined,
  siblings: Sibling[],
): ParseResult {
  if (result.isNotMedia || siblings.length === 0) return result;
  const { albums, soleTaggedAlbum, positions } = summarizeAlbums(siblings);
  const fillsGap =
    !tags?.album && result.track !== undefined && getWorkTitle(result) && !positions.has(getPosition(result));
  const album = (fillsGap && soleTaggedAlbum) || albums.get(getAlbumKey(result));
  if (!album) return result;

  const { title, artist, year } = album;
  const certainty = fillsGap && soleTaggedAlbum ? 'confident' : result.certainty;
  const numbers = getNumbers(result, album);
  if (album.isAudiobook)
    return omitUndefined({ ...toAudiobook(result), ...numbers, title, author: artist, year, certainty });
  const trackTitle = album.hasArtistInTitles
    ? splitFields(result.title ?? '')
        .slice(1)
        .join(' - ') || result.title
    : result.title;
  return omitUndefined({ ...result, ...numbers, title: trackTitle, album: title, artist, year, certainty });
}

function getNumbers({ disc, track }: ParseResult, album: Album) {
  if (album.hasDiscInTrackNumbers && track !== undefined) {
    return { disc: album.hasSeveralDiscs ? Math.floor(track / 100) : disc, track: track % 100 };
  }
  // A tag that says "disc 1" with no total is ignored until a second disc shows that it matters.
  return { disc: disc ?? (album.hasSeveralDiscs ? 1 : undefined), track };
}

/** False for several albums with one title, such as self-titled ones. Formats of one track are not a conflict. */
function hasDistinctPositions(tracks: Track[]): boolean {
  const numbered = tracks.filter(({ result }) => result.track !== undefined && result.kind === 'track');
  const positionCount = new Set(numbered.map(({ result }) => getPosition(result))).size;
  const titleCount = new Set(
    numbered.map(({ result }) => `${getPosition(result)}/${getTitleKey(result.title ?? '')}`),
  ).size;
  return positionCount >= 0.75 * titleCount;
}

/** Returns undefined if the tracks only share a title. `isAlone`: the tags in the directory name no other album. */
function summarizeAlbum(key: string, tracks: Track[], isAlone: boolean): Album | undefined {
  const tagged = tracks.filter(({ tags }) => tags.album);
  const voters = tagged.length > 0 ? tagged : tracks;
  const { parsedName, result } = voters[0] as Track;
  const isAudiobook = tracks.some(({ result }) => result.kind === 'audiobook');
  const directory =
    getAlbumKey(parsedName) && (isAlone || getAlbumKey(parsedName).includes(key)) ? parsedName : undefined;
  const numbers = tracks.map(({ result }) => result.track ?? 0);
  const hasDiscInTrackNumbers =
    !isAudiobook &&
    numbers.includes(101) &&
    numbers.every((number) => number > 100 && number % 100 > 0 && number % 100 < 50);
  const titleArtists = getArtist(result) || isAudiobook ? [] : listTitleArtists(tracks);
  const artists =
    titleArtists.length > 0 ? titleArtists : voters.flatMap(({ result }) => getArtist(result) ?? []);
  const artist = chooseArtist(voters, artists, directory, isAudiobook);
  const years = voters.flatMap(({ result }) => result.year ?? []);
  const isOneAlbum =
    directory ||
    artist !== VARIOUS_ARTISTS ||
    artists.includes(artist) ||
    (tracks.length > 2 && !COMMON_TITLE.test(key));
  if (!isOneAlbum) return undefined;
  return {
    title: getWorkTitle(result),
    isAudiobook,
    artist,
    // The year of each track of a compilation is often that of its first release.
    year: findMajority(years, String, 1) ?? directory?.year ?? findMajority(years, String),
    hasSeveralDiscs: hasDiscInTrackNumbers
      ? numbers.includes(201)
      : tracks.some(({ result }) => (result.disc ?? 1) > 1),
    hasDiscInTrackNumbers,
    hasArtistInTitles: titleArtists.length > 0 && artist !== VARIOUS_ARTISTS,
    tracks,
  };
}

/** Returns the artist of each track if all of several titles have the form `Artist - Title`. */
function listTitleArtists(tracks: Track[]): string[] {
  const fields = tracks.map(({ result }) => splitFields(result.title ?? ''));
  return tracks.length > 1 && fields.every(({ length }) => length > 1)
    ? fields.map(([artist = '']) => artist)
    : [];
}

function chooseArtist(
  tracks: Track[],
  artists: string[],
  directory: ParseResult | undefined,
  isAudiobook: boolean,
): string | undefined {
  const albumArtists = tracks.flatMap(({ tags, result }) => (tags.isAlbumArtist && getArtist(result)) || []);
  const albumArtist = findMajority(albumArtists, getTitleKey);
  if (albumArtist || artists.length === 0) return albumArtist;
  const directoryArtist = directory && getArtist(directory);
  if (directoryArtist === VARIOUS_ARTISTS && new Set(artists).size === artists.length) return VARIOUS_ARTISTS;
  const counts = new Map<string, { name: string; count: number }>();
  for (const name of artists.flatMap((credit) => [...new Set(listCreditedArtists(credit))]))
    counts.getOrInsert(getTitleKey(name), { name, count: 0 }).count++;
  const [best] = [...counts.values()].sort(
    (left, right) => right.count - left.count || right.name.length - left.name.length,
  );
  if (best && best.count > artists.length / 2) return best.name;
  if (isAudiobook) return directoryArtist ?? artists[0];
  return counts.get(getTitleKey(directoryArtist ?? ''))?.name ?? VARIOUS_ARTISTS;
}

/** Returns the first of the values with one key, if they are more than half of all, and at least `minShare`. */
function findMajority<Value>(
  values: Value[],
  getKey: (value: Value) => string,
  minShare = 0,
): Value | undefined {
  const groups = Map.groupBy(values, getKey).values();
  return groups.find(({ length }) => length > values.length / 2 && length >= minShare * values.length)?.[0];
}
