import {
  type ClassificationDetails,
  CONFIDENCE,
  type CopyClassification,
} from '../../model/classification.js';
import type { Copy } from '../../model/copy.js';
import { toFlag } from '../../model/flag.js';
import type { Context } from '../context.js';

/** A classification, or the directory whose scan must end before the copy can be classified. */
export type ClassificationOutcome = CopyClassification | { blockedByDirectoryId: number };

export const EXCLUDED: CopyClassification = {
  itemKey: null,
  confidence: CONFIDENCE.excluded,
  workId: null,
  ownerItemId: null,
  details: null,
  isPrimaryMedia: 0,
};

/** Classifies `copy` for `Unsorted/` or `Incomplete/`. The key changes when its source is renamed. */
export function buildUnclassified(
  { sources }: Context<'sources'>,
  copy: Copy,
  isPrimaryMedia: boolean,
  details?: ClassificationDetails,
): CopyClassification {
  return {
    ...EXCLUDED,
    itemKey: `${copy.incomplete ? 'incomplete' : 'unsorted'}|${copy.id}|${sources.getSource(copy.sourceId).name}`,
    confidence: CONFIDENCE.unclassified,
    details: details ? JSON.stringify(details) : null,
    isPrimaryMedia: toFlag(isPrimaryMedia),
  };
}

export function saveOutcome(
  { catalog, dirty }: Context<'dirty'>,
  copy: Copy,
  outcome: ClassificationOutcome,
): void {
  if ('blockedByDirectoryId' in outcome) {
    catalog.classificationQueue.enqueueCopy(copy.id, outcome.blockedByDirectoryId);
    return;
  }
  catalog.classifications.setClassification(copy.id, outcome);
  catalog.classificationQueue.dequeueCopy(copy.id);
  dirty.markContent(copy.contentId);
  dirty.markMedia(copy);
  if (outcome.ownerItemId !== null) dirty.classifiedSidecarIds.add(copy.id);
}
