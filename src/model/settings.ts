import type { FullAlgorithm } from '../contracts/algorithms.js';
import type { SourceOptions } from '../contracts/config-choices.js';
import type { HookConfig } from '../contracts/hook-config-schema.js';
import type { ViewFilter } from '../contracts/view-config-schema.js';
import type { BytePath } from '../util/byte-path.js';
import type { LayoutChoice } from './layout-choice.js';
import type { MetadataSettings } from './lookup.js';

// The merged config file and flags. All values are JSON, so that they can be sent to another process.

export interface SourceSetting extends SourceOptions {
  /** An absolute path. */
  root: BytePath;
  name?: string;
  /** The source is from the config file, so an omitted option resets the stored value. */
  isFromConfig?: true;
}

/** Access for other users. An omitted value is derived from the source file, and never grants more access. */
export interface AllowOtherOptions {
  uid?: number;
  gid?: number;
  fileMode?: number;
  directoryMode?: number;
}

export interface WriteOptions {
  quotaBytes: number;
  /** The group that may write in addition to the owner. */
  gid?: number;
}

export interface MountSettings {
  /** An absolute path. */
  mountPoint: string;
  driver: 'kernel' | 'fuse-native';
  passthrough: boolean;
  /** Undefined if only its owner may access the mount. */
  allowOther?: AllowOtherOptions;
  /** Undefined if the mount is read-only. */
  writing?: WriteOptions;
}

/** Durations are in seconds. */
export interface ScanSettings {
  /** How long a file must be unmodified before it is read. */
  settleSeconds: number;
  includeIncomplete: boolean;
  watch: boolean;
  /** The interval between full scans of a local source. 0 disables them, so that disks can spin down. */
  rescanIntervalSeconds: number;
  /** The interval between full scans of a source that produces no inotify events. */
  pollIntervalSeconds: number;
}

export interface AnalysisSettings {
  /** `auto` hashes only local sources in full. Files with colliding midhashes are always hashed. */
  fullHash: 'auto' | 'always' | 'never';
  /** Always includes SHA-256. */
  algorithms: FullAlgorithm[];
  /** The read limit for each disk, in bytes per second. */
  maxBytesPerSecond?: number;
  /** When hashing may run, in minutes after local midnight. The range may cross midnight. */
  hours?: { from: number; to: number };
  probe: boolean;
}

export interface HttpSettings {
  host: string;
  /** 0 selects a free port. */
  port: number;
  /** Absolute paths of PEM files. */
  tls?: { cert: string; key: string };
  /** The URL that clients use, if it differs from `host` and `port`. */
  publicUrl?: string;
}

export interface ClusterSettings {
  endpoints: string[];
  hostName: string;
  /** The prefix of every etcd key. */
  prefix: string;
  /** Also publishes the files that other users of this host may not read. */
  publishesPrivateFiles?: boolean;
  user?: string;
  password?: string;
  /** Absolute paths of PEM files. */
  tls: { ca?: string; cert?: string; key?: string };
}

export interface ViewSetting {
  name: string;
  layout: LayoutChoice;
  filter: ViewFilter;
}

export interface Settings {
  /** An absolute path. */
  stateDirectory: string;
  /** If empty, the stored sources are used. */
  sources: SourceSetting[];
  /** Undefined if the daemon runs without a mount. */
  mount?: MountSettings;
  /** If undefined, the stored layout is used. */
  layout?: LayoutChoice;
  /** Undefined if there is no config file. */
  views?: ViewSetting[];
  scan: ScanSettings;
  analysis: AnalysisSettings;
  /** The limit on the disk space of cached sidecars. 0 disables the cache, and undefined selects the default. */
  cacheBytes?: number;
  http?: HttpSettings;
  cluster?: ClusterSettings;
  /** Undefined if no provider is configured. */
  metadata?: MetadataSettings;
  hooks: HookConfig[];
}
