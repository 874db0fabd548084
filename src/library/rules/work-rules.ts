import { randomUUID } from 'node:crypto';
import type { Catalog } from '../../catalog/catalog.js';
import { findFlagRule } from '../../catalog/content-records.js';
import { buildWorkKey } from '../../catalog/works.js';
import type { Rule } from '../../contracts/corrections.js';
import type { Properties } from '../../contracts/properties.js';
import { getWorkTitle, MEDIA_KINDS } from '../../model/media-kinds.js';
import { pickWorkProperties } from '../../model/work.js';
import { getTitleKey } from '../../parser/keys.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import type { Context } from '../context.js';
import { applyCorrectionFields, type CorrectionFields, pickWorkFields } from '../corrections/fields.js';
import { type CorrectionTarget, createContentReference } from '../corrections/targets.js';
import { listWorkCopies } from './affected.js';

/** The part of a `set` command that changes the title, year or ids of a whole work. */
export interface WorkCorrection {
  /** One of the work's files. */
  target: CorrectionTarget;
  fields: CorrectionFields;
  /** Only the spelling changes. A work has one spelling, so this applies even to the files that are no target. */
  isRespelling: boolean;
}

/** `fields` must be valid for all `targets`. */
export function listWorkCorrections(
  catalog: Catalog,
  targets: CorrectionTarget[],
  fields: CorrectionFields,
  hasDirectoryTarget: boolean,
): WorkCorrection[] {
  const groups = Map.groupBy(targets, ({ work }) => work?.id);
  return [...groups].flatMap(([workId, group]): WorkCorrection[] => {
    const target = group.find(({ current }) => !current.extra);
    if (workId === undefined || !target) return [];
    const { current } = target;
    const result = applyCorrectionFields(current, fields);
    if (result?.kind !== current.kind) return [];
    const [oldProperties, newProperties] = [current, result].map(pickWorkProperties);
    if (JSON.stringify(oldProperties) === JSON.stringify(newProperties)) return [];

    const isRespelling =
      buildWorkKey(current) === buildWorkKey(result) &&
      oldProperties?.year === newProperties?.year &&
      MEDIA_KINDS[current.kind].workKey.some((name) => current[name] !== result[name]);
    const isAboutWork =
      hasDirectoryTarget || (!hasTypedWork(catalog, target) && describesWork(group, current, result));
    if (!isRespelling && !(isAboutWork && coversWork(catalog, workId, group))) return [];
    return [{ target, fields: pickWorkFields(fields, current.kind), isRespelling }];
  });
}

export function coversWork(catalog: Catalog, workId: number, targets: CorrectionTarget[]): boolean {
  const contentIds = new Set(targets.map(({ copy }) => copy.contentId));
  const listedContentIds = new Set(catalog.items.listContentIdsByWork(workId));
  return listWorkCopies(catalog, workId)
    .filter((copy) => copy.isPrimaryMedia && listedContentIds.has(copy.contentId))
    .every(({ contentId }) => contentIds.has(contentId) || findFlagRule(catalog, contentId, 'hidden'));
}

/** Returns true if only its own correction put the file in its work, so that no later file has that name. */
function hasTypedWork({ rules }: Catalog, { correction, current }: CorrectionTarget): boolean {
  if (!correction || buildWorkKey(correction.replaces) === buildWorkKey(current)) return false;
  return !rules.listByMidhash(correction.midhash).some(({ work, typed }) => work && !typed.tags);
}

/** One file that gets an unrelated title was mislabelled, and later files with its old title are not. */
function describesWork(targets: CorrectionTarget[], current: Properties, result: Properties): boolean {
  if (targets.filter((target) => !target.current.extra).length > 1) return true;
  if (MEDIA_KINDS[current.kind].structure !== 'single') return false;
  const [oldKey = '', newKey = ''] = [current, result].map((each) => getTitleKey(getWorkTitle(each) ?? ''));
  return areSimilar(oldKey, newKey);
}

/** Returns true if one text contains the other, or if their common start and end are half of the longer one. */
function areSimilar(left: string, right: string): boolean {
  if (left.includes(right) || right.includes(left)) return true;
  let [prefixLength, suffixLength] = [0, 0];
  while (left[prefixLength] === right[prefixLength]) prefixLength++;
  while (left.at(-1 - suffixLength) === right.at(-1 - suffixLength)) suffixLength++;
  return 2 * (prefixLength + suffixLength) >= Math.max(left.length, right.length);
}

/** Returns a rule for the work of `target`, or for its episodes from `from` on. */
export function createWorkRule(
  context: Context,
  { copy, current, work }: CorrectionTarget,
  { at, typed, from }: Pick<Rule, 'at' | 'typed' | 'from'>,
): Rule {
  const { sha256: _sha256, ...reference } = createContentReference(context, copy);
  return omitUndefined<Rule>({
    id: randomUUID(),
    at,
    scope: from ? 'numbering' : 'work',
    since: at,
    work: omitUndefined({
      kind: current.kind,
      ...pickWorkProperties(current),
      year: work?.year ?? undefined,
    }),
    from,
    ...reference,
    typed,
  });
}
