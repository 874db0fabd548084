import type { Catalog } from '../../catalog/catalog.js';
import { buildWorkKey } from '../../catalog/works.js';
import type { Correction, Rule } from '../../contracts/corrections.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import type { ParseResult } from '../../parser/index.js';
import { UsageError } from '../../util/errors.js';
import { applyCorrectionFields, hasNumberingKey } from '../corrections/fields.js';
import { isBefore } from '../corrections/timestamps.js';
import { matchesWorkRule } from './matching.js';

// Each rule was entered for the library as the user saw it then. The rules are therefore applied in the order
// of entry, each to the result of the earlier ones, and a correction already includes those that precede it.

export interface RuleOutcome {
  result: ParseResult;
  /** In the order in which they were applied. */
  rules: Rule[];
}

const getSortKey = ({ since, id }: Rule) => `${new Date(since).toISOString()} ${id}`;

/** Applies the rules that cover `copy` to `base`, which is the result of `correction` or of all other evidence. */
export function applyRules(
  catalog: Catalog,
  copy: Copy,
  base: ParseResult,
  correction?: Correction,
): RuleOutcome {
  const outcome: RuleOutcome = { result: base, rules: [] };
  if (base.sample || correction?.properties === null) return outcome;
  const path = getDisplayPath(copy);
  const directoryRules = catalog.rules
    .listByScope('directory')
    .filter((rule) => path.startsWith(rule.copy) && !overridesRule(correction, rule));
  const isExempt = ({ since, except }: Rule) =>
    (correction && isBefore(since, correction.at)) ||
    except?.includes(catalog.contents.getById(copy.contentId).midhash ?? '');

  for (let previousKey = ''; ;) {
    const { result } = outcome;
    const workRules = result.certainty === 'guess' ? [] : catalog.rules.listByWorkKey(buildWorkKey(result));
    const [rule] = [
      ...directoryRules,
      ...workRules.filter((other) => matchesWorkRule(catalog, other, result)),
    ]
      .filter((other) => getSortKey(other) > previousKey && !isExempt(other))
      .sort((left, right) => (getSortKey(left) < getSortKey(right) ? -1 : 1));
    if (!rule) return outcome;
    previousKey = getSortKey(rule);
    const nextResult = tryApplyRule(rule, result);
    if (!nextResult) continue;
    outcome.result = nextResult;
    outcome.rules.push(rule);
  }
}

/** A directory rule has no condition on the numbering, so it would change a file that was already corrected. */
function overridesRule(correction: Correction | undefined, { typed }: Rule): boolean {
  if (!correction) return false;
  const hasSharedKey = Object.keys(typed).some((key) => key in correction.typed);
  return hasSharedKey || (hasNumberingKey(typed) && hasNumberingKey(correction.typed));
}

/** Returns undefined if the rule's values are invalid for this file, as an episode offset is for a movie. */
function tryApplyRule({ typed }: Rule, base: ParseResult): ParseResult | undefined {
  if (hasNumberingKey(typed) && !typed.kind && base.kind !== 'episode') return undefined;
  try {
    const properties = applyCorrectionFields(base, typed);
    if (!properties) return { kind: base.kind, certainty: 'guess' };
    return { ...properties, certainty: base.certainty === 'guess' ? 'confident' : base.certainty };
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
