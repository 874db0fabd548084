import type { EpisodeIndex } from '../catalog/episode-index.js';
import type { Candidate } from '../contracts/metadata.js';
import type { LookupEvidence, LookupQuery, LookupResult } from '../model/lookup.js';
import { getTitleKey } from '../parser/keys.js';

// The matching rules, as pure functions. A wrong match is worse than none, so nothing is matched by a prefix,
// an edit distance, popularity or the order of the results.

const RUNTIME_TOLERANCE = 0.1;
/** A shorter alias is an abbreviation, which may start the full title by chance. */
const MIN_SERIES_TITLE_LENGTH = 5;

/** A candidate with whichever details have been fetched for it. */
export interface Contender {
  candidate: Candidate;
  aliases?: string[];
  runtimeMinutes?: number;
  episodes?: EpisodeIndex;
}

export interface Decision extends LookupResult {
  match?: Candidate;
}

/** Returns true if the year and country of `query`, where it has them, allow `candidate`. */
export function isEligible({ year, country }: LookupQuery, candidate: Candidate): boolean {
  if (year !== undefined && !(Math.abs((candidate.year ?? Number.NaN) - year) <= 1)) return false;
  return country === undefined || candidate.countries.includes(country === 'UK' ? 'GB' : country);
}

/** Returns which of the contender's titles equals that of `query`, or undefined if none does. */
export function findEqualTitle({ title = '' }: LookupQuery, { candidate, aliases = [] }: Contender) {
  const key = getTitleKey(title);
  const isEqual = (other = '') => getTitleKey(other) === key;
  if (isEqual(candidate.title)) return 'title';
  if (isEqual(candidate.originalTitle)) return 'original title';
  return aliases.some(isEqual) ? 'alternative title' : undefined;
}

/** A sequel of an anime often has the title of the series with a suffix, and restarts at episode 1. */
function mayBeSequel(query: LookupQuery, { episodes }: LookupEvidence, contender: Contender): boolean {
  const { candidate, aliases = [] } = contender;
  const key = getTitleKey(query.title ?? '');
  return (
    findEqualTitle(query, contender) === 'alternative title' &&
    episodes.some((reference) => reference.episodes && reference.season === undefined) &&
    [candidate.title, candidate.originalTitle ?? '', ...aliases]
      .map(getTitleKey)
      .some((other) => other.length >= MIN_SERIES_TITLE_LENGTH && other !== key && key.startsWith(other))
  );
}

const fitsRuntime = ({ runtimeMinutes }: Contender, { durations }: LookupEvidence) =>
  runtimeMinutes !== undefined &&
  durations.length > 0 &&
  durations.every((seconds) => Math.abs(runtimeMinutes * 60 - seconds) <= seconds * RUNTIME_TOLERANCE);

/** Returns the fraction of the files' episodes that the contender has. */
const getEpisodeCoverage = ({ episodes: index }: Contender, { episodes }: LookupEvidence) =>
  episodes.filter((reference) => index?.listMatches(reference).length).length / (episodes.length || 1);

/** Picks the only contender that `query` and `evidence` can mean, or abstains. */
export function selectMatch(
  query: LookupQuery,
  evidence: LookupEvidence,
  allContenders: Contender[],
): Decision {
  const contenders = allContenders.filter(
    (contender) => isEligible(query, contender.candidate) && findEqualTitle(query, contender),
  );
  const [first] = contenders;
  if (!first)
    return { outcome: 'unmatched', reason: `no result has this title${query.year ? ' and year' : ''}` };
  const candidates = contenders.map(({ candidate }) => candidate);
  if (contenders.some((contender) => mayBeSequel(query, evidence, contender)))
    return {
      outcome: 'ambiguous',
      reason: 'the title may name a later season that restarts at 1',
      candidates,
    };
  const createMatch = (contender: Contender, criterion: string): Decision => ({
    outcome: 'matched',
    reason: `its ${findEqualTitle(query, contender)} and ${criterion}`,
    match: contender.candidate,
  });
  const isSole = contenders.length === 1;
  if (isSole && query.year !== undefined)
    return createMatch(first, first.candidate.year === query.year ? 'year' : 'a year that differs by 1');

  const sameYear = contenders.filter(
    ({ candidate }) => query.year !== undefined && candidate.year === query.year,
  );
  // A sole series may lack the newest episode, or split a double one.
  const minCoverage = isSole ? 0.5 : 1;
  const tieBreaks = {
    runtime: contenders.filter((contender) => fitsRuntime(contender, evidence)),
    'exact year': sameYear,
    'episode list': (sameYear.length > 0 ? sameYear : contenders).filter(
      (contender) => getEpisodeCoverage(contender, evidence) >= minCoverage,
    ),
  };
  for (const [criterion, [winner, ...others]] of Object.entries(tieBreaks))
    if (winner && others.length === 0) return createMatch(winner, criterion);
  return {
    outcome: 'ambiguous',
    reason: isSole
      ? 'the name has no year, and no runtime or episode list confirms the only result'
      : `${contenders.length} results fit equally well`,
    candidates,
  };
}
