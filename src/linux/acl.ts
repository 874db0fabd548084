import type { BigIntStats } from 'node:fs';
import { type Access, getUserPermission, type TraversePermission } from '../model/access.js';
import { bindUncheckedCall } from './libc.js';

const READ_BIT = 4;
const EXECUTE_BIT = 1;
const ACL_TAG = { NAMED_USER: 0x02, OWNING_GROUP: 0x04, NAMED_GROUP: 0x08 };
const ACL_XATTR_NAME = 'system.posix_acl_access';

const fgetxattr = bindUncheckedCall('long fgetxattr(int, const char *, void *, size_t)');
const getxattr = bindUncheckedCall('long getxattr(const void *, const char *, void *, size_t)');
const aclBuffer = Buffer.allocUnsafeSlow(8192);

/** Mode bits cannot exclude one user or group, so an ACL entry that does leaves only the owner's bit. */
function getGrantedBits(stats: BigIntStats, permissionBit: number, aclLength: number): number {
  let bits = Number(stats.mode) & (permissionBit * 0o111);
  for (let offset = 4; offset + 8 <= aclLength; offset += 8) {
    if (aclBuffer.readUInt16LE(offset + 2) & permissionBit) continue;
    const tag = aclBuffer.readUInt16LE(offset);
    if (tag === ACL_TAG.OWNING_GROUP) bits &= 0o707;
    if (tag === ACL_TAG.NAMED_USER || tag === ACL_TAG.NAMED_GROUP) bits &= 0o700;
  }
  return bits;
}

export function readFileAccess(fd: number, stats: BigIntStats): Access {
  const mode = getGrantedBits(stats, READ_BIT, fgetxattr(fd, ACL_XATTR_NAME, aclBuffer, aclBuffer.length));
  return { mode, uid: Number(stats.uid), gid: Number(stats.gid) };
}

/** Returns who may search a directory, as read bits. `directoryPath` must be NUL-terminated. */
export function readSearchAccess(directoryPath: Buffer, stats: BigIntStats): Access {
  const aclLength = getxattr(directoryPath, ACL_XATTR_NAME, aclBuffer, aclBuffer.length);
  const mode = getGrantedBits(stats, EXECUTE_BIT, aclLength) * READ_BIT;
  return { mode, uid: Number(stats.uid), gid: Number(stats.gid) };
}

/** A directory in a source must also be listable, or its names are private. One above the source need not be. */
export function readTraversePermission(
  directoryPath: Buffer,
  stats: BigIntStats,
  isAboveSource = false,
): TraversePermission {
  const aclLength = getxattr(directoryPath, ACL_XATTR_NAME, aclBuffer, aclBuffer.length);
  const listBits = isAboveSource ? 0o444 : getGrantedBits(stats, READ_BIT, aclLength);
  const bits = listBits & (getGrantedBits(stats, EXECUTE_BIT, aclLength) * READ_BIT);
  if (!(bits & 0o040)) return getUserPermission(Number(stats.uid));
  return bits & 0o004 ? null : Number(stats.gid);
}
