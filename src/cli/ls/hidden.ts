import type { Catalog } from '../../catalog/catalog.js';
import type { ListedFile } from '../../contracts/file-info.js';
import { listHiddenTargets } from '../../reports/correction-targets.js';
import { iterateListedFiles } from '../../reports/file-listing.js';
import { type HiddenEntry, listHiddenEntries } from '../../reports/hidden-files.js';
import { resolveTarget, type TargetArgument } from '../../reports/targets.js';

/** Implements `midfs ls --hidden`. Each file has the path that it would have in the library. */
export function listHiddenFiles(catalog: Catalog, argument: TargetArgument | undefined): ListedFile[] {
  const hiddenEntries = argument ? listInTarget(catalog, argument) : listHiddenEntries(catalog);
  return hiddenEntries.flatMap(({ entry }) => [...iterateListedFiles(catalog, entry.inode)]);
}

function listInTarget(catalog: Catalog, argument: TargetArgument): HiddenEntry[] {
  const matches = listHiddenTargets(catalog, argument);
  if (matches.length > 0) return matches;
  const target = resolveTarget(catalog, argument);
  const contentIds = new Set('copies' in target ? target.copies.map(({ contentId }) => contentId) : []);
  return listHiddenEntries(catalog).filter(({ entry }) => contentIds.has(entry.contentId));
}
