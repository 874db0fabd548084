import { buildWorkKey } from '../../catalog/works.js';
import type { Properties } from '../../contracts/properties.js';
import { type Classification, CONFIDENCE, isUserEvidence, parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { isSameFile } from '../../model/file-stat.js';
import { CURATION } from '../../parser/curation.js';
import type { Context } from '../context.js';
import { type EvidenceStrength, getEvidenceStrength } from './evidence-rank.js';

/** A classification that could become an item, with the copies that could serve it. */
export interface ItemCandidate {
  classification: Classification;
  /** The copy with the best evidence for this classification. */
  namingCopy: Copy;
  copies: Copy[];
  needsPathCheck?: boolean;
  /** A better name for the same thing. Only one of the two gets an item. */
  supersededBy?: ItemCandidate;
}

interface Contender extends EvidenceStrength {
  candidate: ItemCandidate;
  properties: Properties;
}

/** Keeps the comparison linear for a content that has thousands of names. */
const MAX_COMPARED_CANDIDATES = 8;
const FULLY_CURATED = CURATION.directory + CURATION.fileName;

/** Sets `supersededBy` on the `candidates` of one content, which must have the best evidence first. */
export function markSupersededCandidates(context: Context<'sources'>, candidates: ItemCandidate[]): void {
  const [best, ...others] = candidates;
  if (!best || others.length === 0) return;
  // Only confident classifications can get an item each.
  if (candidates.every(({ classification }) => classification.confidence < CONFIDENCE.confident)) {
    for (const candidate of others) candidate.supersededBy = best;
    return;
  }
  const winners: Contender[] = [];
  for (const candidate of candidates) {
    const { properties } = parseDetails(candidate.classification);
    // Different discs can contain identical files, and each needs all of its own.
    if (!properties || properties.discPath) continue;
    const contender = { candidate, properties, ...getEvidenceStrength(context, candidate.namingCopy) };
    candidate.supersededBy = winners.find((winner) => isSuperseded(contender, winner))?.candidate;
    if (!candidate.supersededBy && winners.length < MAX_COMPARED_CANDIDATES) winners.push(contender);
  }
}

function isSuperseded(contender: Contender, winner: Contender): boolean {
  if (hasDifferentRoles(contender, winner)) return false;
  if (contender.priority < winner.priority) return true;
  const isHardLink = winner.candidate.copies.some((copy) => isSameFile(copy, contender.candidate.namingCopy));
  const isLessCurated = contender.curation < Math.min(winner.curation, FULLY_CURATED);
  // One track can be on several albums, and one trailer can accompany several movies.
  if (contender.candidate.namingCopy.type !== 'video' || contender.properties.extra)
    return isHardLink && isLessCurated;
  if (isLessCurated) return true;
  if (!isHardLink || contender.isCorrected) return false;
  // With equal evidence, either name may be right, unless they are two spellings or translations of one.
  const isOtherWork = contender.candidate.classification.workId !== winner.candidate.classification.workId;
  return (
    (isOtherWork && contender.curation < winner.curation) ||
    hasSameSubject(contender.properties, winner.properties)
  );
}

function hasSameSubject(left: Properties, right: Properties): boolean {
  if (left.kind !== right.kind) return false;
  if (left.kind === 'movie') return left.year === right.year || buildWorkKey(left) === buildWorkKey(right);
  const formatNumber = ({ season, episodes, date }: Properties) => `${season}/${episodes}/${date}`;
  return left.kind === 'episode' && formatNumber(left) === formatNumber(right);
}

/** Returns true if one is a movie, and the other is the same video as a part of a series. */
function hasDifferentRoles(...pair: [Contender, Contender]): boolean {
  const movie = pair.find(({ properties }) => properties.kind === 'movie');
  const episode = pair.find(({ properties }) => properties.kind === 'episode');
  if (!movie || !episode) return false;
  if (movie.curation >= CURATION.directory && episode.curation >= CURATION.directory) return true;
  // A download such as `Title.2019.Christmas.Special` only looks like a movie.
  const isMisreadSpecial =
    movie.curation === 0 && /special(?!.edition)/i.test(movie.candidate.namingCopy.name);
  return episode.properties.season === 0 && !isMisreadSpecial;
}

/** A curated name often omits the resolution, the 3D format or the ids, which another of the `copies` may give. */
export function addDetailsOfOtherCopies(candidate: ItemCandidate, copies: Copy[]): void {
  const { classification } = candidate;
  if (copies.length < 2 || classification.workId === null || candidate.namingCopy.type !== 'video') return;
  const details = parseDetails(classification);
  const { properties } = details;
  if (!properties || details.evidenceSources?.some(isUserEvidence)) return;
  for (const copy of copies.slice(0, MAX_COMPARED_CANDIDATES)) {
    const other = parseDetails(copy);
    properties.resolution ??= other.properties?.resolution;
    if (copy.workId === classification.workId) properties.ids ??= other.properties?.ids;
    if (other.properties?.kind === properties.kind) details.versionLabels ??= other.versionLabels;
  }
  classification.details = JSON.stringify(details);
}
