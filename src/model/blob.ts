/** Identifies the bytes of a blob. */
export interface BlobRef {
  /** Lower-case hex. */
  sha256: string;
  size: number;
}

/** Each area is a separate store, because only `user` needs a backup and only `cache` has a size limit. */
export type BlobArea = 'user' | 'generated' | 'cache';

/** A larger sidecar is always read from its source. The largest common ones are Blu-ray subtitles. */
export const MAX_CACHED_FILE_BYTES = 64 * 2 ** 20;
