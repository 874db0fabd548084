import { tryAddPermissionWatch } from '../../linux/inotify.js';
import { type BytePath, splitBytePath } from '../../util/byte-path.js';

/** A watch on a directory above a source, and the name in it that leads to the source. */
export type AncestorWatch = [watchId: number, childName: BytePath];

/** A directory that cannot be watched is omitted. Its parent's watch also reports its permission changes. */
export function watchAncestors(inotifyFd: number, root: BytePath): AncestorWatch[] {
  const watches: AncestorWatch[] = [];
  let path = '/' as BytePath;
  for (const name of splitBytePath(root).filter(Boolean)) {
    watches.push([tryAddPermissionWatch(inotifyFd, path), name]);
    path = `${path}${name}/` as BytePath;
  }
  return watches.filter(([watchId]) => watchId >= 0);
}
