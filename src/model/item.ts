import type { Properties } from '../contracts/properties.js';
import { type Classification, parseDetails } from './classification.js';
import type { Flag } from './flag.js';
import { MEDIA_KINDS } from './media-kinds.js';
import type { SidecarRole } from './sidecar-role.js';

/** A content in one role, in no particular view. It keeps its id when it is reclassified. */
export interface Item extends Classification {
  id: number;
  contentId: number;
  /** The copy that serves reads. */
  copyId: number;
  /** In microseconds: the mtime of the copy that the item was created for. It never changes. */
  mtime: number;
  /** An inactive item is kept so that a deleted file that returns regains its entries. */
  active: Flag;
  /** The latest number of the change log when it was last deactivated. Unlike a time, it never decreases. */
  deactivationNumber?: number | null;
  /** When it was created, or when its content last returned. */
  visibleSince: number;
  /** In milliseconds: when it arrived in the library. It is the mtime of its entries, and never changes. */
  addedAt: number;
}

type OwnerItem = Pick<Item, 'id' | 'itemKey' | 'workId' | 'details'>;

/** Media servers require a season: 1 for absolute numbering, and the year for a dated episode. */
export function getSeasonNumber({ season, episodes, absolute, date }: Properties): number | undefined {
  if (season !== undefined) return season;
  if (date) return Number.parseInt(date, 10) || undefined;
  return (episodes ?? absolute)?.length ? 1 : undefined;
}

/**
 * Returns `scope|role|extension#variant`, or null if `owner` can have no such sidecar. The variant separates
 * the versions or editions of one scope. The catalog stores these keys, so a new format needs a migration.
 * `isNamedAfterOwner`: the layout has no work directory, so each version needs its own sidecar.
 */
export function buildSidecarKey(
  owner: OwnerItem,
  role: SidecarRole,
  extension: string,
  isNamedAfterOwner: boolean,
): string | null {
  const { properties } = parseDetails(owner);
  if (!properties || owner.itemKey === null) return null;
  const { kind, edition = '' } = properties;
  const { structure } = MEDIA_KINDS[kind];
  const suffix = `${getRoleName(role, properties)}|${extension === 'tbn' ? 'jpg' : extension}`;
  if (isNamedAfterOwner || (role.scope === 'file' && !describesWholeMovie(role, properties)))
    return `${owner.itemKey}|${suffix}#${owner.id}`;

  const season = role.scope === 'season' ? (role.season ?? getSeasonNumber(properties)) : undefined;
  if (structure === 'series' && season !== undefined) return `${owner.workId}|season ${season}|${suffix}#`;
  if (role.type === 'nfo' && role.scope === 'season') return null;
  // A layout may give each edition of a movie its own directory.
  return `${owner.workId}|work|${suffix}#${structure === 'single' ? edition.replaceAll('#', '') : ''}`;
}

/** Returns a sidecar's key without its variant. Sidecars with equal base keys may compete for one path. */
export const getBaseKey = (sidecarKey: string) => sidecarKey.slice(0, sidecarKey.lastIndexOf('#'));

function getRoleName(role: SidecarRole, { kind }: Properties): string {
  if (role.type === 'subtitle' || role.type === 'audio')
    return [role.type, role.language, ...(role.flags ?? [])].join('.');
  if (role.type === 'backdrop') return `${role.type}${role.index}`;
  if (role.type === 'font') return `${role.type}.${role.name?.replaceAll('#', '')}`;
  if (role.type !== 'artwork') return role.type;
  const isEpisodeStill =
    MEDIA_KINDS[kind].structure === 'series' && role.scope === 'file' && role.artwork === 'poster';
  return isEpisodeStill ? 'thumb' : role.artwork;
}

/** A movie's artwork, and the NFO file of a disc, apply to the work even when named after one file. */
function describesWholeMovie({ type }: SidecarRole, { kind, extra, discPath }: Properties): boolean {
  return (
    MEDIA_KINDS[kind].structure === 'single' &&
    (type === 'artwork' ? !extra : type === 'nfo' && Boolean(discPath))
  );
}
