import { CONFIDENCE, isUserEvidence, parseDetails } from '../../model/classification.js';
import { type Copy, getAbsolutePath } from '../../model/copy.js';
import { getCuration } from '../../parser/curation.js';
import { type Rank, sortByRank } from '../../util/sort-by-rank.js';
import type { Context } from '../context.js';

/** How much the name that one copy gives to its content is trusted. */
export interface EvidenceStrength {
  isCorrected: boolean;
  /** The `priority` of the copy's source. */
  priority: number;
  /** A sum of `CURATION` values. */
  curation: number;
}

export function getEvidenceStrength({ sources }: Context<'sources'>, copy: Copy): EvidenceStrength {
  const details = parseDetails(copy);
  return {
    isCorrected: details.evidenceSources?.some(isUserEvidence) ?? false,
    priority: sources.getSource(copy.sourceId).options.priority ?? 0,
    curation: getCuration(details.linkPath ?? getAbsolutePath(copy), details),
  };
}

export function getEvidenceRank(context: Context<'sources'>, copy: Copy): Rank {
  const { isCorrected, priority, curation } = getEvidenceStrength(context, copy);
  return [copy.confidence > CONFIDENCE.unclassified, isCorrected, priority, copy.confidence, curation];
}

/** The last criterion of every order. Unlike an id, it does not depend on when the copy was found. */
export const getLocationRank = ({ root, path, name }: Copy): Rank => [
  root,
  path.slice(0, -name.length),
  name,
];

/** Returns `copies` with the best evidence first. */
export function sortByEvidence(context: Context<'sources'>, copies: Copy[]): Copy[] {
  return sortByRank(copies, (copy) => [...getEvidenceRank(context, copy), ...getLocationRank(copy)]);
}
