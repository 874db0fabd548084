import type { Catalog } from '../../catalog/catalog.js';
import { buildWorkKey } from '../../catalog/works.js';
import type { Rule } from '../../contracts/corrections.js';
import type { Properties, ProviderIds } from '../../contracts/properties.js';
import { getSeasonNumber } from '../../model/item.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import { pickWorkProperties } from '../../model/work.js';

/** Returns true if a rule with the scope `work` or `numbering` covers a file with `properties`. */
export function matchesWorkRule(catalog: Catalog, rule: Rule, properties: Properties): boolean {
  const { work, from } = rule;
  if (!work || buildWorkKey(work) !== buildWorkKey(properties)) return false;
  if (hasConflictingIds(work.ids, properties.ids) || !matchesYear(catalog, rule, work, properties))
    return false;
  if (!from) return true;
  const [episode = -1] = properties.episodes ?? [];
  return getSeasonNumber(properties) === from.season && episode >= from.episode;
}

const hasConflictingIds = (left: ProviderIds = {}, right: ProviderIds = {}) =>
  Object.entries(left).some(([provider, id]) => (right[provider as keyof ProviderIds] ?? id) !== id);

/** As in `resolveWorkId`, the year of a series or album is optional unless two works have its title. */
function matchesYear({ works }: Catalog, { typed }: Rule, work: Properties, properties: Properties): boolean {
  const { year } = pickWorkProperties(properties);
  if (year === work.year) return true;
  if (MEDIA_KINDS[work.kind].structure === 'single') return false;
  const expectedYear = work.year ?? (typed.year ? Number(typed.year) : year);
  if (year !== undefined && year !== expectedYear) return false;
  return works
    .listByKey(buildWorkKey(work))
    .every((other) => other.detached || (other.year ?? expectedYear) === expectedYear);
}
