import type { Properties, ProviderIds } from '../../contracts/properties.js';
import type { Copy } from '../../model/copy.js';
import type { Work } from '../../model/work.js';

/** Returns the ids that identify the work. In the name or NFO file of an episode, an id may be its own. */
export function selectWorkIds({ kind, ids = {} }: Properties, { name, path }: Copy): ProviderIds {
  if (kind !== 'episode') return ids;
  const isSeriesId = ([provider, id]: [string, string]) =>
    path.slice(0, -name.length).includes(id) || (provider !== 'imdb' && !name.includes(id));
  return Object.fromEntries(Object.entries(ids).filter(isSeriesId));
}

/** A work from catalog version 1 has only the ids of its first file. */
export function getKnownIds(work: Work): ProviderIds {
  const { ids, knownIds = ids ?? {} } = JSON.parse(work.displayProperties);
  return knownIds;
}

/** One equal id outweighs any different ones. The result is `unknown` if no provider is on both sides. */
export function compareIds(work: Work, ids: ProviderIds): 'same' | 'different' | 'unknown' {
  const providers = Object.keys(ids) as (keyof ProviderIds)[];
  if (providers.length === 0) return 'unknown';
  const knownIds = getKnownIds(work);
  if (providers.some((provider) => knownIds[provider] === ids[provider])) return 'same';
  return providers.some((provider) => knownIds[provider]) ? 'different' : 'unknown';
}
