import type { Properties } from '../../contracts/properties.js';
import { getItemTitle, getWorkTitle, MEDIA_KINDS } from '../../model/media-kinds.js';
import { getTitleKey } from '../../parser/keys.js';

/** Distinguishes the files of one work. Versions of one file, such as two resolutions, have equal keys. */
function buildKeyWithinWork(properties: Properties): string {
  const { kind, season, episodes, date, edition, part, extra, discPath, disc, side, track } = properties;
  const name = getItemTitle(properties) ?? extra?.name;
  const numbering = episodes ? `${season ?? 1}x${episodes}` : date;
  const labels = [edition, name].map((text) => text && getTitleKey(text));
  const position = side ? `${side}${track}` : track;
  const kindValues = MEDIA_KINDS[kind].itemKey.map((property) => properties[property]);
  return [numbering, part, disc, position, extra?.type, ...labels, discPath, ...kindValues].join('|');
}

/** The catalog stores these keys, so a new format needs a migration. */
export function buildItemKey(workId: number, properties: Properties, discIndex: number | undefined): string {
  return [workId, buildKeyWithinWork(properties), discIndex].join('|');
}

/** Equal for properties that describe the same movie, episode or track. It does not depend on the catalog. */
export function buildSubjectKey(properties: Properties): string {
  const { kind, year, country } = properties;
  const titleKey = getTitleKey(getWorkTitle(properties) ?? '');
  return [kind, titleKey, year, country, buildKeyWithinWork(properties)].join('|');
}
