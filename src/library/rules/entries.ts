import type { Catalog } from '../../catalog/catalog.js';
import { findFlagRule } from '../../catalog/content-records.js';
import { isUserEvidence, parseDetails } from '../../model/classification.js';
import { DEFAULT_VIEW_ID } from '../../model/entry.js';
import type { Item } from '../../model/item.js';
import { getStemKey } from '../../parser/file-type.js';
import { getNameKey } from '../../parser/keys.js';
import { listItemPaths } from '../../views/candidate-paths.js';
import type { Context } from '../context.js';
import { isBefore } from '../corrections/timestamps.js';
import { reorderItems } from '../versions/reorder.js';

/** Makes the entries follow `hidden`, `main` and the corrections, after `reconciledContentIds` were placed. */
export function applyUserChoices(context: Context<'dirty' | 'views'>, reconciledContentIds: number[]): void {
  const { catalog, dirty } = context;
  const mainContentIds = catalog.rules.hasContentRules()
    ? reconciledContentIds.filter((id) => findFlagRule(catalog, id, 'main'))
    : [];
  if (dirty.itemsBeforeCorrection.size + mainContentIds.length === 0) return;
  const previousItems = [...dirty.itemsBeforeCorrection.values()].flat();
  const items = [...dirty.itemsBeforeCorrection.keys(), ...mainContentIds]
    .flatMap((id) => catalog.items.listByContent(id))
    .filter(({ active }) => active);
  dirty.itemsBeforeCorrection.clear();
  for (const item of items) updateVisibility(context, item);
  for (const workItems of Map.groupBy(items, ({ workId }) => workId).values())
    respellDirectory(context, workItems);
  const changedItems = [...previousItems, ...items];
  const itemKeys = new Set(changedItems.map(({ itemKey }) => itemKey));
  for (const workId of new Set(changedItems.map((item) => item.workId)))
    for (const [itemKey, versions] of Map.groupBy(
      catalog.rules.listWorkItems(workId),
      (item) => item.itemKey,
    ))
      if (itemKeys.has(itemKey)) assignPlainName(context, versions);
}

function updateVisibility({ catalog, dirty, views }: Context<'dirty' | 'views'>, item: Item): void {
  const isHidden = findFlagRule(catalog, item.contentId, 'hidden') !== undefined;
  const copy = catalog.copies.findById(item.copyId);
  if (!copy || isHidden !== Boolean(catalog.entries.findByItem(item.id)?.visible)) return;
  views.placeItems(
    isHidden
      ? { removals: [{ item, isDeleted: false }], placements: [] }
      : { removals: [], placements: [{ item, copy, state: 'returned' }] },
  );
  catalog.classificationQueue.enqueueSidecarsByOwner(item.id);
  dirty.markMedia(copy);
}

/** A directory matches in any letter case, so one whose sidecars have not left it yet keeps its old spelling. */
function respellDirectory(context: Context<'views'>, workItems: Item[]): void {
  const { catalog } = context;
  const [item] = workItems;
  const entry = item?.workId ? catalog.entries.findByItem(item.id) : undefined;
  const copy = item && entry?.visible ? catalog.copies.findById(item.copyId) : undefined;
  if (!item || !entry || !copy) return;
  const [bestPath = []] = listItemPaths(catalog, DEFAULT_VIEW_ID, item, copy);
  const expected = bestPath.slice(0, -1).join('/');
  const actual = catalog.entries.getPath(entry.parentInode);
  const isWholeWork = catalog.items.listContentIdsByWork(item.workId ?? 0).length === workItems.length;
  if (isWholeWork && expected !== actual && getNameKey(expected) === getNameKey(actual))
    reorderItems(context, workItems);
}

/**
 * Gives the name without a label to the main version. With no main version, a corrected one gets that name if it
 * is free: shifting episodes one at a time makes each a second version until the next has moved.
 */
function assignPlainName(context: Context<'views'>, allVersions: Item[]): void {
  const { catalog } = context;
  const versions = allVersions.filter(({ id }) => catalog.entries.findByItem(id)?.visible);
  const mainVersion = findMainVersion(catalog, versions);
  const version = mainVersion ?? versions.find((item) => wasMovedByUser(catalog, item));
  const copy = version && catalog.copies.findById(version.copyId);
  if (!copy || copy.type === 'disc') return;
  const [plainPath = []] = listItemPaths(catalog, DEFAULT_VIEW_ID, version, copy);
  const holder = versions.find(
    ({ id }) => getStemKey(catalog.entries.findByItem(id)?.name ?? '') === getStemKey(plainPath.at(-1) ?? ''),
  );
  if (!holder) reorderItems(context, [version]);
  else if (mainVersion && holder !== mainVersion) reorderItems(context, [mainVersion, holder]);
}

function wasMovedByUser({ contents, corrections }: Catalog, item: Item): boolean {
  if (parseDetails(item).evidenceSources?.some(isUserEvidence)) return true;
  return corrections.listRemovals(contents.getById(item.contentId).midhash ?? '').length > 0;
}

/** Two hosts can each choose one, so the latest choice counts. */
function findMainVersion(catalog: Catalog, versions: Item[]): Item | undefined {
  let latest: { item: Item; at: string } | undefined;
  for (const item of versions) {
    const at = findFlagRule(catalog, item.contentId, 'main')?.at;
    if (at && (!latest || isBefore(latest.at, at))) latest = { item, at };
  }
  return latest?.item;
}
