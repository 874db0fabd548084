import {
  EXTRA_TYPES,
  MEDIA_KIND_NAMES,
  type MediaKind,
  type Properties,
} from '../../contracts/properties.js';
import { convertKind, MEDIA_KINDS } from '../../model/media-kinds.js';
import { getTitleKey } from '../../parser/keys.js';
import { UsageError } from '../../util/errors.js';
import { omitUndefined } from '../../util/omit-undefined.js';

/** The keys and values of `midfs set`. An empty value clears its key. */
export type CorrectionFields = Record<string, string>;

/** Returns the changes that `value` makes to `current`. */
type FieldParser = (value: string, current: Properties) => Partial<Properties>;

const MAX_TEXT_LENGTH = 500;
const MAX_EPISODE_COUNT = 100;
const MAX_EPISODE_NUMBER = 99_999;
const KIND_BY_NAME = new Map<string, MediaKind>([
  ...MEDIA_KIND_NAMES.map((kind) => [kind, kind] as const),
  ['film', 'movie'],
  ['show', 'episode'],
]);

/** `applyCorrectionFields` prefixes the key and the value. */
const createValueError = (expected: string) =>
  new UsageError('cannot be used', { remedy: `give ${expected}` });

/** Returns undefined for an empty `value`. */
function validateValue(value: string, pattern: RegExp, expected: string): string | undefined {
  if (value !== '' && !pattern.test(value)) throw createValueError(expected);
  return value || undefined;
}

function parseInteger(value: string, pattern = /^\d{1,5}$/, expected = 'a whole number'): number | undefined {
  return validateValue(value, pattern, expected) === undefined ? undefined : Number(value);
}

const parseText = (value: string) =>
  validateValue(
    value,
    new RegExp(`^.{1,${MAX_TEXT_LENGTH}}$`, 'u'),
    `one line of at most ${MAX_TEXT_LENGTH} characters`,
  );

function parseDate(value: string): string | undefined {
  if (value !== '' && (!/^\d{4}-/.test(value) || new Date(value).toJSON()?.slice(0, 10) !== value))
    throw createValueError('a date such as 2020-03-04');
  return value || undefined;
}

export const isOffset = (value: string) => /^[+-]\d{1,5}$/.test(value);

function parseEpisodes(value: string, { episodes, extra }: Properties): number[] | undefined {
  if (extra || value === '') return undefined;
  if (isOffset(value)) {
    const shifted = episodes?.map((episode) => episode + Number(value));
    if (!shifted?.every((episode) => episode >= 0 && episode <= MAX_EPISODE_NUMBER))
      throw createValueError(
        `an offset that leaves every file an episode number from 0 to ${MAX_EPISODE_NUMBER}`,
      );
    return shifted;
  }
  const expected = `a number, a range of at most ${MAX_EPISODE_COUNT} such as 3-4, or an offset such as +12`;
  validateValue(value, /^\d{1,5}(-\d{1,5})?$/, expected);
  const [first = 0, last = first] = value.split('-').map(Number);
  if (last < first || last - first >= MAX_EPISODE_COUNT) throw createValueError(expected);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function createIdParser(provider: 'imdb' | 'tmdb' | 'tvdb', pattern: RegExp, example: string): FieldParser {
  return (value, { ids }) => ({
    ids: omitUndefined({
      ...ids,
      [provider]: validateValue(value.toLowerCase(), pattern, `an id such as ${example}`),
    }),
  });
}

/** Applied in this order. */
const FIELD_PARSERS: Record<string, FieldParser> = {
  kind: (value, current) => {
    const kind = KIND_BY_NAME.get(value.toLowerCase());
    if (!kind) throw createValueError(`${MEDIA_KIND_NAMES.join(', ')} or unsorted`);
    return convertKind(current, kind);
  },
  // A new title invalidates the provider ids of the old one. A new spelling does not.
  title: (value, { title }) => ({
    title: parseText(value),
    ...(getTitleKey(title ?? '') !== getTitleKey(value) && { ids: undefined }),
  }),
  year: (value) => ({ year: parseInteger(value, /^(1[89]|2\d)\d\d$/, 'a year such as 1995') }),
  country: (value) => ({
    country: validateValue(value.toUpperCase(), /^[A-Z]{2}$/, 'two letters such as UK'),
  }),
  season: (value) => ({ season: parseInteger(value) }),
  episode: (value, current) => ({ episodes: parseEpisodes(value, current), date: undefined }),
  date: (value) => ({ date: parseDate(value), ...(value && { episodes: undefined }) }),
  edition: (value) => ({ edition: parseText(value) }),
  part: (value) => ({ part: parseInteger(value) }),
  resolution: (value) => ({
    resolution: validateValue(value.toLowerCase(), /^\d{3,4}[pi]$/, 'a height such as 1080p'),
  }),
  extra: (value, { extra }) => {
    const type = EXTRA_TYPES.find((name) => name === value.toLowerCase());
    if (value !== '' && !type) throw createValueError(`one of ${EXTRA_TYPES.join(', ')}`);
    return { extra: type && { type, name: extra?.name ?? type } };
  },
  imdb: createIdParser('imdb', /^tt\d{7,10}$/, 'tt0113277'),
  tmdb: createIdParser('tmdb', /^[1-9]\d{0,9}$/, '949'),
  tvdb: createIdParser('tvdb', /^[1-9]\d{0,9}$/, '371980'),
  artist: (value) => ({ artist: parseText(value) }),
  album: (value) => ({ album: parseText(value) }),
  disc: (value) => ({ disc: parseInteger(value) }),
  track: (value) => ({ track: parseInteger(value) }),
  side: (value) => ({ side: validateValue(value.toUpperCase(), /^[A-Z]$/, 'one letter such as B') }),
  author: (value) => ({ author: parseText(value) }),
  chapter: (value) => ({ chapter: parseText(value) }),
  channel: (value) => ({ channel: parseText(value) }),
  competition: (value) => ({ competition: parseText(value) }),
};

export const CORRECTION_KEYS = Object.keys(FIELD_PARSERS);
/** The keys that are not properties. `rules/flags.ts` and `rules/tags.ts` handle them. */
const FLAG_KEYS = ['hidden', 'main', 'tags'];
const ID_KEYS = ['imdb', 'tmdb', 'tvdb'];

/** The properties that have no key of their own name, with the key that decides if a kind has them. */
const KEY_BY_PROPERTY: Record<string, string> = {
  episodes: 'episode',
  absolute: 'episode',
  ids: 'imdb',
  videoId: 'channel',
};

const isKeyOfKind = (key: string, kind: MediaKind) =>
  key === 'kind' || MEDIA_KINDS[kind].correctionKeys.includes(key);

/** Lower-cases the keys, and trims and NFC-normalizes the values. Throws a `UsageError` for an unknown key. */
export function normalizeCorrectionFields(
  fields: CorrectionFields,
  keys = CORRECTION_KEYS,
): CorrectionFields {
  const pairs = Object.entries(fields).map(
    ([key, value]) => [key.trim().toLowerCase(), value.trim().normalize('NFC')] as const,
  );
  const unknown = pairs.find(([key]) => !keys.includes(key));
  if (unknown || pairs.length === 0)
    throw new UsageError(
      `${unknown ? `there is no key "${unknown[0]}"` : 'nothing to set'}; give KEY=VALUE with one of ${keys.join(', ')}`,
    );
  return Object.fromEntries(pairs);
}

const filterFields = (fields: CorrectionFields, predicate: (key: string) => boolean): CorrectionFields =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => predicate(key)));

/** Normalizes the input of `midfs set`, and separates the flags from the properties. */
export function splitFlags(rawFields: CorrectionFields): Record<'fields' | 'flags', CorrectionFields> {
  const fields = normalizeCorrectionFields(rawFields, [...CORRECTION_KEYS, ...FLAG_KEYS]);
  return {
    fields: filterFields(fields, (key) => !FLAG_KEYS.includes(key)),
    flags: filterFields(fields, (key) => FLAG_KEYS.includes(key)),
  };
}

/** Returns the fields whose value all files of a work share. */
export const pickWorkFields = (fields: CorrectionFields, kind: MediaKind) =>
  filterFields(fields, (key) =>
    MEDIA_KINDS[kind].workProperties.some((name) => name === (ID_KEYS.includes(key) ? 'ids' : key)),
  );

export const hasNumberingKey = ({ season, episode, date }: CorrectionFields) =>
  Boolean(season || episode || date);

/** Throws a `UsageError` if a value is invalid whichever file it is applied to. */
export function validateFieldValues(fields: CorrectionFields): void {
  const isChecked = (key: string) =>
    !(key === 'episode' && isOffset(fields[key] ?? '')) && !(key === 'kind' && isUnsorted(fields));
  parseFields({ kind: 'episode' }, filterFields(fields, isChecked));
}

const isUnsorted = ({ kind }: CorrectionFields) => kind?.toLowerCase() === 'unsorted';

function parseFields(base: Properties, fields: CorrectionFields): Properties {
  let result = base;
  for (const [key, parseField] of Object.entries(FIELD_PARSERS)) {
    const value = fields[key];
    try {
      if (value !== undefined) result = { ...result, ...parseField(value, result) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      throw new UsageError(`${key}=${value} ${error.summary}`, { remedy: error.remedy });
    }
  }
  return result;
}

/** Returns `base` with `fields` applied, or null for `kind=unsorted`. Throws a `UsageError` if the result is invalid. */
export function applyCorrectionFields(base: Properties, fields: CorrectionFields): Properties | null {
  if (isUnsorted(fields)) return null;
  const impliesEpisode = fields.season || fields.episode || (fields.date && !isKeyOfKind('date', base.kind));
  // An episode number replaces a date, unless a form has sent the unchanged number with a new date.
  const hasOnlyNewDate =
    fields.date && fields.date !== base.date && fields.episode === formatRange(base.episodes ?? []);
  const overriddenKey = fields.date && fields.episode && (hasOnlyNewDate ? 'episode' : 'date');
  const result = parseFields(
    {
      ...base,
      kind: impliesEpisode && !fields.kind ? 'episode' : base.kind,
      // An extra ignores `episode`, so it is cleared first.
      ...(fields.extra === '' && { extra: undefined }),
    },
    filterFields(fields, (key) => key !== overriddenKey),
  );
  const invalidKey = Object.keys(fields).find((key) => fields[key] && !isKeyOfKind(key, result.kind));
  if (invalidKey)
    throw new UsageError(
      `${invalidKey}= means nothing for kind=${result.kind}; leave it out, or set kind= too`,
    );
  const missingField = findMissingField(result);
  if (missingField) throw new UsageError(`kind=${result.kind} needs ${missingField}; add that`);
  return omitUndefined(omitPropertiesOfOtherKinds(result));
}

function omitPropertiesOfOtherKinds(properties: Properties): Properties {
  const entries = Object.entries(properties).filter(([name]) => {
    const key = KEY_BY_PROPERTY[name] ?? name;
    return !CORRECTION_KEYS.includes(key) || isKeyOfKind(key, properties.kind);
  });
  return { ...Object.fromEntries(entries), kind: properties.kind };
}

function findMissingField(properties: Properties): string | undefined {
  const { kind, episodes, date, extra } = properties;
  const missingProperty = MEDIA_KINDS[kind].requiredProperties.find((name) => !properties[name]);
  if (missingProperty) return `${missingProperty}=`;
  return kind === 'episode' && !(episodes ?? date ?? extra) ? 'episode= or date=' : undefined;
}

/** Converts `properties` to the keys and values of `midfs set`. Null gives `kind=unsorted`. */
export function flattenProperties(properties: Properties | null): CorrectionFields {
  if (!properties) return { kind: 'unsorted' };
  const {
    episodes,
    ids,
    extra,
    absolute: _absolute,
    discPath: _discPath,
    videoId: _videoId,
    ...scalars
  } = properties;
  const values = { episode: episodes && formatRange(episodes), extra: extra?.type, ...scalars, ...ids };
  const fields: CorrectionFields = {};
  for (const [key, value] of Object.entries(values))
    if (value !== undefined && value !== '') fields[key] = String(value);
  return fields;
}

function formatRange(numbers: number[]): string {
  const [first = 0] = numbers;
  const isConsecutive = numbers.length > 1 && numbers.every((number, index) => number === first + index);
  return isConsecutive ? `${first}-${numbers.at(-1)}` : numbers.join(',');
}
