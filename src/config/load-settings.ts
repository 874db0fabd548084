import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { DEFAULT_ALGORITHMS } from '../contracts/algorithms.js';
import type { CliFlags } from '../contracts/cli-flags.js';
import type { Config } from '../contracts/config-schema.js';
import type { LayoutChoice } from '../model/layout-choice.js';
import type {
  AllowOtherOptions,
  MountSettings,
  Settings,
  SourceSetting,
  ViewSetting,
} from '../model/settings.js';
import { type BytePath, toBytePath } from '../util/byte-path.js';
import { logMessage } from '../util/log.js';
import { omitUndefined } from '../util/omit-undefined.js';
import { resolveMetadataSettings } from './metadata-settings.js';
import { resolveClusterSettings, resolveHttpSettings } from './network-settings.js';
import { getDefaultStateDirectory } from './state-directory.js';

export interface PositionalArguments {
  /** Absolute paths. */
  sources?: BytePath[];
  /** `true` selects the config key `mountpoint`. */
  mountpoint?: string | true;
}

const SECONDS_PER_HOUR = 3600;
const DEFAULT_WRITE_QUOTA_BYTES = 20e9;

export const getDefaultConfigPath = () =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'midfs', 'config.toml');

export async function loadConfig(flags: CliFlags): Promise<Config> {
  const configPath = flags.config ?? getDefaultConfigPath();
  // Imported lazily, because loading the TOML parser and the schema takes longer than most commands.
  return flags.config || existsSync(configPath)
    ? (await import('./config-file.js')).readConfig(resolve(configPath))
    : {};
}

export async function loadSettings(
  flags: CliFlags,
  positionals: PositionalArguments = {},
): Promise<Settings> {
  return resolveSettings(await loadConfig(flags), flags, positionals);
}

export function resolveSettings(config: Config, flags: CliFlags, positionals: PositionalArguments): Settings {
  const preset = flags.preset ?? config.preset;
  const hashHours = config['hash-hours'];
  const mountpoint = positionals.mountpoint === true ? config.mountpoint : positionals.mountpoint;
  return {
    stateDirectory: resolve(flags.state ?? config.state ?? getDefaultStateDirectory()),
    sources: resolveSources(config, positionals.sources ?? []),
    mount: mountpoint === undefined ? undefined : resolveMountSettings(resolve(mountpoint), flags, config),
    layout:
      preset || config.templates
        ? omitUndefined<LayoutChoice>({ preset: preset ?? 'default', templates: config.templates })
        : undefined,
    views: resolveViews(config),
    scan: {
      settleSeconds: flags.settle ?? config.settle ?? 2,
      includeIncomplete: flags.includeIncomplete ?? config['include-incomplete'] ?? false,
      watch: config.watch ?? true,
      rescanIntervalSeconds: config['rescan-every'] ?? 12 * SECONDS_PER_HOUR,
      pollIntervalSeconds: config['poll-every'] ?? 300,
    },
    analysis: {
      fullHash: flags.fullHash ?? config['full-hash'] ?? 'auto',
      algorithms: [...new Set(['sha256' as const, ...(config.hashes ?? DEFAULT_ALGORITHMS)])],
      maxBytesPerSecond: config['hash-rate'] && config['hash-rate'] * 1e6,
      hours: hashHours && { from: hashHours.from, to: hashHours.to },
      probe: config.probe ?? true,
    },
    cacheBytes: config['cache-size'],
    http: resolveHttpSettings(flags, config),
    cluster: resolveClusterSettings(flags, config),
    metadata: resolveMetadataSettings(config),
    hooks: config.hooks ?? [],
  };
}

/** A source on the command line inherits the options of the configured source with the same path. */
function resolveSources(config: Config, roots: BytePath[]): SourceSetting[] {
  const configuredSources = (config.sources ?? []).map(({ path, ...options }) =>
    omitUndefined<SourceSetting>({ root: toBytePath(path), ...options, isFromConfig: true }),
  );
  return roots.length === 0
    ? configuredSources
    : roots.map((root) => configuredSources.find((source) => source.root === root) ?? { root });
}

function resolveViews({ views }: Config): ViewSetting[] | undefined {
  return views?.map(({ name, preset = 'default', templates, filter }) => ({
    name,
    layout: omitUndefined<LayoutChoice>({ preset, templates }),
    filter,
  }));
}

function resolveMountSettings(mountPoint: string, flags: CliFlags, config: Config): MountSettings {
  const { uid, gid, 'file-mode': fileMode, 'folder-mode': directoryMode } = config;
  const allowOther = flags.allowOther ?? config['allow-other'];
  const requestedDriver = flags.driver ?? config.driver ?? 'kernel';
  const driver = allowOther ? 'kernel' : requestedDriver;
  if (driver !== requestedDriver)
    logMessage('the fuse-native driver cannot tell users apart, so allow-other selects the kernel driver');
  const isWritable = flags.writable ?? config.writable;
  if (isWritable && driver !== 'kernel')
    logMessage('the fuse-native driver is read-only, so writable has no effect; use the kernel driver');
  const quotaBytes = config['write-quota'] ?? DEFAULT_WRITE_QUOTA_BYTES;
  return {
    mountPoint,
    driver,
    ...(isWritable &&
      driver === 'kernel' && { writing: omitUndefined({ quotaBytes, gid: config['write-gid'] }) }),
    // The only flag is `--no-passthrough`, so `true` is a default and must not override the config.
    passthrough: flags.passthrough !== false && (config.passthrough ?? true),
    allowOther: allowOther
      ? omitUndefined<AllowOtherOptions>({ uid, gid, fileMode, directoryMode })
      : undefined,
  };
}
