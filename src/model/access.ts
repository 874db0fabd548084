/** Who may read a file: the read bits of its mode, its owner and its group. */
export interface Access {
  mode: number;
  uid: number;
  gid: number;
}

export const isWorldReadable = (mode: number) => (mode & 0o004) !== 0;

/**
 * Who may reach a file through its ancestor directories: everyone (null), one group (its gid), one user
 * (`getUserPermission`), or `OWNER_ONLY`, which is the file's owner and stands for two different groups.
 */
export type TraversePermission = number | null;
export const OWNER_ONLY = -1;

/** The conversion is its own inverse. */
export const getUserPermission = (uid: number) => -2 - uid;

export function intersectTraversePermissions(
  outer: TraversePermission,
  inner: TraversePermission,
): TraversePermission {
  if (outer === null || outer === inner) return inner;
  if (inner === null) return outer;
  // Only root can pass the private directories of two users.
  if (outer < OWNER_ONLY && inner < OWNER_ONLY) return getUserPermission(0);
  return Math.min(outer, inner, OWNER_ONLY);
}

/** Restricts a file's access to the users who can traverse its ancestor directories. */
export function getEffectiveAccess({ mode, uid, gid }: Access, permission: TraversePermission): Access {
  if (permission === null) return { mode, uid, gid };
  // The traversing user or group can read a world-readable file, regardless of the file's own ids.
  const isReadableByAll = (mode & 0o044) === 0o044;
  if (permission < OWNER_ONLY && permission !== getUserPermission(uid))
    return isReadableByAll ? { mode: 0o400, uid: getUserPermission(permission), gid } : { mode: 0, uid, gid };
  if (permission >= 0 && isReadableByAll) return { mode: mode & 0o440, uid, gid: permission };
  return { mode: mode & (permission === gid ? 0o440 : 0o400), uid, gid };
}
