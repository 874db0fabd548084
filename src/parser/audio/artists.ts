import { getTitleKey } from '../keys.js';

export const VARIOUS_ARTISTS = 'Various Artists';

const VARIOUS_ARTISTS_KEYS = new Set(
  `va various variousartist variousartists compilation compilations varios variosartistas artistesdivers
   artistivari verschiedeneinterpreten diverse`.split(/\s+/),
);
const GUEST_ARTISTS = /(?: [([]?(?:feat\.?|ft\.?|featuring)| [([]with) \S.*$/i;
const ARTIST_SEPARATOR = /( ?[;/] ?|, | (?:&|\+|and|with|x|vs\.?|meets) )/i;
const MAX_CREDITED_ARTISTS = 6;

export const isVariousArtists = (name = '') => VARIOUS_ARTISTS_KEYS.has(getTitleKey(name));

/** Gives every spelling of "Various Artists" one directory. */
export const normalizeArtist = (name: string | undefined) =>
  isVariousArtists(name) ? VARIOUS_ARTISTS : name;

export const removeGuestArtists = (credit: string) => credit.replace(GUEST_ARTISTS, '');

/** Lists each run of adjacent names in `credit`, because `A & B, C` may contain the duo `A & B`. */
export function listCreditedArtists(credit: string): string[] {
  const parts = credit.split(ARTIST_SEPARATOR, 2 * MAX_CREDITED_ARTISTS - 1);
  const artists: string[] = [];
  for (let first = 0; first < parts.length; first += 2)
    for (let last = first; last < parts.length; last += 2)
      artists.push(parts.slice(first, last + 1).join(''));
  return artists.filter(Boolean);
}
