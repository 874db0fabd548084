import type { PathChange } from './command-output.js';
import type { FileInfo } from './file-info.js';
import type { FileType, MediaKind, Properties } from './properties.js';

// The responses of the JSON API. A `url` is relative to the server's root and contains no token. A `path` is
// relative to the root of the tree.

export type AccessLevel = 'read' | 'full';

export interface Session {
  access: AccessLevel;
  /** The token for WebDAV clients and the Stremio add-on. */
  readToken: string;
  publicUrl: string | null;
}

export interface Link {
  /** Unlike other URLs, it includes a signature, which opens only this file or playlist. */
  url: string;
}

export interface Thumbnail {
  url: string;
  /** True for artwork, false for a video frame. */
  poster: boolean;
}

interface BaseSummary {
  name: string;
  path: string;
  /** ISO 8601. */
  modified: string;
  picture: Thumbnail | null;
}

export interface DirectorySummary extends BaseSummary {
  type: 'folder';
}

export interface FileSummary extends BaseSummary {
  type: FileType;
  size: number;
  id: string | null;
  url: string;
  /** Null for a sidecar or an unsorted file. */
  properties: Properties | null;
  work: number | null;
}

export type EntrySummary = DirectorySummary | FileSummary;

export interface Subtitle {
  name: string;
  /** A BCP 47 tag. */
  language: string | null;
  flags: string[];
  url: string;
  /** The URL of the WebVTT conversion, if the format supports one. */
  vttUrl: string | null;
}

export interface FileDetail extends FileSummary {
  subtitles: Subtitle[];
  /** For an unsorted video or track, the low-confidence properties parsed from its path. */
  guess: Properties | null;
  info: FileInfo;
}

/** A movie, a series or an album. */
export interface WorkSummary {
  id: number;
  kind: MediaKind;
  title: string;
  artist: string | null;
  year: number | null;
  picture: Thumbnail | null;
}

export interface WorkDetail extends WorkSummary {
  /** The deepest directory that contains all of the work's files. */
  folder: string;
}

export interface Page<Item> {
  items: Item[];
  /** The `from` parameter for the next page. Null on the last page. */
  next: string | null;
}

export interface LookupResponse {
  items: FileSummary[];
}

export interface ChangeSummary {
  number: number;
  kind: 'added' | 'removed' | 'changed';
  inode: number;
  path: string;
  folder: boolean;
}

export interface ChangeLogPage {
  changes: ChangeSummary[];
  /** The `since` parameter for the next request. */
  next: number;
  more: boolean;
}

export interface SetCorrectionsResponse {
  moves: PathChange[];
}

export interface UnsetCorrectionsResponse {
  /** The number of corrections removed. */
  count: number;
  moves: PathChange[];
}
