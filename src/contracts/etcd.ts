import type { FullAlgorithm } from './algorithms.js';
import type { Properties } from './properties.js';

// The etcd keys and values of docs/cluster.md, without the configured prefix. Hosts compare values as text,
// so the order of JSON keys is part of the format.

export const FILE_KEY_PREFIX = '/file/';
export const HOST_KEY_PREFIX = '/host/';

/** The keys under `/host/{host}/`. */
export type HostKeyName = 'url' | 'online' | 'retired';

// The keys under `/file/{id}/`.
export const HOST_RECORD_PREFIX = 'hosts/';
export const CORRECTION_PREFIX = 'corrections/';
/** Version 0.1.0 ignores these keys. The removal of a rule is under `CORRECTION_PREFIX`. */
export const RULE_PREFIX = 'rules/';
/** The naming keys as midfs last wrote them. A naming key that differs from it is a correction. */
export const PUBLISHED_KEY = 'published';

/** Fixed, because hosts of every version must write the same ones, and other names belong to other programs. */
export const NAMING_KEYS =
  `kind title year country season episode date edition part resolution extra imdb tmdb tvdb
  artist album disc track`.split(/\s+/);
/** The keys and values of `midfs set` as JSON, for a file whose kind or properties the naming keys cannot hold. */
export const CLASSIFICATION_KEY = 'classification';

export const DIGEST_KEYS: Record<FullAlgorithm, string> = {
  sha256: 'cid_sha2-256',
  sha1: 'cid_sha1',
  md5: 'cid_md5',
  crc32: 'cid_crc32',
  blake3: 'cid_blake3',
  'sha3-256': 'cid_sha3-256',
  'sha3-384': 'cid_sha3-384',
  'bt2-root': 'cid_bt_pieces_root',
};

export const PEER_CONFIDENCE_LEVELS = ['leftOut', 'mirrored', 'likely', 'confident'] as const;

/** How the host that has a copy classifies it, ignoring corrections. */
export interface PeerClassification {
  as: (typeof PEER_CONFIDENCE_LEVELS)[number];
  properties?: Properties;
}
