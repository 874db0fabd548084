import {
  ALL_SEASONS,
  type ArtworkKind,
  type SidecarRole,
  type SidecarScope,
} from '../../model/sidecar-role.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { getNameKey, getTitleKey } from '../keys.js';
import { createSubjectCandidate, getDirectorySeason, type OwnerCandidate } from './candidate.js';

const ARTWORK_WORDS: Record<ArtworkKind, string> = {
  poster: 'poster folder cover front albumart default movie show frontcover coverart обложка',
  fanart: 'fanart backdrop background art',
  banner: 'banner',
  thumb: 'thumb',
  landscape: 'landscape',
  clearlogo: 'clearlogo logo',
  clearart: 'clearart',
  characterart: 'characterart',
  keyart: 'keyart',
  discart: 'discart disc cdart cd',
  back: 'back backcover',
};
const ARTWORK_BY_WORD = new Map(
  Object.entries(ARTWORK_WORDS).flatMap(([kind, words]) =>
    words.split(' ').map((word) => [word, kind as ArtworkKind]),
  ),
);

const ARTWORK_DIRECTORY = /^(?:art|artworks?|covers?|scans?|images|metadata|posters?|thumbs|thumbnails)$/i;
const BACKDROP_DIRECTORY = /^(?:extrafanart|fanart|backdrops)$/i;
const SEASON_ARTWORK = /^season[ ._-]?(\d{1,4}|specials|all)(?:[ ._-]+([a-z]+))?$/;
/** An optional stem, a word and an optional number: `heat-fanart2`, `album (front)`. */
const ARTWORK_NAME = /^(?:(.*[^ ._([-])[ ._([-]{1,4})?(\p{L}{2,12})(?:[ _-]?(\d{1,3}))?[)\]]?$/u;
/** Windows Media Player writes this beside `Folder.jpg`, or instead of it. */
const MEDIA_PLAYER_COVER = /^albumart_\{[\da-f-]+\}_large$/;

/** `directories` is ordered innermost first. */
export function* listArtworkOwners(stem: string, directories: string[]): Generator<OwnerCandidate> {
  const name = getNameKey(stem);
  const [directory = ''] = directories;
  const levelsUp = ARTWORK_DIRECTORY.test(directory) ? 1 : 0;
  const [, season, seasonWord = 'poster'] = SEASON_ARTWORK.exec(name) ?? [];
  const seasonArtwork = ARTWORK_BY_WORD.get(seasonWord);
  if (season && seasonArtwork) {
    const seasonNumber = season === 'all' ? ALL_SEASONS : Number(season) || 0;
    yield { levelsUp, role: createArtworkRole('season', seasonArtwork, seasonNumber) };
    return;
  }
  if (BACKDROP_DIRECTORY.test(directory)) {
    const index = Number(/(?<!\d)\d{1,2}$/.exec(name)?.[0]) || 1;
    yield { levelsUp: 1, role: { type: 'backdrop', scope: 'work', index, isInSubdirectory: true } };
    return;
  }

  const fileRole = createArtworkRole('file', 'poster');
  yield { levelsUp: 0, stem: name, role: fileRole };
  if (levelsUp > 0) yield { levelsUp, stem: name, role: fileRole };
  const [, prefix, word = '', number] = ARTWORK_NAME.exec(normalizeCoverName(name)) ?? [];
  const artwork = ARTWORK_BY_WORD.get(word);
  if (!artwork || (number && artwork !== 'fanart')) {
    // `Title.mkv.jpg` keeps the extension of its video.
    const videoStem = /^(.+)\.(?:mkv|mp4|avi|m4v|webm|ts)$/.exec(name)?.[1];
    if (videoStem) yield { levelsUp, stem: videoStem, role: fileRole };
    if (resemblesDirectory(name, directories[levelsUp] ?? ''))
      yield createSubjectCandidate(levelsUp, stem, createArtworkRole('work', 'poster'));
    return;
  }

  const backdrop = number && ({ type: 'backdrop', scope: 'work', index: Number(number) || 1 } as const);
  if (!prefix) {
    const parentSeason = getDirectorySeason(directory);
    const scope = parentSeason === undefined ? 'work' : 'season';
    yield { levelsUp, role: backdrop || createArtworkRole(scope, artwork, parentSeason) };
    return;
  }
  const role = backdrop || createArtworkRole('file', artwork);
  yield { levelsUp, stem: prefix, role };
  if (!backdrop) yield createSubjectCandidate(levelsUp, prefix, role);
  yield createSubjectCandidate(levelsUp, prefix, backdrop || createArtworkRole('work', artwork));
}

function normalizeCoverName(name: string): string {
  if (MEDIA_PLAYER_COVER.test(name)) return 'cover';
  return name.replace(/\b(?:(front|back)[ _-]cover|cover[ _-](front|back))$/, '$1$2');
}

/** A cheap test that spares a directory of photos the search for a work that each might name. */
function resemblesDirectory(name: string, directory: string): boolean {
  const [nameKey = '', directoryKey = ''] = [name, directory].map((text) =>
    getTitleKey(text.replace(/\b(?:19|20)\d\d\b|[([{][^()[\]{}]*[)\]}]/g, '').trim() || text),
  );
  return directoryKey !== '' && (directoryKey.includes(nameKey) || nameKey.endsWith(directoryKey));
}

function createArtworkRole(scope: SidecarScope, artwork: ArtworkKind, season?: number): SidecarRole {
  return omitUndefined({ type: 'artwork', scope, artwork, season });
}
