import { convertKind } from '../../model/media-kinds.js';
import { normalizeArtist, removeGuestArtists } from '../../parser/audio/artists.js';
import { removeBookLabels } from '../../parser/audio/book-name.js';
import { extractDisc } from '../../parser/audio/discs.js';
import type { AudioTags } from '../../parser/audio-tags.js';
import type { ParseResult } from '../../parser/index.js';
import { getTitleKey } from '../../parser/keys.js';
import { omitUndefined } from '../../util/omit-undefined.js';

/** Amends a parsed audio path with the file's tags. */
export function applyTags(
  base: ParseResult,
  { isAlbumArtist: _flag, kind, ...tags }: AudioTags,
): ParseResult {
  if (base.isNotMedia) return base;
  const { rest, disc } = extractDisc(tags.album ?? '');
  const values = omitUndefined({
    ...tags,
    artist: normalizeArtist(tags.artist && removeGuestArtists(tags.artist)),
    album: rest || tags.album,
    disc: (rest ? disc : undefined) ?? tags.disc,
  });
  if ((kind ?? base.kind) === 'audiobook') return applyBookTags(toAudiobook(base), values);
  const merged = omitUndefined({ ...base, ...(tags.track !== undefined && { side: undefined }), ...values });
  const hasReliableAlbum = merged.album && (tags.album !== undefined || base.certainty !== 'guess');
  if (!hasReliableAlbum) return merged;
  return { ...merged, certainty: merged.track === undefined ? 'likely' : 'confident' };
}

export const toAudiobook = (result: ParseResult): ParseResult =>
  omitUndefined({ ...convertKind(result, 'audiobook'), side: undefined, certainty: result.certainty });

function applyBookTags(
  base: ParseResult,
  { artist, album, title, side: _side, ...numbers }: AudioTags,
): ParseResult {
  const isWholeBook = (numbers.track ?? base.track ?? base.chapter) === undefined;
  const taggedTitle = album ?? (isWholeBook ? title : undefined);
  const bookTitle = taggedTitle ? removeBookLabels(taggedTitle) : base.title;
  const chapter = title ?? base.chapter;
  const repeatsTitle = chapter && getTitleKey(removeBookLabels(chapter)) === getTitleKey(bookTitle ?? '');
  const author = artist ?? base.author;
  return omitUndefined({
    ...base,
    ...numbers,
    author,
    title: bookTitle,
    chapter: repeatsTitle ? undefined : chapter,
    certainty: bookTitle && author ? 'confident' : taggedTitle ? 'likely' : base.certainty,
  });
}
