import { randomUUID } from 'node:crypto';
import { listContentRules } from '../../catalog/content-records.js';
import type { JournalLine } from '../../contracts/corrections.js';
import { UsageError } from '../../util/errors.js';
import type { Context } from '../context.js';
import type { CorrectionFields } from '../corrections/fields.js';
import { saveLinesAndReclassify } from '../corrections/saving.js';
import { type CorrectionTarget, createContentReference } from '../corrections/targets.js';
import { createRemoval, createTimestampAfter } from '../corrections/timestamps.js';

// `hidden` and `main` are rules for one content, and not corrections, which would fix its other properties.
// Each key has its own rule, so that two hosts can set different keys at once.

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((text) => [text, true] as const),
  ...['false', 'no', 'off', '0', ''].map((text) => [text, false] as const),
]);

/** Saves or removes the rule for each key of `flags`. */
export function setFlags(
  context: Context<'dirty' | 'journal'>,
  targets: Pick<CorrectionTarget, 'copy'>[],
  flags: CorrectionFields,
): void {
  const copiesByContent = new Map(targets.map(({ copy }) => [copy.contentId, copy]));
  for (const [key, value] of Object.entries(flags)) {
    const isEnabled = BOOLEANS.get(value.toLowerCase());
    if (isEnabled === undefined)
      throw new UsageError(`${key}=${value} cannot be used`, { remedy: 'give true or false' });
    if (key === 'main' && isEnabled) clearOtherMainVersions(context, targets);
    const lines = [...copiesByContent].flatMap(([contentId, copy]): JournalLine[] => {
      const previous = listKeyRules(context, contentId, key);
      if (!isEnabled) return previous.map(createRemoval);
      const at = createTimestampAfter(previous[0]);
      const id = previous[0]?.id ?? randomUUID();
      const reference = createContentReference(context, copy);
      return [{ id, at, scope: 'content', since: at, ...reference, typed: { [key]: 'true' } }];
    });
    saveLinesAndReclassify(context, lines);
  }
}

const listKeyRules = ({ catalog }: Context, contentId: number, key: string) =>
  listContentRules(catalog, catalog.contents.getById(contentId)).filter(({ typed }) => key in typed);

function clearOtherMainVersions(
  context: Context<'dirty' | 'journal'>,
  targets: Pick<CorrectionTarget, 'copy'>[],
): void {
  const { items, rules } = context.catalog;
  const targetItems = targets.flatMap(({ copy }) => items.findBestMatch(copy.contentId, copy.itemKey) ?? []);
  for (const [itemKey, [item, otherItem]] of Map.groupBy(targetItems, (each) => each.itemKey)) {
    if (otherItem && otherItem.id !== item?.id)
      throw new UsageError('main=true was given for several versions of one file', {
        remedy: 'give one version',
      });
    const others = rules.listVersions(item?.workId ?? null, itemKey).filter(({ id }) => id !== item?.id);
    const previous = others.flatMap(({ contentId }) => listKeyRules(context, contentId, 'main'));
    saveLinesAndReclassify(context, previous.map(createRemoval));
  }
}
