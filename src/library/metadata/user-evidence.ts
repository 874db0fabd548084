import type { Properties, ProviderIds } from '../../contracts/properties.js';
import { isUserEvidence } from '../../model/classification.js';
import type { FileDecision } from '../classify/directory.js';
import { selectWorkIds } from '../classify/work-ids.js';
import type { CorrectionFields } from '../corrections/fields.js';

/** A correction with one of these keys says that the file is another work than its earlier match. */
const IDENTITY_KEYS = ['year', 'country', 'imdb', 'tmdb', 'tvdb'];

const filterIds = (ids: ProviderIds = {}, predicate: (provider: keyof ProviderIds) => boolean): ProviderIds =>
  Object.fromEntries(Object.entries(ids).filter(([provider]) => predicate(provider as keyof ProviderIds)));

/** Returns the keys and values that the user entered for a file, in its correction and its rules. */
export function getEnteredFields({ file, rules = [] }: FileDecision): CorrectionFields {
  const { correction } = file.overrides.find((evidence) => evidence.source === 'correction') ?? {};
  return Object.assign({}, correction?.typed, ...rules.map(({ typed }) => typed));
}

export interface RankedIds {
  /** The ids to look up: those that the user entered, else those of an NFO file, else those in the name. */
  best: ProviderIds;
  isChosen: boolean;
  /** `properties.ids`, without those that a correction only inherited from a match that it overrides. */
  valid?: ProviderIds;
}

export function rankIds(
  decision: FileDecision,
  properties: Properties,
  entered: CorrectionFields,
): RankedIds {
  const { file, evidenceSources } = decision;
  const { nfos = [] } = file.overrides.find((evidence) => evidence.source === 'nfo') ?? {};
  const isInNfo = (provider: keyof ProviderIds) =>
    nfos.some(({ ids }) => ids?.[provider] === properties.ids?.[provider]);
  const chosen = filterIds(properties.ids, (provider) => Boolean(entered[provider]));
  const overridesMatch =
    evidenceSources.some(isUserEvidence) &&
    (properties.kind !== file.parsedName.kind || IDENTITY_KEYS.some((key) => entered[key]));
  const valid = filterIds(
    properties.ids,
    (provider) =>
      !overridesMatch ||
      provider in chosen ||
      isInNfo(provider) ||
      file.parsedName.ids?.[provider] === properties.ids?.[provider],
  );
  const workIds = selectWorkIds({ ...properties, ids: valid }, file.copy);
  const isNotEmpty = (ids: ProviderIds) => Object.keys(ids).length > 0;
  return {
    best: [chosen, filterIds(workIds, isInNfo)].find(isNotEmpty) ?? workIds,
    isChosen: isNotEmpty(chosen),
    valid: isNotEmpty(valid) ? valid : undefined,
  };
}
