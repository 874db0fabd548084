import type { Catalog } from '../catalog/catalog.js';
import type { Correction, Rule } from '../contracts/corrections.js';
import { listChangedContentIds } from '../library/rules/affected.js';
import { isWorldReadable } from '../model/access.js';
import { type Copy, getAbsolutePath, isLocalCopy } from '../model/copy.js';
import { formatPath, toBytePath } from '../util/byte-path.js';

/** The local copies of one midhash that must not be published. */
export class PrivateCopies {
  private readonly privateCopyIds = new Set<number>();
  private readonly publicPaths: string[] = [];

  /** Directories above a source, and its root, do not count: the owner chose to share that source. */
  constructor(
    private readonly catalog: Catalog,
    midhash: string,
    private readonly publishesPrivateFiles: boolean,
  ) {
    if (publishesPrivateFiles) return;
    const contents = catalog.contents.listByMidhash(midhash);
    for (const copy of contents.flatMap(({ id }) => catalog.copies.listByContent(id)).filter(isLocalCopy)) {
      if (isWorldReadable(copy.mode) && !catalog.directories.isInPrivateSubtree(copy.directoryId))
        this.publicPaths.push(formatPath(getAbsolutePath(copy)));
      else this.privateCopyIds.add(copy.id);
    }
  }

  get isEmpty(): boolean {
    return this.privateCopyIds.size === 0;
  }

  hasCopy({ id }: Copy): boolean {
    return this.privateCopyIds.has(id);
  }

  /** Returns true if `correction` may have been entered for a private copy, which may since have moved. */
  isOriginOf({ copy }: Pick<Correction, 'copy'>): boolean {
    const matchesPath = (path: string) => (copy.endsWith('/') ? path.startsWith(copy) : path === copy);
    return !this.isEmpty && copy.startsWith('/') && !this.publicPaths.some(matchesPath);
  }

  /** Returns true if a rule whose own file is not published still names nothing that is private. */
  isPublicRule({ id, scope, copy }: Rule): boolean {
    const { catalog } = this;
    if (this.publishesPrivateFiles || !copy.startsWith('/')) return true;
    if (scope === 'directory')
      return catalog.sources.listWithoutPeers().some((source) => {
        const rootPath = formatPath(source.root).replace(/\/?$/, '/');
        const path = toBytePath(copy.slice(rootPath.length, -1));
        const directory = copy.startsWith(rootPath) && catalog.directories.findByPath(source.id, path);
        return directory && !catalog.directories.isInPrivateSubtree(directory.id);
      });
    const isPublicContent = (contentId: number) =>
      new PrivateCopies(catalog, catalog.contents.getById(contentId).midhash ?? '', false).isEmpty;
    return this.isEmpty && listChangedContentIds(catalog, new Set([id])).some(isPublicContent);
  }
}
