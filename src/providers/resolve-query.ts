import { EpisodeIndex } from '../catalog/episode-index.js';
import type { Candidate } from '../contracts/metadata.js';
import type { LookupEvidence, LookupQuery, LookupResult, ProviderRecord } from '../model/lookup.js';
import { type Contender, findEqualTitle, isEligible, selectMatch } from './matcher.js';
import type { Provider } from './provider.js';
import { ProviderError } from './provider-client.js';

/** Each alias check costs a request. Without a year, every search result would need one. */
const MAX_ALIAS_CHECK_COUNT = { withYear: 60, withoutYear: 5 };
/** Above this number of equal titles, no tie-break is attempted. */
const MAX_CONTENDER_COUNT = 10;

export interface Resolution {
  result: LookupResult;
  record?: ProviderRecord;
}

/**
 * Asks `providers` in order, until one matches or abstains. `getEvidence` is called as late as possible, since a
 * scan may still be adding files. Throws a `ProviderError` if a provider failed and no other matched.
 */
export async function resolveQuery(
  providers: Provider[],
  query: LookupQuery,
  getEvidence: () => LookupEvidence,
): Promise<Resolution> {
  let resolution: Resolution = {
    result: { outcome: 'unmatched', reason: 'no configured provider lists movies' },
  };
  let failure: ProviderError | undefined;
  for (const provider of providers.filter(({ kinds }) => kinds.includes(query.kind))) {
    try {
      resolution = await (query.ids
        ? resolveById(provider, query)
        : resolveByTitle(provider, query, getEvidence));
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      failure ??= error;
    }
    if (resolution.result.outcome !== 'unmatched') break;
  }
  if (failure && !resolution.record) throw failure;
  return resolution;
}

async function resolveById(provider: Provider, { kind, ids = {} }: LookupQuery): Promise<Resolution> {
  const id = await provider.resolveIds(kind, ids);
  const record = id === undefined ? undefined : await provider.fetchRecord(kind, id);
  const idText = Object.entries(ids)
    .map((pair) => pair.join('='))
    .join(' ');
  return record
    ? { result: { outcome: 'matched', reason: `its id ${idText}` }, record }
    : { result: { outcome: 'unmatched', reason: `no provider knows the id ${idText}` } };
}

async function resolveByTitle(
  provider: Provider,
  query: LookupQuery,
  getEvidence: () => LookupEvidence,
): Promise<Resolution> {
  const { kind, title = '', year } = query;
  let { contenders, isComplete } = await findContenders(provider, query, title);
  // A search need not treat `and` and `&` as equal.
  const variant = title.includes('&') ? title.replaceAll('&', 'and') : title.replace(/\band\b/gi, '&');
  if (contenders.length === 0 && variant !== title)
    ({ contenders, isComplete } = await findContenders(provider, query, variant));
  if (contenders.length > MAX_CONTENDER_COUNT || (!isComplete && contenders.length > 0)) {
    const candidates = contenders.map(({ candidate }) => candidate);
    return { result: { outcome: 'ambiguous', reason: 'the title has too many results', candidates } };
  }

  const records = new Map<Candidate, ProviderRecord | undefined>();
  if (contenders.length > 1 || year === undefined)
    for (const contender of contenders) {
      const { candidate } = contender;
      if (kind === 'episode') {
        records.set(candidate, await provider.fetchRecord(kind, candidate.id));
        contender.episodes = new EpisodeIndex(records.get(candidate)?.episodes ?? []);
      } else if (getEvidence().durations.length > 0)
        Object.assign(contender, await provider.fetchDetails(kind, candidate.id));
    }
  const { match, ...result } = selectMatch(query, getEvidence(), contenders);
  if (!match) return { result };
  const record = records.get(match) ?? (await provider.fetchRecord(kind, match.id));
  return record
    ? { result, record }
    : { result: { outcome: 'unmatched', reason: 'its search result was deleted' } };
}

/** Returns the search results that have the title of `query` among their titles. */
async function findContenders(provider: Provider, query: LookupQuery, searchText: string) {
  const { kind, year } = query;
  const { candidates, isComplete } = await provider.searchTitle(kind, searchText, year);
  const eligible = [...new Map(candidates.map((candidate) => [candidate.id, candidate])).values()]
    .filter((candidate) => isEligible(query, candidate))
    .map((candidate): Contender => ({ candidate }));
  // A result does not say which of its titles the search found.
  const others = eligible.filter((contender) => !findEqualTitle(query, contender));
  const aliasCheckCount =
    year === undefined
      ? MAX_ALIAS_CHECK_COUNT.withoutYear * Number(others.length === eligible.length)
      : MAX_ALIAS_CHECK_COUNT.withYear;
  for (const contender of others.slice(0, aliasCheckCount))
    Object.assign(contender, await provider.fetchDetails(kind, contender.candidate.id));
  return { contenders: eligible.filter((contender) => findEqualTitle(query, contender)), isComplete };
}
