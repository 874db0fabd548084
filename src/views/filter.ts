import type { Catalog } from '../catalog/catalog.js';
import { listItemTags, listWorkTags } from '../catalog/tags.js';
import { getMinimumAge } from '../contracts/certifications.js';
import type { Properties } from '../contracts/properties.js';
import type { ViewFilter } from '../contracts/view-config-schema.js';
import { parseDetails } from '../model/classification.js';
import type { Item } from '../model/item.js';
import { getNameKey, getTitleKey } from '../parser/keys.js';
import { getLanguageTag } from '../parser/language.js';

export const MS_PER_DAY = 24 * 60 * 60_000;

/** Decides on an item that is not a sidecar. */
export type ItemPredicate = (item: Item) => boolean;

/** Returns a predicate that caches what it reads of works, so it must not outlive a change to the catalog. */
export function createItemPredicate(catalog: Catalog, filter: ViewFilter): ItemPredicate {
  const conditions = Object.entries(filter).map(([key, value]) =>
    CONDITIONS[key as keyof ViewFilter](catalog, value as never),
  );
  return (item) => conditions.every((condition) => condition(item));
}

type Conditions = {
  [Key in keyof ViewFilter]-?: (catalog: Catalog, value: NonNullable<ViewFilter[Key]>) => ItemPredicate;
};

// An unknown number is NaN, which fails every comparison.
const CONDITIONS: Conditions = {
  kind: (_, kinds) => (item) => kinds.includes(getProperties(item).kind as Properties['kind']),

  source(catalog, names) {
    const hasName = createMatcher(names, getNameKey);
    return ({ contentId }) => hasName(catalog.filtering.listSourceNames(contentId));
  },

  tag(catalog, tags) {
    const hasTag = createMatcher(tags, getNameKey);
    const getWorkTags = cacheByWork((workId) => listWorkTags(catalog, workId));
    return (item) => hasTag(listItemTags(catalog, item, getWorkTags(item)));
  },

  genre(catalog, genres) {
    const hasGenre = createMatcher(genres, getTitleKey);
    return cacheByWork((workId) => hasGenre(catalog.providerRecords.findByWork(workId)?.genres ?? []));
  },

  'min-year': (catalog, year) => (item) => getYear(catalog, item) >= year,
  'max-year': (catalog, year) => (item) => getYear(catalog, item) <= year,

  // A movie that is cropped to 3840x1600 is still a 2160p release.
  'min-height': (catalog, minimum) => (item) => {
    const width = Number(getProbeResult(catalog, item)['video/width']);
    return getHeight(catalog, item) >= minimum || (width * 9) / 16 >= minimum;
  },
  'max-height': (catalog, maximum) => (item) => getHeight(catalog, item) <= maximum,

  'audio-language'(catalog, languages) {
    const hasLanguage = createMatcher(languages, getPrimaryLanguage);
    return (item) => hasLanguage(getProbeResult(catalog, item)['audio/languages']?.split(',') ?? []);
  },

  'max-certification': (catalog, maximum) =>
    cacheByWork((workId) => {
      const age = getMinimumAge(catalog.providerRecords.findByWork(workId)?.certification ?? '');
      return Number(age) <= Number(getMinimumAge(maximum));
    }),

  'added-within-days': (_, days) => (item) => item.addedAt > Date.now() - days * MS_PER_DAY,
};

/** Returns a function that tests if any of its values has the same key as any of `expected`. */
function createMatcher(expected: string[], getKey: (value: string) => string) {
  const keys = new Set(expected.map(getKey));
  return (values: string[]) => values.some((value) => keys.has(getKey(value)));
}

function cacheByWork<Value>(compute: (workId: number | null) => Value): (item: Item) => Value {
  const values = new Map<number | null, Value>();
  return ({ workId }) => values.getOrInsertComputed(workId, compute);
}

const getProperties = (item: Item): Partial<Properties> => parseDetails(item).properties ?? {};

const getProbeResult = ({ contents }: Catalog, { contentId }: Item): Record<string, string | undefined> =>
  JSON.parse(contents.getById(contentId).probeResult ?? '{}');

/** Returns the year of the work, so that a series is not split, or else that of the file. */
function getYear({ works }: Catalog, item: Item): number {
  const { year, date = '' } = getProperties(item);
  return works.findById(item.workId)?.year ?? year ?? Number.parseInt(date, 10);
}

/** Uses the resolution in the file's name until ffprobe has measured it. */
function getHeight(catalog: Catalog, item: Item): number {
  const height = getProbeResult(catalog, item)['video/height'] ?? getProperties(item).resolution;
  return Number.parseInt(height ?? '', 10);
}

/** Returns `de` for `ger`, `deu` and `de-AT`. */
function getPrimaryLanguage(name: string): string {
  const [code = ''] = name.toLowerCase().split(/[-_]/);
  return getLanguageTag(code)?.split('-')[0] ?? code;
}
