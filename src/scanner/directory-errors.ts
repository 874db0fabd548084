import { type BytePath, decodePath } from '../util/byte-path.js';

interface DirectoryError {
  cause: string;
  /** True for a missing or hung mount. It must be polled, since no event reports its return. */
  isUnavailable: boolean;
}

/** The directories of a source whose last listing failed. Paths are relative to the source root. */
export class DirectoryErrors {
  private readonly errorsByPath = new Map<BytePath, DirectoryError>();

  add(path: BytePath, error: DirectoryError): void {
    this.errorsByPath.set(path, error);
  }

  removeMatching(predicate: (path: BytePath) => boolean): void {
    for (const path of this.errorsByPath.keys()) if (predicate(path)) this.errorsByPath.delete(path);
  }

  remove(path: BytePath): void {
    this.errorsByPath.delete(path);
  }

  listUnavailablePaths(): BytePath[] {
    return [...this.errorsByPath].flatMap(([path, { isUnavailable }]) => (isUnavailable ? [path] : []));
  }

  formatSummary(): string | null {
    const [first, ...others] = this.errorsByPath;
    if (!first) return null;
    const suffix = others.length > 0 ? ` (and ${others.length} more)` : '';
    return `cannot read ${decodePath(first[0])}: ${first[1].cause}${suffix}`;
  }
}
