// Matches a sidecar from another release to a video, by the movie or episode that both name.
import type { PrimaryMediaRow } from '../../catalog/queries/owners.js';
import type { Properties } from '../../contracts/properties.js';
import { parseDetails } from '../../model/classification.js';
import { getSeasonNumber } from '../../model/item.js';
import { parseVideoPath } from '../../parser/index.js';
import { getNameKey, getTitleKey } from '../../parser/keys.js';

/** The copy id for each key, or null if different movies or episodes have that key. */
export type SubjectIndex = Map<string, number | null>;

const UNTITLED_EPISODE =
  /^(?:s(\d{1,4})[ ._-]?e|(\d{1,2})x|(e|ep|episode|серия)[ ._]*)?(\d{1,4})(?:$|[ ._-]+\D)/i;

function listVideoKeys(properties: Properties): string[] {
  const { kind, title = '', year, episodes, absolute, date, part = '' } = properties;
  const titleKey = getTitleKey(title);
  if (kind === 'movie') return [`${titleKey}|${year}|${part}`, `${titleKey}||${part}`];
  if (kind !== 'episode') return [];
  const numbers = episodes ?? absolute;
  const numberings = [
    numbers && `${getSeasonNumber(properties)}x${numbers}`,
    episodes && `#${episodes}`,
    absolute && `#${absolute}`,
    date,
  ];
  return numberings.flatMap((numbering) =>
    numbering ? [`${titleKey}|${numbering}|${part}`, `|${numbering}|${part}`] : [],
  );
}

/** Of the versions of one video, the first in `videos` is indexed. */
export function buildSubjectIndex(videos: PrimaryMediaRow[]): SubjectIndex {
  const index: SubjectIndex = new Map();
  const identities = new Map<string, string>();
  for (const video of videos) {
    const { properties } = parseDetails(video);
    const keys = properties ? listVideoKeys(properties) : [];
    // The name of a part in `CD1/` may abbreviate the title, as does its subtitle in `Subs/`.
    if (properties?.part) keys.push(`/${video.stem}`);
    const identity = `${video.workId}|${keys[0]}`;
    for (const key of keys)
      if (identities.getOrInsert(key, identity) === identity) index.getOrInsert(key, video.id);
      else index.set(key, null);
  }
  return index;
}

interface SubjectOptions {
  /** The directory is a season, so a different title is an abbreviation or a translation. */
  ignoresTitle: boolean;
  /** A name with no part number matches the first part. */
  matchesFirstPart: boolean;
}

/** Returns the keys of the videos that `subject` may name, best first. */
export function listSubjectKeys(
  subject: string,
  { ignoresTitle, matchesFirstPart }: SubjectOptions,
): string[] {
  const parsed = parseVideoPath(`${subject}.mkv`);
  const { kind, title = '', year, season, episodes, absolute, date, extra, sample, certainty } = parsed;
  if (extra || sample) return [];
  const titleKey = getTitleKey(title);
  const numbers = episodes ?? absolute;
  const numbering = numbers ? (season === undefined ? `#${numbers}` : `${season}x${numbers}`) : date;
  const keys = [`${titleKey}|${kind === 'episode' ? numbering : (year ?? '')}`];
  if (kind === 'episode' && ignoresTitle) keys.push(`|${numbering}`);

  const [, markedSeason, crossedSeason = markedSeason, word, number] = UNTITLED_EPISODE.exec(subject) ?? [];
  if (crossedSeason)
    keys.push(
      numbering && season !== undefined ? `|${numbering}` : `|${Number(crossedSeason)}x${Number(number)}`,
    );
  else if (number && (word || certainty !== 'confident')) keys.push(`|#${Number(number)}`);
  const parts = parsed.part === undefined && matchesFirstPart ? ['', 1] : [parsed.part ?? ''];
  return [`/${getNameKey(subject)}`, ...keys.flatMap((key) => parts.map((part) => `${key}|${part}`))];
}
