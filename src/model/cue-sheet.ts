import type { Properties } from '../contracts/properties.js';

/** The `embeddedMetadata` of a `.cue` file. */
export interface CueSheet {
  /** The base names in its FILE lines. A byte of a legacy code page is U+FFFD. */
  fileNames: string[];
  album: Pick<Properties, 'artist' | 'album' | 'year' | 'disc'>;
}
