import { readFileSync } from 'node:fs';
import type { Access } from '../model/access.js';

/** The file system user and group ids of a process that uses the mount. */
export interface Caller {
  uid: number;
  gid: number;
  /** 0 or undefined if the caller is outside this PID namespace. */
  threadId?: number;
  /** The supplementary groups, once they have been read. */
  groups?: number[];
}

/** FUSE requests omit the supplementary groups. Returns none if `/proc` does not show the caller. */
function readGroups({ uid, threadId = 0 }: Caller): number[] {
  try {
    const status = readFileSync(`/proc/${threadId}/status`, 'latin1');
    // A kernel thread, such as the NFS server's, acts for a user whose ids `/proc` does not show.
    if (Number(/^Uid:.*\t(\d+)$/m.exec(status)?.[1]) !== uid) return [];
    return /^Groups:(.*)$/m.exec(status)?.[1]?.match(/\d+/g)?.map(Number) ?? [];
  } catch {
    return [];
  }
}

export function isGroupMember(caller: Caller, gid: number): boolean {
  if (caller.gid === gid) return true;
  caller.groups ??= readGroups(caller);
  return caller.groups.includes(gid);
}

/** Applies the read bits of `access` as the kernel does. The caller is known to be in group `knownGid`. */
export function hasReadPermission(caller: Caller, { mode, uid, gid }: Access, knownGid?: number): boolean {
  if (caller.uid === uid) return (mode & 0o400) !== 0;
  if ((mode & 0o044) === 0o044) return true;
  if ((mode & 0o044) === 0) return false;
  return (mode & (gid === knownGid || isGroupMember(caller, gid) ? 0o040 : 0o004)) !== 0;
}
