// A media server lists either the disc in a movie's directory or its video files, so they never share one.
import type { Catalog } from '../catalog/catalog.js';
import { type Layout, listCandidatePaths, sanitizeName } from '../layout/index.js';
import type { PlacementInput } from '../layout/paths.js';
import type { ClassificationDetails } from '../model/classification.js';

/** Returns the path of the directory that contains `VIDEO_TS` or `BDMV`, if the view lists any file of the disc. */
export function findDiscRoot(
  catalog: Catalog,
  viewId: number,
  workId: number,
  details: ClassificationDetails,
) {
  const entry = catalog.discs.findDiscEntry(workId, viewId, details);
  return entry && catalog.entries.getPathInView(entry.inode).slice(0, -entry.discPath.split('/').length);
}

export function* listDiscFilePaths(
  catalog: Catalog,
  viewId: number,
  workId: number,
  details: ClassificationDetails,
  { properties, extension }: Pick<PlacementInput, 'properties' | 'extension'>,
  layout: Layout,
): Generator<string[]> {
  // A disc is playable only if its files stay together, whatever has arrived between them.
  const root = findDiscRoot(catalog, viewId, workId, details);
  if (root) yield [...root, ...(properties.discPath ?? '').split('/').map(sanitizeName)];
  const input = {
    // A disc's label must not contain anything that can differ between its files.
    properties: { ...properties, resolution: undefined },
    extension,
    contentTag: 'disc',
    needsOwnDirectory: catalog.discs.hasVideoFile(workId),
  };
  yield* Iterator.from(listCandidatePaths(input, layout)).drop(details.disc ?? 0);
}
