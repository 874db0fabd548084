import type { Catalog } from '../../catalog/catalog.js';
import type { EpisodeIndex } from '../../catalog/episode-index.js';
import type { WorkMetadata } from '../../contracts/metadata.js';
import type { Properties } from '../../contracts/properties.js';
import { type ClassificationDetails, isUserEvidence, parseDetails } from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { type EpisodeReference, omitProviderText } from '../../model/lookup.js';
import { applyWorkProperties, pickWorkProperties, type Work } from '../../model/work.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { applyRuleEvidence, type FileDecision } from '../classify/directory.js';
import { buildSubjectKey } from '../classify/keys.js';
import { compareIds } from '../classify/work-ids.js';
import { findExistingWork } from '../classify/works.js';
import type { Context } from '../context.js';
import { buildRequest, getCopyStem } from './requests.js';
import { getEnteredFields, rankIds } from './user-evidence.js';
import { type Blocked, blockUntilAnswered, requestLookup } from './waiting.js';
import type { FileLookup } from './work-lookups.js';

/** A file's properties after its match, if it has one. */
export interface MatchOutcome extends Pick<ClassificationDetails, 'matchedName' | 'lookupId'> {
  properties: Properties;
  /** Undefined if the lookup of the file's work must stay as it is. */
  fileLookup?: FileLookup;
}

/**
 * Replaces the title, year and numbering in `namedProperties` with those of its cached match. The result is a new
 * decision if a rule covers the matched name, since rules refer to what the user sees.
 */
export function applyMatch(
  context: Context<'dirty' | 'scans'>,
  decision: FileDecision,
  namedProperties: Properties,
): MatchOutcome | Blocked | FileDecision {
  const outcome = findMatchOutcome(context, decision, omitProviderText(namedProperties));
  if (!('properties' in outcome) || !outcome.matchedName || decision.rules) return outcome;
  const result = { ...outcome.properties, certainty: decision.result.certainty };
  const ruledDecision = applyRuleEvidence({ ...decision, result });
  return ruledDecision.rules ? ruledDecision : outcome;
}

function findMatchOutcome(
  context: Context<'dirty' | 'scans'>,
  decision: FileDecision,
  named: Properties,
): MatchOutcome | Blocked {
  const { catalog, dirty, scans } = context;
  const { copy } = decision.file;
  const isForced = dirty.reclassifiedContentIds.has(copy.contentId);
  const matchedName = [buildSubjectKey(named), ...Object.values(named.ids ?? {})].join('|');
  const previous = isForced ? {} : parseDetails(copy);
  // Whatever a provider says today, a file that is classified again keeps its path.
  if (previous.properties && previous.matchedName === matchedName)
    return {
      properties: copyMatchedProperties(previous.properties, named),
      matchedName,
      lookupId: previous.lookupId,
    };
  if (!scans.lookups.settings) return { properties: named };

  const entered = getEnteredFields(decision);
  const { best, isChosen, valid } = rankIds(decision, named, entered);
  const properties = omitUndefined({ ...named, ids: valid });
  const request = buildRequest(copy, properties, best);
  const lookup = request && requestLookup(context, copy, request, isChosen);
  const unmatched = { properties, fileLookup: { lookup, isChosen, isNamedByMatch: false } };
  if (!lookup || decision.evidenceSources.includes('peer')) return unmatched;

  // A work that was filed by name stays so, and later files join it.
  const namedWork = findExistingWork(
    catalog,
    copy,
    properties,
    decision.evidenceSources.some(isUserEvidence),
  );
  const isNewChoice = isChosen && isForced && namedWork && compareIds(namedWork, best) !== 'same';
  if (namedWork && !isNewChoice && !catalog.lookups.findWorkLookup(namedWork.id)?.isNamedByMatch)
    return unmatched;
  const blocked = blockUntilAnswered(context, copy, lookup);
  if (blocked) return blocked;
  const { recordKey } = lookup;
  if (recordKey === null) return unmatched;

  // An existing work keeps its name when the provider's changes.
  const [work] = catalog.lookups.listWorksByRecord(recordKey);
  const metadata = catalog.providerRecords.findMetadata(recordKey);
  const workProperties = work ? getWorkName(work, properties) : metadata && getCanonicalName(metadata);
  if (!workProperties) return unmatched;
  const { tvmaze: _tvmaze, ...providerIds } = metadata?.ids ?? {};
  const ids = { ...(!isChosen && valid), ...providerIds, ...best };
  const isNamedByMatch = work?.isNamedByMatch !== 0;
  return {
    properties: omitUndefined({
      ...properties,
      ...workProperties,
      ...(entered.title && { title: named.title }),
      ...(entered.year && { year: named.year }),
      ...(entered.country && { country: named.country }),
      ...(isNamedByMatch && request.reference && mapEpisode(catalog, recordKey, copy, request.reference)),
      ids: Object.keys(ids).length > 0 ? ids : undefined,
    }),
    matchedName,
    lookupId: lookup.id,
    fileLookup: { lookup, isChosen, isNamedByMatch },
  };
}

function copyMatchedProperties(matched: Properties, named: Properties): Properties {
  const { season, episodes, absolute, date, episodeTitle } = matched;
  return omitUndefined({
    ...named,
    ...pickWorkProperties(matched),
    season,
    episodes,
    absolute,
    date,
    episodeTitle,
  });
}

const getWorkName = (work: Work, properties: Properties): Partial<Properties> => ({
  ...pickWorkProperties(applyWorkProperties(work, properties)),
  year: work.year ?? undefined,
});

/** The year tells two series apart, so the country is dropped. */
const getCanonicalName = ({ title, year, genres, collection }: WorkMetadata): Partial<Properties> => ({
  title,
  year,
  country: undefined,
  genre: genres[0],
  collection,
});

/** Returns the provider's numbering and title, or undefined if it has no such episode. */
function mapEpisode(
  { providerRecords }: Catalog,
  recordKey: string,
  copy: Copy,
  reference: EpisodeReference,
): Partial<Properties> | undefined {
  const matches = listEpisodesOfFile(providerRecords.getEpisodeIndex(recordKey), copy, reference);
  const season = matches[0]?.season;
  if (season === undefined || matches.some((match) => match.season !== season)) return undefined;
  const episodes = (matches[0]?.isUnnumbered && reference.episodes) || matches.map(({ episode }) => episode);
  const isAbsolute =
    reference.episodes && (reference.season === undefined || episodes[0] !== reference.episodes[0]);
  return {
    season,
    episodes,
    ...(isAbsolute && { absolute: reference.episodes }),
    episodeTitle: [...new Set(matches.flatMap(({ title }) => title ?? []))].join(' + ') || undefined,
  };
}

/** In `Season 2/Title - 14.mkv`, the number is absolute if only that reading gives an episode of the season. */
function listEpisodesOfFile(index: EpisodeIndex, copy: Copy, reference: EpisodeReference) {
  const matches = index.listMatches(reference);
  if (matches.length > 0 || !reference.episodes || /s\d+[ ._]?e\d|\dx\d/i.test(getCopyStem(copy)))
    return matches;
  const absoluteMatches = index.listMatches({ ...reference, season: undefined });
  return absoluteMatches.every(({ season }) => season === reference.season) ? absoluteMatches : [];
}
