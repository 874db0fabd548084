import type { Rule } from '../contracts/corrections.js';
import type { Item } from '../model/item.js';
import { MEDIA_KINDS } from '../model/media-kinds.js';
import type { Catalog } from './catalog.js';
import { listContentRules } from './content-records.js';
import { buildWorkKey } from './works.js';

// Tags are the key `tags` of a rule for one content or for one work. Such a rule has no other key.

export const parseTags = (text: string) => text.split(',').flatMap((tag) => tag.trim() || []);

/**
 * Returns the work that a rule with the scope `work` tags. If the work has been renamed since, it is found
 * through the file that the rule was entered for.
 */
export function findTaggedWorkId({ contents, items, works }: Catalog, rule: Rule): number | undefined {
  if (!rule.work) return undefined;
  const { kind, year = null } = rule.work;
  const referencedIds = contents
    .listByQuickHashes(rule)
    .flatMap(({ id }) => items.listByContent(id))
    .flatMap(({ workId }) => workId ?? []);
  const namesakes = works.listByKey(buildWorkKey(rule.work)).filter(({ detached }) => !detached);
  const isReferenced = ({ id }: { id: number }) => referencedIds.includes(id);
  const exactMatches = namesakes.filter((work) => work.year === year);
  const mayHaveGainedYear = year === null && MEDIA_KINDS[kind].structure !== 'single';
  const work =
    exactMatches.find(isReferenced) ??
    exactMatches[0] ??
    namesakes.find(isReferenced) ??
    (mayHaveGainedYear ? namesakes[0] : undefined);
  return work?.id ?? referencedIds[0];
}

export function listWorkTagRules(catalog: Catalog, workId: number | null): Rule[] {
  const work = catalog.works.findById(workId);
  return work
    ? catalog.rules.listTagRuleCandidates(work).filter((rule) => findTaggedWorkId(catalog, rule) === workId)
    : [];
}

export const listWorkTags = (catalog: Catalog, workId: number | null) =>
  listWorkTagRules(catalog, workId).flatMap(({ typed }) => parseTags(typed.tags ?? ''));

/** Returns the item's own tags and `workTags`. A rule with no tags excludes the item from those of its work. */
export function listItemTags(
  catalog: Catalog,
  { contentId, workId }: Pick<Item, 'contentId' | 'workId'>,
  workTags = listWorkTags(catalog, workId),
): string[] {
  const rules = catalog.rules.hasContentRules()
    ? listContentRules(catalog, catalog.contents.getById(contentId))
    : [];
  const ownText = rules.find(({ typed }) => 'tags' in typed)?.typed.tags;
  return ownText === '' ? [] : [...new Set([...workTags, ...parseTags(ownText ?? '')])];
}
