import { existsSync, realpathSync } from 'node:fs';
import { MIDFS_MOUNT_TYPE, type MountInfo, MountTable } from '../linux/mount-table.js';
import type { Directory, Source } from '../model/source.js';
import { type BytePath, getRelativePath, joinPath, toBytePath } from '../util/byte-path.js';

const MOUNT_TABLE_TTL_MS = 500;

export const resolveStateDirectory = (path: string) =>
  toBytePath(existsSync(path) ? realpathSync(path) : path);

/** Returns the directories that the source at `root` must not scan: the state directory and the other sources. */
export function listExcludedPaths(
  sources: Source[],
  stateDirectory: BytePath,
  root: BytePath,
): Set<BytePath> {
  const roots = sources.map((source) => source.realRoot ?? source.root);
  return new Set([stateDirectory, ...roots.filter((path) => path !== root)]);
}

/** The mounts in and above a source, from the mount table alone. Paths are relative to `root`. */
export class SourceMounts {
  private table = new MountTable();
  private loadedAt = performance.now();

  /** `excludedPaths` are the absolute paths of directories that this source must not scan. */
  constructor(
    readonly root: BytePath,
    private readonly excludedPaths: Set<BytePath>,
  ) {}

  reloadMountTable(): void {
    this.table = new MountTable();
    this.loadedAt = performance.now();
  }

  getMount(path: BytePath): MountInfo {
    if (performance.now() - this.loadedAt > MOUNT_TABLE_TTL_MS) this.reloadMountTable();
    return this.table.findContainingMount(joinPath(this.root, path));
  }

  isExcluded(path: BytePath): boolean {
    const absolutePath = joinPath(this.root, path);
    return (
      this.excludedPaths.has(absolutePath) || this.table.getMount(absolutePath)?.type === MIDFS_MOUNT_TYPE
    );
  }

  /** Returns true if the mount on which a directory was last seen is gone, exposing the one beneath. */
  wasUnmounted({ path, mountPoint }: Pick<Directory, 'path' | 'mountPoint'>): boolean {
    return (
      mountPoint.length > this.getMount(path).mountPoint.length &&
      getRelativePath(mountPoint, joinPath(this.root, path)) !== undefined
    );
  }

  /** Returns true if `mountPoint` is the source root or an ancestor, and false for a nested mount. */
  isRootMount(mountPoint: BytePath): boolean {
    return getRelativePath(mountPoint, this.root) !== undefined;
  }
}
