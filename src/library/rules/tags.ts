import { randomUUID } from 'node:crypto';
import { listContentRules } from '../../catalog/content-records.js';
import { listWorkTagRules, parseTags } from '../../catalog/tags.js';
import type { JournalLine, Rule } from '../../contracts/corrections.js';
import { getNameKey } from '../../parser/keys.js';
import { UsageError } from '../../util/errors.js';
import type { Context } from '../context.js';
import { saveLinesAndReclassify } from '../corrections/saving.js';
import { type CorrectionTarget, createContentReference } from '../corrections/targets.js';
import { createRemoval, createTimestampAfter } from '../corrections/timestamps.js';
import { coversWork, createWorkRule } from './work-rules.js';

const MAX_TAGS_LENGTH = 1000;

/** `work`: each target stands for its work. `directory`: a work is tagged if the targets are all its files. */
type TagScope = 'file' | 'directory' | 'work';

/** Implements `midfs set TARGET tags=TEXT`, which replaces the tags of each file or work. */
export function setTags(
  context: Context<'dirty' | 'journal'>,
  targets: CorrectionTarget[],
  text: string,
  scope: TagScope,
): void {
  if (text.length > MAX_TAGS_LENGTH || /\p{Cc}/u.test(text))
    throw new UsageError(`tags= is longer than ${MAX_TAGS_LENGTH} characters, or has a control character`, {
      remedy: 'give a list such as tags=kids,holiday',
    });
  const tags = [...new Set(parseTags(getNameKey(text)))].join(',');
  const lines = [...Map.groupBy(targets, ({ work }) => work?.id)].flatMap(([workId, group]) => {
    const isWholeWork =
      workId !== undefined &&
      (scope === 'work' || (scope === 'directory' && coversWork(context.catalog, workId, group)));
    if (isWholeWork) return listWorkLines(context, workId, group, tags);
    const isInheriting = listWorkTagRules(context.catalog, workId ?? null).length > 0;
    const targetsByContent = new Map(group.map((target) => [target.copy.contentId, target]));
    return [...targetsByContent.values()].flatMap((target) =>
      replaceRules(listOwnRules(context, target), (at) =>
        tags || isInheriting
          ? {
              id: randomUUID(),
              at,
              scope: 'content',
              since: at,
              ...createContentReference(context, target.copy),
              typed: { tags },
            }
          : undefined,
      ),
    );
  });
  saveLinesAndReclassify(context, lines);
}

function listWorkLines(
  context: Context,
  workId: number,
  targets: CorrectionTarget[],
  tags: string,
): JournalLine[] {
  const target = (targets.find(({ current }) => !current.extra) ?? targets[0]) as CorrectionTarget;
  const lines = replaceRules(listWorkTagRules(context.catalog, workId), (at) =>
    tags ? createWorkRule(context, target, { at, typed: { tags } }) : undefined,
  );
  return tags
    ? lines
    : [...lines, ...targets.flatMap((each) => listOwnRules(context, each)).map(createRemoval)];
}

/** Returns the removals of the work tags that `midfs unset` covers. With `isRule`, any file stands for its work. */
export function listWorkTagRemovals(
  { catalog }: Context,
  targets: CorrectionTarget[],
  isRule: boolean,
): JournalLine[] {
  return [...Map.groupBy(targets, ({ work }) => work?.id ?? 0)].flatMap(([workId, group]) => {
    const rules = listWorkTagRules(catalog, workId);
    return rules.length > 0 && (isRule || coversWork(catalog, workId, group)) ? rules.map(createRemoval) : [];
  });
}

const listOwnRules = ({ catalog }: Context, { copy }: CorrectionTarget) =>
  listContentRules(catalog, catalog.contents.getById(copy.contentId)).filter(({ typed }) => 'tags' in typed);

function replaceRules(previous: Rule[], createRule: (at: string) => Rule | undefined): JournalLine[] {
  const rule = createRule(createTimestampAfter(previous[0]));
  return [...previous.map(createRemoval), ...(rule ? [rule] : [])];
}
