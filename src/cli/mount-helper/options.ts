// Converts the source and the options of an fstab line to sources and config keys.
import { normalizeKey, parseConfig } from '../../config/config-file.js';
import { type Config, configSchema } from '../../contracts/config-schema.js';
import { UsageError } from '../../util/errors.js';

/** Meant for mount(8) or systemd, or without effect on a mount that is always `nosuid` and `nodev`. */
const STANDARD_OPTION_PATTERN =
  /^(defaults|r[ow]|a?sync|dirsync|silent|loud|-netdev|nofail|comment|x-.*|default-permissions|fsname|subtype|(no)?(auto|users?|owner|group|suid|dev|exec|mand|iversion|lazytime|(dir|rel|strict)?atime))$/;
/** fstab needs a source even if the sources are in the config file, or saved. */
const PLACEHOLDER_SOURCES = ['none', 'midfs'];

export interface MountOptions {
  configFile?: string;
  overrides: Config;
}

/** In a list of absolute paths, only a colon before a slash is a separator, so that names may contain colons. */
export function splitSources(source: string): string[] {
  if (PLACEHOLDER_SOURCES.includes(source)) return [];
  return source.split(source.startsWith('/') ? /:(?=\/|$)/ : ':').filter(Boolean);
}

/** As for mount(8), a comma between double quotes is part of the value. */
function splitOptions(text: string): [name: string, value?: string][] {
  return Array.from(text.matchAll(/(?:"[^"]*"|[^,])+/g), ([option]) => {
    const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(option) ?? [];
    return [name, value?.replace(/^"(.*)"$/s, '$1')];
  });
}

/** `templates.movie` is the key `movie` of the table `templates`. */
function setNestedValue(
  table: Record<string, unknown>,
  key: string,
  value: unknown,
): Record<string, unknown> {
  const [name = '', ...rest] = key.split('.');
  return {
    ...table,
    [name]: rest.length === 0 ? value : setNestedValue(Object(table[name]), rest.join('.'), value),
  };
}

/** Options are text, so this returns the first reading of `texts` that the schema accepts for `key`. */
function convertValue(key: string, texts: string[]): unknown {
  const text = texts.at(-1) ?? '';
  const number = text.trim() === '' ? Number.NaN : Number(text);
  const boolean = /^(true|yes|on|1)$/i.test(text) ? true : /^(false|no|off|0)$/i.test(text) ? false : text;
  const list = texts.flatMap((item) => (item.includes('://') ? item : splitSources(item)));
  const candidates = [list, text, number, boolean];
  // The issues of other keys, such as a required one in the same table, are reported later.
  const listIssues = (value: unknown) =>
    configSchema
      .safeParse(setNestedValue({}, key, value))
      .error?.issues.filter(({ path }) => `${path.join('.')}.`.startsWith(`${key}.`)) ?? [];
  const isValid = (value: unknown) => listIssues(value).length === 0;
  const hasExpectedType = (value: unknown) => listIssues(value).every(({ code }) => code !== 'invalid_type');
  // If none is valid, one of the expected type gives the most precise error.
  return candidates.find(isValid) ?? candidates.find(hasExpectedType) ?? text;
}

const isConfigKey = (key: string) => Object.hasOwn(configSchema.shape, key.split('.')[0] ?? '');

/** With `isSloppy`, unknown options are ignored. Relative paths are resolved from the working directory. */
export function parseMountOptions(text: string, isSloppy = false): MountOptions {
  const textsByKey = new Map<string, string[]>();
  let configFile: string | undefined;
  let isReadOnly = false;
  for (const [name, value] of splitOptions(text)) {
    const key = normalizeKey(name);
    const negatedKey = key.replace(/^no-?/, '');
    if (key === 'ro' || key === 'rw') isReadOnly = key === 'ro';
    if (key === 'config' && value) configFile = value;
    else if (key === 'remount')
      throw new UsageError('a remount cannot change the options', {
        remedy: 'run "midfs reload", or unmount first',
      });
    else if (isConfigKey(key)) {
      if (value === undefined && convertValue(key, ['true']) !== true)
        throw new UsageError(`the mount option ${name} needs a value`, { remedy: `write ${name}=VALUE` });
      textsByKey.getOrInsert(key, []).push(value ?? 'true');
    } else if (
      value === undefined &&
      isConfigKey(negatedKey) &&
      convertValue(negatedKey, ['false']) === false
    )
      textsByKey.set(negatedKey, ['false']);
    else if (!STANDARD_OPTION_PATTERN.test(key) && !isSloppy)
      throw new UsageError(`unknown mount option "${name}"`, {
        remedy: 'use config=FILE, or a key of the config file',
      });
  }
  if (isReadOnly) textsByKey.set('writable', ['false']);
  const table = textsByKey
    .entries()
    .reduce((result, [key, texts]) => setNestedValue(result, key, convertValue(key, texts)), {});
  const config = parseConfig(
    table,
    process.cwd(),
    (location, problem, remedy) =>
      new UsageError(`${location.replace(/^key/, 'mount option')}: ${problem}`, { remedy }),
  );
  // A key that `parseConfig` adds would hide the config file's value.
  return {
    configFile,
    overrides: Object.fromEntries(Object.entries(config).filter(([key]) => key in table)),
  };
}
