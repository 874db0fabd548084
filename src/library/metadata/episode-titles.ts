import type { Properties } from '../../contracts/properties.js';
import { getDirectoryPath } from '../../model/archive.js';
import { isUserEvidence } from '../../model/classification.js';
import { type ParseResult, parseVideoPath } from '../../parser/index.js';
import { decodePath, getBaseName } from '../../util/byte-path.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import type { FileDecision } from '../classify/directory.js';
import type { Context } from '../context.js';
import { buildRequest, getCopyStem } from './requests.js';
import { type Blocked, blockUntilAnswered, requestLookup } from './waiting.js';

/** Returns the series that a file with no episode number may belong to, best first. */
function listPossibleSeries({ file: { copy }, result }: FileDecision): Properties[] {
  if (result.kind === 'episode') return [{ ...result, episodes: undefined, date: undefined }];
  const [prefix = '', ...rest] = getCopyStem(copy).split(' - ');
  const names = [decodePath(getBaseName(getDirectoryPath(copy))), ...(rest.length > 0 ? [prefix] : [])];
  return names.map((name) => {
    const { title, year, country, ids } = parseVideoPath(`${name} - S01E01.mkv`);
    return { kind: 'episode', title, year, country, ids };
  });
}

/**
 * Numbers an unclassified video whose name is the title of an episode. Only a season directory justifies a
 * search. Elsewhere the name may be personal, so the series must already have a lookup.
 */
export function resolveEpisodeTitle(
  context: Context<'dirty' | 'scans'>,
  decision: FileDecision,
): ParseResult | Blocked | undefined {
  const { file, result, evidenceSources } = decision;
  const { copy } = file;
  const isNumbered = (result.episodes ?? result.date) !== undefined && result.kind === 'episode';
  if (copy.type !== 'video' || copy.peerClassification || result.isNotMedia || result.extra || isNumbered)
    return undefined;
  if (evidenceSources.some(isUserEvidence)) return undefined;
  const { lookups, providerRecords } = context.catalog;
  for (const series of listPossibleSeries(decision)) {
    const request = buildRequest(copy, series, series.ids ?? {});
    if (!request?.reference?.episodeTitle) continue;
    const lookup =
      series.season === undefined
        ? lookups.findByQuery(request.query)
        : requestLookup(context, copy, request);
    const blocked = lookup && blockUntilAnswered(context, copy, lookup);
    if (blocked) return blocked;
    if (!lookup?.recordKey) continue;
    const [match] = providerRecords.getEpisodeIndex(lookup.recordKey).listMatches(request.reference);
    if (match)
      return omitUndefined({
        ...series,
        season: match.season,
        episodes: [match.episode],
        resolution: result.resolution,
        certainty: 'confident',
      });
  }
  return undefined;
}
