// The responses of the Stremio add-on protocol, with only the fields that midfs sends.

export type StremioType = 'movie' | 'series';

export interface StremioManifest {
  id: string;
  version: string;
  name: string;
  description: string;
  types: string[];
  resources: string[];
  idPrefixes: string[];
  catalogs: { type: string; id: string; name: string; extra: { name: string }[] }[];
}

export interface StremioMeta {
  id: string;
  type: StremioType;
  name: string;
  releaseInfo?: string;
  poster?: string;
  /** Present in the `meta` response for a series. */
  videos?: StremioVideo[];
}

export interface StremioVideo {
  id: string;
  title: string;
  season: number;
  episode: number;
  released: string;
  thumbnail?: string;
}

export interface StremioStream {
  url: string;
  name: string;
  description: string;
  subtitles: StremioSubtitle[];
  behaviorHints: { filename: string; videoSize: number | null; notWebReady: boolean; bingeGroup: string };
}

export interface StremioSubtitle {
  id: string;
  url: string;
  lang: string;
}

/** The response body for each resource. */
export interface StremioResponses {
  catalog: { metas: StremioMeta[] };
  meta: { meta: StremioMeta };
  stream: { streams: StremioStream[] };
  subtitles: { subtitles: StremioSubtitle[] };
}
