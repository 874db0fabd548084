import type { BlobRef } from './blob.js';
import { parseDetails } from './classification.js';
import { getSeasonNumber, type Item } from './item.js';
import { MEDIA_KINDS } from './media-kinds.js';
import { ALL_SEASONS, type SidecarRole, type SidecarScope } from './sidecar-role.js';

/** The `copyId` of an attachment's item, whose bytes are in the blob store. No copy has this id. */
export const NO_COPY_ID = 0;

/** `generated` gives way to any other sidecar with its role. `user` shadows the sidecar at its path. */
export type AttachmentOrigin = 'generated' | 'user';

/**
 * With a role, each view's layout gives the name. Otherwise `path` is appended to the owner's stem for the scope
 * `file`, and is relative to the directory of the season or the work for the other scopes.
 */
export type AttachmentName = { role: SidecarRole; extension: string } | { scope: SidecarScope; path: string };

/** For the scope `season` or `work`, every item of that season, or of that work and edition, gives the same key. */
export interface AttachmentKey {
  origin: AttachmentOrigin;
  ownerItemId: number;
  name: AttachmentName;
}

/** A sidecar whose bytes are in the blob store. */
export interface Attachment extends AttachmentKey {
  id: number;
  /** Null for the scope `file`. */
  workId: number | null;
  /** Null unless it belongs to one season. */
  season: number | null;
  /** Empty unless it belongs to one edition of a movie, which may have its own directory. */
  edition: string;
  /** `blob` and `itemId` are null for a whiteout, which only hides the sidecar at its path. */
  blob: BlobRef | null;
  itemId: number | null;
}

export type AttachmentScope = Pick<Attachment, 'workId' | 'season' | 'edition'>;

export interface AttachmentChange extends AttachmentKey {
  /** Null detaches. */
  blob: BlobRef | 'whiteout' | null;
  /** In milliseconds. The default is the current time. A generated file with unchanged bytes keeps its mtime. */
  mtime?: number;
}

export const getNameScope = (name: AttachmentName) => ('role' in name ? name.role.scope : name.scope);

/** Returns what an attachment with `name` belongs to if `owner` owns it. */
export function getAttachmentScope(owner: Item, name: AttachmentName): AttachmentScope {
  const { properties } = parseDetails(owner);
  const scope = getNameScope(name);
  if (scope === 'file' || !properties) return { workId: null, season: null, edition: '' };
  const roleSeason = 'role' in name && 'season' in name.role ? name.role.season : undefined;
  return {
    workId: owner.workId,
    season: scope === 'season' ? (roleSeason ?? getSeasonNumber(properties) ?? null) : null,
    edition: MEDIA_KINDS[properties.kind].structure === 'single' ? (properties.edition ?? '') : '',
  };
}

/** Returns true if `item` is a file of the season or work that `attachment` belongs to. */
export function isInScope(item: Item, attachment: Attachment): boolean {
  const { properties } = parseDetails(item);
  const { workId, season, edition, name } = attachment;
  if (!item.active || item.workId !== workId || !properties) return false;
  const hasSeason = season === null || season === ALL_SEASONS || season === getSeasonNumber(properties);
  return hasSeason && getAttachmentScope(item, name).edition === edition;
}
