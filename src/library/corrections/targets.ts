import type { ContentReference, Correction, Rule } from '../../contracts/corrections.js';
import type { Properties } from '../../contracts/properties.js';
import { CONFIDENCE, parseDetails } from '../../model/classification.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import { omitProviderText } from '../../model/lookup.js';
import { applyWorkProperties, type Work } from '../../model/work.js';
import { isSidecar } from '../../parser/file-type.js';
import { UserError } from '../../util/errors.js';
import { classifyDirectory, extractProperties, type FileDecision } from '../classify/directory.js';
import { collectEvidence, parseCopyPath } from '../classify/evidence.js';
import type { Context } from '../context.js';
import { findCorrection } from './lookup.js';
import { createTimestampAfter, isBefore } from './timestamps.js';

/** A file that a command corrects, as it is before the command. */
export interface CorrectionTarget {
  copy: Copy;
  /** The properties that the user sees, which are the base of a correction. */
  current: Properties;
  work?: Work;
  correction?: Correction;
  /** The rules that have changed its classification. */
  rules: Rule[];
}

/** Sidecars follow their owner, and an incomplete file has no hash to correct. */
export const isCorrectable = (copy: Copy) => !isSidecar(copy.type) && !copy.incomplete;

const isCompanionMedia = ({ ownerItemId, type, isPrimaryMedia, isQueued }: Copy) =>
  ownerItemId !== null || (type === 'audio' && !isPrimaryMedia && !isQueued);

/** Returns one target per item. Throws a `UserError` if there is none. */
export function loadTargets(context: Context<'sources'>, copies: Copy[]): CorrectionTarget[] {
  const correctable = copies.filter(isCorrectable);
  // External audio and themes follow their video too, unless they are the only target.
  const media = correctable.every(isCompanionMedia)
    ? correctable
    : correctable.filter((copy) => !isCompanionMedia(copy));
  if (media.length === 0)
    throw new UserError(
      copies.some((copy) => copy.incomplete)
        ? 'an incomplete file cannot be corrected; let its download finish first'
        : 'subtitles, artwork and NFO files follow their video or track; correct that instead',
    );
  const selected = new Map<string, Copy>();
  const seenContentIds = new Set<number>();
  for (const copy of media.toSorted((left, right) => right.confidence - left.confidence)) {
    if (!seenContentIds.has(copy.contentId) || copy.confidence === CONFIDENCE.confident)
      selected.set(`${copy.contentId}|${copy.itemKey}`, copy);
    seenContentIds.add(copy.contentId);
  }
  return [...selected.values()]
    .sort((left, right) => left.id - right.id)
    .map((copy) => loadTarget(context, copy));
}

function loadTarget(context: Context<'sources'>, copy: Copy): CorrectionTarget {
  const { catalog } = context;
  const item = catalog.items.findBestMatch(copy.contentId, copy.itemKey);
  const { properties, ruleIds = [] } = parseDetails(item ?? copy);
  const work = item && catalog.works.findById(item.workId);
  return {
    copy,
    current:
      item && properties
        ? omitProviderText(applyWorkProperties(work, properties))
        : extractProperties(classifyIgnoring(context, copy, ['correction', 'rule']).result),
    work,
    correction: findCorrection(catalog, copy, parseCopyPath(context, copy)),
    rules: ruleIds.flatMap((id) => catalog.rules.findById(id) ?? []),
  };
}

/** Returns what `copy` would be without the evidence from `ignoredSources`. It writes nothing. */
export function classifyIgnoring(
  context: Context<'sources'>,
  copy: Copy,
  ignoredSources: string[],
): FileDecision {
  const directory = collectEvidence(context, [copy]);
  for (const file of directory.files)
    file.overrides = file.overrides.filter(({ source }) => !ignoredSources.includes(source));
  return classifyDirectory(directory)[0] as FileDecision;
}

/** Returns the time of a command, which is after every correction and rule that it builds on. */
export function createCommandTimestamp(targets: CorrectionTarget[]): string {
  const records = targets.flatMap(({ correction, rules }) => (correction ? [correction, ...rules] : rules));
  return createTimestampAfter(
    records.reduce<{ at: string } | undefined>(
      (latest, record) => (latest && isBefore(record.at, latest.at) ? latest : record),
      undefined,
    ),
  );
}

export function createContentReference({ catalog }: Context, copy: Copy): ContentReference {
  const { midhash, fingerprint, sha256 } = catalog.contents.getById(copy.contentId);
  return {
    midhash: midhash ?? '',
    fingerprint: fingerprint ?? '',
    sha256: (copy.verifiedAt && sha256) || undefined,
    copy: getDisplayPath(copy),
  };
}
