import type { Preset } from '../contracts/config-choices.js';
import type { MediaKind } from '../contracts/properties.js';

/** The catalog stores this as JSON, so renaming a property needs a migration. */
export interface LayoutChoice {
  preset: Preset;
  /** Path templates that override those of the preset. */
  templates?: Partial<Record<MediaKind, string>>;
}
