import type { ContentReference, Rule } from '../contracts/corrections.js';
import type { Content } from '../model/content.js';
import { getDisplayPath } from '../model/copy.js';
import type { Catalog } from './catalog.js';

/** Returns those of `records` that are about `content`, latest first. They must have its midhash. */
export function selectContentRecords<Line extends ContentReference & { at: string }>(
  catalog: Catalog,
  records: Line[],
  content: Content,
): Line[] {
  return records
    .filter((record) => record.fingerprint === content.fingerprint && refersTo(catalog, record, content))
    .sort((left, right) => Date.parse(right.at) - Date.parse(left.at));
}

/** `reference` and `content` have equal quick hashes, which other contents may share. */
function refersTo(catalog: Catalog, reference: ContentReference, content: Content): boolean {
  if (reference.sha256 && content.sha256) return reference.sha256 === content.sha256;
  const colliding = catalog.contents.listByQuickHashes(content);
  if (colliding.length === 1) return true;
  const hasCorrectedCopy = ({ id }: Content) =>
    catalog.copies.listByContent(id).some((copy) => getDisplayPath(copy) === reference.copy);
  const target =
    colliding.find(({ sha256 }) => sha256 === reference.sha256) ??
    colliding.find(hasCorrectedCopy) ??
    colliding[0];
  return target?.id === content.id;
}

/** Returns the rules with the scope `content` that apply to `content`, latest first. */
export function listContentRules(catalog: Catalog, content: Content): Rule[] {
  const rules = catalog.rules.listByMidhash(content.midhash).filter(({ scope }) => scope === 'content');
  return selectContentRecords(catalog, rules, content);
}

/** Returns the rule that set `hidden=true` or `main=true` on a content. */
export function findFlagRule(catalog: Catalog, contentId: number, key: 'hidden' | 'main'): Rule | undefined {
  if (!catalog.rules.hasContentRules()) return undefined;
  const rule = listContentRules(catalog, catalog.contents.getById(contentId)).find(
    ({ typed }) => key in typed,
  );
  return rule?.typed[key] === 'true' ? rule : undefined;
}

export const isHidden = (catalog: Catalog, { contentId }: { contentId: number }) =>
  findFlagRule(catalog, contentId, 'hidden') !== undefined;
