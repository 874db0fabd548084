// The media properties that appear in `--json` output, HTTP responses, `corrections.jsonl` and etcd.

/**
 * `disc` is any file in a disc structure, such as `VIDEO_TS` or `BDMV`.
 * `companion` is an edit list, a chapter file, a font or plain-text lyrics.
 */
export type FileType = 'video' | 'audio' | 'subtitle' | 'artwork' | 'nfo' | 'disc' | 'cue' | 'companion';

export const MEDIA_KIND_NAMES = [
  'movie',
  'episode',
  'track',
  'audiobook',
  'music-video',
  'web-video',
  'sport',
] as const;
export type MediaKind = (typeof MEDIA_KIND_NAMES)[number];

/**
 * - `confident`: title and year, title and episode (or date), or album and track.
 * - `likely`: fewer fields, supported by release tags, a directory name or the source's hint.
 * - `guess`: only a probable title. The file stays in `Unsorted/`.
 */
export type Certainty = 'confident' | 'likely' | 'guess';

export const EXTRA_TYPES = [
  'behind-the-scenes',
  'deleted-scene',
  'featurette',
  'interview',
  'scene',
  'short',
  'trailer',
  'other',
] as const;
export type ExtraType = (typeof EXTRA_TYPES)[number];

export interface ProviderIds {
  imdb?: string;
  tmdb?: string;
  tvdb?: string;
}

/** The metadata that determines a file's path in the tree. */
export interface Properties {
  kind: MediaKind;
  /** The title of the movie, series, track, book, music video, web video or sport event. */
  title?: string;
  year?: number;
  /** The upper-case country suffix of a series title: `US`, `UK`. */
  country?: string;
  season?: number;
  /** Ranges are expanded. Without `season`, these are absolute episode numbers. */
  episodes?: number[];
  /** Absolute episode numbers, when the name also has a season and an episode. */
  absolute?: number[];
  /** `YYYY-MM-DD` */
  date?: string;
  edition?: string;
  /** The part number of a movie or episode that is split into several files: `CD2`, `part2`. */
  part?: number;
  /** `1080p`, `2160p` */
  resolution?: string;
  ids?: ProviderIds;
  /** These three come from a metadata provider. `genre` is the first of the work's genres. */
  episodeTitle?: string;
  genre?: string;
  collection?: string;
  /** An older work has the same title and year, so every layout shows the id of this one. */
  needsId?: true;
  /** Bonus material. The other properties then describe the movie or series that it belongs to. */
  extra?: { type: ExtraType; name: string };
  /** For a file in a disc structure, its path starting with `VIDEO_TS`, `BDMV` or the equivalent. */
  discPath?: string;
  /** The album artist, or the artist of a music video. */
  artist?: string;
  album?: string;
  disc?: number;
  /** The side of a record, as one upper-case letter. `track` then counts from the start of that side. */
  side?: string;
  track?: number;
  author?: string;
  /** The title of one file of an audiobook. */
  chapter?: string;
  channel?: string;
  /** The id of a web video on its site. */
  videoId?: string;
  /** The league, tournament or promotion of a sport event. */
  competition?: string;
}

/** The properties parsed from a path. */
export interface ParsedProperties extends Properties {
  certainty: Certainty;
  /** A release's preview clip, which is excluded from the tree. */
  sample?: true;
  /** A checksum in the file name, as 8 lower-case hex digits. */
  crc32?: string;
}
