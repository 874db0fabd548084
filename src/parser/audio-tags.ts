import type { ICommonTagsResult } from 'music-metadata';
import type { Properties } from '../contracts/properties.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { VARIOUS_ARTISTS } from './audio/artists.js';
import { normalizeText, parseIndex, parseYear } from './values.js';

/** The catalog stores this as JSON. `kind` is set only for an audiobook. */
export interface AudioTags extends Partial<Properties> {
  /** `artist` is that of the whole album, not only of this track. */
  isAlbumArtist?: true;
}

const AUDIOBOOK_GENRE =
  /audio ?books?|h(?:ö|oe)r(?:b[uü]ch|spiel)|livres? audio|audiolib?v?ro|luisterboek|ljudbok|lydbo[gk]|аудиокниг|books & spoken/i;
/** The value of the iTunes media type, `stik`. */
const AUDIOBOOK_MEDIA_TYPE = 2;
const SIDE_AND_TRACK = /^([A-Z])[-. ]?(\d{1,2})(?:\/\d+)?$/i;

/** Placeholders that CD rippers write for unknown values. They must not override the path. */
const PLACEHOLDER = /^[[<]?(?:unknown(?: artist| album| title)?|no artist|no title)[\]>]?(?: \(\d.*\))?$/i;

/**
 * Converts audio tags to properties. Unknown keys are omitted, so that the path can supply them.
 * `rawTrackNumber` is the text of the tag, which `common` lacks if it names the side of a record: `B2`.
 */
export function parseAudioTags(common: ICommonTagsResult, rawTrackNumber = ''): AudioTags {
  const albumArtist = normalizeTag(common.albumArtist) ?? (common.compilation ? VARIOUS_ARTISTS : undefined);
  const isAudiobook =
    common.stik === AUDIOBOOK_MEDIA_TYPE || common.genres?.some((genre) => AUDIOBOOK_GENRE.test(genre));
  const [, side, sideTrack] = SIDE_AND_TRACK.exec(rawTrackNumber.trim()) ?? [];
  return omitUndefined<AudioTags>({
    kind: isAudiobook ? 'audiobook' : undefined,
    artist: albumArtist ?? normalizeTag(common.artist),
    isAlbumArtist: albumArtist ? true : undefined,
    album: normalizeTag(common.album),
    year: parseYear(common.year) ?? parseYear(common.date) ?? parseYear(common.originalYear),
    disc: getDiscNumber(common),
    side: side?.toUpperCase(),
    track: parseIndex(sideTrack ?? common.trackNumber) || undefined,
    title: normalizeTag(common.title),
  });
}

function normalizeTag(tag: string | undefined): string | undefined {
  const text = normalizeText(tag);
  return text && !PLACEHOLDER.test(text) ? text : undefined;
}

/** Omits the disc number of a single-disc album, which is usually tagged "disc 1". */
function getDiscNumber({ discNumber, discTotal }: ICommonTagsResult): number | undefined {
  const disc = parseIndex(discNumber) ?? 0;
  return disc > 1 || (disc === 1 && (discTotal ?? 1) > 1) ? disc : undefined;
}
