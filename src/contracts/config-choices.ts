// Separate from the config schema, so that the CLI can list these values without loading zod.

export const DRIVERS = ['kernel', 'fuse-native'] as const;
export type DriverName = (typeof DRIVERS)[number];

export const FULL_HASH_POLICIES = ['auto', 'always', 'never'] as const;
export type FullHashPolicy = (typeof FULL_HASH_POLICIES)[number];

export const PRESETS = ['default', 'jellyfin', 'plex', 'kodi'] as const;
export type Preset = (typeof PRESETS)[number];

export const SOURCE_HINTS = [
  'movies',
  'shows',
  'music',
  'audiobooks',
  'music-videos',
  'web-videos',
  'sport',
] as const;
/** The media type that a source is configured to contain. It never overrides an unambiguous file name. */
export type SourceHint = (typeof SOURCE_HINTS)[number];

/** The options of one `[[sources]]` table. The catalog stores them as JSON. */
export interface SourceOptions {
  kind?: 'local' | 'remote';
  hint?: SourceHint;
  ignore?: string[];
  /** The names and versions in a source with a higher value are preferred. The default is 0. */
  priority?: number;
}
