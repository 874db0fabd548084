import type { Flag } from './flag.js';

/** Evidence of how a content relates to other files. Null if it was not sampled, as in a version 1 catalog. */
export interface ContentSamples {
  /** A few bytes from the middle of a media file, which an edit of its tags or header retains. */
  anchor: string | null;
  /** The CRC32 of the first 64 KiB of a video, which a partial copy shares. */
  headChecksum: number | null;
}

/** One sequence of bytes. Digests are lower-case hex. */
export interface Content extends ContentSamples {
  id: number;
  size: number;
  /** Both quick hashes are null for an incomplete file. */
  midhash: string | null;
  fingerprint: string | null;
  /** Its public id is its midhash. At most one of the contents with a given midhash has this flag. */
  ownsMidhashId: Flag;
  /** The digest of each of its verified copies. */
  sha256: string | null;
  /** JSON: the properties parsed from its audio tags, or from its text if it is an NFO file. */
  embeddedMetadata: string | null;
  /** JSON: the properties that ffprobe reported. Null until it has been probed. */
  probeResult: string | null;
}

export type QuickHashes = Pick<Content, 'midhash' | 'fingerprint'>;
