import { randomUUID } from 'node:crypto';
import type { Correction } from '../../contracts/corrections.js';
import { CONFIDENCE } from '../../model/classification.js';
import type { SetCorrectionsOptions } from '../../model/commands.js';
import { getDisplayPath } from '../../model/copy.js';
import { UsageError } from '../../util/errors.js';
import { extractProperties } from '../classify/directory.js';
import { parseCopyPath } from '../classify/evidence.js';
import { buildSubjectKey } from '../classify/keys.js';
import type { Context } from '../context.js';
import { addRules } from '../rules/adding.js';
import { listWorkCopies } from '../rules/affected.js';
import { setFlags } from '../rules/flags.js';
import { setTags } from '../rules/tags.js';
import { createWorkRule, listWorkCorrections, type WorkCorrection } from '../rules/work-rules.js';
import { applyCorrectionFields, type CorrectionFields, isOffset, splitFlags } from './fields.js';
import { saveLinesAndReclassify } from './saving.js';
import {
  type CorrectionTarget,
  createCommandTimestamp,
  createContentReference,
  isCorrectable,
  loadTargets,
} from './targets.js';
import { createAmendmentTimestamps } from './timestamps.js';

/** Implements `midfs set`. It throws unless `rawFields` is valid for every copy, so it needs a transaction. */
export function setCorrections(
  context: Context<'dirty' | 'journal' | 'sources'>,
  copyIds: number[],
  rawFields: CorrectionFields,
  { isRule = false, sourceDirectories = [], hasDirectoryTarget = false }: SetCorrectionsOptions = {},
): void {
  const {
    fields,
    flags: { tags, ...flags },
  } = splitFlags(rawFields);
  const hasFields = Object.keys(fields).length > 0;
  const copies = copyIds.flatMap((id) => context.catalog.copies.findById(id) ?? []);
  if (isRule) {
    const [flag] = Object.keys(flags);
    if (flag) throw new UsageError(`${flag}= applies to files, not to rules`, { remedy: 'omit --rule' });
    if (tags !== undefined) setTags(context, loadTargets(context, copies), tags, 'work');
    if (hasFields) addRules(context, copies, sourceDirectories, fields);
    return;
  }
  const targets = loadTargets(context, copies);
  setFlags(context, targets, flags);
  if (tags !== undefined) setTags(context, targets, tags, hasDirectoryTarget ? 'directory' : 'file');
  if (hasFields) correctTargets(context, targets, fields, hasDirectoryTarget);
}

function correctTargets(
  context: Context<'dirty' | 'journal' | 'sources'>,
  targets: CorrectionTarget[],
  enteredFields: CorrectionFields,
  hasDirectoryTarget: boolean,
): void {
  const fields = completeFields(targets, enteredFields);
  const fieldsByTarget = new Map(targets.map((target) => [target, fields]));
  for (const target of targets) validateFields(target, fields, targets.length > 1);
  const workCorrections = listWorkCorrections(context.catalog, targets, fields, hasDirectoryTarget);
  for (const correction of workCorrections)
    for (const target of listRespelledFiles(context, correction, targets))
      fieldsByTarget.set(target, correction.fields);

  const at = createCommandTimestamp([...fieldsByTarget.keys()]);
  saveLinesAndReclassify(context, [
    ...[...fieldsByTarget].map(([target, typed]) => buildCorrection(context, target, typed, at)),
    ...workCorrections.map(({ target, fields: typed }) => createWorkRule(context, target, { at, typed })),
  ]);
}

/** Adds what `fields` imply for these `targets`, and rejects one episode number for several episodes. */
function completeFields(targets: CorrectionTarget[], fields: CorrectionFields): CorrectionFields {
  const hasEpisodeNumber = Boolean(fields.episode) && !isOffset(fields.episode ?? '');
  // Among other files, an extra stays one and follows its work.
  const convertsExtras =
    targets.every(({ current }) => current.extra) &&
    (hasEpisodeNumber || (fields.kind && fields.kind.toLowerCase() !== 'unsorted'));
  const numberings = new Set(
    targets.flatMap(({ current: { season, episodes, date } }) =>
      episodes ? `${season}x${episodes}` : (date ?? []),
    ),
  );
  if (hasEpisodeNumber && numberings.size > 1)
    throw new UsageError(
      `episode=${fields.episode} would give different episodes one number; to shift them, give an offset such as episode=+12`,
    );
  return convertsExtras ? { ...fields, extra: fields.extra ?? '' } : fields;
}

function validateFields(
  { copy, current }: CorrectionTarget,
  fields: CorrectionFields,
  namesFile: boolean,
): void {
  try {
    applyCorrectionFields(current, fields);
  } catch (error) {
    if (error instanceof UsageError && namesFile) error.message = `${getDisplayPath(copy)}: ${error.message}`;
    throw error;
  }
}

/** Returns the files other than `targets` whose spelling `correction` changes. */
function listRespelledFiles(
  context: Context<'sources'>,
  { target: { work }, isRespelling }: WorkCorrection,
  targets: CorrectionTarget[],
): CorrectionTarget[] {
  if (!work || !isRespelling) return [];
  const contentIds = new Set(targets.map(({ copy }) => copy.contentId));
  const copies = listWorkCopies(context.catalog, work.id).filter(
    (copy) => isCorrectable(copy) && !contentIds.has(copy.contentId),
  );
  return copies.length > 0 ? loadTargets(context, copies).filter((other) => other.work?.id === work.id) : [];
}

function buildCorrection(
  context: Context<'sources'>,
  { copy, current, correction: previous }: CorrectionTarget,
  fields: CorrectionFields,
  at: string,
): Correction {
  const { catalog } = context;
  const itemKey = catalog.items.findBestMatch(copy.contentId, copy.itemKey)?.itemKey;
  const otherSubjects = catalog.copies
    .listByContent(copy.contentId)
    .filter((other) => other.confidence === CONFIDENCE.confident && other.itemKey !== itemKey)
    .map((other) => extractProperties(parseCopyPath(context, other)));
  return {
    id: previous?.id ?? randomUUID(),
    ...(catalog.state.hasJoinedCluster() ? { ...createAmendmentTimestamps(previous, fields), at } : { at }),
    ...createContentReference(context, copy),
    replaces: extractProperties(parseCopyPath(context, copy)),
    spares: [...new Map(otherSubjects.map((subject) => [buildSubjectKey(subject), subject])).values()],
    typed: { ...previous?.typed, ...fields },
    properties: applyCorrectionFields(current, fields),
  };
}
