import type { Catalog } from '../catalog/catalog.js';
import {
  createLayout,
  type Layout,
  listCandidatePaths,
  listSidecarPaths,
  listUnclassifiedPaths,
} from '../layout/index.js';
import { renderBasePath } from '../layout/layout.js';
import { type Classification, parseDetails } from '../model/classification.js';
import type { Copy } from '../model/copy.js';
import { DEFAULT_VIEW_ID } from '../model/entry.js';
import { MEDIA_KINDS } from '../model/media-kinds.js';
import type { SidecarRole } from '../model/sidecar-role.js';
import { applyWorkProperties } from '../model/work.js';
import { getExtension } from '../parser/index.js';
import { decodePath } from '../util/byte-path.js';
import { findDiscRoot, listDiscFilePaths } from './disc-paths.js';
import { findListedOwner } from './sidecar-owners.js';

/** The number of fingerprint digits in a version label. */
const VERSION_TAG_LENGTH = 8;
/** How many candidates count as good paths for a file. The full list can be infinite. */
const PREFERRED_PATH_COUNT = 12;

const layoutCache = new Map<string, Layout>();

export function getLayout({ views }: Catalog, viewId: number, workId: number | null): Layout {
  const choice = views.findWorkLayout(viewId, workId) ?? views.getLayout(viewId);
  return layoutCache.getOrInsertComputed(choice, () => createLayout(JSON.parse(choice)));
}

/**
 * Returns true if the views give the work of `item` its own directory, as every preset does. Only the versions of a
 * movie can each have a poster, so for other works the default view decides.
 */
export function hasWorkDirectory(catalog: Catalog, item: Classification): boolean {
  const { properties } = parseDetails(item);
  if (!properties) return true;
  const namedViews =
    MEDIA_KINDS[properties.kind].structure === 'single' ? catalog.views.listConfiguredViews() : [];
  return [DEFAULT_VIEW_ID, ...namedViews.map(({ id }) => id)].every(
    (viewId) => renderBasePath(properties, getLayout(catalog, viewId, item.workId)).workDepth > 0,
  );
}

/** Returns the paths that a view could give to `copy` as `classification`, best first. */
export function listItemPaths(
  catalog: Catalog,
  viewId: number,
  classification: Classification,
  copy: Copy,
): Iterable<string[]> {
  const { workId, ownerItemId } = classification;
  const details = parseDetails(classification);
  const extension = getExtension(copy.name);
  if (details.role && ownerItemId !== null)
    return listSidecarItemPaths(catalog, viewId, ownerItemId, details.role, extension);
  if (!details.properties) {
    const topDirectory = copy.incomplete ? 'Incomplete' : 'Unsorted';
    return listUnclassifiedPaths(topDirectory, catalog.sources.getName(copy.sourceId), decodePath(copy.path));
  }
  const properties = applyWorkProperties(catalog.works.findById(workId), details.properties);
  const layout = getLayout(catalog, viewId, workId);
  if (workId !== null && details.disc !== undefined)
    return listDiscFilePaths(catalog, viewId, workId, details, { properties, extension }, layout);
  const discRoot =
    workId !== null && properties.kind === 'movie' && findDiscRoot(catalog, viewId, workId, {});
  const input = {
    properties,
    extension,
    // Few files need it, and it costs a query.
    get contentTag() {
      return catalog.contents.getById(copy.contentId).fingerprint?.slice(0, VERSION_TAG_LENGTH) ?? '';
    },
    versionLabels: details.versionLabels,
    cueFileName: catalog.cueSheets.findImageSheet(copy)?.fileName,
    needsOwnDirectory:
      !!discRoot && discRoot.join('/') === renderBasePath(properties, layout).directories.join('/'),
  };
  return listCandidatePaths(input, layout);
}

function listSidecarItemPaths(
  catalog: Catalog,
  viewId: number,
  ownerItemId: number,
  role: SidecarRole,
  extension: string,
): Iterable<string[]> {
  const { item, entry } = findListedOwner(catalog, viewId, ownerItemId, role) ?? {};
  const properties = item && parseDetails(item).properties;
  if (!properties || !entry) return [];
  const owner = {
    path: catalog.entries.getPathInView(entry.inode),
    properties: applyWorkProperties(catalog.works.findById(item.workId), properties),
  };
  return listSidecarPaths(owner, role, extension, getLayout(catalog, viewId, item.workId));
}

/** Returns the first of the `PREFERRED_PATH_COUNT` best `paths` that satisfies `predicate`. */
export function findPreferredPath(
  paths: Iterable<string[]>,
  predicate: (path: string[]) => boolean,
): string[] | undefined {
  return Iterator.from(paths).take(PREFERRED_PATH_COUNT).find(predicate);
}
