import { randomUUID } from 'node:crypto';
import type { Rule } from '../../contracts/corrections.js';
import { type Copy, getDisplayPath } from '../../model/copy.js';
import { getSeasonNumber } from '../../model/item.js';
import { UsageError } from '../../util/errors.js';
import type { Context } from '../context.js';
import {
  applyCorrectionFields,
  type CorrectionFields,
  isOffset,
  pickWorkFields,
  validateFieldValues,
} from '../corrections/fields.js';
import { saveLinesAndReclassify } from '../corrections/saving.js';
import {
  type CorrectionTarget,
  createCommandTimestamp,
  isCorrectable,
  loadTargets,
} from '../corrections/targets.js';
import { createWorkRule } from './work-rules.js';

/** A rule is published in the etcd record of its midhash. A directory rule has no file, and uses this one. */
const NO_CONTENT = { midhash: '0'.repeat(64), fingerprint: '0'.repeat(64) };

/** Implements `midfs set --rule`. `copies` include those in `sourceDirectories`. */
export function addRules(
  context: Context<'dirty' | 'journal' | 'sources'>,
  copies: Copy[],
  sourceDirectories: string[],
  fields: CorrectionFields,
): void {
  const isInDirectory = (copy: Copy, directory: string) => getDisplayPath(copy).startsWith(directory);
  // A file must not be shifted twice because one target contains another.
  const rules = sourceDirectories
    .filter(
      (directory) => !sourceDirectories.some((other) => other !== directory && directory.startsWith(other)),
    )
    .map((directory) => {
      const media = copies.filter((copy) => isCorrectable(copy) && isInDirectory(copy, directory));
      return createDirectoryRule(context, directory, media, fields);
    });
  const otherCopies = copies.filter((copy) => !sourceDirectories.some((path) => isInDirectory(copy, path)));
  if (otherCopies.length > 0 || rules.length === 0)
    rules.push(...createWorkRules(context, loadTargets(context, otherCopies), fields));
  saveLinesAndReclassify(context, rules);
}

function createDirectoryRule(
  context: Context<'sources'>,
  directory: string,
  media: Copy[],
  fields: CorrectionFields,
): Rule {
  if (fields.episode && !isOffset(fields.episode))
    throw new UsageError(`episode=${fields.episode} would give every file in ${directory} one number`, {
      remedy: 'give an offset such as episode=+12',
    });
  validateFieldValues(fields);
  const at = createCommandTimestamp(media.length > 0 ? loadTargets(context, media) : []);
  return {
    id: randomUUID(),
    at,
    scope: 'directory',
    since: at,
    ...NO_CONTENT,
    copy: directory,
    typed: fields,
  };
}

const getEpisode = ({ current }: CorrectionTarget) => current.episodes?.[0];

/** Returns one rule for each season among `targets`, or for each work if `fields` only name the work. */
function createWorkRules(context: Context, targets: CorrectionTarget[], fields: CorrectionFields): Rule[] {
  const at = createCommandTimestamp(targets);
  const primaryTargets = targets.filter(({ current }) => !current.extra);
  const groups = Map.groupBy(primaryTargets.length > 0 ? primaryTargets : targets, ({ work }) => work?.id);
  return [...groups.values()].flatMap((group) => {
    const target = group[0] as CorrectionTarget;
    const hasOnlyWorkKeys =
      Object.keys(pickWorkFields(fields, target.current.kind)).length === Object.keys(fields).length;
    if (target.work && hasOnlyWorkKeys) {
      applyCorrectionFields(target.current, fields);
      return createWorkRule(context, target, { at, typed: fields });
    }
    const episodes = group.filter((each) => each.work && getEpisode(each) !== undefined);
    if (episodes.length === 0)
      throw new UsageError(
        `--rule needs a numbered episode or a source directory, not ${getDisplayPath(target.copy)}`,
        {
          remedy: 'omit --rule to correct only this file',
        },
      );
    const seasons = Map.groupBy(episodes, ({ current }) => getSeasonNumber(current) ?? 1);
    return [...seasons].map(([season, seasonTargets]) => {
      const first = seasonTargets.reduce((lowest, each) =>
        (getEpisode(each) ?? 0) < (getEpisode(lowest) ?? 0) ? each : lowest,
      );
      const episode = getEpisode(first) ?? 0;
      applyCorrectionFields(first.current, fields);
      return createWorkRule(context, first, {
        at,
        typed: convertToOffset(fields, episode),
        from: { season, episode },
      });
    });
  });
}

/** Converts `episode=1` for episode 25 to `episode=-24`, which also suits the later episodes. */
function convertToOffset(fields: CorrectionFields, firstEpisode: number): CorrectionFields {
  if (fields.date || fields.episode?.match(/^\d+-/))
    throw new UsageError('a rule cannot give one date or episode range to several episodes', {
      remedy: 'give an offset such as episode=+12, or omit --rule',
    });
  if (!fields.episode || isOffset(fields.episode)) return fields;
  const offset = Number(fields.episode) - firstEpisode;
  return { ...fields, episode: offset < 0 ? String(offset) : `+${offset}` };
}
