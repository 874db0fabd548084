import { MAX_FULLY_HASHED_SIZE } from '../../hashing/sampling.js';
import { type Copy, HASH_PRIORITY, isLocalCopy } from '../../model/copy.js';
import { isSameFile } from '../../model/file-stat.js';
import { toFlag } from '../../model/flag.js';
import type { Context } from '../context.js';

/** Hashes a copy before all others, whatever `full-hash` says. */
export function requestHashing({ catalog }: Context, copy: Copy): void {
  catalog.analysisJobs.updateJob(copy, { priority: HASH_PRIORITY.requested });
}

/** Sets the analysis jobs of a content's unverified local `copies`. */
export function scheduleHashing(
  { catalog, sources }: Context<'sources'>,
  contentId: number,
  copies: Copy[],
): void {
  const readable = copies.filter((copy) => isLocalCopy(copy) && !copy.missing && !copy.incomplete);
  const [first] = readable;
  if (!first || readable.every((copy) => copy.verifiedAt !== null)) return;
  const content = catalog.contents.getById(contentId);
  const hasDuplicates = readable.some((copy) => copy !== first && !isSameFile(copy, first));
  // A SHA-256 id serves only a verified copy.
  const lacksId = !content.ownsMidhashId && readable.every((copy) => copy.verifiedAt === null);
  const unverifiedPriority =
    HASH_PRIORITY[lacksId ? 'collision' : hasDuplicates ? 'probableDuplicate' : 'ordinary'];
  const comparesSamples =
    hasDuplicates &&
    content.size > MAX_FULLY_HASHED_SIZE &&
    readable.some((copy) => sources.getSource(copy.sourceId).kind === 'remote');

  for (const copy of readable) {
    const keepsPriority = copy.verifiedAt !== null || copy.priority === HASH_PRIORITY.requested;
    const priority = keepsPriority ? copy.priority : unverifiedPriority;
    const needsSample = toFlag(comparesSamples && copy.sampleHash === null);
    if (priority !== copy.priority || needsSample !== copy.needsSample)
      catalog.analysisJobs.updateJob(copy, { priority, needsSample });
  }
}
