import { CONFIDENCE, isUserEvidence } from '../../model/classification.js';
import { type Copy, getAbsolutePath, isLocalCopy } from '../../model/copy.js';
import { getCuration } from '../../parser/curation.js';
import { getFileType, getStemKey } from '../../parser/file-type.js';
import { type BytePath, decodePath, getBaseName, getRelativePath, joinPath } from '../../util/byte-path.js';
import { omitUndefined } from '../../util/omit-undefined.js';
import { type Rank, sortByRank } from '../../util/sort-by-rank.js';
import { classifyDirectory, type FileDecision } from '../classify/directory.js';
import { collectEvidence } from '../classify/evidence.js';
import type { Context } from '../context.js';
import { type Alias, getRealRoot, listAliases } from './resolution.js';

export interface LinkedDecision extends FileDecision {
  /** The absolute path that the result was parsed from, if it is a link's. */
  linkPath?: string;
}

/** Returns `decision`, or the one for a symbolic link to the file if that has better evidence. */
export function applySymbolicLinks(
  context: Context<'dirty' | 'sources'>,
  decision: FileDecision,
): LinkedDecision {
  const { file, result, evidenceSources } = decision;
  const { copy } = file;
  if (!isLocalCopy(copy) || result.sample) return decision;
  const realPath = joinPath(getRealRoot(context.sources.getSource(copy.sourceId)), copy.path);
  const linkedCopies = listAliases(context.catalog, realPath)
    // The name of a link in a private directory must not reach those who can see the file.
    .filter(
      ({ link }) => link.traversePermission === null || link.traversePermission === copy.traversePermission,
    )
    .filter(({ path }) => getFileType(path) === copy.type)
    .map((alias) => relocateCopy(context, copy, alias));
  for (const linkedCopy of linkedCopies) context.dirty.markMedia(linkedCopy);
  if (evidenceSources.some(isUserEvidence)) return decision;

  const linkedDecisions = linkedCopies
    .flatMap((linkedCopy) => classifyDirectory(collectEvidence(context, [linkedCopy])))
    .filter((linked) => linked.result.certainty !== 'guess' && !linked.result.sample);
  const [best = decision] = sortByRank([decision, ...linkedDecisions], (other) =>
    getDecisionRank(context, other),
  );
  if (best === decision) return decision;
  return {
    ...best,
    file,
    result: omitUndefined({ ...best.result, resolution: best.result.resolution ?? result.resolution }),
    linkPath: decodePath(getAbsolutePath(best.file.copy)),
  };
}

/** Returns `copy` as it would be at the path of `alias`. Behind a link to a directory, it keeps its siblings. */
function relocateCopy({ sources }: Context<'sources'>, copy: Copy, { path, link }: Alias): Copy {
  const source = sources.getSource(link.sourceId);
  const name = getBaseName(path);
  return {
    ...copy,
    sourceId: source.id,
    root: source.root,
    directoryId: path === link.path ? link.directoryId : copy.directoryId,
    path: getRelativePath(getRealRoot(source), path) ?? (name as BytePath),
    name,
    stem: getStemKey(decodePath(name)),
  };
}

function getDecisionRank(
  { sources }: Context<'sources'>,
  { file: { copy }, result, evidenceSources }: FileDecision,
): Rank {
  const confidence = result.certainty === 'guess' ? CONFIDENCE.unclassified : CONFIDENCE[result.certainty];
  return [
    confidence > CONFIDENCE.unclassified,
    sources.getSource(copy.sourceId).options.priority ?? 0,
    confidence,
    getCuration(getAbsolutePath(copy), { properties: result, evidenceSources }),
  ];
}
