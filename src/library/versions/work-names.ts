import { isDeepStrictEqual } from 'node:util';
import { buildWorkKey } from '../../catalog/works.js';
import type { Properties } from '../../contracts/properties.js';
import { parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { applyWorkProperties, pickWorkProperties } from '../../model/work.js';
import { sortByRank } from '../../util/sort-by-rank.js';
import { classifyMediaCopies } from '../classify/media.js';
import { reclassifyContents } from '../classify/works.js';
import type { Context } from '../context.js';
import { getEvidenceRank, getLocationRank } from '../items/evidence-rank.js';

const getProperties = (copy: Pick<Copy, 'details'>) => parseDetails(copy).properties as Properties;

/**
 * The first file of a work names it, and decides which later files join it. Where the copies after
 * `afterCopyId` disagree on a work, this classifies those that `canMove` again, with the best evidence first.
 */
export function renameAmbiguousWorks(
  context: Context<'dirty' | 'scans' | 'sources'>,
  afterCopyId: number,
  canMove: (copy: Copy) => boolean,
): void {
  const { copies } = context.catalog;
  const contentIds = new Set<number>();
  for (const copyIds of listAmbiguousGroups(context, afterCopyId)) {
    const members = sortForNaming(
      context,
      copyIds.flatMap((id) => copies.findById(id) ?? []).filter(canMove),
    );
    if (!hasBestName(context, members)) for (const { contentId } of members) contentIds.add(contentId);
  }
  const classifiedCopies = [...contentIds]
    .flatMap((id) => copies.listByContent(id))
    .filter(({ workId }) => workId !== null);
  reclassifyContents(context, contentIds);
  classifyMediaCopies(context, sortForNaming(context, classifiedCopies));
}

/** Returns the copy ids of each work key whose copies differ in spelling, year, provider ids or disc index. */
function listAmbiguousGroups({ catalog }: Context, afterCopyId: number): number[][] {
  const groups: number[][] = [];
  let group = { workKey: '', variant: '', copyIds: [] as number[] };
  for (const row of catalog.arrivals.iterateWorkMembers(afterCopyId)) {
    const { properties, disc } = parseDetails(row);
    const variant = JSON.stringify([pickWorkProperties(properties as Properties), disc ?? 0]);
    if (row.workKey !== group.workKey) group = { workKey: row.workKey, variant, copyIds: [] };
    group.copyIds.push(row.copyId);
    if (variant !== group.variant && groups.at(-1) !== group.copyIds) groups.push(group.copyIds);
  }
  return groups;
}

/** Returns true if the sorted `members` form one work, which has the name that the first of them gives. */
function hasBestName({ catalog }: Context, members: Copy[]): boolean {
  const [best] = members;
  if (!best) return true;
  const properties = getProperties(best);
  const displayed = applyWorkProperties(catalog.works.findById(best.workId), properties);
  return (
    members.every((copy) => copy.workId === best.workId && !parseDetails(copy).disc) &&
    isDeepStrictEqual(pickWorkProperties(displayed), pickWorkProperties(properties))
  );
}

function sortForNaming(context: Context<'sources'>, copies: Copy[]): Copy[] {
  const yearsByKey = new Map<string, Set<number>>();
  for (const properties of copies.map(getProperties)) {
    const years = yearsByKey.getOrInsertComputed(buildWorkKey(properties), () => new Set());
    if (properties.year !== undefined) years.add(properties.year);
  }
  const sorted = sortByRank(copies, (copy) => {
    const properties = getProperties(copy);
    const hasYear = properties.year !== undefined;
    // A file with no year must not join the first of several works with its title.
    const isAmbiguous = !hasYear && (yearsByKey.get(buildWorkKey(properties))?.size ?? 0) > 1;
    const spellingRank = getSpellingRank(properties);
    const evidenceRank = getEvidenceRank(context, copy);
    return [!isAmbiguous, ...evidenceRank, hasYear, ...spellingRank, ...getLocationRank(copy)];
  });
  // Among the copies with one spelling, one with provider ids goes first, so that the work gets them.
  const getSpelling = (copy: Copy) =>
    JSON.stringify(pickWorkProperties({ ...getProperties(copy), ids: undefined }));
  return [...Map.groupBy(sorted, getSpelling).values()].flatMap((group) =>
    sortByRank(group, (copy) => [getProperties(copy).ids !== undefined]),
  );
}

/** Release names lose accents, punctuation and letter case, so a spelling that has them is the original. */
function getSpellingRank(properties: Properties): [number, boolean] {
  const text = Object.values(pickWorkProperties(properties))
    .filter((value) => typeof value === 'string')
    .join(' ');
  return [text.match(/[^\w ]/g)?.length ?? 0, /\p{Lu}/u.test(text) && /\p{Ll}/u.test(text)];
}
