import type { SourceOptions } from '../contracts/config-choices.js';
import type { BytePath } from '../util/byte-path.js';
import type { TraversePermission } from './access.js';
import type { Flag } from './flag.js';

/** `peer`: another host, whose files are read from etcd. Its root is the host name and a colon. */
export type SourceKind = 'local' | 'remote' | 'peer';

export interface Source {
  id: number;
  name: string;
  /** The absolute path, as the user gave it. */
  root: BytePath;
  options: SourceOptions;
  /** An inactive source is hidden from the tree, but its rows are kept. */
  active: Flag;
  kind: SourceKind;
  /** `root` with symbolic links resolved, as of the last successful access. */
  realRoot: BytePath | null;
  /** Equal for sources on the same physical disk. */
  disk: string | null;
  spinning: Flag;
  offline: Flag;
  /** Why the source, or a part of it, could not be read. */
  problem: string | null;
  /** The number of missing files that stay listed until `midfs forget`. */
  pendingDeletionCount: number;
  scannedAt: number | null;
  /** The base URL at which a peer serves its files. */
  url: string | null;
}

/** A directory in a source. */
export interface Directory {
  id: number;
  sourceId: number;
  parentId: number | null;
  /** Relative to the source root. */
  path: BytePath;
  /** The mount it was last seen on. If that is unmounted, its files are unavailable, not deleted. */
  mountPoint: BytePath;
  device: number;
  traversePermission: TraversePermission;
  /** Its own permissions, whatever those of its ancestors, keep some users from listing it. */
  isPrivate: Flag;
  /** It contains a `movie.nfo` and exactly one movie. */
  hasSingleMovie: Flag;
  missing: Flag;
}

export const getPeerRoot = (host: string) => `${host}:` as BytePath;

export const getPeerHost = (peer: Pick<Source, 'root'>) => peer.root.slice(0, -1);
