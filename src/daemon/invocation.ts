import { isDeepStrictEqual } from 'node:util';
import { loadConfig, type PositionalArguments, resolveSettings } from '../config/load-settings.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { Config } from '../contracts/config-schema.js';
import type { Settings } from '../model/settings.js';
import { decodePath } from '../util/byte-path.js';

/** The command line of a daemon, which each reload and restart applies again. All paths are absolute. */
export interface Invocation {
  flags: CliFlags;
  positionals: PositionalArguments;
  /** Mount options, which override the config file's keys. */
  overrides?: Config;
}

export interface Configuration {
  config: Config;
  settings: Settings;
}

export async function loadConfiguration({
  flags,
  positionals,
  overrides,
}: Invocation): Promise<Configuration> {
  const config = { ...(await loadConfig(flags)), ...overrides };
  return { config, settings: resolveSettings(config, flags, positionals) };
}

/** Compares as JSON, in which an undefined property equals a missing one. */
export const isEqualAsJson = (left: unknown, right: unknown) =>
  isDeepStrictEqual(JSON.parse(JSON.stringify([left])), JSON.parse(JSON.stringify([right])));

/** Returns one line per changed key or source. It omits values, which may be passwords. */
export function describeChanges(
  { flags, positionals }: Invocation,
  previous: Configuration,
  current: Configuration,
): string[] {
  const hasEffect = (key: keyof Config) => {
    try {
      const reverted = { ...current.config, [key]: previous.config[key] };
      return !isEqualAsJson(resolveSettings(reverted, flags, positionals), current.settings);
    } catch {
      // `key` is required by another new key.
      return true;
    }
  };
  const describeKey = (key: keyof Config) => {
    const [before, after] = [previous.config[key], current.config[key]];
    if (isEqualAsJson(before, after)) return [];
    const change = `${before === undefined ? 'added' : after === undefined ? 'removed' : 'changed'} ${key}`;
    return hasEffect(key) ? change : `${change}, with no effect: it is overridden, unused or the default`;
  };
  const listRoots = ({ settings }: Configuration) =>
    new Set(settings.sources.map(({ root }) => decodePath(root)));
  const [previousRoots, currentRoots] = [listRoots(previous), listRoots(current)];
  const sourceChanges = [
    ...Array.from(currentRoots.difference(previousRoots), (root) => `added the source ${root}`),
    // With no configured source, the saved ones stay active.
    ...Array.from(
      currentRoots.size > 0 ? previousRoots.difference(currentRoots) : [],
      (root) => `removed the source ${root}`,
    ),
  ];
  const keys = Object.keys({ ...previous.config, ...current.config }) as (keyof Config)[];
  return [
    ...sourceChanges,
    ...keys.filter((key) => key !== 'sources' || sourceChanges.length === 0).flatMap(describeKey),
  ];
}
