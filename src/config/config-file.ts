import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import type { z } from 'zod';
import { type Config, configSchema } from '../contracts/config-schema.js';
import { createLayout } from '../layout/index.js';
import { getErrorMessage, UsageError } from '../util/errors.js';
import { readTextFile } from '../util/text-file.js';
import { iterateViewProblems } from './view-problems.js';

const MAX_CONFIG_BYTES = 1024 * 1024;

/** Returns the config with absolute paths. Throws a `UsageError` that names the first invalid line or key. */
export async function readConfig(configPath: string): Promise<Config> {
  const createConfigError = (location: string, problem: string, remedy?: string) =>
    new UsageError(`${configPath}, ${location}: ${problem}`, { remedy });
  const text = await readTextFile(configPath, MAX_CONFIG_BYTES);
  let table: unknown;
  try {
    table = normalizeKeys(parse(text), (key) =>
      createConfigError(`key ${key}`, 'the key is defined twice', 'remove one'),
    );
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [summary = ''] = error.message.split('\n');
    throw createConfigError(`line ${error.line}`, summary.replace('Invalid TOML document: ', ''));
  }

  return parseConfig(table, dirname(configPath), createConfigError);
}

/** Validates `table`, and resolves its paths from `baseDirectory`. */
export function parseConfig(
  table: unknown,
  baseDirectory: string,
  createConfigError: (location: string, problem: string, remedy?: string) => Error,
): Config {
  const { data: config, error } = configSchema.safeParse(table);
  if (!config) throw createConfigError(...describeIssue(error.issues[0] as z.core.$ZodIssue));
  try {
    createLayout({ preset: config.preset ?? 'default', templates: config.templates });
  } catch (cause) {
    throw createConfigError('key templates', getErrorMessage(cause));
  }

  for (const problem of iterateViewProblems(config)) throw createConfigError(...problem);

  const resolveConfigPath = (path: string) => resolve(baseDirectory, path.replace(/^~(?=\/|$)/, homedir));
  for (const source of config.sources ?? []) source.path = resolveConfigPath(source.path);
  for (const hook of config.hooks ?? [])
    if ('token-file' in hook) hook['token-file'] &&= resolveConfigPath(hook['token-file']);
  if (config.metadata)
    config.metadata['tmdb-key-file'] &&= resolveConfigPath(config.metadata['tmdb-key-file']);
  for (const key of PATH_KEYS) config[key] &&= resolveConfigPath(config[key]);
  // A config file with no views removes the stored ones, which the lack of a file does not.
  return { views: [], ...config };
}

const PATH_KEYS = [
  'state',
  'mountpoint',
  'http-cert',
  'http-key',
  'etcd-ca',
  'etcd-cert',
  'etcd-key',
] as const;

export const normalizeKey = (key: string) => key.toLowerCase().replaceAll('_', '-');

/** Converts keys to lower-case kebab-case, recursively: `Allow_Other` becomes `allow-other`. */
function normalizeKeys(value: unknown, createDuplicateKeyError: (key: string) => Error): unknown {
  if (Array.isArray(value)) return value.map((item) => normalizeKeys(item, createDuplicateKeyError));
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  const table = new Map<string, unknown>();
  for (const [rawKey, child] of Object.entries(value)) {
    const key = normalizeKey(rawKey);
    if (table.has(key)) throw createDuplicateKeyError(key);
    table.set(key, normalizeKeys(child, createDuplicateKeyError));
  }
  return Object.fromEntries(table);
}

function describeIssue(issue: z.core.$ZodIssue): [location: string, problem: string, remedy?: string] {
  const path = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0]] : issue.path;
  const key = path
    .map((segment) => (typeof segment === 'number' ? `[${segment + 1}]` : `.${String(segment)}`))
    .join('')
    .slice(1);
  if (issue.code !== 'unrecognized_keys') return [`key ${key}`, issue.message.replace(/^Invalid \w+: /, '')];
  if (issue.path.at(-1) === 'filter')
    return [`key ${key}`, 'there is no such filter key', 'docs/views.md lists them'];
  const isTopLevelKey = issue.path.length > 0 && (issue.keys[0] ?? '') in configSchema.shape;
  if (isTopLevelKey) return [`key ${key}`, 'move it above the first [section]'];
  return [`key ${key}`, 'there is no such key', 'docs/configuration.md lists them'];
}
