import type { Catalog } from '../catalog/catalog.js';
import { MEDIA_KIND_NAMES, type MediaKind } from '../contracts/properties.js';
import { createLayout, getNameKey, sanitizeName } from '../layout/index.js';
import { hasField, renderPattern, type Template } from '../layout/template.js';
import type { View } from '../model/entry.js';

export type HookView = Pick<View, 'id' | 'rootInode'>;

/** The fixed leading directories of a template, such as `Movies`. A media server has one library for each. */
export interface LibraryDirectory {
  path: string;
  /** The kinds that are filed below `path`. */
  kinds: MediaKind[];
}

function getFixedPath({ directories }: Template): string {
  const fieldDepth = directories.findIndex((pattern) => hasField(pattern));
  const fixedPatterns = fieldDepth < 0 ? directories : directories.slice(0, fieldDepth);
  return fixedPatterns.map((pattern) => sanitizeName(renderPattern(pattern, {}))).join('/');
}

/** The library directories of a view's current layout, and of the earlier layouts that its works still have. */
export class LibraryDirectories {
  /** A template's spelling may differ from that of the existing directory, so the keys are name keys. */
  private readonly kindsByPathKey = new Map<string, Set<MediaKind>>();
  /** The number of path components above the view's own: 2 for `Views/kids`. */
  private readonly rootDepth: number;

  constructor(
    private readonly catalog: Pick<Catalog, 'entries' | 'views'>,
    private readonly view: HookView,
  ) {
    this.rootDepth = catalog.entries.getPathComponents(view.rootInode).length;
    for (const layoutJson of catalog.views.listLayoutsInUse(view.id)) {
      const { templates } = createLayout(JSON.parse(layoutJson));
      for (const kind of MEDIA_KIND_NAMES)
        this.kindsByPathKey.getOrInsert(getNameKey(getFixedPath(templates[kind])), new Set()).add(kind);
    }
  }

  /** Returns the deepest one at or above `components`, or else their top directory, with no kinds. */
  getContaining(components: string[]): LibraryDirectory {
    for (let depth = components.length; depth > this.rootDepth; depth--) {
      const path = components.slice(0, depth).join('/');
      const kinds = this.kindsByPathKey.get(getNameKey(components.slice(this.rootDepth, depth).join('/')));
      if (kinds) return { path, kinds: [...kinds] };
    }
    return { path: components.slice(0, this.rootDepth + 1).join('/'), kinds: [] };
  }

  /** Omits those that contain no file, because they do not exist. */
  listExisting(): LibraryDirectory[] {
    const { entries } = this.catalog;
    return [...this.kindsByPathKey].flatMap(([pathKey, kinds]) => {
      let inode: number | undefined = this.view.rootInode;
      for (const nameKey of pathKey.split('/')) inode &&= entries.findByNameKey(inode, nameKey)?.inode;
      return inode ? { path: entries.getPath(inode), kinds: [...kinds] } : [];
    });
  }
}
