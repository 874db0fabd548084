import { lstatSync, readlinkSync } from 'node:fs';
import { readTraversePermission } from '../../linux/acl.js';
import { toCString } from '../../linux/libc.js';
import { MIDFS_MOUNT_TYPE, type MountInfo, MountTable } from '../../linux/mount-table.js';
import { intersectTraversePermissions, type TraversePermission } from '../../model/access.js';
import { type BytePath, decodePath, getParentPath, joinPath, splitBytePath } from '../../util/byte-path.js';
import { type DiskInfo, getDiskInfo } from './disk-info.js';
import { toNodePath } from './stat-file.js';

export interface SourceRoot {
  /** Absolute, with symbolic links resolved. */
  path: BytePath;
  /** The combined traverse permission of its ancestors. */
  permission: TraversePermission;
  mount: MountInfo;
  disk: DiskInfo;
}

const FILE_SYSTEM_ROOT = '/' as BytePath;
const MAX_SYMLINKS = 40;

/** Like `realpath`, but throws at a midfs mount, where a lookup could deadlock on this process. */
function resolveRealPath(root: BytePath, mounts: MountTable): BytePath {
  const remainingNames = splitBytePath(root);
  let realPath = FILE_SYSTEM_ROOT;
  let symlinkCount = 0;
  for (let name = remainingNames.shift(); name !== undefined; name = remainingNames.shift()) {
    if (name === '' || name === '.') continue;
    const nextPath = name === '..' ? getParentPath(realPath) || FILE_SYSTEM_ROOT : joinPath(realPath, name);
    if (mounts.getMount(nextPath)?.type === MIDFS_MOUNT_TYPE)
      throw new Error(`${decodePath(nextPath)} is a midfs mount; choose a source outside it`);
    if (!lstatSync(toNodePath(nextPath)).isSymbolicLink()) {
      realPath = nextPath;
      continue;
    }
    if (++symlinkCount > MAX_SYMLINKS)
      throw new Error(`the path has more than ${MAX_SYMLINKS} symbolic links`);
    const target = readlinkSync(toNodePath(nextPath), 'latin1') as BytePath;
    if (target.startsWith('/')) realPath = FILE_SYSTEM_ROOT;
    remainingNames.unshift(...splitBytePath(target));
  }
  return realPath;
}

function readAncestorPermission(path: BytePath): TraversePermission {
  if (path === FILE_SYSTEM_ROOT) return null;
  const parent = getParentPath(path) || FILE_SYSTEM_ROOT;
  return intersectTraversePermissions(
    readAncestorPermission(parent),
    readTraversePermission(toCString(parent), lstatSync(toNodePath(parent), { bigint: true }), true),
  );
}

export function resolveSourceRoot(root: BytePath): SourceRoot {
  const mounts = new MountTable();
  const path = resolveRealPath(root, mounts);
  // Throws unless it is a directory that this user may enter.
  lstatSync(toNodePath(`${path}/.` as BytePath));
  const mount = mounts.findContainingMount(path);
  return { path, permission: readAncestorPermission(path), mount, disk: getDiskInfo(mount) };
}
