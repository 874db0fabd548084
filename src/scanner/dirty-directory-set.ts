import { type BytePath, getBaseName, getParentPath } from '../util/byte-path.js';

/** A directory that must be listed again. */
export interface DirtyDirectory {
  path: BytePath;
  /** Entries that may have changed. A subdirectory among them is scanned recursively. */
  changedNames: Set<BytePath>;
  /** True if the entries outside `changedNames` must be checked too. */
  checkAllNames: boolean;
}

export class DirtyDirectorySet {
  private readonly directoriesByPath = new Map<BytePath, DirtyDirectory>();

  get size(): number {
    return this.directoriesByPath.size;
  }

  addDirectory(path: BytePath): void {
    this.getOrCreateDirectory(path).checkAllNames = true;
  }

  addPath(path: BytePath): void {
    this.getOrCreateDirectory(getParentPath(path)).changedNames.add(getBaseName(path));
  }

  add({ path, changedNames, checkAllNames }: DirtyDirectory): void {
    const directory = this.getOrCreateDirectory(path);
    directory.checkAllNames ||= checkAllNames;
    for (const name of changedNames) directory.changedNames.add(name);
  }

  /** Empties the set and returns its directories in depth-first order. */
  takeAll(): DirtyDirectory[] {
    const keyed = [...this.directoriesByPath.values()].map((directory) => ({
      directory,
      key: directory.path.replaceAll('/', '\0'),
    }));
    this.directoriesByPath.clear();
    return keyed.sort((left, right) => (left.key < right.key ? -1 : 1)).map(({ directory }) => directory);
  }

  private getOrCreateDirectory(path: BytePath): DirtyDirectory {
    return this.directoriesByPath.getOrInsertComputed(path, () => ({
      path,
      changedNames: new Set(),
      checkAllNames: false,
    }));
  }
}
