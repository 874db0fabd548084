import { listContentRules } from '../../catalog/content-records.js';
import type { Correction, CorrectionRemoval, JournalLine, Rule } from '../../contracts/corrections.js';
import type { UnsetCorrectionsOptions } from '../../model/commands.js';
import type { Copy } from '../../model/copy.js';
import { parseCopyPath } from '../classify/evidence.js';
import type { Context } from '../context.js';
import { listWorkCopies } from '../rules/affected.js';
import { listWorkTagRemovals } from '../rules/tags.js';
import { findCorrection } from './lookup.js';
import { saveLinesAndReclassify } from './saving.js';
import { type CorrectionTarget, classifyIgnoring, isCorrectable, loadTargets } from './targets.js';
import { createRemoval, createTimestampAfter } from './timestamps.js';

/** Implements `midfs unset`. Returns the number of corrections and rules that it removed or changed. */
export function unsetCorrections(
  context: Context<'dirty' | 'journal' | 'sources'>,
  copyIds: number[],
  { ruleIds = [], sourceDirectories = [], isRule = false }: UnsetCorrectionsOptions = {},
): number {
  const { catalog } = context;
  const copies = copyIds.flatMap((id) => catalog.copies.findById(id) ?? []);
  const mayLackFiles = ruleIds.length + sourceDirectories.length > 0;
  const targets = mayLackFiles && !copies.some(isCorrectable) ? [] : loadTargets(context, copies);
  const namedRules = [
    ...ruleIds.flatMap((id) => catalog.rules.findById(id) ?? []),
    ...catalog.rules
      .listByScope('directory')
      .filter(({ copy }) => sourceDirectories.some((directory) => copy.startsWith(directory))),
  ];
  const lines: JournalLine[] = isRule
    ? targets.flatMap((target) => listCoveringRules(context, target)).map(createRemoval)
    : [...listRuleChanges(context, targets), ...listFlagRemovals(context, targets)];
  lines.push(...listWorkTagRemovals(context, targets, isRule));
  const linesById = new Map([...lines, ...namedRules.map(createRemoval)].map((line) => [line.id, line]));
  saveLinesAndReclassify(context, [...linesById.values()]);
  return linesById.size + (isRule ? 0 : removeCorrections(context, targets));
}

function removeCorrections(
  context: Context<'dirty' | 'journal' | 'sources'>,
  targets: CorrectionTarget[],
): number {
  let count = 0;
  // An import can leave an overridden correction, which would otherwise take effect now.
  for (;;) {
    const corrections = targets.flatMap(
      ({ copy }) => findCorrection(context.catalog, copy, parseCopyPath(context, copy)) ?? [],
    );
    const removals = new Map(
      corrections.map((correction) => [correction.id, createUnsetRemoval(correction)]),
    );
    if (removals.size === 0) return count;
    saveLinesAndReclassify(context, [...removals.values()]);
    count += removals.size;
  }
}

function createUnsetRemoval(correction: Correction): CorrectionRemoval {
  const { spares, fingerprint } = correction;
  return { ...createRemoval(correction), ...(spares.length === 0 && { fingerprint }) };
}

const listFlagRemovals = ({ catalog }: Context, targets: CorrectionTarget[]) =>
  targets
    .flatMap(({ copy }) => listContentRules(catalog, catalog.contents.getById(copy.contentId)))
    .map(createRemoval);

/** Returns the rules that apply to a file, or that would without its correction. */
function listCoveringRules(context: Context<'sources'>, { copy, rules }: CorrectionTarget): Rule[] {
  const { catalog } = context;
  if (!catalog.rules.hasNamingRules()) return [];
  const { midhash } = catalog.contents.getById(copy.contentId);
  const enteredRules = catalog.rules.listByMidhash(midhash).filter(({ work, typed }) => work && !typed.tags);
  return [...rules, ...enteredRules, ...(classifyIgnoring(context, copy, ['correction']).rules ?? [])];
}

/**
 * Removes each rule that covers no file but `targets`, and each numbering rule that starts at one of them.
 * Other rules stay, and exempt the targets that would otherwise not change.
 */
function listRuleChanges(context: Context<'sources'>, targets: CorrectionTarget[]): JournalLine[] {
  const getMidhash = ({ contentId }: Copy) => context.catalog.contents.getById(contentId).midhash ?? '';
  const uses = targets.flatMap((target) =>
    listCoveringRules(context, target).map((rule) => ({ rule, target })),
  );
  if (uses.length === 0) return [];
  const ruleIdsInUse = listRuleIdsOfOtherFiles(context, targets);
  return [...Map.groupBy(uses, ({ rule }) => rule.id).values()].flatMap((ruleUses): JournalLine[] => {
    const { rule } = ruleUses[0] as { rule: Rule };
    const startsAtTarget =
      rule.from && ruleUses.some(({ target }) => getMidhash(target.copy) === rule.midhash);
    if (rule.work && (startsAtTarget || !ruleIdsInUse.has(rule.id))) return [createRemoval(rule)];
    const exempted = ruleUses
      .filter(({ target: { correction } }) => !correction || correction.at === rule.since)
      .map(({ target }) => getMidhash(target.copy));
    const except = [...new Set([...(rule.except ?? []), ...exempted])];
    return except.length === (rule.except?.length ?? 0)
      ? []
      : [{ ...rule, at: createTimestampAfter(rule), except }];
  });
}

/** Returns the rules that cover the other episodes, versions or tracks in the works of `targets`. */
function listRuleIdsOfOtherFiles(context: Context<'sources'>, targets: CorrectionTarget[]): Set<string> {
  const contentIds = new Set(targets.map(({ copy }) => copy.contentId));
  const otherCopies = [...new Set(targets.flatMap(({ work }) => work?.id ?? []))]
    .flatMap((workId) => listWorkCopies(context.catalog, workId))
    .filter((copy) => copy.isPrimaryMedia && isCorrectable(copy) && !contentIds.has(copy.contentId));
  const otherTargets = otherCopies.length > 0 ? loadTargets(context, otherCopies) : [];
  return new Set(otherTargets.flatMap((target) => listCoveringRules(context, target)).map(({ id }) => id));
}
