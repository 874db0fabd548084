import type { Catalog, WritableCatalog } from '../../catalog/catalog.js';
import { buildWorkKey } from '../../catalog/works.js';
import type { Properties, ProviderIds } from '../../contracts/properties.js';
import type { Copy } from '../../model/copy.js';
import { MEDIA_KINDS } from '../../model/media-kinds.js';
import { pickWorkProperties, type Work } from '../../model/work.js';
import type { Context } from '../context.js';
import { compareIds, getKnownIds, selectWorkIds } from './work-ids.js';

/** The files of one series or album often disagree on whether to give its year. */
const isYearOptional = ({ kind }: Properties) => MEDIA_KINDS[kind].structure !== 'single';

/** Returns which of the `works` with its key a file joins, if any. */
function selectWork(
  works: Work[],
  properties: Properties,
  ids: ProviderIds,
  isCorrected: boolean,
): Work | undefined {
  if (works.length === 0) return undefined;
  const year = pickWorkProperties(properties).year ?? null;
  const attached = works.filter((work) => !work.detached);
  const { same = [], unknown = [] } = Object.groupBy(attached, (work) => compareIds(work, ids));
  const compatible = [...same, ...unknown];
  const exactMatch = compatible.find((work) => work.year === year);
  if (exactMatch) return exactMatch;
  const [soleMatch] = isYearOptional(properties) && compatible.length === 1 ? compatible : [];
  return year === null || (soleMatch?.year === null && !isCorrected) ? soleMatch : undefined;
}

/** Returns the work that `resolveWorkId` would return, unless it would create one. */
export function findExistingWork(
  { works }: Catalog,
  copy: Copy,
  properties: Properties,
  isCorrected: boolean,
): Work | undefined {
  return selectWork(
    works.listByKey(buildWorkKey(properties)),
    properties,
    selectWorkIds(properties, copy),
    isCorrected,
  );
}

/** Returns the id of the work that a file belongs to, creating the work if necessary. */
export function resolveWorkId(
  { catalog }: Context,
  copy: Copy,
  properties: Properties,
  isCorrected: boolean,
): number {
  const key = buildWorkKey(properties);
  const workProperties = pickWorkProperties(properties);
  const year = workProperties.year ?? null;
  const works = catalog.works.listByKey(key);
  const ids = selectWorkIds(properties, copy);
  const existing = selectWork(works, properties, ids, isCorrected);
  if (existing) {
    if (existing.year === null && year !== null) catalog.works.updateWork(existing.id, { year });
    return addKnownIds(catalog, existing, ids);
  }

  const hasNameConflict = works.some(
    (work) =>
      !work.detached &&
      compareIds(work, ids) === 'different' &&
      (JSON.parse(work.displayProperties).year ?? null) === year,
  );
  const displayProperties = JSON.stringify({
    ...workProperties,
    knownIds: workProperties.ids && ids,
    needsId: hasNameConflict || undefined,
  });
  // Work ids are public, so a detached one is reused. If this file has no year, a later one may restore it.
  const reusable = works.filter(
    (work) => work.detached && (work.year === year || (isYearOptional(properties) && year === null)),
  );
  const isPreviousWork = ({ id }: Work) =>
    catalog.items.listByContent(copy.contentId).some(({ workId }) => workId === id);
  const reused = reusable.findLast(isPreviousWork) ?? reusable.findLast((work) => work.year === year);
  if (!reused) return catalog.works.insertWork({ key, year, displayProperties });
  catalog.works.updateWork(reused.id, { year, displayProperties, detached: 0 });
  catalog.views.deleteWorkLayouts(reused.id);
  return reused.id;
}

/** Records `ids` without changing the ids in the work's paths. Returns the work's id. */
function addKnownIds({ works }: WritableCatalog, work: Work, ids: ProviderIds): number {
  if (Object.keys(ids).length === 0) return work.id;
  const knownIds = getKnownIds(work);
  if (Object.keys(ids).every((provider) => provider in knownIds)) return work.id;
  const displayProperties = { ...JSON.parse(work.displayProperties), knownIds: { ...ids, ...knownIds } };
  works.updateWork(work.id, { displayProperties: JSON.stringify(displayProperties) });
  return work.id;
}

/** Discards the classifications of `contentIds`, and allows their items to move. */
export function reclassifyContents({ catalog, dirty }: Context<'dirty'>, contentIds: Iterable<number>): void {
  const workIds = new Set<number>();
  for (const contentId of contentIds) {
    for (const workId of catalog.classifications.resetContent(contentId)) workIds.add(workId);
    catalog.classificationQueue.enqueueContent(contentId);
    dirty.reclassifiedContentIds.add(contentId);
    dirty.markContent(contentId);
  }
  // A work with no other files is detached, so that it can get a new spelling and layout.
  for (const workId of workIds) {
    const hasOtherFiles =
      catalog.classifications.hasWork(workId) ||
      catalog.items.listContentIdsByWork(workId).some((id) => !dirty.reclassifiedContentIds.has(id));
    if (!hasOtherFiles) catalog.works.updateWork(workId, { detached: 1 });
  }
}
