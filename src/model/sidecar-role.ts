/** In the order that they have in output file names. */
export const SUBTITLE_FLAGS = ['default', 'forced', 'sdh', 'commentary'] as const;
export type SubtitleFlag = (typeof SUBTITLE_FLAGS)[number];

export interface SubtitleLabels {
  /** A BCP 47 tag: `en`, `pt-BR`. */
  language?: string;
  flags?: SubtitleFlag[];
  /** The 2 in `2_English.srt`, which distinguishes subtitles in the same language. */
  track?: number;
}

export type ArtworkKind =
  | 'poster'
  | 'fanart'
  | 'banner'
  | 'thumb'
  | 'landscape'
  | 'clearlogo'
  | 'clearart'
  | 'characterart'
  | 'keyart'
  | 'discart'
  | 'back';

/** What a sidecar describes: one file, a season, or a whole movie, series or album. */
export type SidecarScope = 'file' | 'season' | 'work';

/** The `season` of artwork for the list of all seasons. */
export const ALL_SEASONS = -1;

/** A sidecar's relation to its owner. Key order is fixed, so equal roles serialize to equal JSON, which is stored. */
export type SidecarRole =
  | ({ type: 'subtitle'; scope: 'file' } & SubtitleLabels)
  | { type: 'artwork'; scope: SidecarScope; artwork: ArtworkKind; season?: number }
  | { type: 'nfo'; scope: SidecarScope; season?: number }
  // `title` is the dubbing studio, or whatever else distinguishes tracks in one language.
  | ({ type: 'audio'; scope: 'file'; title?: string } & SubtitleLabels)
  // `text` is an edit list or lyrics: a file that needs only its owner's stem.
  | { type: 'text' | 'chapters'; scope: 'file' }
  // A sheet of separate tracks keeps its own stem, `name`.
  | { type: 'cue'; scope: 'file'; name?: string }
  // A backdrop in addition to `fanart`.
  | { type: 'backdrop'; scope: 'work'; index: number; isInSubdirectory?: true }
  // `name` is the stem of one of several files in a directory for their type.
  | { type: 'theme' | 'theme-video' | 'font'; scope: 'work'; name?: string };

const VIDEO_ROLE_TYPES = new Set<SidecarRole['type']>(['audio', 'theme', 'theme-video', 'font']);

export const needsVideoOwner = ({ type }: SidecarRole) => VIDEO_ROLE_TYPES.has(type);
