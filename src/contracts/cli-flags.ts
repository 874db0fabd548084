import type { DriverName, FullHashPolicy, Preset } from './config-choices.js';

/** The parsed command-line options. Commander derives each key from its flag: `--dry-run` sets `dryRun`. */
export interface CliFlags {
  config?: string;
  json?: boolean;

  // Each of these overrides the config key with the same name.
  state?: string;
  driver?: DriverName;
  passthrough?: boolean;
  allowOther?: boolean;
  writable?: boolean;
  preset?: Preset;
  fullHash?: FullHashPolicy;
  settle?: number;
  includeIncomplete?: boolean;
  http?: string;
  etcd?: string[];
  hostName?: string;

  // These belong to individual commands.
  accept?: boolean;
  algo?: string;
  all?: boolean;
  apply?: boolean;
  daemon?: boolean;
  dryRun?: boolean;
  files?: boolean;
  full?: boolean;
  hidden?: boolean;
  host?: string;
  /** In milliseconds. */
  new?: number;
  oldest?: number;
  onlyOn?: string;
  skipped?: boolean;
  rule?: boolean;
  tree?: boolean;
}
