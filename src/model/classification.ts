import type { PeerClassification } from '../contracts/etcd.js';
import type { Properties } from '../contracts/properties.js';
import type { Flag } from './flag.js';
import type { SidecarRole } from './sidecar-role.js';

/** Only the classifications with the highest confidence among a content's copies become items. */
export const CONFIDENCE = {
  /** A sample, or artwork or an NFO file with no owner. */
  excluded: -1,
  /** Listed under its source path, in `Unsorted/` or `Incomplete/`. */
  unclassified: 0,
  likely: 1,
  /** A confident parse result, a correction, or a sidecar with an owner. */
  confident: 2,
} as const;

export type EvidenceSource = 'name' | 'nfo' | 'tags' | 'peer' | 'correction' | 'rule';

export const isUserEvidence = (source: EvidenceSource) => source === 'correction' || source === 'rule';

export const CONFIDENCE_BY_PEER_VALUE: Record<PeerClassification['as'], number> = {
  leftOut: CONFIDENCE.excluded,
  mirrored: CONFIDENCE.unclassified,
  likely: CONFIDENCE.likely,
  confident: CONFIDENCE.confident,
};

/** What a movie's file name says about its version, apart from the resolution. */
export interface VersionLabels {
  /** In the syntax of Jellyfin and Kodi: `3D.HSBS`. */
  stereoFormat?: string;
  /** For a copy from before the home release: `CAM`, `Screener`. */
  preRelease?: string;
}

/** The catalog stores this as JSON, so renaming a property needs a migration. */
export interface ClassificationDetails {
  /** Set for a video, a track or a disc file. */
  properties?: Properties;
  /** Highest precedence first. */
  evidenceSources?: EvidenceSource[];
  /** The rules that changed `properties`. */
  ruleIds?: string[];
  /** For a disc file, the zero-based index of its disc among the different discs of the movie. */
  disc?: number;
  versionLabels?: VersionLabels;
  /** The absolute path of the symbolic link whose name was used instead of the file's own. */
  linkPath?: string;
  /** Set if a provider's match replaced the name: a key of what the other evidence said. */
  matchedName?: string;
  /** The lookup that gave that match. */
  lookupId?: number;
  /** Set for a sidecar. */
  role?: SidecarRole;
}

/** What a file is, independent of any layout. An item keeps the classification that it was activated with. */
export interface Classification {
  /** Equal for copies that have the same role. Null for an excluded copy. */
  itemKey: string | null;
  confidence: number;
  workId: number | null;
  /** The item that a sidecar belongs to. */
  ownerItemId: number | null;
  /** JSON: `ClassificationDetails`. */
  details: string | null;
}

export interface CopyClassification extends Classification {
  /** A movie, an episode or a track: not a sidecar, an extra or a sample. */
  isPrimaryMedia: Flag;
}

export function parseDetails({ details }: Pick<Classification, 'details'>): ClassificationDetails {
  return JSON.parse(details ?? '{}');
}

export function pickClassification(row: Classification): Classification {
  const { itemKey, confidence, workId, ownerItemId, details } = row;
  return { itemKey, confidence, workId, ownerItemId, details };
}
