import type { Catalog } from '../../catalog/catalog.js';
import type { Copy } from '../../model/copy.js';
import { resolveTarget } from './resolution.js';

/**
 * Returns the media file that the link with `stem` in a directory leads to. Without `stem`, all links under
 * the directory must lead to one work, or to one content if `isFileScope`.
 */
export function findLinkedOwner(
  catalog: Catalog,
  directoryId: number,
  stem: string | undefined,
  isFileScope: boolean,
): Copy | undefined {
  const { symbolicLinks } = catalog;
  const sources = catalog.sources.listActive();
  const links =
    stem === undefined
      ? symbolicLinks.iterateInLinkTree(directoryId)
      : symbolicLinks.listByStem(directoryId, stem);
  let owner: Copy | undefined;
  for (const { target } of links) {
    const copy = resolveTarget(catalog, sources, target);
    if (!copy || !('contentId' in copy) || copy.workId === null) continue;
    if (stem !== undefined) return copy;
    if (!copy.isPrimaryMedia) continue;
    owner ??= copy;
    if (isFileScope ? copy.contentId !== owner.contentId : copy.workId !== owner.workId) return undefined;
  }
  return owner;
}
