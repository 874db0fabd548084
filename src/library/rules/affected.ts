import type { Catalog } from '../../catalog/catalog.js';
import { buildWorkKey } from '../../catalog/works.js';
import type { Rule } from '../../contracts/corrections.js';
import { parseDetails } from '../../model/classification.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import { isSidecar } from '../../parser/file-type.js';
import { ROOT_PATH } from '../../util/byte-path.js';
import { matchesWorkRule } from './matching.js';

export const listWorkCopies = ({ copies, rules }: Catalog, workId: number): Copy[] =>
  rules.listWorkCopyIds(workId).flatMap((id) => copies.findById(id) ?? []);

/** Returns the contents that the naming rule `rule` covers as they are classified now. */
export function listCoveredContentIds(catalog: Catalog, rule: Rule): number[] {
  const isCovered = (copy: Copy) => {
    const { properties } = parseDetails(copy);
    return properties !== undefined && matchesWorkRule(catalog, rule, properties);
  };
  const copies = rule.work
    ? catalog.works
        .listByKey(buildWorkKey(rule.work))
        .flatMap(({ id }) => listWorkCopies(catalog, id))
        .filter(isCovered)
    : listDirectoryMedia(catalog, rule.copy);
  return copies.map(({ contentId }) => contentId);
}

/** `directory` is a display path with a trailing slash. It may be in a peer's source. */
function listDirectoryMedia(catalog: Catalog, directory: string): Copy[] {
  return catalog.sources.listWithPeers().flatMap(({ id, root }) => {
    const rootPath = `${getDisplayPath({ root, path: ROOT_PATH }).replace(/\/$/, '')}/`;
    const overlaps = directory.startsWith(rootPath) || rootPath.startsWith(directory);
    const rootDirectory = overlaps ? catalog.directories.findByPath(id, ROOT_PATH) : undefined;
    const copies = rootDirectory ? catalog.copies.listInSubtree(rootDirectory.id) : [];
    return copies.filter((copy) => !isSidecar(copy.type) && getDisplayPath(copy).startsWith(directory));
  });
}

/** Returns the contents that any of the rules `ruleIds` has changed. */
export function listChangedContentIds({ rules }: Catalog, ruleIds: Set<string>): number[] {
  if (ruleIds.size === 0) return [];
  return rules.listRuleUses().flatMap(([contentId, ruleId]) => (ruleIds.has(ruleId) ? contentId : []));
}
