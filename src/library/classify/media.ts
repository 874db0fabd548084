import { CONFIDENCE, isUserEvidence, pickClassification } from '../../model/classification.js';
import { type Copy, isLocalCopy } from '../../model/copy.js';
import { toFlag } from '../../model/flag.js';
import { isAdvert, parseVersionLabels } from '../../parser/release-quality.js';
import { decodePath } from '../../util/byte-path.js';
import type { Context } from '../context.js';
import { releaseBlockedCopies } from '../ingest/directories.js';
import { applySymbolicLinks, type LinkedDecision } from '../links/naming.js';
import { resolveEpisodeTitle } from '../metadata/episode-titles.js';
import { applyMatch, type MatchOutcome } from '../metadata/matches.js';
import { blockWithDirectory } from '../metadata/waiting.js';
import { linkWork } from '../metadata/work-lookups.js';
import { classifyDirectory, extractProperties, type FileDecision } from './directory.js';
import { chooseDiscIndex, findDiscDirectory } from './discs.js';
import { collectEvidence, type DirectoryEvidence, type FileEvidence, parseCopyPath } from './evidence.js';
import { findOwnerDirectoryId, isSeriesDirectory } from './extra-owners.js';
import { buildItemKey } from './keys.js';
import { buildUnclassified, type ClassificationOutcome, EXCLUDED, saveOutcome } from './outcome.js';
import { MAX_SIBLING_COUNT } from './siblings.js';
import { resolveWorkId } from './works.js';

/** Enough to find the copy that a moved file came from. */
const MAX_DUPLICATES_COMPARED = 8;

/** Classifies videos, tracks and disc files in the order given, since the first file of a work names it. */
export function classifyMediaCopies(context: Context<'dirty' | 'scans' | 'sources'>, copies: Copy[]): void {
  const hasLinks = context.catalog.symbolicLinks.hasAnyLink();
  for (const group of groupConsecutiveByDirectory(copies)) {
    if (blockUntilListed(context, group)) continue;
    const directory = collectEvidence(context, group);
    const decisions = classifyDirectory(directory);
    const isResolvedGuess = ({ file, result }: FileDecision) =>
      file.parsedName.certainty === 'guess' && result.certainty !== 'guess';
    // The files that arrived before there were enough siblings are older, so they go first.
    const earlierCopies = decisions.some(isResolvedGuess) ? listUnclassifiedSiblings(context, directory) : [];
    if (earlierCopies.length > 0)
      decisions.unshift(...classifyDirectory(collectEvidence(context, earlierCopies)));
    for (const decision of decisions)
      saveOutcome(
        context,
        decision.file.copy,
        resolveDecision(context, hasLinks ? applySymbolicLinks(context, decision) : decision),
      );
  }
}

/** In a directory at the limit, new files are not evidence, so they change nothing for the others. */
function listUnclassifiedSiblings({ catalog }: Context, { files, listSiblings }: DirectoryEvidence): Copy[] {
  const siblings = listSiblings();
  if (siblings.length === MAX_SIBLING_COUNT) return [];
  const queuedIds = new Set(files.map(({ copy }) => copy.id));
  return siblings
    .filter(({ copyId, parsedName }) => parsedName.certainty === 'guess' && !queuedIds.has(copyId))
    .flatMap(({ copyId }) => catalog.copies.findById(copyId) ?? [])
    .filter(({ confidence, isQueued }) => confidence === CONFIDENCE.unclassified && !isQueued);
}

/** Blocks `copies` and returns true if a scan has yet to record some of their siblings. */
function blockUntilListed(context: Context<'dirty' | 'scans'>, copies: Copy[]): boolean {
  const { catalog, dirty, scans } = context;
  const firstCopy = copies[0] as Copy;
  const { directoryId } = firstCopy;
  const blockedCount = scans.blockedCopyCounts.get(directoryId);
  // A command reports the moves that it causes, so it cannot wait for a scan.
  if (blockedCount === undefined || !isLocalCopy(firstCopy) || dirty.reclassifiedContentIds.size > 0)
    return false;
  for (const { id } of copies) catalog.classificationQueue.enqueueCopy(id, directoryId);
  scans.blockedCopyCounts.set(directoryId, blockedCount + copies.length);
  // Further files are not evidence, so a large directory appears while it is being scanned.
  if (blockedCount + copies.length >= MAX_SIBLING_COUNT) releaseBlockedCopies(context, directoryId);
  return true;
}

function groupConsecutiveByDirectory(copies: Copy[]): Copy[][] {
  const groups: Copy[][] = [];
  for (const copy of copies) {
    const group = groups.at(-1);
    if (group?.[0]?.directoryId === copy.directoryId) group.push(copy);
    else groups.push([copy]);
  }
  return groups;
}

/** Converts a decision to a classification, by linking it to a work and a disc in the catalog. */
function resolveDecision(
  context: Context<'dirty' | 'scans' | 'sources'>,
  decision: LinkedDecision,
): ClassificationOutcome {
  const { file, result, evidenceSources, rules, linkPath } = decision;
  const { catalog, scans } = context;
  const { copy } = file;
  if (copy.incomplete) return buildUnclassified(context, copy, true);
  const isCorrected = evidenceSources.some(isUserEvidence);
  const ruleIds = rules?.map(({ id }) => id);
  const duplicate = evidenceSources.includes('correction')
    ? undefined
    : findClassifiedDuplicate(context, file);
  if (duplicate) return pickCopyClassification(duplicate);
  if (result.sample) return EXCLUDED;
  const hasProviders = scans.lookups.settings !== undefined;
  const titled = hasProviders && result.certainty === 'guess' && resolveEpisodeTitle(context, decision);
  if (titled) return 'kind' in titled ? resolveDecision(context, { ...decision, result: titled }) : titled;
  if (result.certainty === 'guess')
    return buildUnclassified(
      context,
      copy,
      !result.extra,
      isCorrected ? { evidenceSources, ruleIds } : undefined,
    );

  const named = extractProperties(result);
  const path = decodePath(copy.path);
  if (copy.type === 'video' && !isCorrected && !linkPath && isAdvert(path, copy.size, named)) return EXCLUDED;
  const discDirectory = named.discPath ? findDiscDirectory(catalog, copy, named.discPath) : undefined;
  if (discDirectory && scans.openDirectories.has(discDirectory.directoryId))
    return { blockedByDirectoryId: discDirectory.directoryId };
  const isMovieExtra = named.extra && named.kind === 'movie' && evidenceSources[0] === 'name';
  const ownerDirectoryId = isMovieExtra ? findOwnerDirectoryId(catalog, copy) : undefined;
  if (ownerDirectoryId && scans.openDirectories.has(ownerDirectoryId))
    return { blockedByDirectoryId: ownerDirectoryId };
  const blocked = hasProviders && ownerDirectoryId && blockWithDirectory(context, ownerDirectoryId);
  if (blocked) return blocked;
  if (ownerDirectoryId && isSeriesDirectory(catalog, ownerDirectoryId)) named.kind = 'episode';
  const match =
    hasProviders || copy.details?.includes('"matchedName"')
      ? applyMatch(context, decision, named)
      : ({ properties: named } as MatchOutcome);
  if ('blockedByDirectoryId' in match) return match;
  if ('result' in match) return resolveDecision(context, { ...match, linkPath });
  const { properties, matchedName, lookupId, fileLookup } = match;
  const workId = resolveWorkId(context, copy, properties, isCorrected);
  if (fileLookup) linkWork(context, workId, fileLookup);
  const disc = discDirectory && chooseDiscIndex(catalog, discDirectory, workId, properties.part);
  return {
    itemKey: buildItemKey(workId, properties, disc),
    confidence: CONFIDENCE[result.certainty],
    workId,
    ownerItemId: null,
    details: JSON.stringify({
      ruleIds,
      disc,
      properties,
      evidenceSources,
      linkPath,
      matchedName,
      lookupId,
      versionLabels: parseVersionLabels(path, named),
    }),
    isPrimaryMedia: toFlag(!properties.extra),
  };
}

const pickCopyClassification = (copy: Copy) => ({
  ...pickClassification(copy),
  isPrimaryMedia: copy.isPrimaryMedia,
});

/**
 * Returns a classified copy with the same content and parsed name. Reusing its classification keeps a moved
 * file's path, even if its NFO file stayed behind or this release parses the name differently. A copy from
 * the same scan round does not count, because the result would depend on which was found first.
 */
function findClassifiedDuplicate(
  context: Context<'dirty' | 'scans' | 'sources'>,
  { copy, parsedName }: FileEvidence,
): Copy | undefined {
  const { copies } = context.catalog;
  if (
    copy.type === 'disc' ||
    context.dirty.reclassifiedContentIds.has(copy.contentId) ||
    !copies.hasDuplicate(copy)
  )
    return undefined;
  const expected = JSON.stringify(parsedName);
  const round = context.scans.rounds.findByCopy(copy);
  return copies
    .listByContent(copy.contentId, MAX_DUPLICATES_COMPARED)
    .find(
      (other) =>
        other.workId !== null &&
        !other.isQueued &&
        (other.missing || !round?.hasCopy(other)) &&
        JSON.stringify(parseCopyPath(context, other)) === expected,
    );
}
