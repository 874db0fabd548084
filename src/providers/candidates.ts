import type { Candidate } from '../contracts/metadata.js';
import type { LookupQuery } from '../model/lookup.js';
import { sortByRank } from '../util/sort-by-rank.js';
import { findEqualTitle, isEligible } from './matcher.js';
import type { Provider } from './provider.js';

const MAX_CANDIDATE_COUNT = 20;

/** Returns the search results for a person to choose from, with those that fit `query` first. */
export async function searchCandidates(provider: Provider, query: LookupQuery): Promise<Candidate[]> {
  const { kind, title = '', year, ids } = query;
  if (!provider.kinds.includes(kind)) return [];
  if (ids) {
    const id = await provider.resolveIds(kind, ids);
    const record = id === undefined ? undefined : await provider.fetchRecord(kind, id);
    return record ? [record.work] : [];
  }
  const { candidates } = await provider.searchTitle(kind, title, year);
  return sortByRank(candidates, (candidate) => [
    isEligible(query, candidate),
    findEqualTitle(query, { candidate }) !== undefined,
    candidate.year === year,
  ]).slice(0, MAX_CANDIDATE_COUNT);
}
