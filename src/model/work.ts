import type { Properties } from '../contracts/properties.js';
import type { Flag } from './flag.js';
import { MEDIA_KINDS } from './media-kinds.js';

/** A movie, series, album, book, music video artist, channel or competition. Its id is public. */
export interface Work {
  id: number;
  /** Equal for all spellings of the title. */
  key: string;
  /** The year that its files agree on. `displayProperties` has a year only if the first file did. */
  year: number | null;
  /** JSON: the properties that name its directory, and `knownIds`, the provider ids of all its files. */
  displayProperties: string;
  /** All its files were reclassified. It matches no file, but a new work with its key and year reuses its id. */
  detached: Flag;
}

/** Returns the properties that name a work. Absent ones are set to undefined, so that they override. */
export function pickWorkProperties(properties: Properties): Partial<Properties> {
  const { workProperties } = MEDIA_KINDS[properties.kind];
  return Object.fromEntries(workProperties.map((name) => [name, properties[name]]));
}

/** Returns a file's `properties` with the title, year and ids of its `work`. */
export function applyWorkProperties(work: Work | undefined, properties: Properties): Properties {
  if (!work) return properties;
  const stored: Properties = { kind: properties.kind, ...JSON.parse(work.displayProperties) };
  return Object.assign({}, properties, pickWorkProperties(stored), { needsId: stored.needsId });
}
